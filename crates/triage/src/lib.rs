//! From a log to whose fault it is and where to edit.
//!
//! Device logs go from lines to records, to events, to the app each belongs to, and only then to a
//! status. Build logs go from lines to diagnostics and the tool's own explanation. Both stream, in
//! bounded memory. Input is UTF-8; invalid bytes are tolerated.

mod build;
mod cues;
mod device;
mod frame;
mod lines;
mod locate;
mod result;
mod text;

use std::io::Read;

use mobiloop_outcome::{Outcome, Result, Status};

pub use build::junit_failures;
pub use locate::{Locate, locate};
pub use result::{
    BuildTriage, Category, Cause, Diagnostic, FailedTest, Finding, LogKind, LogTriage, Severity,
    Triage,
};

/// Reads a device, `flutter run`, Metro or Appium log. With no `package`, any app's failure counts.
pub fn device_log(reader: impl Read, package: Option<&str>) -> Result<LogTriage> {
    let mut device = device::Scanner::new(package);
    let shape = lines::each(reader, |line| {
        device.read(line);
    })?;
    Ok(device.finish(&shape))
}

/// Reads a build, lint or test log, and judges it by its words alone.
pub fn build_log(reader: impl Read) -> Result<BuildTriage> {
    scan_build(reader, None, Vec::new())
}

/// Reads the log of a command that is known to have failed, so the answer is never a pass.
/// `reported` are the failed tests of its JUnit files, which say more than a console does.
pub fn failed_build_log(reader: impl Read, reported: Vec<FailedTest>) -> Result<BuildTriage> {
    scan_build(reader, Some(Outcome::Failed), reported)
}

fn scan_build(
    reader: impl Read,
    known: Option<Outcome>,
    reported: Vec<FailedTest>,
) -> Result<BuildTriage> {
    let mut build = build::Scanner::default();
    let shape = lines::each(reader, |line| build.read(line))?;
    Ok(build.finish(&shape, known, reported))
}

/// Reads a log of either kind, or one that holds both, as `flutter run` prints.
pub fn any_log(reader: impl Read, package: Option<&str>) -> Result<Triage> {
    let mut device = device::Scanner::new(package);
    let mut build = build::Scanner::default();
    let shape = lines::each(reader, |line| {
        if !device.read(line) {
            build.read(line);
        }
    })?;
    let is_build = build.flush();
    let (device, build) = (device.finish(&shape), build.finish(&shape, None, Vec::new()));
    Ok(if device_decides(&device, &build, is_build) { device.into() } else { build.into() })
}

fn device_decides(device: &LogTriage, build: &BuildTriage, is_build: bool) -> bool {
    let has =
        |wanted: fn(Category) -> bool| device.findings.iter().any(|found| wanted(found.category));
    // Tests and build tools print traces and refused connections that they go on to survive.
    let ran_app = device.records > 0 || has(Category::is_set_up);
    match (device.outcome, build.outcome) {
        (Outcome::Failed, Outcome::Failed) if !is_build => {
            build.status == Status::UnknownFailure || ran_app
        }
        (Outcome::Failed, Outcome::Failed) => {
            // A failed UI test is the effect; a crash or a dead driver beside it is the cause.
            let is_effect =
                !build.failed_tests.is_empty() && device.status != Status::UnknownFailure;
            ran_app && (is_effect || build.status == Status::UnknownFailure)
        }
        // An app's own output can sound like a build's.
        (Outcome::Passed, Outcome::Failed) => !is_build,
        (_, Outcome::Failed) => false,
        (Outcome::Failed, _) => {
            let failed_launch =
                device.findings.iter().any(|found| device::is_failed_launch(&found.line));
            ran_app || failed_launch || !is_build || has(|category| category == Category::AppCrash)
        }
        (Outcome::Passed, _) => true,
        (Outcome::CouldNotCheck, _) => !is_build,
    }
}

/// The literal texts that a log of this kind is searched for.
pub fn cues(kind: LogKind) -> Vec<&'static str> {
    match kind {
        LogKind::Device => device::cues(),
        LogKind::Build => build::cues(),
        LogKind::Unknown => [device::cues(), build::cues()].concat(),
    }
}
