use mobiloop_outcome::Outcome;
use mobiloop_tool::Returned;

use crate::Step;

/// What say a step has in the script's outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Counts,
    /// None: it is optional, or within a block that is.
    Optional,
    /// None: it belongs to an attempt that failed and was made again.
    Retried,
    /// None: it only decided whether a block runs.
    Condition,
}

/// Nothing in it is redacted yet, and `step.args` may hold typed secrets: never echo them.
#[derive(Clone, Debug)]
pub struct StepResult {
    /// With the tool's full name.
    pub step: Step,
    pub returned: Returned,
    pub place: String,
    pub label: String,
    pub standing: Standing,
}

/// The steps that ran, in order.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub steps: Vec<StepResult>,
}

impl StepResult {
    pub fn fails_script(&self) -> bool {
        self.standing == Standing::Counts && !self.returned.outcome().passed()
    }
}

impl Trace {
    /// The first step that counts and did not pass.
    pub fn failure(&self) -> Option<&StepResult> {
        self.steps.iter().find(|step| step.fails_script())
    }

    pub fn outcome(&self) -> Outcome {
        self.failure().map_or(Outcome::Passed, |failure| failure.returned.outcome())
    }
}
