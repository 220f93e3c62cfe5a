//! Running a task: its log is saved as it comes, and a failure is answered with its cause.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use mobiloop_outcome::{Code, Error, IoContext, Outcome, Result};
use mobiloop_policy::{ReadPath, text};
use mobiloop_runner::{Command, CommandLine};
use mobiloop_tool::{Call, Cause, Conclusion, NoInput};
use mobiloop_triage::{BuildTriage, FailedTest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::apks::{files_under, modules, was_written_since};
use crate::commands::{self, Flavor, Plan, Task};
use crate::project::{Kind, Project};

const LISTED_LOGS: usize = 50;
const LONGEST_PROGRESS: usize = 120;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    kind: Option<Kind>,
    /// The app's folder, if there are several
    project_path: Option<ReadPath>,
    flavor: Option<Flavor>,
    timeout_ms: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ran {
    pub kind: Kind,
    /// Nothing ran or nothing was tested, so this is no pass; `reason` says why.
    #[serde(skip_serializing_if = "mobiloop_tool::no")]
    pub skipped: bool,
    pub reason: Option<&'static str>,
    pub exit_code: Option<i32>,
    pub duration_ms: Option<u128>,
    pub command: Option<CommandLine>,
    pub log_path: Option<PathBuf>,
}

/// A task on the project that a call's input names.
pub struct Job {
    pub project: Project,
    pub flavor: Option<Flavor>,
    pub task: Task,
    time_limit: Duration,
}

impl Job {
    pub async fn new(call: &Call, input: Input, task: Task) -> Result<Self> {
        let Input { kind, project_path, flavor, timeout_ms } = input;
        let find =
            move |call: &Call| Project::find(&call.config().workspace, kind, project_path.as_ref());
        let time_limit = timeout_ms.map_or(task.time_limit(), Duration::from_millis);
        Ok(Self { project: call.blocking(find).await?, flavor, task, time_limit })
    }

    /// A non-zero exit is an error. `watch` sees each line of the output.
    pub async fn run(&self, call: &Call, watch: impl FnMut(&str)) -> Result<Ran> {
        let kind = self.project.kind;
        let skipped = Ran {
            kind,
            skipped: true,
            reason: None,
            exit_code: None,
            duration_ms: None,
            command: None,
            log_path: None,
        };
        let command =
            match commands::plan(call.config(), &self.project, self.task, self.flavor.as_ref())? {
                Plan::Run(command) => command.timeout(self.time_limit),
                Plan::Skip(reason) => return Ok(Ran { reason: Some(reason), ..skipped }),
            };
        let (started, line) = (SystemTime::now(), command.line());
        let (log_path, output) = run_logged(call, command, self.task, watch).await?;
        if output.exit_code != 0 {
            return Err(self.explain(call, output.exit_code, log_path, started).await?);
        }
        Ok(Ran {
            skipped: false,
            exit_code: Some(0),
            duration_ms: Some(output.duration.as_millis()),
            command: Some(line),
            log_path: Some(log_path),
            ..skipped
        })
    }

    async fn explain(
        &self,
        call: &Call,
        exit_code: i32,
        log_path: PathBuf,
        started: SystemTime,
    ) -> Result<Error> {
        let (project, log) = (self.project.clone(), log_path.clone());
        let triage = call.blocking(move |call| triage(call, &project, &log, started)).await?;
        // A broken machine or network says nothing of the source.
        let (outcome, code) = match triage.status.is_external() {
            true => (Outcome::CouldNotCheck, Code::EnvironmentMissing),
            false => (Outcome::Failed, Code::CommandFailed),
        };
        let cause =
            Cause::new(triage.status, &triage.likely_root_cause, &triage.next_suggested_action);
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
}

async fn run_logged(
    call: &Call,
    command: Command,
    task: Task,
    mut watch: impl FnMut(&str),
) -> Result<(PathBuf, mobiloop_runner::Output)> {
    let (path, mut log) = call.create_text("build", task.name(), "log")?;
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

fn triage(call: &Call, project: &Project, log: &Path, started: SystemTime) -> Result<BuildTriage> {
    let workspace = &call.config().workspace;
    let read_failures = |file: PathBuf| -> Option<Vec<FailedTest>> {
        let file = workspace.readable(file).ok()?.open().ok()?;
        mobiloop_triage::junit_failures(text::reader(file)).ok()
    };
    let fresh = test_results(project).into_iter().filter(|file| was_written_since(file, started));
    let reported = fresh.filter_map(read_failures).flatten().collect();
    let log = File::open(log).cannot("read the build log")?;
    let mut triage = mobiloop_triage::failed_build_log(log, reported)?;
    mobiloop_triage::locate(&mut triage, workspace.root(), &|path| !workspace.is_forbidden(path));
    Ok(triage)
}

/// The JUnit files of Gradle's test tasks.
pub fn test_results(project: &Project) -> Vec<PathBuf> {
    let folders =
        modules(&project.gradle_dir()).into_iter().map(|module| module.join("build/test-results"));
    folders.flat_map(|folder| files_under(&folder, "xml")).collect()
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Logs {
    log_dir: PathBuf,
    logs: Vec<PathBuf>,
    /// How many older logs are not listed.
    omitted: Option<usize>,
}

pub async fn collect_logs(call: Call, _: NoInput) -> Result<Logs> {
    let log_dir = call.store().root().join("build");
    let mut logs = files_under(&log_dir, "log");
    let omitted = logs.drain(..logs.len().saturating_sub(LISTED_LOGS)).count();
    Ok(Logs { log_dir, logs, omitted: Some(omitted).filter(|&count| count > 0) })
}
