//! Tells at once when the app crashed, and why.

use std::time::{Duration, Instant};

use mobiloop_driver::{Log, LogMark};
use mobiloop_outcome::{Code, Error, Result, Status};
use mobiloop_screen::{InterruptKind, Numbered};
use mobiloop_tool::{Call, Cause};
use mobiloop_triage::LogTriage;
use serde_json::json;

use crate::sight::Sight;

/// A mark serves a run of quick actions. An older one could bring up a crash that is long over.
const MARK_LIFE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Mark {
    mark: LogMark,
    taken: Instant,
    /// The mark of the last install at that time.
    install: Option<String>,
}

impl Sight {
    /// Reports a crash that happened since the last call, then notes the app and where the log stands.
    pub async fn start_watching(&mut self) -> Result<()> {
        if self.seen.as_ref().is_some_and(|seen| self.may_have_crashed(seen)) {
            self.fail_on_crash().await?;
        }
        self.note_app();
        if self.remember(|memory| {
            memory.log_mark.as_ref().is_none_or(|mark| mark.taken.elapsed() > MARK_LIFE)
        }) {
            self.mark_log().await;
        }
        Ok(())
    }

    pub fn note_app(&self) {
        if self.view().interrupt.as_ref().is_none_or(|dialog| dialog.kind == InterruptKind::Alert) {
            self.remember(|memory| memory.app = Some(self.view().app().to_owned()));
        }
    }

    /// Not every driver can reach a log. Without one, the screen alone tells of a crash.
    pub async fn mark_log(&self) {
        let (taken, install) = (Instant::now(), self.install_mark());
        let mark = self.device.mark_log().await.ok().map(|mark| Mark { mark, taken, install });
        self.remember(|memory| memory.log_mark = mark);
    }

    fn install_mark(&self) -> Option<String> {
        let (apps, device) = (self.call.store().apps(), &self.device.identity().device);
        apps.log_mark(device, &apps.last_package(device).ok()??).ok()?
    }

    /// Android shows no dialog for a first crash: the app just gives way to another screen, even one of its own.
    pub fn may_have_crashed(&self, earlier: &Numbered) -> bool {
        let kind = |screen: &Numbered| screen.view.interrupt.as_ref().map(|dialog| dialog.kind);
        let has_dialog = matches!(kind(&self.now), Some(InterruptKind::Crash | InterruptKind::Anr));
        has_dialog && kind(&self.now) != kind(earlier)
            || self.now.changes_since(earlier).is_new_screen
    }

    pub async fn fail_on_crash(&mut self) -> Result<()> {
        let (mark, in_front) =
            self.remember(|memory| (memory.log_mark.clone(), memory.app.clone()));
        let Some(Mark { mark, install, .. }) = mark else { return Ok(()) };
        // What an earlier build did is not held against one that was installed since.
        let newer = self.install_mark().filter(|now| install.as_ref() != Some(now));
        let mark = newer.and_then(|mark| mark.parse().ok()).unwrap_or(mark);
        let Ok(log) = self.device.read_log(Some(&mark)).await else { return Ok(()) };
        let installed = self.call.store().apps().last_package(&self.device.identity().device)?;
        let mut apps: Vec<String> =
            in_front.into_iter().chain(installed).filter(|app| !app.is_empty()).collect();
        apps.dedup();
        for app in apps {
            let triage = triage(&self.call, log.clone(), Some(app.clone())).await?;
            if triage.crashed {
                // Told once: the next call goes on from here.
                self.mark_log().await;
                self.call.note(|entry| {
                    entry.cause = Some(crash_cause(&triage));
                    (entry.package, entry.data) = (Some(app), json!({ "crash": triage.cause }))
                });
                return Err(self.with_screen(crash_error(triage)));
            }
        }
        Ok(())
    }
}

pub async fn triage(call: &Call, log: Log, app: Option<String>) -> Result<LogTriage> {
    call.blocking(move |call| {
        let mut triage = mobiloop_triage::device_log(log.reader()?, app.as_deref())?;
        if triage.crashed {
            let workspace = &call.config().workspace;
            mobiloop_triage::locate(&mut triage, workspace.root(), &|path| {
                !workspace.is_forbidden(path)
            });
        }
        Ok(triage)
    })
    .await
}

/// For the ledger, where any crash that was seen fails the run.
pub fn crash_cause(triage: &LogTriage) -> Cause {
    Cause::new(Status::AppBug, &triage.likely_root_cause, &triage.next_suggested_action)
}

fn crash_error(triage: LogTriage) -> Error {
    let mut error =
        Error::new(Code::AppCrashed, triage.likely_root_cause).next(triage.next_suggested_action);
    if let Some(cause) = triage.cause {
        let details = [("at", cause.diagnostic().place()), ("source", cause.source)];
        error.details.extend(
            details.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?.into()))),
        );
    }
    error
}
