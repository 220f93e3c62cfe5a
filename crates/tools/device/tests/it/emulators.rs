use std::time::Duration;

use mobiloop_outcome::Code;
use mobiloop_simulator::Fault;
use mobiloop_testkit::Harness;
use serde_json::json;

use crate::{Rig, tools};

const START: &str = "device.start_emulator";

/// A server whose SDK has this script for an emulator.
fn with_emulator(rig: &Rig, script: &str) -> Harness {
    let program = rig.harness.script("sdk/emulator/emulator", script);
    let sdk = program.ancestors().nth(2).unwrap().to_str().unwrap();
    rig.harness.sibling(tools(), &[("ANDROID_HOME", sdk), ("PATH", "")])
}

#[tokio::test]
async fn the_new_emulator_is_awaited_and_not_one_that_had_booted() {
    let rig = Rig::new(2);
    let harness = with_emulator(&rig, "exit 0");
    let new = rig.simulator.phone(1);
    new.set_property("ro.boot.qemu.avd_name", "Pixel_8");
    new.inject(Fault::Unplug);
    let hasty = json!({"avdName": "Pixel_8", "waitForBoot": true, "timeoutMs": 50});
    assert_eq!(harness.error(START, hasty).await.code, Code::Timeout);

    new.inject(Fault::Reboot(Duration::from_millis(300)));
    let started = harness.ok(START, json!({"avdName": "Pixel_8", "waitForBoot": true})).await;
    assert_eq!(started["serial"], "sim-2");
    let again = harness.ok(START, json!({"avdName": "Pixel_8"})).await;
    assert_eq!((&again["serial"], &again["alreadyRunning"]), (&json!("sim-2"), &json!(true)));
}

#[tokio::test]
async fn an_emulator_that_cannot_start_says_why() {
    let rig = Rig::new(1);
    let harness = with_emulator(&rig, "echo \"Unknown AVD name [$2] $3\"; exit 1");
    let error = harness.error(START, json!({"avdName": "Nexus", "waitForBoot": true})).await;
    assert!(error.message.contains("Unknown AVD name [Nexus] -no-snapshot-save"), "{error}");
}

#[tokio::test]
async fn only_an_emulator_is_powered_off() {
    let rig = Rig::new(2).physical();
    assert_eq!(rig.error("stop_emulator", json!({"serial": "sim-1"})).await.code, Code::Refused);
    rig.ok("stop_emulator", json!({"serial": "sim-2"})).await;
    assert_eq!(rig.ok("list_devices", json!({})).await["devices"].as_array().unwrap().len(), 1);
}
