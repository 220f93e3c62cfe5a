//! Building APKs, and linking them to the source that made them.

use std::path::PathBuf;
use std::time::SystemTime;

use mobiloop_apk::Apk;
use mobiloop_artifacts::sha256_of_file;
use mobiloop_outcome::{Code, Error, Outcome, Result};
use mobiloop_tool::{Call, Conclusion};
use schemars::JsonSchema;
use serde::Serialize;

use crate::apks::{self, Built};
use crate::commands::{BuildType, Task};
use crate::run::{Input, Job, Ran};
use crate::steps::Origin;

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
    let mut built = Built { build_type, started: SystemTime::now(), packaged: Vec::new() };
    let mut origin = Origin::before_build(&call).await?;
    let ran = loop {
        let ran = job.run(&call, |line| built.read(line)).await?;
        if !origin.needs_another_build(&call).await? {
            break ran;
        }
    };

    let changed_during_build = origin.changed_during_build.clone();
    let log_path = ran.log_path.clone();
    let apks = call.blocking(move |call| link(call, &job, &built, origin)).await;
    let apks = apks.map_err(|error| error.with("logPath", log_path))?;
    let is_one_app = apks.iter().all(|apk| apk.application_id == apks[0].application_id);
    let application_id = is_one_app.then(|| apks[0].application_id.clone());
    call.note(|entry| entry.package.clone_from(&application_id));
    call.conclude(Conclusion::new(Outcome::Passed)).await?;
    let apk_paths = apks.into_iter().map(|apk| apk.path).collect();
    Ok(Output { apk_paths, application_id, changed_during_build, ran })
}

/// Finds what was built, at least one APK, and records which source it came from.
fn link(call: &Call, job: &Job, built: &Built, origin: Origin) -> Result<Vec<Apk>> {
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
    origin.link(call, &hashes)?;
    Ok(apks)
}
