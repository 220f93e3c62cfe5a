//! What triage answers. Every list and text in here is bounded.

use std::fmt;

use mobiloop_outcome::{Outcome, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::frame::Frame;
use crate::text::{base_name, clip};

/// What a device log says of one app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogTriage {
    /// `failed` for any status but `passed`, external causes included.
    pub outcome: Outcome,
    pub status: Status,
    /// The app crashed, stopped responding or left an exception unhandled.
    pub crashed: bool,
    pub likely_root_cause: String,
    pub next_suggested_action: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    pub app_crash_findings: Vec<Finding>,
    pub automation_findings: Vec<Finding>,
    pub external_dependency_findings: Vec<Finding>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Distinct findings that are not listed.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted: usize,
    /// Other processes that crashed or stopped responding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_processes: Vec<String>,
    /// Lines that were recognised as log records.
    pub records: u64,
}

impl LogTriage {
    /// The outcome of a crash check, which a dead network or a refused login does not fail.
    pub fn crash_outcome(&self) -> Outcome {
        match self.outcome {
            Outcome::CouldNotCheck => Outcome::CouldNotCheck,
            // Without the app's own records, an install or driver failure shows nothing of the app.
            Outcome::Failed if !self.crashed && self.records == 0 => Outcome::CouldNotCheck,
            _ => Outcome::of(!self.crashed),
        }
    }

    /// The cause as a place to edit, when it has one.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.cause.iter().filter(|cause| cause.file.is_some()).map(Cause::diagnostic).collect()
    }
}

/// What a build, lint or test log says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BuildTriage {
    pub outcome: Outcome,
    pub status: Status,
    pub likely_root_cause: String,
    pub next_suggested_action: String,
    /// In the order of the log. A failed test with a known place is here too.
    pub diagnostics: Vec<Diagnostic>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_tests: Vec<FailedTest>,
    /// Diagnostics and failed tests that are not listed.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted: usize,
    /// Numbered source lines around the first diagnostic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// What a log of either kind says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Triage {
    pub passed: bool,
    pub outcome: Outcome,
    pub status: Status,
    pub kind: LogKind,
    pub likely_root_cause: String,
    pub next_suggested_action: String,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_tests: Vec<FailedTest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Numbered source lines around a build's first diagnostic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// What else a device log holds, apart from the cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_processes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogKind {
    Device,
    Build,
    Unknown,
}

impl From<LogTriage> for Triage {
    fn from(log: LogTriage) -> Self {
        let told = log.cause.as_ref().map(|cause| cause.log_line);
        let recognised = log.outcome != Outcome::CouldNotCheck;
        Self {
            passed: log.outcome.passed(),
            outcome: log.outcome,
            status: log.status,
            kind: if recognised { LogKind::Device } else { LogKind::Unknown },
            diagnostics: log.diagnostics(),
            likely_root_cause: log.likely_root_cause,
            next_suggested_action: log.next_suggested_action,
            failed_tests: Vec::new(),
            cause: log.cause,
            source: None,
            findings: log.findings.into_iter().filter(|f| Some(f.line_number) != told).collect(),
            omitted: log.omitted,
            other_processes: log.other_processes,
        }
    }
}

impl From<BuildTriage> for Triage {
    fn from(build: BuildTriage) -> Self {
        Self {
            passed: build.outcome.passed(),
            outcome: build.outcome,
            status: build.status,
            kind: LogKind::Build,
            likely_root_cause: build.likely_root_cause,
            next_suggested_action: build.next_suggested_action,
            diagnostics: build.diagnostics,
            failed_tests: build.failed_tests,
            cause: None,
            source: build.source,
            findings: Vec::new(),
            omitted: build.omitted,
            other_processes: Vec::new(),
        }
    }
}

/// An error and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub message: String,
}

impl Diagnostic {
    /// `file:line`, or as much of it as is known.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FailedTest {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// The event that decided a device log's status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    /// The root of the cause chain, with its message.
    pub exception: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// The first frame in the app's own code; a workspace path once located.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Numbered source lines, the one at fault marked with `>`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The frame that threw, then the app's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<String>,
    /// How often it happened.
    pub count: u64,
    /// Where in the log it first starts.
    pub log_line: u64,
    /// Candidates for the place to edit, the best first.
    #[serde(skip)]
    pub(crate) frames: Vec<Frame>,
    #[serde(skip)]
    pub(crate) summary: &'static str,
}

impl Cause {
    pub(crate) const STACK_LINES: usize = 4;

    /// Takes the best frame that names a source line as the place.
    pub(crate) fn place_by_frames(&mut self) {
        let frame = self.frames.iter().find(|frame| frame.has_source());
        (self.file, self.line) = (frame.map(Frame::path), frame.and_then(|frame| frame.line));
    }

    pub(crate) fn sentence(&self) -> String {
        let place = self.diagnostic().place().map(|place| format!(" at {}", base_name(&place)));
        format!("{}{}: {}", self.summary, place.unwrap_or_default(), clip(&self.exception, 160))
    }

    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic { file: self.file.clone(), line: self.line, message: self.exception.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub category: Category,
    pub status: Status,
    pub severity: Severity,
    pub line_number: u64,
    pub line: String,
    pub summary: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    AppCrash,
    Anr,
    /// The platform refused something that the app's manifest does not allow.
    AppConfiguration,
    /// Logged by the app, which carried on.
    CaughtException,
    AutomationInstrumentation,
    FirestorePermission,
    /// Another backend's rules, or a missing index.
    BackendRules,
    FirebaseAuth,
    /// Another backend refused the account.
    Login,
    PlayServices,
    Install,
    /// A device, SDK, driver or development server is not there.
    Environment,
    Network,
    Renderer,
    /// A test or launch failed and the log does not say why.
    Unexplained,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
