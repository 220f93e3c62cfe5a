//! Checks of a running app: its screen, its log, and the session that drives it.

mod collect;
mod crash;
mod health;
mod log;
#[cfg(test)]
mod tests;
mod text;

use mobiloop_driver::Target;
use mobiloop_policy::{AppiumUrl, SessionId};
use mobiloop_tool::{Call, Effects, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub fn tools() -> Vec<Tool> {
    let reads = Effects::read().artifacts().reads_device();
    vec![
        Tool::new(
            "verify.assert_screen_contains_text",
            "Check that the screen shows a text.",
            reads,
            text::contains,
        )
        .check()
        .about(&["text"]),
        Tool::new(
            "verify.assert_navigation_reached",
            "Check that a screen was reached, by a text on it.",
            reads,
            text::reached,
        )
        .check()
        .about(&["expectedText"]),
        Tool::new(
            "verify.assert_no_crash_in_logcat",
            "Check for a crash or ANR since the app was installed. Gives the cause, file and line.",
            reads,
            crash::check,
        )
        .check()
        .about(&["logPath"]),
        Tool::new(
            "verify.assert_appium_session_healthy",
            "Say whether a session still answers.",
            reads,
            health::check,
        ),
        Tool::new(
            "verify.collect_evidence",
            "Save the screen and the log, and classify the log.",
            reads,
            collect::collect,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Session {
    /// Appium's, or adb:<serial>
    session_id: SessionId,
    server_url: Option<AppiumUrl>,
}

/// The session, as replies repeat it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SessionEcho {
    server_url: Option<String>,
    session_id: Option<String>,
}

impl Session {
    fn target(&self) -> Target<'_> {
        Target::session(&self.session_id, self.server_url.as_ref())
    }

    fn echo(&self, call: &Call) -> SessionEcho {
        SessionEcho::new(call, Some(&self.session_id), self.server_url.as_ref())
    }
}

impl SessionEcho {
    fn new(call: &Call, session: Option<&SessionId>, server: Option<&AppiumUrl>) -> Self {
        let mut url = call.config().appium_url(server);
        let _ = (url.set_username(""), url.set_password(None));
        let is_over_adb = session.is_some_and(|session| session.adb_serial().is_some());
        Self {
            server_url: (!is_over_adb).then(|| url.as_str().trim_end_matches('/').to_owned()),
            session_id: session.map(|session| session.as_str().to_owned()),
        }
    }
}
