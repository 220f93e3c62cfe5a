//! The agent's Java code and the example app, on the real Android framework under Robolectric.

#[path = "../../../../crates/android-agent/tests/it/protocol.rs"]
mod protocol;

use std::time::Duration;

use mobiloop_adb::Device;
use mobiloop_android_agent::attach;
use mobiloop_real_tests::{Client, JvmPhone, Rig, Sdk, binary, eventually, output};
use mobiloop_simulator::{DEBUG_APK, sample};
use serde_json::{Value, json};

const LOGIN: &str = "app/src/main/java/dev/mobiloop/sample/LoginActivity.java";
const RIGHT: &str = "NAMES.get(email)";
const WRONG: &str = "NAMES.get(password)";
const KOREAN: &str = "안녕하세요 🙂";

/// One test, as each build and each JVM takes many seconds.
#[tokio::test]
async fn a_real_crash_is_found_mended_and_verified_and_the_real_agent_keeps_the_protocol() {
    let mut rig = Rig::with_adb();
    rig.write_example_project();
    rig.set("MOBILOOP_GRANT", "build.*,code.*,device.*,ui.*");
    let mut client = rig.connect(Sdk::TypeScript, "mobiloop-mcp");

    rig.edit(LOGIN, RIGHT, WRONG);
    the_login_crashes_at_its_source_line(&rig, &mut client);
    client.ok("code_edit_file", json!({"path": LOGIN, "oldText": WRONG, "newText": RIGHT}));
    let jvm = build_and_run(&rig, &mut client);
    the_login_passes(&mut client);
    assert!(!rig.phone().commands().iter().any(|line| line.starts_with("uiautomator")));
    drop(client);

    let socket = format!("tcp:127.0.0.1:{}", rig.env["ANDROID_ADB_SERVER_PORT"]);
    let adb = protocol::device(&socket, &rig.serial);
    protocol::run(adb.clone(), || jvm.launch()).await;

    jvm.launch();
    let probed = output(rig.command(binary("mobiloop")).args(["doctor", "--device"]));
    assert!(probed.contains("read back 안녕 🙂ş"), "{probed}");

    only_a_running_request_keeps_it_from_going_idle(&rig, &jvm, &adb).await;
}

async fn only_a_running_request_keeps_it_from_going_idle(rig: &Rig, jvm: &JvmPhone, adb: &Device) {
    let agent = attach(adb).await.unwrap().unwrap();
    let idle = Duration::from_secs(2);
    let mut seen = agent.look().await.unwrap().events;
    jvm.exit_when_idle(idle);
    while agent.wait(seen, 2 * idle).await.unwrap() {
        seen = agent.look().await.unwrap().events;
    }
    eventually("the agent exits", || !rig.phone().is_agent_running());
}

fn the_login_crashes_at_its_source_line(rig: &Rig, client: &mut Client) {
    let _jvm = build_and_run(rig, client);
    let line = rig.read(LOGIN).lines().position(|line| line.contains(WRONG)).unwrap() + 1;
    let reply = client.call("ui_batch", sign_in());
    for part in ["app_crashed", "NullPointerException", &format!("{LOGIN}:{line}")] {
        assert!(reply.text.contains(part), "no {part} in {}", reply.text);
    }
    let check = client.ok("verify_assert_no_crash_in_logcat", json!({}));
    assert_eq!(check["passed"], false, "{check}");
    assert!(check.to_string().contains(WRONG), "{check}");
}

fn the_login_passes(client: &mut Client) {
    client.ok("ui_fill", json!({"target": "#email", "text": KOREAN}));
    let shown = client.call("ui_look", json!({})).text;
    assert!(shown.contains(KOREAN), "{shown}");

    let reply = client.call("ui_batch", sign_in());
    assert!(!reply.is_error && reply.text.contains("Welcome, Ada"), "{}", reply.text);
    let check = client.ok("verify_assert_no_crash_in_logcat", json!({}));
    assert!(check["passed"] == true && check["stale"] != true, "{check}");
}

fn build_and_run(rig: &Rig, client: &mut Client) -> JvmPhone {
    let built = client.ok("build_build_debug_apk", json!({}));
    output(rig.command("apksigner").args(["verify", DEBUG_APK]));
    assert!(built.to_string().contains(DEBUG_APK), "{built}");
    client.ok("device_install_app", json!({"apkPath": DEBUG_APK}));
    JvmPhone::start(rig)
}

fn sign_in() -> Value {
    json!({"steps": [
        {"action": "fill", "target": "#email", "text": sample::EMAIL},
        {"action": "fill", "target": "#password", "text": sample::PASSWORD},
        {"action": "tap", "target": "Sign in", "waitFor": "Home"},
    ]})
}
