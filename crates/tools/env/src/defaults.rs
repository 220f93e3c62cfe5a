//! The device and app that calls use when they name none. Every server in the workspace shares them.

use mobiloop_outcome::Result;
use mobiloop_policy::{PackageName, Serial};
use mobiloop_tool::{Call, Effects, Risk, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub fn tools() -> Vec<Tool> {
    let effects = Effects::new(Risk::Write).writes_workspace();
    vec![Tool::new(
        "env.set_defaults",
        "Sets, clears or shows the workspace's default device and app.",
        effects,
        set_defaults,
    )]
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A serial.
    device: Option<Serial>,
    /// A package or bundle id.
    app: Option<PackageName>,
    #[serde(default)]
    clear: Vec<Name>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Name {
    Device,
    App,
}

/// As the driver and the ui tools read it.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    serial: Option<String>,
    app: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Defaults {
    device: Option<String>,
    app: Option<String>,
}

async fn set_defaults(call: Call, input: Input) -> Result<Defaults> {
    call.store().state::<Stored>("defaults").update(|stored| {
        let kept =
            |old: &mut Option<String>, name| old.take().filter(|_| !input.clear.contains(&name));
        stored.serial = input
            .device
            .as_ref()
            .map(ToString::to_string)
            .or(kept(&mut stored.serial, Name::Device));
        stored.app =
            input.app.as_ref().map(ToString::to_string).or(kept(&mut stored.app, Name::App));
        Ok(Defaults { device: stored.serial.clone(), app: stored.app.clone() })
    })
}
