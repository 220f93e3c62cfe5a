//! `mobiloop drop`: stops the on-device agent, which frees the automation slot for other tools.

use std::process::ExitCode;

use mobiloop_driver::{agent, phone_to_change};
use mobiloop_outcome::Result;
use mobiloop_policy::Serial;
use mobiloop_tool::{Call, Effects, Lifetime, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::session::{Session, show};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    on: OnDevice,
    /// Print one JSON line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args, Serialize)]
pub struct OnDevice {
    /// The device's serial, if there are several
    #[arg(long, short)]
    #[serde(skip_serializing_if = "Option::is_none")]
    serial: Option<String>,
    /// The token of the device's lease
    #[arg(long, env = "MOBILOOP_LEASE", hide_env_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    lease: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pub serial: Option<Serial>,
}

#[derive(Serialize, JsonSchema)]
struct Dropped {
    /// False if none was running.
    stopped: bool,
    serial: String,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let effects = Effects::dangerous("Stops the on-device agent.").writes_device();
    let tool = Tool::new("agent.drop", "Stops the on-device agent.", effects, stop).rendered(text);
    let session = Session::open(Lifetime::OneCall)?.with_only(tool);
    let reply = session.call("agent.drop", json!(args.on)).await;
    session.close().await;
    Ok(show(&reply, args.json))
}

async fn stop(call: Call, input: Input) -> Result<Dropped> {
    let (phone, _turn) = phone_to_change(&call, input.serial.as_ref()).await?;
    let stopped = agent::step_aside(&call, &phone).await?.was_running;
    Ok(Dropped { stopped, serial: phone.serial().to_owned() })
}

fn text(dropped: &Value) -> String {
    let done = if dropped["stopped"] == true { "Stopped the agent" } else { "No agent runs" };
    format!("{done} on {}", dropped["serial"].as_str().unwrap_or_default())
}
