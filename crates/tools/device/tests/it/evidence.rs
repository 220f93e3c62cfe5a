use std::collections::HashSet;

use mobiloop_outcome::Code;
use mobiloop_simulator::{Fault, sample};
use serde_json::json;

use crate::{APP, Rig};

#[tokio::test]
async fn a_screenshot_is_saved_whole_after_a_warning() {
    let rig = Rig::new(1);
    rig.install().await;
    rig.phone().inject(Fault::ScreencapWarning);
    let saved = rig.ok("capture_screenshot", json!({"prefix": "../up"})).await;
    let path = std::path::Path::new(saved["screenshotPath"].as_str().unwrap());
    assert_eq!(path.parent().unwrap(), rig.harness.root().join(".mobiloop/screenshots"));
    assert_eq!(image::open(path).unwrap().height(), 2400);
    assert_eq!(saved["bytes"], path.metadata().unwrap().len());
}

#[tokio::test]
async fn a_screenshot_that_cannot_be_masked_says_so_in_the_ledger_too() {
    let rig = Rig::new(1);
    rig.phone().inject(Fault::NullRoot(1000));
    assert!(rig.ok("capture_screenshot", json!({})).await["unmasked"].is_string());
    assert!(rig.harness.ledger()[0].evidence[0].note.is_some());
}

#[tokio::test]
async fn a_phone_lost_during_a_screenshot_leaves_no_file() {
    let rig = Rig::new(1);
    rig.phone().inject(Fault::GoneOn("screenshot".into()));
    assert_eq!(rig.error("capture_screenshot", json!({})).await.code, Code::DeviceUnavailable);
    assert!(!rig.harness.root().join(".mobiloop/screenshots").exists());
}

#[tokio::test]
async fn a_live_appium_session_reads_the_screen_for_a_serial_and_adb_after_it() {
    let rig = Rig::new(1);
    let mut appium = mobiloop_mock_appium::MockAppium::start(&rig.simulator).await;
    let harness = rig.harness.sibling(crate::tools(), &[("APPIUM_SERVER_URL", appium.url())]);
    harness.ok("appium.create_session", json!({"capabilities": {"platformName": "Android"}})).await;
    assert!(harness.ok("device.capture_screenshot", json!({})).await["unmasked"].is_null());
    harness.ok("device.configure", json!({"clipboard": "Giriş 🙂"})).await;
    assert_eq!(rig.phone().clipboard(), "Giriş 🙂");
    appium.stop().await;
    assert!(harness.ok("device.capture_screenshot", json!({})).await["unmasked"].is_null());
}

#[tokio::test]
async fn an_apps_log_keeps_the_crash_of_its_earlier_process_and_no_secret() {
    let rig = Rig::new(1);
    rig.phone().log('I', "Other", "from another app");
    rig.install().await;
    rig.phone().log('D', "Http", "Authorization: Bearer abcdef0123456789abcdef");
    rig.phone().inject(Fault::Crash);
    rig.phone().launch(APP).unwrap();
    let pulled = rig.ok("pull_logs", json!({"packageName": APP})).await;
    let log = rig.read(&pulled["logPath"]);
    assert!(log.contains("FATAL EXCEPTION") && log.contains("Authorization"), "{log}");
    assert!(!log.contains("abcdef0123456789") && !log.contains("another app"), "{log}");
    assert_eq!(pulled["bytes"], log.len());
}

#[tokio::test]
async fn a_log_replaces_no_file() {
    let rig = Rig::new(1);
    rig.harness.write("lib/main.dart", "void main() {}");
    rig.ok("pull_logs", json!({"outputPath": ".mobiloop/logs/mine.log"})).await;
    for path in [
        "lib/main.dart",
        "new.log",
        "../out.log",
        ".mobiloop/logs/mine.log",
        ".mobiloop/state/apps.json",
    ] {
        assert_eq!(
            rig.error("pull_logs", json!({"outputPath": path})).await.code,
            Code::Refused,
            "{path}"
        );
    }
    assert_eq!(rig.harness.read("lib/main.dart"), "void main() {}");
    assert!(rig.harness.read(".mobiloop/logs/mine.log").contains(sample::PACKAGE));
}

#[tokio::test]
async fn clearing_the_log_cannot_hide_a_crash_from_a_later_check() {
    let rig = Rig::new(1);
    rig.install().await;
    for (crashes, coverage) in [(false, "complete"), (true, "start_lost")] {
        if crashes {
            rig.phone().inject(Fault::Crash);
        }
        rig.ok("pull_logs", json!({"clearAfter": true})).await;
        assert_eq!(rig.harness.ok("probe.log", json!({})).await["coverage"], coverage);
    }
}

#[tokio::test]
async fn parallel_calls_get_files_of_their_own() {
    let rig = Rig::new(1);
    let pulled =
        futures_util::future::join_all((0..20).map(|_| rig.ok("pull_logs", json!({})))).await;
    assert_eq!(
        pulled.iter().map(|reply| reply["logPath"].as_str()).collect::<HashSet<_>>().len(),
        20
    );
}
