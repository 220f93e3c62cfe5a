//! A simulator's screen and log, saved.

use std::{io::Write, path::PathBuf, time::Duration};

use mobiloop_driver::{Target, booted_simulator, evidence, observe};
use mobiloop_outcome::{Error, IoContext, Outcome, Result};
use mobiloop_policy::Serial;
use mobiloop_runner::Keep;
use mobiloop_simctl::{BOOTED, failure};
use mobiloop_tool::{Call, Conclusion};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const LOG_LIMIT: Duration = Duration::from_mins(5);
const KEPT_FOR_ERRORS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    /// A UDID or a unique name; default: the booted one
    device: Option<String>,
    prefix: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pictured {
    screenshot_path: PathBuf,
    source_path: Option<PathBuf>,
    /// Why private text may show in it.
    unmasked: Option<String>,
    /// Of the picture. Taps are in points.
    pixels: [u32; 2],
    points: Option<(i32, i32)>,
    device: String,
}

pub async fn screenshot(call: Call, input: Screenshot) -> Result<Pictured> {
    let udid = Serial::parse(&booted_simulator(&call, input.device.as_deref()).await?.udid)?;
    let device = observe(&call, Target::serial(Some(&udid))).await?;
    let saved =
        evidence::capture(&call, &*device, input.prefix.as_deref().unwrap_or("ios-screen")).await?;
    Ok(Pictured {
        screenshot_path: saved.screenshot_path,
        source_path: saved.source_path,
        unmasked: saved.unmasked,
        pixels: [saved.png.width, saved.png.height],
        points: saved.snapshot.map(|snapshot| snapshot.screen.size()),
        device: input.device.unwrap_or(BOOTED.into()),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Logs {
    /// A UDID or a unique name; default: the booted one
    device: Option<String>,
    /// Such as 30s or 2h; default: 5m
    last: Option<String>,
    predicate: Option<String>,
    prefix: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Collected {
    log_path: PathBuf,
    exit_code: i32,
    /// Why `log` failed.
    reason: Option<String>,
    last: String,
    predicate: Option<String>,
    device: String,
}

pub async fn logs(call: Call, input: Logs) -> Result<Collected> {
    let last = input.last.unwrap_or("5m".into());
    let amount = last.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(&last);
    if last != "boot" && amount.parse::<u32>().is_err() {
        return Err(
            Error::invalid(format!("last is {last:?}")).next("Give a time such as 30s, 5m or 2h.")
        );
    }
    let simulator = booted_simulator(&call, input.device.as_deref()).await?;
    let show = simulator
        .simctl
        .command(["spawn", &simulator.udid, "log", "show", "--style", "compact", "--last", &last])
        .args(input.predicate.iter().flat_map(|predicate| ["--predicate", predicate]))
        .timeout(LOG_LIMIT)
        .keep(Keep::Tail, KEPT_FOR_ERRORS);
    let prefix = input.prefix.as_deref().unwrap_or("ios-sim-log");
    let (log_path, mut file) = call.create_text("logs", prefix, "log")?;
    let output = show.run_with(|lines| file.write_all(lines)).await?;
    file.flush().cannot("save the log")?;
    let (exit_code, failed) = (output.exit_code, failure(output).err());
    if let Some(error) = &failed {
        call.conclude(Conclusion::new(Outcome::CouldNotCheck).because(error.into())).await?;
    }
    Ok(Collected {
        log_path,
        exit_code,
        reason: failed.map(|error| error.message),
        last,
        predicate: input.predicate,
        device: input.device.unwrap_or(BOOTED.into()),
    })
}
