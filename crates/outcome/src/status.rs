use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a check ended. Missing evidence is `CouldNotCheck`, never `Passed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    CouldNotCheck,
}

impl Outcome {
    pub fn of(held: bool) -> Self {
        if held { Self::Passed } else { Self::Failed }
    }

    pub fn passed(self) -> bool {
        self == Self::Passed
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::CouldNotCheck => 5,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whose fault a failure is. When several apply, the earliest variant wins.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    AppBug,
    AutomationError,
    RemoteRulesNotDeployed,
    TestDataMissing,
    EnvironmentMissing,
    ExternalDependency,
    UnknownFailure,
    Passed,
}

impl Status {
    /// Whether no change to the app's source could mend it.
    pub fn is_external(self) -> bool {
        matches!(
            self,
            Self::RemoteRulesNotDeployed
                | Self::TestDataMissing
                | Self::EnvironmentMissing
                | Self::ExternalDependency
        )
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
