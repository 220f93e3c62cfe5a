//! The MobiLoop command line.
#![allow(clippy::print_stdout)]

mod audit;
mod doctor;
mod init;
mod session;
mod sim;
mod triage;
mod ui;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Command {
    Sim(sim::Args),
    Triage(triage::Args),
    Audit(audit::Args),
    Doctor(doctor::Args),
    Init(init::Args),
    #[command(flatten)]
    Ui(ui::Verb),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Sim(args) => sim::run(args).await,
        Command::Triage(args) => triage::run(args).await,
        Command::Audit(args) => audit::run(args).await,
        Command::Doctor(args) => doctor::run(args).await,
        Command::Init(args) => init::run(args).await,
        Command::Ui(verb) => ui::run(verb).await,
    };
    result.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(error.code.exit_code())
    })
}
