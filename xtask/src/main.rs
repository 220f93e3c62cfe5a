//! Development tasks: `cargo xtask <task>`.
#![allow(clippy::print_stdout)]

mod agent;
mod bench;
mod corpus;
mod cross;
mod generate;
mod install;
mod real;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Install the real tools, then run the tests that need them
    Real(real::Args),
    /// Measure release builds beside their peers
    Bench(bench::Args),
    /// Score triage and rows on a labelled corpus
    Corpus(corpus::Args),
    /// Type-check the shipped packages for macOS and Windows
    Cross,
    /// Rewrite schema/ and the tool reference from the declarations
    Generate,
    /// Rebuild the on-device agent's dex from its Java source
    Agent(agent::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Real(args) => real::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Corpus(args) => corpus::run(args),
        Task::Cross => cross::run(),
        Task::Generate => generate::run(),
        Task::Agent(args) => agent::run(args),
    }
}
