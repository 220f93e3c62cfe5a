//! Fixtures for the tests that need real tools. Run them with `cargo xtask real`.
//!
//! A fixture panics when it cannot do its job: these tests fail rather than skip.

mod client;
mod jvm_phone;
mod process;
mod project;
mod rig;

use std::path::PathBuf;

pub use client::{Client, Reply, Sdk};
pub use jvm_phone::JvmPhone;
pub use process::{Daemon, eventually, free_port, output};
pub use project::{JAVA_SOURCE, approval, sign_in_steps};
pub use rig::Rig;

/// One of the workspace's binaries.
pub fn binary(name: &str) -> PathBuf {
    folder("REAL_BINARIES").join(name)
}

/// A path in the cache of installed tools, such as `gradle/bin/gradle`.
pub fn tool(path: &str) -> PathBuf {
    folder("REAL_TOOLS").join(path)
}

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("run these tests with `cargo xtask real`").into()
}
