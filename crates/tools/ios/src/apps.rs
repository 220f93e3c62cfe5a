//! Installing and starting apps.

use std::path::PathBuf;

use mobiloop_artifacts::Install as Record;
use mobiloop_driver::{booted_simulator, take_turn};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{PackageName, ReadPath};
use mobiloop_simctl::{BOOTED, Bundle};
use mobiloop_tool::{Call, Subject, no, yes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Said;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Install {
    app_path: ReadPath,
    /// A UDID or a unique name; default: the booted one
    device: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    bundle_id: String,
    /// The app is older than the source.
    #[serde(skip_serializing_if = "no")]
    stale: bool,
    udid: String,
    device: String,
    app_path: PathBuf,
    #[serde(flatten)]
    said: Said,
}

pub async fn install(call: Call, input: Install) -> Result<Installed> {
    let simulator = booted_simulator(&call, input.device.as_deref()).await?;
    let bundle = Bundle::read(input.app_path.path())?;
    if bundle.is_for_phone {
        return Err(Error::invalid("This app was built for an iPhone, not for a simulator")
            .next("Build it with the sdk iphonesimulator."));
    }
    let bundle_id = PackageName::parse(&bundle.id)?.to_string();
    let udid = simulator.udid.clone();
    let _turn = take_turn(&call, &udid).await?;
    let hash = || {
        let bundle = bundle.clone();
        call.blocking(move |_| bundle.sha256())
    };
    let app = hash().await?;
    call.progress(format!("Installing {bundle_id}"));
    // Or the old build could run on, and be checked as the new one.
    simulator.simctl.terminate(&udid, &bundle_id).await?;
    let output = simulator.simctl.install(&udid, &bundle.path).await?;
    if hash().await? != app {
        return Err(Error::new(Code::ActionFailed, "The app changed while it was being installed")
            .next("Wait for the build to end, then install again."));
    }
    let stamp = simulator.install_stamp(&bundle_id).await?;
    if stamp.is_none() {
        let message = format!("The install succeeded, yet {bundle_id} is not on the simulator");
        return Err(Error::new(Code::ActionFailed, message));
    }
    let (record, mark) = (Record { app, stamp: stamp.clone() }, simulator.mark_log().to_string());
    call.store().apps().record_install(&udid, &bundle_id, record, Some(mark))?;
    let package = Some(bundle_id.clone());
    call.tie_to_build(Subject {
        device: udid.clone(),
        package,
        simulated: false,
        install_stamp: stamp,
    })
    .await?;
    let mut stale = false;
    call.note(|entry| stale = entry.stale);
    let device = input.device.unwrap_or(BOOTED.into());
    Ok(Installed {
        bundle_id,
        stale,
        udid,
        device,
        app_path: bundle.path,
        said: Said::from(&output),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    bundle_id: PackageName,
    /// A UDID or a unique name; default: the booted one
    device: Option<String>,
    #[serde(default = "yes")]
    terminate_running: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Launched {
    bundle_id: PackageName,
    udid: String,
    device: String,
    /// Where the simulator keeps the app.
    installed_path: Option<PathBuf>,
    #[serde(flatten)]
    said: Said,
}

pub async fn launch(call: Call, input: Launch) -> Result<Launched> {
    let simulator = booted_simulator(&call, input.device.as_deref()).await?;
    let (simctl, udid, app) = (&simulator.simctl, &simulator.udid, input.bundle_id.as_str());
    let _turn = take_turn(&call, udid).await?;
    if input.terminate_running {
        simctl.terminate(udid, app).await?;
    }
    let said = Said::from(&simctl.launch(udid, app).await?);
    call.note(|entry| entry.package = Some(app.to_owned()));
    Ok(Launched {
        installed_path: simctl.container(udid, app).await?,
        udid: udid.clone(),
        device: input.device.unwrap_or(BOOTED.into()),
        bundle_id: input.bundle_id,
        said,
    })
}
