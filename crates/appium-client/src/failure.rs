use mobiloop_outcome::{Code, Error};
use serde_json::Value;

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
        let said: String = said.chars().take(600).collect();
        let error = |code| Error::new(code, format!("Appium answered {w3c}: {said}"));
        let error = match w3c {
            "invalid session id" => {
                Error::new(Code::SessionGone, "The Appium session is gone, or never existed").next(
                    "Open one with appium.create_session. A session ends after \
                     newCommandTimeout idle seconds, or when another opens on its device.",
                )
            }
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
            "session not created" => error(Code::EnvironmentMissing)
                .next("Check the capabilities, the device and Appium's driver with env.preflight."),
            _ => error(Code::AutomationError),
        };
        Self { w3c: Some(w3c.to_owned()), error }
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
