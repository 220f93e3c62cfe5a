//! Building APKs, and linking them to the source that made them.

use std::path::PathBuf;
use std::time::SystemTime;

use mobiloop_apk::Apk;
use mobiloop_artifacts::{SourceState, sha256_of_file};
use mobiloop_outcome::{Code, Error, Outcome, Result};
use mobiloop_tool::{Call, Conclusion};
use schemars::JsonSchema;
use serde::Serialize;

use crate::apks::{self, Built};
use crate::commands::{BuildType, Task};
use crate::run::{Input, Job, Ran};

const NAMED_FILES: usize = 5;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    apk_paths: Vec<PathBuf>,
    /// Read from the APKs; absent when they are of different apps.
    application_id: Option<String>,
    /// Files that changed while it built, even the second time, which leaves the APKs stale.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changed_during_build: Vec<String>,
    #[serde(flatten)]
    ran: Ran,
}

pub async fn build_debug(call: Call, input: Input) -> Result<Output> {
    build(call, input, BuildType::Debug).await
}

pub async fn build_release(call: Call, input: Input) -> Result<Output> {
    build(call, input, BuildType::Release).await
}

async fn build(call: Call, input: Input, build_type: BuildType) -> Result<Output> {
    let job = Job::new(&call, input, Task::Assemble(build_type)).await?;
    let source_now = || call.blocking(|call| SourceState::of(call.store()));
    let mut built = Built { build_type, started: SystemTime::now(), packaged: Vec::new() };
    let mut source = source_now().await?;
    call.note(|entry| entry.source = Some(source.digest.clone()));
    let mut ran = job.run(&call, |line| built.read(line)).await?;

    // A first build writes files such as a lock file, and that cannot be told from an edit made
    // meanwhile. An incremental second build settles both.
    let after = source_now().await?;
    let mut changed_during_build = Vec::new();
    if after != source {
        source = after;
        call.note(|entry| entry.source = Some(source.digest.clone()));
        ran = job.run(&call, |line| built.read(line)).await?;
        changed_during_build = source_now().await?.changed_since(&source);
        changed_during_build.truncate(NAMED_FILES);
    }

    let log_path = ran.log_path.clone();
    let apks = call.blocking(move |call| link(call, &job, &built, source)).await;
    let apks = apks.map_err(|error| error.with("logPath", log_path))?;
    let is_one_app = apks.iter().all(|apk| apk.application_id == apks[0].application_id);
    let application_id = is_one_app.then(|| apks[0].application_id.clone());
    call.note(|entry| entry.package.clone_from(&application_id));
    call.conclude(Conclusion::new(Outcome::Passed)).await?;
    let apk_paths = apks.into_iter().map(|apk| apk.path).collect();
    Ok(Output { apk_paths, application_id, changed_during_build, ran })
}

/// Finds what was built, at least one APK, and records which source it came from.
fn link(call: &Call, job: &Job, built: &Built, source: SourceState) -> Result<Vec<Apk>> {
    let paths = apks::find(&job.project, job.flavor.as_ref(), built);
    let read = |path: &PathBuf| {
        let checked = call.config().workspace.readable(path)?;
        Apk::read(checked.path()).map_err(|error| Error { code: Code::ActionFailed, ..error })
    };
    let mut apks = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
    apks.retain(|apk| !apk.is_test());
    if apks.is_empty() {
        let message = format!(
            "The build succeeded and left no {} APK in build/outputs",
            built.build_type.name()
        );
        return Err(Error::new(Code::ActionFailed, message)
            .next("Check that projectPath and flavor name an application."));
    }
    let hashes = apks.iter().map(|apk| sha256_of_file(&apk.path)).collect::<Result<Vec<_>>>()?;
    call.store().apps().record_build(source, &hashes)?;
    call.note(|entry| match hashes.as_slice() {
        [only] => entry.app = Some(only.clone()),
        several => entry.data = serde_json::json!({"apps": several}),
    });
    Ok(apks)
}
