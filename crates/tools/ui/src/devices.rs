//! The devices that can be driven, and who holds them.

use mobiloop_driver::leases::{self, LeaseStatus};
use mobiloop_driver::{Listed, choose_device};
use mobiloop_outcome::Result;
use mobiloop_tool::{Call, NoInput, no};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize, JsonSchema)]
pub struct Devices {
    devices: Vec<Device>,
}

#[derive(Serialize, JsonSchema)]
struct Device {
    #[serde(flatten)]
    listed: Listed,
    /// Calls that name no device go to this one.
    #[serde(skip_serializing_if = "no")]
    default: bool,
    /// A simulator's, which names it as well as its UDID does.
    name: Option<String>,
    claimed: Option<LeaseStatus>,
}

pub async fn devices(call: Call, _: NoInput) -> Result<Devices> {
    let listed = mobiloop_driver::list_all(&call).await?;
    let default = choose_device(&call, None).await.ok();
    let device = |listed: Listed| {
        let claimed = leases::status(call.config(), &listed.serial)?;
        let name = listed.model.clone().filter(|_| mobiloop_driver::is_udid(&listed.serial));
        Ok(Device { name, default: default.as_ref() == Some(&listed.serial), claimed, listed })
    };
    Ok(Devices { devices: listed.into_iter().map(device).collect::<Result<_>>()? })
}

pub fn render(output: &Value) -> String {
    let line = |device: &Value| {
        let text = |field: &Value| field.as_str().map(str::to_owned);
        let flag = |name: &str| (device[name] == true).then(|| name.to_owned());
        let lease = &device["claimed"];
        let claimed = lease
            .is_object()
            .then(|| format!("claimed by {} until {}", lease["owner"], lease["expiresAt"]));
        let state = text(&device["state"])
            .map(|state| if state == "device" { "ready".to_owned() } else { state });
        let facts = [
            state,
            text(&device["name"]),
            text(&device["model"]),
            flag("simulated"),
            flag("default"),
            claimed,
            text(&device["remedy"]),
        ];
        format!(
            "{}: {}",
            text(&device["serial"]).unwrap_or_default(),
            facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )
    };
    let lines: Vec<_> = output["devices"].as_array().into_iter().flatten().map(line).collect();
    if lines.is_empty() { "No device is attached".to_owned() } else { lines.join("\n") }
}
