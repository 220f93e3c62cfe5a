//! Development tasks: `cargo xtask <task>`.
#![allow(clippy::print_stdout)]

mod bench;
mod corpus;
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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Real(args) => real::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Corpus(args) => corpus::run(args),
    }
}
