//! Maestro's documented behaviour for apps and devices.

use mobiloop_simulator::sample;
use serde_json::{Value, json};

use crate::{Rig, cause, passed};

const CAMERA: &str = "android.permission.CAMERA";

async fn run(rig: &Rig, commands: &str) -> Value {
    rig.harness.write("flow.yaml", format!("appId: {}\n---\n{commands}", sample::PACKAGE));
    rig.harness.ok("flow.run_script", json!({"flowPath": "flow.yaml"})).await
}

#[tokio::test]
async fn a_launch_restarts_the_app_and_grants_permissions_unless_told_otherwise() {
    let rig = Rig::new().await;
    passed(run(&rig, "- launchApp\n- tapOn: Email\n- inputText: ada\n- pressKey: Home\n- launchApp: {stopApp: false}\n- assertVisible: ada").await);
    assert!(rig.phone().is_granted(sample::PACKAGE, CAMERA));
    passed(run(&rig, "- launchApp:\n    permissions: {all: allow, camera: deny}\n    arguments: {mode: 'a b', fast: true, count: 3, zip: '007'}\n- assertNotVisible: ada").await);
    assert!(!rig.phone().is_granted(sample::PACKAGE, CAMERA));
    assert!(
        rig.phone()
            .commands()
            .iter()
            .any(|command| command
                .contains("--es mode a b --ez fast true --ei count 3 --es zip 007"))
    );
    passed(run(&rig, "- setPermissions:\n    permissions: {camera: allow}\n- stopApp").await);
    assert_eq!(
        (rig.phone().is_granted(sample::PACKAGE, CAMERA), rig.phone().screen().as_str()),
        (true, "Launcher")
    );
}

#[tokio::test]
async fn a_flow_cannot_erase_an_app_that_a_call_could_not() {
    let rig = Rig::new().await;
    rig.phone().set_property("ro.product.model", "Pixel 8");
    assert!(cause(&run(&rig, "- clearState").await).contains("Approval required"));
    let granted = Rig::with_env(&[("MOBILOOP_GRANT", "flow.*")]).await;
    granted.phone().set_property("ro.product.model", "Pixel 8");
    passed(run(&granted, "- launchApp: {clearState: true, clearKeychain: true}").await);
    let erased =
        |rig: &Rig| rig.phone().commands().iter().any(|command| command.starts_with("pm clear"));
    assert_eq!([erased(&rig), erased(&granted)], [false, true]);
}

#[tokio::test]
async fn links_keys_and_settings_reach_the_device() {
    let rig = Rig::new().await;
    let flow = "- openLink: sample://orders\n- assertVisible: Order 1\n- back\n- pressKey: Remote Button A\n- setOrientation: landscapeLeft\n- toggleDarkMode\n- assertDarkMode\n- setAirplaneMode: enabled\n- toggleAirplaneMode\n- travel: {points: ['1,2', '1.00001,2'], speed: 100}\n- waitForAnimationToEnd";
    passed(run(&rig, flow).await);
    let settings = ["system/user_rotation", "secure/ui_night_mode", "global/airplane_mode_on"]
        .map(|name| rig.phone().setting(name));
    assert_eq!(
        (settings, rig.phone().location()),
        (["1", "2", "0"].map(String::from), Some((1.00001, 2.0)))
    );
    assert!(rig.phone().commands().contains(&"input keyevent 96".to_owned()));
    assert_eq!(
        cause(&run(&rig, "- assertLightMode").await),
        "flow.yaml:3: The device is in dark mode"
    );
}

#[tokio::test]
async fn screenshots_are_evidence_and_can_be_compared() {
    let rig = Rig::new().await;
    let output =
        passed(run(&rig, "- takeScreenshot:\n    path: ../../button\n    cropOn: Sign in").await);
    let saved = output["evidence"][0]["screenshotPath"].as_str().unwrap();
    assert!(saved.starts_with(rig.harness.root().join(".mobiloop").to_str().unwrap()));
    rig.harness.write("button.png", std::fs::read(saved).unwrap());
    passed(run(&rig, "- assertScreenshot: {path: button, cropOn: Sign in}").await);
    cause(
        &run(
            &rig,
            "- assertScreenshot: {path: button, cropOn: Remember me, thresholdPercentage: 100}",
        )
        .await,
    );
}

#[tokio::test]
async fn media_is_pushed_and_a_recording_ends_with_the_flow() {
    let rig = Rig::new().await;
    rig.harness.write("media/cat.png", "picture");
    passed(run(&rig, "- startRecording: video\n- addMedia: [media/cat.png]").await);
    assert_eq!(rig.phone().file("/sdcard/DCIM/cat.png").unwrap(), b"picture");
    assert!(
        rig.harness
            .ledger()
            .iter()
            .any(|entry| entry.tool == "device.stop_capture" && !entry.evidence.is_empty())
    );
}
