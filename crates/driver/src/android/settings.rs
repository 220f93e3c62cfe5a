//! Changes to a device's settings, each read back where Android allows it.

use std::time::Duration;

use mobiloop_adb::Command;
use mobiloop_outcome::{Code, Error, Result};

use super::Phone;
use crate::{Orientation, Setting, wait::Pace};

const RADIO_LIMIT: Duration = Duration::from_secs(5);
const ANIMATION_SCALES: [&str; 3] =
    ["window_animation_scale", "transition_animation_scale", "animator_duration_scale"];

impl Phone {
    pub async fn configure(&self, setting: &Setting) -> Result<()> {
        let switch = |on: bool| if on { "enable" } else { "disable" };
        match *setting {
            Setting::Orientation(Orientation::Auto) => {
                self.put("system", "accelerometer_rotation", 1).await
            }
            Setting::Orientation(fixed) => {
                self.put("system", "accelerometer_rotation", 0).await?;
                self.put("system", "user_rotation", fixed as u8).await
            }
            Setting::Animations(on) => {
                for scale in ANIMATION_SCALES {
                    self.put("global", scale, on.into()).await?;
                }
                Ok(())
            }
            Setting::DarkMode(on) => {
                let mode = if on { "yes" } else { "no" };
                self.adb.run(&Command::new("cmd uimode night").arg(mode)).await?;
                self.confirm(Command::new("cmd uimode night"), |said| said.ends_with(mode)).await
            }
            Setting::Wifi(false) | Setting::AirplaneMode(true) if self.is_over_wifi() => {
                Err(Error::refused("adb reaches this phone over the network, and would lose it")
                    .next("Attach it by USB first."))
            }
            Setting::Wifi(on) => {
                self.radio(Command::new("svc wifi").arg(switch(on)), "wifi_on", on).await
            }
            Setting::MobileData(on) => {
                // A phone with two SIMs keeps this under other names, so it cannot be read back.
                self.adb.run(&Command::new("svc data").arg(switch(on))).await.map(drop)
            }
            Setting::AirplaneMode(on) => {
                let command = Command::new("cmd connectivity airplane-mode").arg(switch(on));
                self.radio(command, "airplane_mode_on", on).await
            }
            Setting::Location { latitude, longitude } => self.locate(latitude, longitude).await,
            Setting::Clipboard(_) => {
                Err(Error::new(Code::Unsupported, "adb alone cannot set the clipboard")
                    .next("Open an Appium session on the device first."))
            }
        }
    }

    fn is_over_wifi(&self) -> bool {
        self.profile.physical && (self.serial().contains(':') || self.serial().contains("._tcp"))
    }

    async fn put(&self, table: &str, name: &str, value: u8) -> Result<()> {
        self.adb.run(&Command::new("settings put").args([table, name]).arg(value)).await?;
        let get = Command::new("settings get").args([table, name]);
        self.confirm(get, |said| said.parse() == Ok(f32::from(value))).await
    }

    async fn radio(&self, command: Command, name: &str, on: bool) -> Result<()> {
        self.adb.run(&command).await?;
        // `wifi_on` is 2 for on in airplane mode, and 3 for off because of it.
        self.confirm(Command::new("settings get global").arg(name), |said| {
            matches!(said, "1" | "2") == on
        })
        .await
    }

    async fn confirm(&self, query: Command, is_set: impl Fn(&str) -> bool) -> Result<()> {
        let mut pace = Pace::lasting(RADIO_LIMIT);
        loop {
            let said = self.adb.run(&query).await?;
            if is_set(said.trim()) {
                return Ok(());
            }
            if !pace.again().await {
                let message = format!("The device did not take it, and says {:?}", said.trim());
                return Err(Error::new(Code::ActionFailed, message));
            }
        }
    }

    async fn locate(&self, latitude: f64, longitude: f64) -> Result<()> {
        if self.profile.api_level < 31 {
            return Err(Error::new(Code::Unsupported, "A mock location needs Android 12 or later"));
        }
        let provider = |verb: &str| Command::new("cmd location providers").args([verb, "gps"]);
        let command = Command::new("appops set com.android.shell android:mock_location allow")
            .and(provider("add-test-provider"))
            .and(provider("set-test-provider-enabled").arg(true))
            .and(
                provider("set-test-provider-location")
                    .arg("--location")
                    .arg(format!("{latitude},{longitude}")),
            );
        self.adb.run(&command).await.map(drop)
    }
}
