use mobiloop_driver::{Orientation, Setting, Target, control};
use mobiloop_outcome::{Error, Result};
use mobiloop_policy::Serial;
use mobiloop_tool::{Call, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::changes;

pub fn tool() -> Tool {
    Tool::new(
        "device.configure",
        "Changes the settings that are given. They stay so until changed again.",
        changes("Changes a device's settings."),
        configure,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Input {
    orientation: Option<Orientation>,
    location: Option<Location>,
    dark_mode: Option<bool>,
    animations: Option<bool>,
    clipboard: Option<String>,
    airplane_mode: Option<bool>,
    wifi: Option<bool>,
    mobile_data: Option<bool>,
    serial: Option<Serial>,
}

#[derive(Deserialize, JsonSchema)]
struct Location {
    latitude: f64,
    longitude: f64,
}

#[derive(Serialize, JsonSchema)]
struct Configured {
    applied: Vec<&'static str>,
    serial: String,
}

async fn configure(call: Call, input: Input) -> Result<Configured> {
    let location = input.location.map(|Location { latitude, longitude }| {
        let is_on_earth = latitude.abs() <= 90.0 && longitude.abs() <= 180.0;
        let off_earth = || Error::invalid("latitude must be within ±90, and longitude within ±180");
        is_on_earth.then_some(Setting::Location { latitude, longitude }).ok_or_else(off_earth)
    });
    // What a driver may be unable to do comes first, so that a refusal changes nothing. Airplane
    // mode switches the radios, so it precedes them.
    let settings = [
        ("clipboard", input.clipboard.map(Setting::Clipboard)),
        ("location", location.transpose()?),
        ("airplaneMode", input.airplane_mode.map(Setting::AirplaneMode)),
        ("wifi", input.wifi.map(Setting::Wifi)),
        ("mobileData", input.mobile_data.map(Setting::MobileData)),
        ("orientation", input.orientation.map(Setting::Orientation)),
        ("darkMode", input.dark_mode.map(Setting::DarkMode)),
        ("animations", input.animations.map(Setting::Animations)),
    ];
    if settings.iter().all(|(_, setting)| setting.is_none()) {
        let names = settings.map(|(name, _)| name).join(", ");
        return Err(Error::invalid("No setting was given").next(format!("Give any of: {names}.")));
    }
    let device = control(&call, Target::serial(input.serial.as_ref())).await?;
    let mut applied = Vec::new();
    for (name, setting) in settings {
        let Some(setting) = setting else { continue };
        device
            .configure(&setting)
            .await
            .map_err(|error| error.within(name).with("applied", &applied))?;
        applied.push(name);
    }
    Ok(Configured { applied, serial: device.identity().device.clone() })
}
