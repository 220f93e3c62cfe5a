//! The server as a host sees it, byte for byte. Official clients are in tests/real.
#![cfg(unix)]

mod consent;
mod lifecycle;
mod listing;

use std::process::Command;

use mobiloop_testkit::{Client, Harness};
use serde_json::json;

fn server(harness: &Harness) -> Command {
    harness.command(env!("CARGO_BIN_EXE_mobiloop-mcp"))
}

fn connect(command: &mut Command) -> Client {
    Client::connect(command, &json!({})).0
}
