use mobiloop_outcome::Code;
use mobiloop_simulator::{Fault, Options};
use mobiloop_testkit::Harness;
use serde_json::json;

use crate::{Rig, tools};

#[tokio::test]
async fn two_ready_phones_are_listed_and_never_guessed_between() {
    let rig = Rig::new(2);
    let error = rig.error("pull_logs", json!({})).await;
    assert_eq!(
        (error.code, &error.details["candidates"]),
        (Code::Ambiguous, &json!(["sim-1", "sim-2"]))
    );
    assert_eq!(rig.ok("pull_logs", json!({"serial": "sim-2"})).await["serial"], "sim-2");
    assert!(rig.phone().commands().is_empty());
}

#[tokio::test]
async fn an_argument_wins_over_the_variable_and_that_over_the_default() {
    let rig = Rig::new(3);
    let defaults = rig.harness.runtime.store().state::<serde_json::Value>("defaults");
    defaults.update(|state| Ok(std::mem::replace(state, json!({"serial": "sim-2"})))).unwrap();
    assert_eq!(rig.ok("pull_logs", json!({})).await["serial"], "sim-2");
    let harness = rig.harness.sibling(tools(), &[("ANDROID_SERIAL", "sim-3")]);
    let used = async |arguments| harness.ok("device.pull_logs", arguments).await["serial"].take();
    assert_eq!(used(json!({})).await, "sim-3");
    assert_eq!(used(json!({"serial": "sim-1"})).await, "sim-1");
}

#[tokio::test]
async fn a_phone_that_is_not_ready_has_a_remedy_and_hinders_no_other() {
    let rig = Rig::new(3);
    rig.simulator.phone(0).inject(Fault::Unauthorized);
    rig.simulator.phone(1).inject(Fault::Offline);
    let listed = rig.ok("list_devices", json!({})).await["devices"].take();
    assert_eq!(
        (&listed[0]["state"], &listed[1]["state"]),
        (&json!("unauthorized"), &json!("offline"))
    );
    assert!(listed[0]["remedy"].as_str().unwrap().contains("USB debugging"));
    assert_eq!(listed[2]["simulated"], true);
    assert_eq!(rig.ok("pull_logs", json!({})).await["serial"], "sim-3");
    let error = rig.error("pull_logs", json!({"serial": "sim-1"})).await;
    assert_eq!(error.code, Code::DeviceUnavailable);
    assert!(error.next.unwrap().contains("USB debugging"));
}

#[tokio::test]
async fn a_serial_with_a_colon_or_spaces_is_one_serial() {
    let serials = ["10.0.0.2:5555", "adb-X (2)._adb-tls-connect._tcp"];
    let rig = Rig::of(Options {
        phones: 2,
        serials: serials.map(String::from).into(),
        ..Options::default()
    });
    let listed = rig.ok("list_devices", json!({})).await;
    for (index, serial) in serials.into_iter().enumerate() {
        assert_eq!(listed["devices"][index]["serial"], serial);
        rig.ok("configure", json!({"serial": serial, "orientation": "landscape"})).await;
        assert_eq!(rig.simulator.phone(index).setting("system/user_rotation"), "1");
    }
}

#[tokio::test]
async fn a_missing_adb_is_never_taken_for_no_devices() {
    let harness = Harness::with_env(tools(), &[("PATH", ""), ("ADB_SERVER_SOCKET", "tcp:1")]);
    let missing = harness.outside().join("sdk/adb");
    let harness = harness.sibling(tools(), &[("MOBILOOP_SECURITY_MODE", "trusted")]);
    let error = harness
        .configured(tools(), &json!({"adbPath": missing}))
        .error("device.list_devices", json!({}))
        .await;
    assert_eq!(error.code, Code::EnvironmentMissing);
    assert!(error.to_string().contains("sdk"), "{error}");
}

#[tokio::test]
async fn a_busy_phone_holds_up_no_other() {
    let rig = Rig::new(2);
    rig.phone().inject(Fault::Latency(std::time::Duration::from_secs(600)));
    tokio::select! {
        biased;
        _ = rig.ok("configure", json!({"serial": "sim-1", "darkMode": true})) => panic!("it cannot have answered"),
        done = rig.ok("configure", json!({"serial": "sim-2", "darkMode": true})) => assert_eq!(done["serial"], "sim-2"),
    }
}
