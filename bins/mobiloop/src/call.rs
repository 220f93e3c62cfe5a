use std::io::Read;
use std::process::ExitCode;

use mobiloop_outcome::{Error, IoContext, Result};
use mobiloop_policy::text;
use mobiloop_tool::Lifetime;
use serde_json::Value;

use crate::session::{Session, say, show};

/// Room for a large patch.
const LARGEST_INPUT: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Such as build.detect_project
    tool: String,
    /// A JSON object, or - to read it from stdin
    #[arg(default_value = "{}")]
    arguments: String,
    /// Print one JSON line, for an error too
    #[arg(long)]
    json: bool,
    /// Print the tool's description and the schema of its arguments instead
    #[arg(long)]
    describe: bool,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    // Before the session takes over Ctrl-C.
    let arguments = match args.arguments.as_str() {
        "-" => read_json(std::io::stdin(), "stdin")?,
        text => read_json(text.as_bytes(), "the arguments")?,
    };
    let session = Session::open(Lifetime::OneCall)?;
    if args.describe {
        let tool = session.runtime.registry().find(&args.tool)?;
        let schema = Value::Object(tool.input_schema(session.runtime.takes_approval(tool)));
        say(format_args!("{}\n{schema:#}", tool.description));
        return Ok(ExitCode::SUCCESS);
    }
    let reply = session.call_unapproved(&args.tool, arguments).await;
    session.close().await;
    if let (Ok(output), false) = (&reply.result, args.json) {
        say(format_args!("{output:#}"));
        return Ok(reply.exit_code().into());
    }
    Ok(show(&reply, args.json))
}

/// `name` says in an error where the JSON came from.
pub fn read_json(source: impl Read, name: &str) -> Result<Value> {
    let mut bytes = Vec::new();
    source.take(LARGEST_INPUT + 1).read_to_end(&mut bytes).cannot(format_args!("read {name}"))?;
    if bytes.len() as u64 > LARGEST_INPUT {
        let message = format!("More than {} MiB of JSON in {name}", LARGEST_INPUT >> 20);
        return Err(Error::new(mobiloop_outcome::Code::TooLarge, message));
    }
    serde_json::from_str(&text::decode(&bytes))
        .map_err(|error| Error::invalid(format!("Invalid JSON in {name}: {error}")))
}
