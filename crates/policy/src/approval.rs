use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use mobiloop_outcome::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A caller's statement that an action was approved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    #[serde(default)]
    pub approved: bool,
    #[serde(default)]
    pub approved_by: String,
    #[serde(default)]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
}

impl Approval {
    /// The error's message names the faulty field; the caller adds the tool.
    pub fn validate(&self) -> Result<()> {
        let fault = |message: &str| Err(Error::new(Code::ApprovalRequired, message));
        if !self.approved {
            return fault("approval.approved must be true");
        }
        if self.approved_by.trim().is_empty() {
            return fault("approval.approvedBy must not be blank");
        }
        if self.reason.trim().is_empty() {
            return fault("approval.reason must not be blank");
        }
        match self.expires_at.as_deref().map(instant) {
            Some(None) => fault("approval.expiresAt must be a date, such as 2030-01-31T12:00:00Z"),
            Some(Some(expiry)) if expiry < Timestamp::now() => fault("approval has expired"),
            _ => Ok(()),
        }
    }
}

/// A date or time with no offset is read as UTC.
fn instant(text: &str) -> Option<Timestamp> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse().ok().or_else(in_utc)
}

/// Who approved an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalSource {
    /// The `approval` argument, which a model can write by itself.
    SelfDeclared,
    /// A person's answer to the host's prompt.
    Person,
    /// `MOBILOOP_GRANT`, or a CLI verb.
    Host,
}
