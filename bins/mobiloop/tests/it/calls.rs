use std::process::Output;

use mobiloop_testkit::{Harness, approval};
use serde_json::{Value, json};

fn mobiloop(harness: &Harness, arguments: &[&str]) -> Output {
    harness.command(env!("CARGO_BIN_EXE_mobiloop")).args(arguments).output().unwrap()
}

fn json_line(output: &Output) -> Value {
    assert_eq!(output.stdout.iter().filter(|&&byte| byte == b'\n').count(), 1, "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_demo_fails_then_passes_whatever_the_users_settings() {
    let harness = Harness::with_env(
        Vec::new(),
        &[("ANDROID_SERIAL", "my-phone"), ("MOBILOOP_RUN_ID", "mine")],
    );
    let output = mobiloop(&harness, &["demo", "--out", "with space", "--json"]);
    let demo = json_line(&output);
    assert_eq!((output.status.code(), &demo["simulated"]), (Some(0), &json!(true)), "{demo}");
    for (run, (passed, status)) in
        demo["runs"].as_array().unwrap().iter().zip([(false, "app_bug"), (true, "passed")])
    {
        assert_eq!(json!([run["passed"], run["status"]]), json!([passed, status]));
        assert!(harness.read(run["reportPath"].as_str().unwrap()).contains("simulated"));
    }
}

#[test]
fn exit_codes_tell_endings_apart() {
    let harness = Harness::new(Vec::new());
    harness.write("empty.log", "");
    harness.write(
        "crash.log",
        "E/AndroidRuntime( 7): FATAL EXCEPTION: main\nE/AndroidRuntime( 7): java.lang.Error\n",
    );
    let crash_check = "verify.assert_no_crash_in_logcat";
    let approved = json!({"approval": approval()}).to_string();
    for (arguments, code) in [
        (&[][..], 0),
        (&["call", "build.detect_project"], 0),
        (&["call", crash_check, r#"{"logPath": "crash.log"}"#], 1),
        (&["call", "build.run_lint", &approved], 2),
        (&["call", crash_check, r#"{"logPath": "empty.log"}"#], 5),
        (&["call", "build.run_lint"], 6),
        (&["call", "build.detect_project", "{"], 64),
        (&["call", "no.such_tool"], 64),
        (&["no-such-verb"], 64),
    ] {
        assert_eq!(mobiloop(&harness, arguments).status.code(), Some(code), "{arguments:?}");
    }
    assert_eq!(
        json_line(&mobiloop(&harness, &["run", "absent.json", "--json"]))["error"]["code"],
        "not_found"
    );
}

#[test]
fn a_loop_file_is_approved_by_the_verb_and_may_come_from_powershell() {
    let harness = Harness::new(Vec::new());
    let text = "\u{feff}{\r\n\"goal\": \"Giriş\", \"buildDebugApk\": false\r\n}\r\n";
    harness.write("loop.json", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let output = mobiloop(&harness, &["run", "loop.json"]);
    assert_eq!(output.status.code(), Some(5));
    assert!(
        String::from_utf8_lossy(&output.stdout)
            .starts_with("COULD NOT CHECK (unknown_failure): Giriş\n"),
        "{output:?}"
    );
}

#[test]
fn the_examples_are_accepted() {
    let harness = Harness::new(Vec::new());
    let example = |name| format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"));
    let mut command = harness.command(env!("CARGO_BIN_EXE_mobiloop"));
    command.env("MOBILOOP_CONFIG", example("mobiloop.config.example.json"));
    let output =
        command.args(["run", &example("android-validation-loop.json"), "--json"]).output().unwrap();
    // With no project here, it gets as far as its first step.
    assert_eq!(json_line(&output)["setupFailure"]["tool"], "build.run_lint");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
fn tools_are_listed_with_their_policy() {
    let harness = Harness::new(Vec::new());
    let text = String::from_utf8(mobiloop(&harness, &["list-tools"]).stdout).unwrap();
    assert!(
        text.contains(
            "\ndevice.install_app\t[approval required][device mutation][risk:dangerous] "
        ),
        "{text}"
    );
    let listed = json_line(&mobiloop(&harness, &["list-tools", "--json"]));
    let by_tool = json_line(&mobiloop(&harness, &["call", "policy.list_tools", "--json"]));
    assert_eq!(listed, by_tool["tools"]);
}
