//! `mobiloop generate-scenarios`.

use std::process::ExitCode;

use mobiloop_outcome::Result;
use mobiloop_tool::Lifetime;
use serde_json::json;

use crate::session::{Session, say, show};

#[derive(clap::Args)]
pub struct Args {
    /// What to cover, such as: login and validation
    goal: Vec<String>,
    /// The app's folder, if the workspace has several
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// At most this many scenarios [default: 10]
    #[arg(long, value_name = "N")]
    max: Option<u32>,
    /// Leave out empty forms and wrong passwords
    #[arg(long)]
    no_negative: bool,
    /// Print the JSON on one line
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let arguments = json!({
        "goal": (!args.goal.is_empty()).then(|| args.goal.join(" ")),
        "projectPath": args.project,
        "maxScenarios": args.max,
        "includeNegativeCases": !args.no_negative,
    });
    let session = Session::open(Lifetime::OneCall)?;
    let reply = session.call("flow.generate_test_scenarios", arguments).await;
    session.close().await;
    match &reply.result {
        Ok(plan) if !args.json => say(format_args!("{plan:#}")),
        _ => return Ok(show(&reply, args.json)),
    }
    Ok(ExitCode::SUCCESS)
}
