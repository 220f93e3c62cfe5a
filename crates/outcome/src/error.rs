use std::{fmt, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Outcome, Status};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable part of an error. Callers branch on this, never on the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// An argument or an input file is malformed.
    InvalidArgument,
    /// The configuration file or a variable is malformed.
    InvalidConfig,
    UnknownTool,
    /// A named file, element or job does not exist.
    NotFound,
    /// Several things match and MobiLoop will not guess.
    Ambiguous,
    /// The target exists but cannot be acted on: stale, disabled, covered or off screen.
    Precondition,
    /// An action was carried out and did not have its effect.
    ActionFailed,
    /// A program ran and exited with an error.
    CommandFailed,
    /// The app crashed or stopped responding.
    AppCrashed,
    Timeout,
    Cancelled,
    ApprovalRequired,
    /// A guard or a lease forbids it.
    Refused,
    /// A program, SDK or server is not there.
    EnvironmentMissing,
    /// The device is absent, offline, unauthorized or went away.
    DeviceUnavailable,
    /// The Appium session ended or never existed.
    SessionGone,
    /// The driver failed; it says nothing of the app.
    AutomationError,
    /// This driver or platform cannot do it.
    Unsupported,
    /// An input is above a stated limit.
    TooLarge,
    Io,
    Internal,
}

impl Code {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Precondition | Self::ActionFailed | Self::CommandFailed | Self::AppCrashed => 1,
            Self::NotFound => 2,
            Self::Timeout => 3,
            Self::Ambiguous => 4,
            Self::Cancelled
            | Self::EnvironmentMissing
            | Self::DeviceUnavailable
            | Self::SessionGone
            | Self::AutomationError
            | Self::Unsupported
            | Self::Io
            | Self::Internal => 5,
            Self::ApprovalRequired | Self::Refused => 6,
            Self::InvalidArgument | Self::InvalidConfig | Self::UnknownTool | Self::TooLarge => 64,
        }
    }

    /// What a run that this error stopped is blamed on, before any log is read.
    pub fn status(self) -> Status {
        match self {
            Self::AppCrashed => Status::AppBug,
            Self::EnvironmentMissing | Self::DeviceUnavailable => Status::EnvironmentMissing,
            Self::SessionGone | Self::AutomationError | Self::Unsupported | Self::Ambiguous => {
                Status::AutomationError
            }
            _ => Status::UnknownFailure,
        }
    }

    /// How a step that this error stopped ended: it saw the app misbehave, or it could not look.
    pub fn outcome(self) -> Outcome {
        match self {
            Self::NotFound
            | Self::Precondition
            | Self::ActionFailed
            | Self::CommandFailed
            | Self::AppCrashed => Outcome::Failed,
            _ => Outcome::CouldNotCheck,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A stable code, the cause in words, and the next step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Further fields for the caller, such as `candidates` or `logPath`.
    #[serde(flatten)]
    pub details: Box<Map<String, Value>>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), next: None, details: Box::default() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(Code::Refused, message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, cause.to_string())
    }

    /// Says what the caller can do about it.
    #[must_use]
    pub fn next(mut self, step: impl Into<String>) -> Self {
        self.next = Some(step.into());
        self
    }

    /// Adds a field to the reply.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Puts the place where it happened in front of the message.
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.next.as_ref().map_or(Ok(()), |next| write!(f, "\nNext: {next}"))
    }
}

impl std::error::Error for Error {}

/// Names what was being done when an I/O call failed.
pub trait IoContext<T> {
    /// `doing` reads after "Cannot", as in `"read app.apk"`.
    fn cannot(self, doing: impl fmt::Display) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, doing: impl fmt::Display) -> Result<T> {
        self.map_err(|error| {
            let code =
                if error.kind() == io::ErrorKind::NotFound { Code::NotFound } else { Code::Io };
            Error::new(code, format!("Cannot {doing}: {error}"))
        })
    }
}
