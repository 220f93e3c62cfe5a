//! Building and cleaning.

use std::path::PathBuf;

use mobiloop_driver::{find_simulator, forget_simulators, take_turn};
use mobiloop_outcome::{Code, Error, Outcome, Result};
use mobiloop_simctl::{Bundle, project};
use mobiloop_tool::{Call, Conclusion, no};
use mobiloop_tools_build::steps::Origin;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::xcodebuild::{Job, Options};

const BOOT_LIMIT: std::time::Duration = std::time::Duration::from_mins(5);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    options: Options,
    /// Then boot the simulator, install the app and start it
    #[serde(default)]
    launch: bool,
    /// For launch: a UDID or a unique name
    device: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Built {
    app_paths: Vec<PathBuf>,
    /// Of the first app.
    bundle_id: Option<String>,
    #[serde(skip_serializing_if = "no")]
    launched: bool,
    udid: Option<String>,
    /// Files that changed while it built, even the second time, which leaves the app stale.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changed_during_build: Vec<String>,
    log_path: PathBuf,
    #[serde(flatten)]
    job: Job,
}

pub async fn build(call: Call, Input { options, launch, device }: Input) -> Result<Built> {
    // Found first, so that a misspelt name does not cost a build.
    let simulator = match launch {
        true => {
            Some(find_simulator(&call, device.as_deref().or(options.destined_simulator())).await?)
        }
        false => None,
    };
    let job = Job::new(&call, options).await?;
    let _derived_data = job.lock(&call).await?;
    let mut origin = Origin::before_build(&call).await?;
    let log_path = loop {
        let log_path = job.run(&call, "build").await?;
        if !origin.needs_another_build(&call).await? {
            break log_path;
        }
    };
    let changed_during_build = origin.changed_during_build.clone();
    let apps = project::apps(&job.targets().await?, &job.scheme);
    let is_choice_clear =
        apps.len() == 1 || apps.first().is_some_and(|app| app.target == job.scheme);
    let bundles = call.blocking(move |call| link(call, &apps, origin)).await;
    let bundles = bundles.map_err(|error| error.with("logPath", &log_path))?;
    let bundle_id = bundles.first().map(|bundle| bundle.id.clone());
    call.note(|entry| entry.package.clone_from(&bundle_id));
    let app_paths: Vec<_> = bundles.into_iter().map(|bundle| bundle.path).collect();

    if let Some((simulator, found)) = &simulator {
        if !is_choice_clear {
            let message =
                format!("The scheme built {} iOS apps, so none was launched", app_paths.len());
            let code = if app_paths.is_empty() { Code::NotFound } else { Code::Ambiguous };
            return Err(Error::new(code, message)
                .next("Name an app's own scheme.")
                .with("appPaths", app_paths));
        }
        let udid = &simulator.udid;
        if !found.is_booted() {
            let _turn = take_turn(&call, udid).await?;
            simulator.simctl.wait_for_boot(udid, BOOT_LIMIT).await?;
            forget_simulators(&call).await;
        }
        let steps = [
            ("ios.install_app", json!({"appPath": app_paths[0], "device": udid})),
            ("ios.launch_app", json!({"bundleId": bundle_id, "device": udid})),
        ];
        for (tool, arguments) in steps {
            let failed = |error: Error| {
                error
                    .within(format!("It was built, but {tool} failed"))
                    .with("appPaths", &app_paths)
            };
            call.invoke(tool, arguments).await.result.map_err(failed)?;
        }
    }
    call.conclude(Conclusion::new(Outcome::Passed)).await?;
    let udid = simulator.map(|(simulator, _)| simulator.udid);
    Ok(Built { app_paths, bundle_id, launched: launch, udid, changed_during_build, log_path, job })
}

/// The apps are those that the build's settings name, never what an earlier build left behind.
fn link(call: &Call, apps: &[project::App], origin: Origin) -> Result<Vec<Bundle>> {
    let read = |app: &project::App| {
        let checked = call.config().workspace.readable(&app.app_path)?;
        Bundle::read(checked.path()).map_err(|error| Error {
            code: Code::ActionFailed,
            next: None,
            ..error
        })
    };
    let bundles = apps.iter().map(read).collect::<Result<Vec<_>>>()?;
    origin.link(call, &bundles.iter().map(Bundle::sha256).collect::<Result<Vec<_>>>()?)?;
    Ok(bundles)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cleaned {
    scheme: String,
    derived_data_path: PathBuf,
    log_path: PathBuf,
}

pub async fn clean(call: Call, options: Options) -> Result<Cleaned> {
    let job = Job::new(&call, options).await?;
    let _derived_data = job.lock(&call).await?;
    let log_path = job.run(&call, "clean").await?;
    Ok(Cleaned { scheme: job.scheme, derived_data_path: job.derived_data_path, log_path })
}
