use std::time::Duration;

use mobiloop_outcome::Code;
use mobiloop_simulator::sample;
use serde_json::{Value, json};

use crate::{Rig, app, tools};

async fn claim(rig: &Rig, serial: &str) -> Value {
    rig.ok("claim", json!({"owner": "login tests", "serial": serial})).await["lease"].take()
}

#[tokio::test]
async fn every_tool_that_changes_a_device_is_kept_out_in_another_server() {
    let rig = Rig::new(1);
    rig.harness.write("app.apk", app().bytes().unwrap());
    claim(&rig, "sim-1").await;
    let before = rig.phone().commands();
    let other = rig.harness.sibling(tools(), &[]);
    let values = json!({
        "sessionId": "adb:sim-1", "packageName": sample::PACKAGE, "apkPath": "app.apk", "permissions": ["CAMERA"],
        "capabilities": {"platformName": "Android"}, "text": "Sign in", "accessibilityId": "a", "resourceId": "a",
        "locator": {"strategy": "id", "value": "email"}, "darkMode": true, "app": sample::PACKAGE,
        "x": 1, "y": 1, "startX": 1, "startY": 1, "endX": 1, "endY": 1,
    });
    // A new emulator has no lease yet, and ending an adb session sends nothing.
    let exempt = ["device.start_emulator", "appium.delete_session"];
    for tool in
        tools().iter().filter(|tool| tool.effects.writes_device && !exempt.contains(&tool.name))
    {
        let mut arguments = values.clone();
        arguments.as_object_mut().unwrap().retain(|name, _| tool.takes(name));
        let error = other.error(tool.name, arguments).await;
        assert!(
            error.code == Code::Refused && error.message.contains("login tests"),
            "{}: {error}",
            tool.name
        );
    }
    assert_eq!(
        other.error("device.pull_logs", json!({"clearAfter": true})).await.code,
        Code::Refused
    );
    assert!(
        rig.phone().commands()[before.len()..]
            .iter()
            .all(|line| line == "getprop" || line == "wm size")
    );
}

#[tokio::test]
async fn the_token_works_in_another_server_and_looking_needs_none() {
    let rig = Rig::new(2);
    let lease = claim(&rig, "sim-1").await;
    let other = rig.harness.sibling(tools(), &[]);
    other
        .ok(
            "appium.tap_by_text",
            json!({"sessionId": "adb:sim-1", "text": "Remember me", "lease": lease}),
        )
        .await;
    other.ok("appium.get_page_source", json!({"sessionId": "adb:sim-1"})).await;
    other.ok("appium.go_back", json!({"sessionId": "adb:sim-2"})).await;
    let listed = other.ok("device.list_devices", json!({})).await;
    assert_eq!(listed["devices"][0]["lease"]["owner"], "login tests");
    let stored = other.read(other.runtime.config().state_dir.join("leases.json"));
    assert!(!format!("{listed} {stored} {:?}", other.ledger()).contains(lease.as_str().unwrap()));
}

#[tokio::test]
async fn only_the_holder_renews_or_releases() {
    let rig = Rig::new(1);
    let lease = claim(&rig, "sim-1").await;
    assert_eq!(rig.error("claim", json!({"owner": "login tests"})).await.code, Code::Refused);
    assert_eq!(
        rig.error("release", json!({"lease": "guess", "serial": "sim-1"})).await.code,
        Code::Refused
    );
    assert_eq!(rig.ok("release", json!({"lease": "guess"})).await["released"], false);
    assert_eq!(
        rig.ok("claim", json!({"owner": "login tests", "lease": lease})).await["lease"],
        lease
    );
    assert_eq!(rig.ok("release", json!({"lease": lease})).await["released"], true);
    rig.ok("configure", json!({"darkMode": true})).await;
}

#[tokio::test]
async fn an_expired_lease_frees_the_phone_and_tells_its_holder() {
    let rig = Rig::new(1);
    let lease = rig.ok("claim", json!({"owner": "a", "ttlSeconds": 1})).await["lease"].take();
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert!(
        rig.error("configure", json!({"darkMode": true, "lease": lease}))
            .await
            .message
            .contains("expired")
    );
    rig.ok("configure", json!({"darkMode": true})).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_of_many_simultaneous_claims_wins() {
    let rig = Rig::new(1);
    let claims = (0..8).map(|n| {
        let server = rig.harness.sibling(tools(), &[]);
        tokio::spawn(async move {
            server.call("device.claim", json!({"owner": format!("agent {n}")})).await.result
        })
    });
    let results = futures_util::future::join_all(claims).await;
    assert_eq!(results.into_iter().filter(|result| result.as_ref().unwrap().is_ok()).count(), 1);
}
