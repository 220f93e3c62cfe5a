//! What a run adds up to when tools of several groups take part in it.

use mobiloop_artifacts::Standing;
use mobiloop_simulator::sample::{self, Bug};
use mobiloop_simulator::{Apk, Fault, Options, Simulator};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

const CRASH_CHECK: &str = "verify.assert_no_crash_in_logcat";

async fn installed(apk: &Apk) -> (Simulator, Harness) {
    let simulator = Simulator::new(Options::default()).unwrap();
    let socket = simulator.adb_server_socket();
    let harness =
        Harness::with_env(mobiloop_tools_all::tools().collect(), &[("ADB_SERVER_SOCKET", &socket)]);
    install(&harness, apk).await;
    harness.ok("ui.open", json!({})).await;
    (simulator, harness)
}

async fn install(harness: &Harness, apk: &Apk) {
    apk.write(&harness.root().join("app.apk")).unwrap();
    harness.ok("device.install_app", json!({"apkPath": "app.apk"})).await;
}

fn login(password: &str) -> Value {
    json!({"steps": [
        {"action": "fill", "target": "#email", "text": sample::EMAIL},
        {"action": "fill", "target": "#password", "text": password},
        {"action": "tap", "target": "Sign in", "waitFor": "Home", "timeoutMs": 1000},
    ]})
}

#[tokio::test]
async fn a_crash_fails_the_run_whichever_tool_sees_it() {
    let not_visible =
        json!({"sessionId": "adb:sim-1", "locator": {"strategy": "text", "value": "Sign in"}});
    for (tool, arguments) in [
        ("ui.look", json!({})),
        ("ui.logs", json!({})),
        ("ui.wait", json!({"target": "Sample"})),
        ("appium.assert_not_visible", not_visible),
        ("verify.assert_screen_contains_text", json!({"sessionId": "adb:sim-1", "text": "Sample"})),
    ] {
        let (simulator, harness) = installed(&sample::apk(Bug::None)).await;
        harness.ok("ui.wait", json!({"target": "Sign in"})).await;
        simulator.phone(0).inject(Fault::Crash);
        let reply = harness.call(tool, arguments).await;
        assert!(reply.text().contains("crashed"), "{tool}: {}", reply.text());
        assert_eq!(harness.verdict().standing, Standing::Failed, "{tool}");
    }
}

#[tokio::test]
async fn wait_for_counts_both_ways() {
    let (_simulator, harness) = installed(&sample::apk(Bug::None)).await;
    harness.error("ui.batch", login("wrong")).await;
    harness.ok(CRASH_CHECK, json!({})).await;
    assert_eq!(harness.verdict().standing, Standing::Failed);
    harness.ok("ui.batch", login(sample::PASSWORD)).await;
    assert_eq!(harness.verdict().standing, Standing::Passed);
}

#[tokio::test]
async fn a_crash_is_settled_by_a_build_that_ran_and_a_misspelt_package_by_nothing() {
    let (simulator, harness) = installed(&sample::apk(Bug::CrashAtLogin)).await;
    simulator.phone(0).inject(Fault::Crash);
    harness.ok(CRASH_CHECK, json!({})).await;
    install(&harness, &sample::apk(Bug::None)).await;
    assert!(harness.ok(CRASH_CHECK, json!({})).await["note"].is_string());
    assert_eq!(harness.verdict().standing, Standing::Failed);

    harness.ok("ui.open", json!({})).await;
    harness.ok(CRASH_CHECK, json!({"packageName": "dev.mobiloop.sampel"})).await;
    harness.ok(CRASH_CHECK, json!({})).await;
    assert_eq!(harness.verdict().standing, Standing::Passed);
}

#[tokio::test]
async fn a_password_on_show_and_a_flows_input_reach_no_reply_and_no_file() {
    const SECRET: &str = "tr0ub4dor&3";
    let source = "column\n  field id=password hint=\"Password\"\n  field id=note hint=\"Note\"";
    let (_simulator, harness) = installed(&Apk::new("dev.example.shown", source)).await;
    let session = json!({"sessionId": "adb:sim-1"});
    let steps = json!([{"action": "fill", "target": "#note", "textFrom": "password"}, {"action": "assertText", "text": "Home"}]);
    let mut shown = String::new();
    for (tool, arguments) in [
        ("ui.fill", json!({"target": "#password", "text": SECRET})),
        ("verify.assert_screen_contains_text", json!({"sessionId": "adb:sim-1", "text": "Home"})),
        ("appium.get_page_source", session.clone()),
        ("appium.get_accessibility_tree", session),
        ("ui.fill", json!({"target": "#password", "text": ""})),
        ("flow.run_script", json!({"steps": steps, "inputs": {"password": SECRET}})),
        ("loop.generate_report", json!({})),
    ] {
        shown += &harness.ok(tool, arguments).await.to_string();
    }
    let mut folders = vec![harness.runtime.store().dir().to_owned()];
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match std::fs::read(&path) {
                Ok(bytes) => {
                    assert!(!String::from_utf8_lossy(&bytes).contains("tr0ub4dor"), "{path:?}")
                }
                Err(_) => folders.push(path),
            }
        }
    }
    assert!(!shown.contains("tr0ub4dor"), "{shown}");
}
