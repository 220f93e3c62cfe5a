//! Cargo gives a test no executable of another package, so the relay is compiled here.

use std::{env, path::PathBuf, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=relay/main.rs");
    if env::var_os("CARGO_CFG_UNIX").is_some() {
        let out = PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("relay");
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap());
        rustc.args(["--edition", "2024", "-Dwarnings", "relay/main.rs", "-o"]).arg(out);
        assert!(rustc.status().unwrap().success());
    }
}
