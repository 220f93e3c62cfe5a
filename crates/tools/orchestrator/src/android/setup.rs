//! What is done once: dependencies, lint, tests, build, emulator, install.

use mobiloop_driver::Target;
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{PackageName, Serial};
use mobiloop_tool::Call;
use serde_json::{Value, json};

use super::Plan;
use crate::finish::Loop;

/// Stops at the first step that fails, which `progress.setup` then holds.
pub async fn run(call: &Call, plan: &mut Plan, progress: &mut Loop) {
    let Some(apks) = build(call, plan, progress).await else { return };
    if let Err(error) = prepare_device(call, plan, progress, apks).await {
        progress.setup.note(&error.into());
    }
    if let Some(failure) = &progress.setup.failure {
        let files = failure
            .entry
            .evidence
            .iter()
            .map(|file| call.store().path_of(file).display().to_string());
        progress.setup.artifacts = files.collect();
    }
}

/// Gives the APKs to install, which may be none; nothing if a step failed.
async fn build(call: &Call, plan: &Plan, progress: &mut Loop) -> Option<Vec<Value>> {
    let input = &plan.input;
    let project =
        json!({"kind": input.kind, "projectPath": input.project_path, "flavor": input.flavor});
    let builds = input.build_debug_apk && input.apk_path.is_none();
    let before_build = [
        ("build.install_dependencies", Some(input.install_dependencies)),
        ("build.run_lint", input.run_lint),
        ("build.run_unit_tests", input.run_unit_tests),
    ];
    for (tool, wanted) in before_build.into_iter().filter(|(_, wanted)| *wanted != Some(false)) {
        let returned = call.invoke(tool, project.clone()).await;
        // Checking a ready APK needs no source.
        let has_no_project =
            returned.result.as_ref().is_err_and(|error| error.code == Code::NotFound);
        if has_no_project && wanted.is_none() && !builds {
            progress.skipped.push(format!("{tool}: there is no project"));
        } else if let Some(reason) = progress.setup.note(&returned)?["reason"].as_str() {
            progress.skipped.push(format!("{tool}: {reason}"));
        }
    }
    if !builds {
        return Some(input.apk_path.iter().map(|apk| json!(apk)).collect());
    }
    let built = progress.setup.note(&call.invoke("build.build_debug_apk", project).await);
    progress.build = if built.is_some() { "success" } else { "failed" };
    built?["apkPaths"].as_array().cloned()
}

async fn prepare_device(
    call: &Call,
    plan: &mut Plan,
    progress: &mut Loop,
    apks: Vec<Value>,
) -> Result<()> {
    if apks.is_empty() && !plan.needs_device() {
        return Ok(());
    }
    let is_up =
        async |serial| mobiloop_driver::observe(call, Target::serial(Some(serial))).await.is_ok();
    let is_named_and_up = if let Some(serial) = &plan.serial { is_up(serial).await } else { false };
    if let (Some(avd), false) = (&plan.input.avd_name, is_named_and_up) {
        let started = call
            .invoke("device.start_emulator", json!({"avdName": avd, "waitForBoot": true}))
            .await;
        let Some(started) = progress.setup.note(&started) else { return Ok(()) };
        plan.serial =
            plan.serial.take().or(started["serial"].as_str().map(Serial::parse).transpose()?);
    }
    if !apks.is_empty() {
        let installed = call
            .invoke("device.install_app", json!({"apkPaths": apks, "serial": plan.serial}))
            .await;
        if progress.setup.note(&installed).is_none() {
            return Ok(());
        }
        plan.serial = installed.entry.device.as_deref().map(Serial::parse).transpose()?;
        let package = PackageName::parse(installed.entry.package.as_deref().unwrap_or_default())?;
        if let Some(named) = plan.package.as_ref().filter(|named| **named != package) {
            let (named, package) = (named.as_str(), package.as_str());
            return Err(Error::invalid(format!(
                "The APK is {package}, but the loop was told to check {named}"
            ))
            .next(format!(
                "Use {package} in packageName and appium:appPackage, or choose another flavor."
            )));
        }
        plan.package = Some(package);
    }
    // From here on the device is named, so that a second phone plugged in meanwhile changes nothing.
    let device = mobiloop_driver::observe(call, Target::serial(plan.serial.as_ref())).await?;
    progress.device = Some(device.identity().device.clone());
    plan.serial = Some(Serial::parse(&device.identity().device)?);
    if plan.package.is_none() && plan.input.capability("appium:app").is_none() {
        let installed_last = call.store().apps().last_package(&device.identity().device)?;
        plan.package = installed_last.as_deref().map(PackageName::parse).transpose()?;
    }
    if plan.package.is_none() {
        progress.skipped.push("verify.assert_no_crash_in_logcat: there is no packageName".into());
    }
    Ok(())
}
