use std::process::ExitCode;

use mobiloop_outcome::{Code, Error, Result};

#[derive(clap::Subcommand)]
pub enum Verb {}

pub async fn run(_verb: Verb) -> Result<ExitCode> {
    Err(Error::new(Code::Unsupported, "Not built yet"))
}
