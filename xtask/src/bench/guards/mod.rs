//! Screenshot diff, search and redaction.

mod diff;
mod redaction;
mod search;

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Bench, Section};
use crate::install::Tool;

/// pixelmatch 8 measures colours in OKLab; the tool's `threshold` is the YIQ one of version 7.
const PEERS: Tool =
    Tool::Npm("image-diff", &["odiff-bin@4.5.0", "pixelmatch@7.2.0", "pngjs@7.0.0"]);
const RUNS: usize = 15;

pub const SECTION: Section = Section {
    name: "guards",
    binaries: &["mobiloop", "mobiloop-mcp"],
    tools: &[PEERS, Tool::Debian("ripgrep", "rg")],
    run: |bench| [diff::run, search::run, redaction::run].iter().try_for_each(|run| run(bench)),
};

/// One call in a process of its own, as the peers are run.
fn call(bench: &Bench, tool: &str, arguments: &Value) -> Result<Value> {
    let printed = stdout(bench.command(bench.binary("mobiloop")).args([
        "call",
        tool,
        &arguments.to_string(),
    ]))?;
    serde_json::from_str(&printed).with_context(|| format!("{tool} printed {printed:?}"))
}

/// A difference or no match is a non-zero exit, so callers judge what was printed.
fn stdout(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(command.output()?.stdout)?)
}
