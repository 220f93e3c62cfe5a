use mobiloop_outcome::Code;
use mobiloop_simulator::Options;
use serde_json::json;

use crate::Rig;

#[tokio::test]
async fn each_setting_reaches_the_phone() {
    let rig = Rig::new(1);
    let all = json!({
        "orientation": "reverse_landscape", "darkMode": true, "animations": false, "airplaneMode": true,
        "wifi": false, "mobileData": false, "location": {"latitude": -33.86, "longitude": 151.2},
    });
    assert_eq!(rig.ok("configure", all).await["applied"].as_array().unwrap().len(), 7);
    for (name, value) in [
        ("system/user_rotation", "3"),
        ("system/accelerometer_rotation", "0"),
        ("global/animator_duration_scale", "0"),
        ("global/airplane_mode_on", "1"),
        ("global/wifi_on", "0"),
        ("global/mobile_data", "0"),
    ] {
        assert_eq!(rig.phone().setting(name), value, "{name}");
    }
    assert_eq!(rig.phone().location(), Some((-33.86, 151.2)));
}

#[tokio::test]
async fn what_cannot_be_done_is_refused_before_anything_changes() {
    let rig = Rig::new(1);
    for (arguments, code) in [
        (json!({}), Code::InvalidArgument),
        (
            json!({"orientation": "landscape", "location": {"latitude": 91, "longitude": 0}}),
            Code::InvalidArgument,
        ),
    ] {
        assert_eq!(rig.error("configure", arguments).await.code, code);
    }
    let adb = rig.harness.sibling(crate::tools(), &[("MOBILOOP_ANDROID_DRIVER", "adb")]);
    let clipboard = json!({"orientation": "landscape", "clipboard": "text"});
    assert_eq!(adb.error("device.configure", clipboard).await.code, Code::Unsupported);
    assert_ne!(rig.phone().setting("system/user_rotation"), "1");
}

#[tokio::test]
async fn the_agent_sets_the_clipboard() {
    let rig = Rig::new(1);
    rig.ok("configure", json!({"clipboard": "안녕 🙂"})).await;
    assert_eq!(rig.phone().clipboard(), "안녕 🙂");
}

#[tokio::test]
async fn a_phone_on_wifi_is_not_cut_off() {
    let rig =
        Rig::of(Options { serials: vec!["10.0.0.2:5555".into()], ..Options::default() }).physical();
    for arguments in [json!({"wifi": false}), json!({"airplaneMode": true})] {
        assert_eq!(rig.error("configure", arguments).await.code, Code::Refused);
    }
}
