//! The device tools, through the real adb server.

use mobiloop_real_tests::{Rig, Sdk};
use mobiloop_simulator::Apk;
use serde_json::json;

#[test]
fn an_app_is_installed_recorded_and_removed() {
    let mut rig = Rig::with_adb();
    rig.set("MOBILOOP_GRANT", "device.*");
    let mut client = rig.connect(Sdk::TypeScript, "mobiloop-device-mcp");
    let app = json!({"packageName": "dev.example.app"});
    Apk::new("dev.example.app", "text \"Hello\"").write(&rig.workspace().join("app.apk")).unwrap();

    let video = client.ok("device_start_capture", json!({"kind": "video"}));
    assert_eq!(
        client.ok("device_install_app", json!({"apkPath": "app.apk"}))["serial"],
        rig.serial
    );
    rig.phone().launch("dev.example.app").unwrap();
    assert_eq!(client.ok("device_capture_screenshot", json!({}))["height"], 2400);
    assert!(client.ok("device_pull_logs", app.clone())["bytes"].as_u64() > Some(0));
    assert!(
        client.ok("device_stop_capture", json!({"ticket": video["ticket"]}))["videoPath"]
            .is_string()
    );
    client.ok("device_uninstall_app", app);
    assert!(!rig.phone().is_installed("dev.example.app"));
}
