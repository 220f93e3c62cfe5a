use mobiloop_mock_xcode::{TWINS, UDID};
use mobiloop_outcome::Code;
use mobiloop_simulator::{Options, Simulator, sample};
use serde_json::json;

use crate::{on_a_mac, tools};

#[tokio::test]
async fn a_simulator_is_never_chosen_by_a_guess() {
    let (mac, harness) = on_a_mac();
    let twins = harness.error("ios.boot_simulator", json!({"device": "iphone 17"})).await;
    assert_eq!(
        (twins.code, twins.details["candidates"].as_array().unwrap().len()),
        (Code::Ambiguous, 2)
    );
    assert_eq!(
        harness.ok("ios.boot_simulator", json!({"device": "iPhone 15"})).await["alreadyBooted"],
        true
    );
    harness.ok("ios.boot_simulator", json!({"device": TWINS[0].to_lowercase()})).await;
    for (tool, arguments) in
        [("ios.launch_app", json!({"bundleId": sample::PACKAGE})), ("ui.look", json!({}))]
    {
        assert_eq!(harness.error(tool, arguments).await.code, Code::Ambiguous);
    }
    for _twice in 0..2 {
        harness.ok("ios.shutdown_simulator", json!({"device": TWINS[0]})).await;
    }
    assert_eq!(mac.state().booted, [UDID]);

    let android = Simulator::new(Options::default()).unwrap();
    let both = harness.sibling(tools(), &[("ADB_SERVER_SOCKET", &android.adb_server_socket())]);
    assert_eq!(
        both.error("ui.look", json!({})).await.details["candidates"],
        json!(["sim-1", UDID])
    );
    both.ok("ui.look", json!({"device": "sim-1"})).await;
}

#[tokio::test]
async fn a_lease_holds_under_either_name() {
    let (_mac, harness) = on_a_mac();
    let lease = harness.ok("device.claim", json!({"owner": "first", "serial": "iPhone 15"})).await
        ["lease"]
        .take();
    assert!(
        harness
            .ok("ios.list_simulators", json!({}))
            .await
            .to_string()
            .contains("\"owner\":\"first\"")
    );
    for (tool, mut arguments) in [
        ("ios.launch_app", json!({"bundleId": sample::PACKAGE})),
        ("ios.build_app", json!({"launch": true})),
        ("ui.tap", json!({"target": "Sign in", "device": UDID.to_lowercase()})),
        ("ios.shutdown_simulator", json!({"device": UDID})),
    ] {
        assert_eq!(harness.error(tool, arguments.clone()).await.code, Code::Refused, "{tool}");
        arguments["lease"] = lease.clone();
        harness.ok(tool, arguments).await;
    }
}

#[tokio::test]
async fn masks_are_in_pixels_and_a_picture_needs_no_axe() {
    let (mac, harness) = on_a_mac();
    let saved = harness.ok("ios.capture_screenshot", json!({})).await;
    assert_eq!((&saved["pixels"], &saved["points"]), (&json!([1080, 2400]), &json!([360, 800])));
    harness.ok("ui.tap", json!({"target": "#password"})).await;
    let field = &mac.phone().taps()[0];
    let picture = image::open(saved["screenshotPath"].as_str().unwrap()).unwrap().into_rgb8();
    assert_eq!(
        (field.id.as_str(), picture.get_pixel(field.x as u32, field.y as u32).0),
        ("password", [0; 3])
    );

    mac.uninstall("axe");
    assert!(
        harness.ok("ios.capture_screenshot", json!({})).await["unmasked"]
            .as_str()
            .unwrap()
            .contains("axe")
    );
}

#[tokio::test]
async fn captures_and_settings_reach_a_simulator() {
    let (mac, harness) = on_a_mac();
    let video = harness.ok("device.start_capture", json!({"kind": "video"})).await;
    let log = harness
        .ok("device.start_capture", json!({"kind": "logs", "packageName": sample::PACKAGE}))
        .await;
    harness.ok("ios.launch_app", json!({"bundleId": sample::PACKAGE})).await;
    let other = harness.sibling(tools(), &[]);
    let video = other.ok("device.stop_capture", json!({"ticket": video["ticket"]})).await;
    assert!(video["bytes"] == 12 && video["endedEarly"].is_null(), "{video}");
    let log = other.ok("device.stop_capture", json!({"ticket": log["ticket"]})).await;
    assert_eq!(
        harness.read(log["logPath"].as_str().unwrap()).matches("did become active").count(),
        1
    );

    let settings = json!({"darkMode": true, "clipboard": "été", "location": {"latitude": -33.9, "longitude": 18.4}});
    harness.ok("device.configure", settings).await;
    assert_eq!(
        json!(mac.state().settings),
        json!({"appearance": "dark", "location": "-33.9,18.4"})
    );
    assert_eq!(mac.state().pasteboard, "été");
    assert_eq!(
        harness.error("device.configure", json!({"wifi": false})).await.code,
        Code::Unsupported
    );
}

#[tokio::test]
async fn every_tool_names_the_missing_xcode() {
    let (_mac, harness) = on_a_mac();
    let paths = json!({"securityMode": "trusted", "xcrunPath": "/none/xcrun", "xcodebuildPath": "/none/xcodebuild"});
    let harness = harness.configured(tools(), &paths);
    for tool in mobiloop_tools_ios::tools() {
        let mut arguments =
            json!({"device": "iPhone 15", "appPath": "Sample.app", "bundleId": sample::PACKAGE});
        arguments.as_object_mut().unwrap().retain(|name, _| tool.takes(name));
        let error = harness.error(tool.name, arguments).await;
        assert!(
            error.code == Code::EnvironmentMissing && error.to_string().contains("xcode-select"),
            "{}: {error}",
            tool.name
        );
    }
}

#[tokio::test]
async fn the_ui_tools_work_through_an_xcuitest_session() {
    let (mac, harness) = on_a_mac();
    let harness = harness.sibling(tools(), &[("APPIUM_SERVER_URL", &mac.appium_url())]);
    let capabilities = json!({"platformName": "iOS", "appium:automationName": "XCUITest", "appium:deviceName": "iPhone 15"});
    harness.ok("appium.create_session", json!({ "capabilities": capabilities })).await;
    let steps = json!([
        {"action": "fill", "target": "#email", "text": sample::EMAIL},
        {"action": "fill", "target": "#password", "text": sample::PASSWORD},
        {"action": "tap", "target": "Sign in", "waitFor": "Home"},
    ]);
    harness.ok("ui.batch", json!({ "steps": steps })).await;
    assert_eq!((mac.phone().screen().as_str(), mac.calls("axe ").len()), ("HomeActivity", 0));
    harness.ok("device.configure", json!({"orientation": "landscape", "darkMode": false})).await;
    assert_eq!(json!(mac.state().settings), json!({"appearance": "light", "rotation": "270"}));
}
