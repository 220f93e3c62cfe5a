//! The one device that a flow runs on.

use mobiloop_driver::{Controller, Observer, Target};
use mobiloop_outcome::Result;
use mobiloop_policy::{AppiumUrl, Serial, SessionId};
use mobiloop_screen::Platform;
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub session_id: Option<SessionId>,
    /// A serial, in place of sessionId
    pub device: Option<Serial>,
    pub server_url: Option<AppiumUrl>,
}

/// The session, as replies repeat it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionEcho {
    server_url: Option<String>,
    session_id: String,
}

impl Device {
    pub async fn observe(&self, call: &Call) -> Result<Observer> {
        mobiloop_driver::observe(call, self.target()).await
    }

    pub async fn control(&self, call: &Call) -> Result<Controller> {
        mobiloop_driver::control(call, self.target()).await
    }

    /// For checking steps before a device is chosen.
    pub fn stand_in() -> Value {
        json!({"sessionId": "not-open-yet"})
    }

    /// The arguments that keep every step on the device that `observer` found.
    pub fn shared(&self, observer: &Observer) -> Value {
        let identity = observer.identity();
        let serial = (identity.platform == Platform::Android).then_some(&identity.device);
        json!({"sessionId": observer.session_id(), "serverUrl": self.server_url, "serial": serial})
    }

    pub fn echo(&self, call: &Call, observer: &Observer) -> SessionEcho {
        let session_id = observer.session_id();
        let is_appium = !session_id.starts_with(mobiloop_driver::sessions::ADB_PREFIX);
        let server_url = is_appium
            .then(|| mobiloop_driver::sessions::client(call, self.server_url.as_ref()).shown_url());
        SessionEcho { server_url, session_id }
    }

    fn target(&self) -> Target<'_> {
        Target {
            serial: self.device.as_ref(),
            session: self.session_id.as_ref(),
            server: self.server_url.as_ref(),
        }
    }
}
