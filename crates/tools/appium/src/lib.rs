//! The `appium.*` tools. Each works over an Appium session, and over `adb:<serial>` with no Appium.

mod accessibility;
mod capabilities;
mod checks;
mod input;
mod observe;
mod session;

use mobiloop_driver::{Controller, Observer, Target, sessions};
use mobiloop_outcome::Result;
use mobiloop_policy::{AppiumUrl, SessionId};
use mobiloop_tool::{Call, Effects, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const READS: Effects = Effects::read().reads_device().artifacts();

const fn drives(reason: &'static str) -> Effects {
    Effects::dangerous(reason).writes_device().artifacts()
}

pub fn tools() -> Vec<Tool> {
    [session::tools(), observe::tools(), input::tools(), checks::tools()]
        .into_iter()
        .flatten()
        .collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OnSession {
    /// Or adb:<serial>, which needs no Appium.
    session_id: SessionId,
    /// Trusted mode only.
    server_url: Option<AppiumUrl>,
}

/// A tool's own fields, followed by the session that they came from.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FromSession<T> {
    #[serde(flatten)]
    result: T,
    server_url: Option<String>,
    session_id: String,
}

impl OnSession {
    fn target(&self) -> Target<'_> {
        Target::session(&self.session_id, self.server_url.as_ref())
    }

    async fn observe(&self, call: &Call) -> Result<Observer> {
        mobiloop_driver::observe(call, self.target()).await
    }

    async fn control(&self, call: &Call) -> Result<Controller> {
        mobiloop_driver::control(call, self.target()).await
    }

    fn reply<T>(&self, call: &Call, result: T) -> Result<FromSession<T>> {
        let server = || sessions::client(call, self.server_url.as_ref()).shown_url();
        let server_url = self.session_id.adb_serial().is_none().then(server);
        Ok(FromSession { result, server_url, session_id: self.session_id.to_string() })
    }
}
