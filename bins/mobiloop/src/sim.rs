use std::process::ExitCode;

use mobiloop_outcome::{Code, Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args) -> Result<ExitCode> {
    Err(Error::new(Code::Unsupported, "Not built yet"))
}
