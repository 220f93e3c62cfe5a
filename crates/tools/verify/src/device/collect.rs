use mobiloop_driver::{Target, evidence};
use mobiloop_outcome::{Code, Outcome, Result, Status};
use mobiloop_policy::{AppiumUrl, PackageName, Serial, SessionId};
use mobiloop_tool::{Call, Cause, Conclusion, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SessionEcho;
use super::log::{Classification, ClassifiedLog, Saved};

fn default_prefix() -> String {
    "evidence".to_owned()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    session_id: Option<SessionId>,
    server_url: Option<AppiumUrl>,
    serial: Option<Serial>,
    package_name: Option<PackageName>,
    /// Names the files
    #[serde(default = "default_prefix")]
    prefix: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// Present only when the screen or the log could not be had.
    #[serde(flatten)]
    incomplete: Option<Verdict>,
    #[serde(flatten)]
    cause: Cause,
    evidence: Saved,
    classification: Classification,
    #[serde(flatten)]
    session: SessionEcho,
    serial: Option<Serial>,
    package_name: Option<PackageName>,
}

/// Takes whatever can be had: a dead session still leaves a log.
pub async fn collect(call: Call, input: Input) -> Result<Output> {
    let Input { session_id, server_url, serial, package_name, prefix } = input;
    let by_session =
        session_id.as_ref().map(|session| Target::session(session, server_url.as_ref()));
    let by_serial = Target::serial(serial.as_ref());
    let screen_target = by_session.unwrap_or(by_serial);
    let log_target = if serial.is_some() { by_serial } else { screen_target };

    let screen = async {
        let device = mobiloop_driver::observe(&call, screen_target).await?;
        evidence::capture(&call, &*device, &prefix).await
    };
    let log = async {
        let device = mobiloop_driver::observe(&call, log_target).await?;
        ClassifiedLog::live(&call, &*device, package_name.as_ref(), &prefix).await
    };
    let (screen, log) = match (screen.await, log.await) {
        (Err(error), _) | (_, Err(error)) if error.code == Code::Ambiguous => return Err(error),
        both => both,
    };

    let mut evidence = Saved::labelled(&prefix);
    let mut missing = screen.as_ref().err().map(Cause::from);
    if let Ok(capture) = screen {
        evidence.screenshot_path = Some(capture.screenshot_path);
        (evidence.source_path, evidence.unmasked) = (capture.source_path, capture.unmasked);
    }
    let (from_log, classification) = match log {
        Ok(log) => {
            let (outcome, cause) = log.crash_outcome();
            missing = missing.or((outcome == Outcome::CouldNotCheck).then(|| cause.clone()));
            if outcome == Outcome::Failed && log.package.is_some() {
                // Collecting did not fail, but the run's verdict must know of the crash.
                call.note(|entry| entry.cause = Some(cause.clone()));
            }
            evidence.log_path = Some(log.path);
            (cause, Classification::Read(Box::new(log.triage)))
        }
        Err(error) => {
            missing = Some(Cause::from(&error));
            (Cause::from(&error), Classification::Unread(Cause::from(&error)))
        }
    };
    let (incomplete, cause) = match missing {
        None => (None, from_log),
        Some(missing) => {
            let verdict = call
                .conclude(Conclusion::new(Outcome::CouldNotCheck).because(missing.clone()))
                .await?;
            (Some(verdict), if from_log.status == Status::Passed { missing } else { from_log })
        }
    };
    let session = SessionEcho::new(&call, session_id.as_ref(), server_url.as_ref());
    Ok(Output { incomplete, cause, evidence, classification, session, serial, package_name })
}
