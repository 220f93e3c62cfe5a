use mobiloop_outcome::{Code, Error};
use serde_json::Value;

/// Appium 2 and 3 call each of these an "unknown error", so only their words tell them apart.
const LOST_DEVICE: [&str; 2] =
    ["Could not find a connected Android device", "was not in the list of connected devices"];
const NOT_SET_UP: [&str; 3] = ["Could not find a driver", "ANDROID_HOME", "JAVA_HOME"];

pub type Reply<T> = Result<T, Failure>;

/// An [`Error`], with the W3C code behind it if Appium sent one.
#[derive(Debug)]
pub struct Failure {
    w3c: Option<String>,
    error: Error,
}

impl Failure {
    /// `value` is the body's `value`. Its stack trace is dropped: it is long and names host paths.
    pub(crate) fn of_reply(w3c: &str, value: &Value) -> Self {
        let said = value["message"].as_str().unwrap_or_default().lines().next().unwrap_or_default();
        let said =
            said.split_once("the command. Original error: ").map_or(said, |(_, cause)| cause);
        let said: String = said.chars().take(600).collect();
        let error = |code| Error::new(code, format!("Appium answered {w3c}: {said}"));
        let error = match w3c {
            "invalid session id" => {
                Error::new(Code::SessionGone, "The Appium session is gone, or never existed").next(
                    "Open one with appium.create_session. A session ends after \
                     newCommandTimeout idle seconds, or when another opens on its device.",
                )
            }
            _ if LOST_DEVICE.iter().any(|words| said.contains(words)) => error(Code::DeviceUnavailable)
                .next("Check with device.list_devices that the device is ready, and that Appium uses the same adb server."),
            "no such element" => error(Code::NotFound),
            "invalid selector" | "invalid argument" => error(Code::InvalidArgument),
            "stale element reference"
            | "invalid element state"
            | "element not interactable"
            | "element click intercepted"
            | "move target out of bounds" => error(Code::Precondition),
            "timeout" | "script timeout" => error(Code::Timeout),
            "unknown command" | "unknown method" | "unsupported operation" => {
                error(Code::Unsupported)
            }
            _ if w3c == "session not created" || NOT_SET_UP.iter().any(|words| said.contains(words)) => error(Code::EnvironmentMissing)
                .next("Check the capabilities, the device and Appium's driver with env.preflight."),
            _ => error(Code::AutomationError).next("See Appium's log. If it recurs, open a new session."),
        };
        Self { w3c: Some(w3c.to_owned()), error }
    }

    /// Drops Appium's own words, which may repeat what was sent.
    pub(crate) fn unquoted(mut self) -> Self {
        if let Some(w3c) = self.w3c.as_ref().filter(|_| self.error.code != Code::SessionGone) {
            self.error.message =
                format!("Appium answered {w3c}: the element did not take the text");
        }
        self
    }

    pub fn code(&self) -> Code {
        self.error.code
    }

    /// The element left the screen before the command reached it, so nothing was done.
    pub fn is_stale(&self) -> bool {
        matches!(self.w3c.as_deref(), Some("stale element reference" | "no such element"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { w3c: None, error }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_unknown_error_is_blamed_on_the_set_up_only_when_it_says_so() {
        for (said, code) in [
            ("Could not find a driver for automationName 'X'", Code::EnvironmentMissing),
            ("Device a was not in the list of connected devices", Code::DeviceUnavailable),
            ("socket hang up\n    at /opt/appium/main.js", Code::AutomationError),
        ] {
            let error =
                Error::from(Failure::of_reply("unknown error", &json!({ "message": said })));
            assert!(error.code == code && !error.message.contains("/opt"), "{error}");
        }
    }
}
