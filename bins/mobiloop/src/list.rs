use std::process::ExitCode;

use mobiloop_outcome::Result;
use mobiloop_policy::{Config, Env};
use mobiloop_tool::Registry;
use serde_json::{Value, json};

use crate::session::say;

#[derive(clap::Args)]
pub struct Args {
    /// Only these groups, tools or the preset `agent`, with commas between
    #[arg(long, value_name = "LIST")]
    tools: Option<String>,
    /// Print one JSON array of name, description and policy
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let config = Config::load(Env::of_process())?;
    let registry = Registry::new(mobiloop_tools_all::tools())
        .narrow(args.tools.as_deref().unwrap_or_default())?;
    let listed = registry.tools().iter().map(|tool| {
        let policy = tool.policy(&config);
        (tool.name, policy.tagged(tool.description), policy)
    });
    if args.json {
        let entry = |(name, description, policy)| json!({"name": name, "description": description, "policy": policy});
        say(listed.map(entry).collect::<Value>());
    } else {
        listed.for_each(|(name, description, _)| say(format_args!("{name}\t{description}")));
    }
    Ok(ExitCode::SUCCESS)
}
