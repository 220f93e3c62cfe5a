use mobiloop_outcome::{Code, Error};
use serde::Deserialize;

/// Why a request has no answer. Whether it may be sent again depends on which.
#[derive(Debug)]
pub enum Failure {
    /// The agent has gone, and the request was not sent.
    Gone,
    /// The connection ended after the request was sent, so it may have been carried out.
    Broke,
    Refused(Reason, String),
    /// adb failed, or the time ran out.
    Other(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    BadRequest,
    /// Android does not let the shell user do it.
    Denied,
    FocusMoved,
    InputRejected,
    /// The field is unchanged, and takes text only as key presses.
    NeedsKeys,
    NoField,
    NoPicture,
    TextRejected,
    TooLarge,
    #[serde(other)]
    Failed,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (reason, message) = match failure {
            Failure::Other(error) => return error,
            Failure::Gone => {
                return Self::new(Code::AutomationError, "The on-device agent keeps stopping")
                    .next("Run mobiloop doctor --device, or set MOBILOOP_ANDROID_DRIVER=adb.");
            }
            Failure::Broke => {
                return Self::new(Code::AutomationError, "The on-device agent stopped in mid-call")
                    .next("An action may or may not have happened. Look before you repeat it.");
            }
            Failure::Refused(reason, message) => (reason, message),
        };
        let untyped = || format!("Nothing was typed. {message}");
        match reason {
            Reason::FocusMoved | Reason::NoField => Self::new(Code::Precondition, untyped()),
            Reason::NeedsKeys => Self::new(Code::Unsupported, untyped()),
            Reason::TooLarge => Self::new(Code::TooLarge, message),
            Reason::Denied | Reason::InputRejected => Self::new(Code::AutomationError, message).next(
                "Some phones need \"USB debugging (Security settings)\" on before they take input.",
            ),
            _ => Self::new(Code::AutomationError, format!("The on-device agent failed: {message}")),
        }
    }
}
