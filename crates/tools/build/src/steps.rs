//! What every build does, whatever its toolchain: keep the log, explain a failure, and link the
//! apps to the source that made them.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use mobiloop_artifacts::SourceState;
use mobiloop_outcome::{Code, Error, IoContext, Outcome, Result};
use mobiloop_policy::text;
use mobiloop_runner::{Command, Output};
use mobiloop_tool::{Call, Cause, Conclusion};
use mobiloop_triage::{BuildTriage, FailedTest};
use serde_json::json;

const LONGEST_PROGRESS: usize = 120;
const NAMED_FILES: usize = 5;

/// Taken before the command, so that an edit made while it runs is not vouched for.
pub async fn note_source(call: &Call) -> Result<SourceState> {
    let source = call.blocking(|call| SourceState::of(call.store())).await?;
    call.note(|entry| entry.source = Some(source.digest.clone()));
    Ok(source)
}

/// The source that a build read.
pub struct Origin {
    source: SourceState,
    is_second_build: bool,
    /// Files that changed while it built, even the second time, which leaves the apps stale.
    pub changed_during_build: Vec<String>,
}

impl Origin {
    pub async fn before_build(call: &Call) -> Result<Self> {
        let source = note_source(call).await?;
        Ok(Self { source, is_second_build: false, changed_during_build: Vec::new() })
    }

    /// Asked after each build. A first build writes files such as a lock file, and that cannot be
    /// told from an edit made meanwhile. An incremental second build settles both.
    pub async fn needs_another_build(&mut self, call: &Call) -> Result<bool> {
        let after = call.blocking(|call| SourceState::of(call.store())).await?;
        if self.is_second_build || after == self.source {
            self.changed_during_build = after.changed_since(&self.source);
            self.changed_during_build.truncate(NAMED_FILES);
            return Ok(false);
        }
        call.note(|entry| entry.source = Some(after.digest.clone()));
        (self.source, self.is_second_build) = (after, true);
        Ok(true)
    }

    /// Records that the apps with these hashes came from this source.
    pub fn link(self, call: &Call, hashes: &[String]) -> Result<()> {
        call.store().apps().record_build(self.source, hashes)?;
        call.note(|entry| match hashes {
            [only] => entry.app = Some(only.clone()),
            several => entry.data = json!({"apps": several}),
        });
        Ok(())
    }
}

/// Saves the output as it comes, and shows `watch` each line.
pub async fn run_logged(
    call: &Call,
    command: Command,
    name: &str,
    mut watch: impl FnMut(&str),
) -> Result<(PathBuf, Output)> {
    let (path, mut log) = call.create_text("build", name, "log")?;
    call.progress(command.line().to_string());
    let ended = command
        .run_with(|chunk| {
            let lines = text::decode(chunk);
            let lines = text::strip_ansi(&lines);
            lines.lines().for_each(&mut watch);
            if let Some(last) = lines
                .lines()
                .rfind(|line| !line.trim().is_empty() && line.len() <= LONGEST_PROGRESS)
            {
                call.progress(last);
            }
            log.write_all(lines.as_bytes())
        })
        .await;
    log.flush().cannot(format_args!("write {}", path.display()))?;
    match ended {
        Ok(output) => Ok((path, output)),
        Err(error) if error.code == Code::Timeout => {
            Err(error.next("Read the log, or give a longer timeoutMs.").with("logPath", path))
        }
        Err(error) => Err(error),
    }
}

/// Concludes a command that failed, and gives the error that answers for it. `reported` are the
/// failed tests of its result files.
pub async fn explain(
    call: &Call,
    exit_code: i32,
    log_path: PathBuf,
    reported: Vec<FailedTest>,
) -> Result<Error> {
    let log = log_path.clone();
    let triage = call.blocking(move |call| triage(call, &log, reported)).await?;
    // A broken machine or network says nothing of the source.
    let (outcome, code) = match triage.status.is_external() {
        true => (Outcome::CouldNotCheck, Code::EnvironmentMissing),
        false => (Outcome::Failed, Code::CommandFailed),
    };
    let cause = Cause::new(triage.status, &triage.likely_root_cause, &triage.next_suggested_action);
    let found = json!({"diagnostics": triage.diagnostics, "failedTests": triage.failed_tests, "source": triage.source});
    call.conclude(Conclusion::new(outcome).because(cause).with_data(&found)).await?;

    let mut error =
        Error::new(code, format!("Command failed ({exit_code}): {}", triage.likely_root_cause))
            .next(triage.next_suggested_action)
            .with("status", triage.status);
    for (name, value) in found.as_object().into_iter().flatten() {
        if !value.is_null() && *value != json!([]) {
            error = error.with(name, value);
        }
    }
    if triage.omitted > 0 {
        error = error.with("omitted", triage.omitted);
    }
    Ok(error.with("logPath", log_path))
}

fn triage(call: &Call, log: &Path, reported: Vec<FailedTest>) -> Result<BuildTriage> {
    let workspace = &call.config().workspace;
    let log = File::open(log).cannot("read the build log")?;
    let mut triage = mobiloop_triage::failed_build_log(log, reported)?;
    mobiloop_triage::locate(&mut triage, workspace.root(), &|path| !workspace.is_forbidden(path));
    Ok(triage)
}
