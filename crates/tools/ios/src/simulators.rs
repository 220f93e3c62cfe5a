//! Listing, booting and shutting down.

use std::time::Duration;

use mobiloop_driver::{find_simulator, forget_simulators, leases, take_turn};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_runner::Command;
use mobiloop_simctl::Simctl;
use mobiloop_tool::{Call, NoInput, no, number, yes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Said;

/// Paths and sizes make up four fifths of simctl's listing.
const BULK: [&str; 4] = ["dataPath", "dataPathSize", "logPath", "logPathSize"];

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    /// By runtime, as simctl gives them, with `lease` on those that are claimed.
    devices: Map<String, Value>,
}

pub async fn list(call: Call, _: NoInput) -> Result<Listing> {
    let said = Simctl::new(call.config())?.run(&["list", "devices", "available", "-j"]).await?;
    let mut listing: Listing = serde_json::from_str(&said.stdout.text())
        .map_err(|error| Error::new(Code::AutomationError, format!("simctl list: {error}")))?;
    let devices = listing.devices.values_mut().filter_map(Value::as_array_mut).flatten();
    for device in devices.filter_map(Value::as_object_mut) {
        device.retain(|name, _| !BULK.contains(&name.as_str()));
        let udid = device.get("udid").and_then(Value::as_str).unwrap_or_default();
        if let Some(lease) = leases::status(call.config(), udid)? {
            device.insert("lease".to_owned(), json!(lease));
        }
    }
    Ok(listing)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Boot {
    /// A UDID or a unique name
    device: String,
    #[serde(default = "yes")]
    wait_for_boot: bool,
    #[serde(default = "number::<120000>")]
    timeout_ms: u64,
    /// Also open its window
    #[serde(default)]
    show: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Booted {
    udid: String,
    #[serde(skip_serializing_if = "no")]
    already_booted: bool,
    device: String,
    boot_exit_code: i32,
    boot_stdout: String,
    boot_stderr: String,
    bootstatus: Option<Said>,
}

pub async fn boot(call: Call, input: Boot) -> Result<Booted> {
    let (simulator, found) = find_simulator(&call, Some(&input.device)).await?;
    let (simctl, udid) = (&simulator.simctl, &simulator.udid);
    let _turn = take_turn(&call, udid).await?;
    call.progress(format!("Booting {}", found.name));
    let boot = simctl.change_state("boot", udid).await?;
    forget_simulators(&call).await;
    let mut bootstatus = None;
    if input.wait_for_boot {
        let limit = Duration::from_millis(input.timeout_ms);
        bootstatus = Some(Said::from(&simctl.wait_for_boot(udid, limit).await?));
    }
    if input.show {
        let open = Command::new(call.config(), "open").args(["-a", "Simulator", "--args"]);
        open.args(["-CurrentDeviceUDID", udid]).run().await?.success()?;
    }
    let Said { stdout, stderr } = Said::from(&boot);
    Ok(Booted {
        udid: found.udid.clone(),
        already_booted: found.is_booted(),
        device: input.device,
        boot_exit_code: boot.exit_code,
        boot_stdout: stdout,
        boot_stderr: stderr,
        bootstatus,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct ShutDown {
    /// A UDID or a unique name
    device: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    udid: String,
    device: String,
    exit_code: i32,
    #[serde(flatten)]
    said: Said,
}

pub async fn shut_down(call: Call, ShutDown { device }: ShutDown) -> Result<Stopped> {
    let (simulator, _) = find_simulator(&call, Some(&device)).await?;
    let _turn = take_turn(&call, &simulator.udid).await?;
    let output = simulator.simctl.change_state("shutdown", &simulator.udid).await?;
    forget_simulators(&call).await;
    Ok(Stopped {
        udid: simulator.udid,
        device,
        exit_code: output.exit_code,
        said: Said::from(&output),
    })
}
