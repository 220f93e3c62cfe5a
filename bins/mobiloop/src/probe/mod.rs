//! `mobiloop doctor --device`: tries each capability on a phone or a simulator, and times it.

mod input;
mod ios;
mod trials;

use std::process::ExitCode;

use mobiloop_adb::Command;
use mobiloop_driver::{Driver, Target, agent, android::Phone, control, phone};
use mobiloop_outcome::{Code, Error, Outcome, Result};
use mobiloop_policy::{Env, Serial};
use mobiloop_screen::Platform;
use mobiloop_tool::{Call, Conclusion, Effects, Lifetime, Tool};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    agent::{Input, OnDevice},
    session::{Session, show},
};
use trials::{Trial, Trials};

const LOOKS: usize = 5;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Report {
    passed: bool,
    outcome: Outcome,
    serial: String,
    /// Absent on iOS.
    api_level: Option<u32>,
    capabilities: Vec<Trial>,
}

pub async fn run(env: Env, on: OnDevice, as_json: bool) -> Result<ExitCode> {
    let effects = Effects::dangerous("Touches and types on a device.").writes_device();
    let tool = Tool::new("agent.probe", "Tries each capability.", effects, probe).rendered(table);
    let env = env.with("MOBILOOP_ANDROID_DRIVER", "agent");
    let session = Session::with_env(env, Lifetime::OneCall)?.with_only(tool);
    let reply = session.call("agent.probe", json!(on)).await;
    session.close().await;
    Ok(show(&reply, as_json))
}

async fn probe(call: Call, input: Input) -> Result<Report> {
    let device = control(&call, Target::serial(input.serial.as_ref())).await?;
    let mut trials = Trials::new(&call);
    let serial = device.identity().device.clone();
    let api_level = match device.identity().platform {
        Platform::Android => Some(try_phone(&call, &*device, &mut trials).await?),
        Platform::Ios => {
            ios::try_all(&*device, &mut trials).await;
            None
        }
    };

    let outcome = trials.outcome();
    // The tool is no check: what a phone can do says nothing of an app.
    call.conclude(Conclusion::new(outcome)).await?;
    Ok(Report { passed: outcome.passed(), outcome, serial, api_level, capabilities: trials.done })
}

/// Gives its API level.
async fn try_phone(call: &Call, device: &dyn Driver, trials: &mut Trials<'_>) -> Result<u32> {
    let phone = phone(call, Some(&Serial::parse(&device.identity().device)?)).await?;

    agent::step_aside(call, &phone).await?;
    trials.run("start", started(call, &phone)).await;
    trials.run("key", async { device.press("wake".parse()?).await.map(|()| "wake".into()) }).await;
    trials.repeat("look", LOOKS, || look(device)).await;
    trials.run("screenshot", screenshot(device)).await;
    trials.run("log", log(device)).await;
    input::try_all(call, device, &phone, trials).await;
    trials.run("step aside", step_aside(call, &phone)).await;
    trials.run("come back", started(call, &phone)).await;

    Ok(phone.profile.api_level)
}

async fn started(call: &Call, phone: &Phone) -> Result<String> {
    match agent::connect(call, phone).await? {
        Ok(_) => Ok("the agent answers".to_owned()),
        Err(why) => Err(Error::new(Code::AutomationError, why.reason)),
    }
}

async fn look(device: &dyn Driver) -> Result<String> {
    let screen = device.snapshot().await?.screen;
    let app = screen.foreground_package().unwrap_or("no app");
    Ok(format!("{} nodes of {app}, median of {LOOKS}", screen.nodes.len()))
}

async fn screenshot(device: &dyn Driver) -> Result<String> {
    let png = device.screenshot().await?;
    Ok(format!("{}x{}, {} KB", png.width, png.height, png.bytes.len() / 1000))
}

async fn log(device: &dyn Driver) -> Result<String> {
    let mark = device.mark_log().await?;
    match device.read_log(Some(&mark)).await?.coverage {
        mobiloop_driver::Coverage::Complete => Ok("a marker line came back".to_owned()),
        _ => Err(Error::new(Code::AutomationError, "a marker line did not come back")),
    }
}

async fn step_aside(call: &Call, phone: &Phone) -> Result<String> {
    let _slot = agent::step_aside(call, phone).await?;
    let dump = phone.adb.exec(&Command::new("uiautomator dump /dev/tty")).await?;
    let dump = String::from_utf8_lossy(&dump);
    // It has the slot even when it then finds the screen too busy to read.
    if dump.contains("<hierarchy") || dump.contains("idle state") {
        return Ok("uiautomator could take the slot".to_owned());
    }
    Err(Error::new(Code::AutomationError, "uiautomator could not take the slot"))
}

fn table(report: &Value) -> String {
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let simulated = if report["simulated"] == true { ", simulated" } else { "" };
    let system =
        report["apiLevel"].as_u64().map_or("iOS".to_owned(), |level| format!("API {level}"));
    let mut lines = vec![format!("{}, {system}{simulated}", word(&report["serial"]))];
    for trial in report["capabilities"].as_array().into_iter().flatten() {
        let mark = match trial["outcome"].as_str() {
            Some("passed") => "ok",
            Some("failed") => "FAILED",
            _ => "untried",
        };
        let time = trial["ms"].as_f64().map(|ms| format!("{ms:.1} ms")).unwrap_or_default();
        lines.push(format!(
            "{mark:9}{:12}{time:>10}  {}",
            word(&trial["name"]),
            word(&trial["detail"])
        ));
    }
    lines.join("\n")
}
