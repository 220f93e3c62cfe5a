//! The official TypeScript client, the orchestrator, Gradle, adb and Appium, from end to end.

use std::{fs, path::Path, thread};

use mobiloop_real_tests::{JAVA_SOURCE, Rig, Sdk, approval, eventually, sign_in_steps};
use mobiloop_simulator::{
    DEBUG_APK, Fault,
    sample::{self, Bug, FIX},
};
use serde_json::{Value, json};

const LOOP: &str = "orchestrator_run_android_validation_loop";

/// Lint and unit tests are off unless `changes` turns them on, as each costs a Gradle start.
fn arguments(changes: Value) -> Value {
    let mut arguments = json!({
        "goal": "Sign in",
        "runLint": false,
        "runUnitTests": false,
        "maxTestIterations": 1,
        "appiumSteps": sign_in_steps(),
        "expectedTexts": ["Home"],
        "approval": approval(),
    });
    arguments.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    arguments
}

fn run(rig: &Rig, changes: Value) -> Value {
    rig.connect(Sdk::TypeScript, "mobiloop-orchestrator-mcp").ok(LOOP, arguments(changes))
}

/// For the cases that are about the device, not the build.
fn prebuilt(rig: &Rig) -> Value {
    sample::apk(Bug::None).write(&rig.workspace().join("app.apk")).unwrap();
    json!({"apkPath": "app.apk", "appiumCapabilities": rig.capabilities()})
}

/// Checks the verdict, and gives the report.
#[track_caller]
fn concluded(rig: &Rig, result: &Value, outcome: &str, status: &str) -> String {
    let given = result.get("outcome").unwrap_or(&result["status"]);
    let verdict = (&result["passed"], given, &result["status"]);
    assert_eq!(
        verdict,
        (&json!(outcome == "passed"), &json!(outcome), &json!(status)),
        "{result:#}"
    );
    let report = rig.read(result["reportPath"].as_str().unwrap());
    let last_word = report.lines().find(|line| line.contains("Final status")).expect(&report);
    assert_eq!(last_word.contains("passed"), outcome == "passed", "{last_word}");
    report
}

/// The first iteration's evidence file with this extension.
#[track_caller]
fn evidence(rig: &Rig, result: &Value, extension: &str) -> String {
    let paths =
        result["iterations"][0]["artifacts"].as_array().unwrap().iter().flat_map(Value::as_str);
    let path =
        paths.map(Path::new).find(|path| path.extension().is_some_and(|found| found == extension));
    let path = path.unwrap_or_else(|| panic!("no {extension} file in {result:#}"));
    String::from_utf8_lossy(&fs::read(rig.workspace().join(path)).unwrap()).into_owned()
}

#[test]
fn gradle_builds_adb_installs_appium_signs_in_and_the_report_says_passed() {
    let mut rig = Rig::with_appium();
    rig.write_gradle_project(Bug::None);
    let result = run(
        &rig,
        json!({"runLint": true, "runUnitTests": true, "appiumCapabilities": rig.capabilities()}),
    );

    let report = concluded(&rig, &result, "passed", "passed");
    assert!(result["simulated"] == true && report.to_lowercase().contains("simulated"), "{report}");
    assert!(!report.contains(sample::PASSWORD));
    assert!(evidence(&rig, &result, "xml").contains("Welcome, Ada"));
    let installed = rig.adb(&["shell", "pm", "path", sample::PACKAGE]);
    let installed = rig.phone().file(installed.trim().trim_start_matches("package:"));
    assert!(
        installed == fs::read(rig.workspace().join(DEBUG_APK)).ok(),
        "another APK is installed"
    );
    assert!(rig.phone().commands().iter().any(|command| command.starts_with("POST element")));
    assert_eq!(rig.phone().unknown_commands(), [""; 0]);
}

#[test]
fn a_compile_error_is_named_by_file_and_line_and_nothing_is_installed() {
    let mut rig = Rig::with_adb();
    rig.write_gradle_project(Bug::None);
    rig.edit(JAVA_SOURCE, "return email.", "return mail.");
    let result = run(&rig, json!({}));

    assert!(concluded(&rig, &result, "failed", "app_bug").contains("Account.java"));
    let diagnostic = &result["diagnostics"][0];
    assert_eq!(
        (&diagnostic["file"], &diagnostic["line"]),
        (&json!(JAVA_SOURCE), &json!(11)),
        "{result:#}"
    );
    assert!(
        rig.read(result["setupFailure"]["logPath"].as_str().unwrap())
            .contains("cannot find symbol")
    );
    assert!(!rig.phone().commands().iter().any(|command| command.contains("install")));
}

#[test]
fn a_crash_at_login_is_traced_to_its_line_and_does_not_fail_the_mended_build() {
    let mut rig = Rig::with_appium();
    rig.write_gradle_project(Bug::CrashAtLogin);
    let through_appium = json!({"appiumCapabilities": rig.capabilities()});
    let result = run(&rig, through_appium.clone());

    assert!(concluded(&rig, &result, "failed", "app_bug").contains("NullPointerException"));
    let line = rig.read(FIX.path).lines().position(|line| line.contains(FIX.old)).unwrap() + 1;
    let cause = result["likelyRootCause"].as_str().unwrap();
    assert!(cause.contains(&format!("LoginActivity.screen:{line}")), "{result:#}");
    assert!(evidence(&rig, &result, "log").contains("FATAL EXCEPTION"));

    rig.edit(FIX.path, FIX.old, FIX.new);
    concluded(&rig, &run(&rig, through_appium), "passed", "passed");
}

#[test]
fn a_missing_text_fails_with_the_screen_as_evidence() {
    let rig = Rig::with_appium();
    let mut changes = prebuilt(&rig);
    changes["expectedTexts"] = json!(["Home", "Dashboard"]);
    changes["expectedTextTimeoutMs"] = json!(500);
    let result = run(&rig, changes);

    // With a clean log, nothing says whether the app or the expectation is wrong.
    assert!(concluded(&rig, &result, "failed", "unknown_failure").contains("Dashboard"));
    assert!(evidence(&rig, &result, "xml").contains("Welcome, Ada"));
    assert!(evidence(&rig, &result, "png").contains("IHDR"));
}

#[test]
fn an_appium_that_is_down_could_not_check() {
    let mut rig = Rig::with_appium();
    rig.stop_appium();
    let result = run(&rig, prebuilt(&rig));

    concluded(&rig, &result, "could_not_check", "environment_missing");
    assert!(result["likelyRootCause"].as_str().unwrap().contains("Appium"), "{result:#}");
    assert_eq!(rig.phone().taps(), []);
}

#[test]
fn an_appium_that_stops_during_the_steps_is_not_blamed_on_the_app() {
    let mut rig = Rig::with_appium();
    let mut changes = prebuilt(&rig);
    changes["expectedTexts"] = json!(["Never shown"]);
    changes["expectedTextTimeoutMs"] = json!(40_000);
    let mut client = rig.connect(Sdk::TypeScript, "mobiloop-orchestrator-mcp");
    let running = thread::spawn(move || client.ok(LOOP, arguments(changes)));
    eventually("the app is signed in", || {
        rig.phone().screen() == "HomeActivity" || running.is_finished()
    });
    rig.stop_appium();
    let result = running.join().unwrap();

    let status = result["status"].as_str().unwrap();
    assert!(["automation_error", "environment_missing"].contains(&status), "{result:#}");
    concluded(&rig, &result, "could_not_check", status);
    assert!(evidence(&rig, &result, "log").contains("Start proc"));
}

#[test]
fn a_phone_unplugged_before_or_during_the_loop_could_not_check() {
    for fault in [Fault::Unplug, Fault::GoneOn(sample::PASSWORD.into())] {
        let rig = Rig::with_appium();
        rig.phone().inject(fault);
        let result = run(&rig, prebuilt(&rig));

        let report = concluded(&rig, &result, "could_not_check", "environment_missing");
        assert!(report.contains(&rig.serial), "{report}");
    }
}

#[test]
fn the_loop_passes_with_no_appium_and_an_edit_then_makes_a_check_stale() {
    let mut rig = Rig::with_adb();
    rig.write_gradle_project(Bug::None);
    concluded(&rig, &run(&rig, json!({})), "passed", "passed");
    assert_eq!(rig.phone().screen(), "HomeActivity");

    let mut verify = rig.connect(Sdk::TypeScript, "mobiloop-verify-mcp");
    let check = json!({"sessionId": format!("adb:{}", rig.serial), "text": "Home"});
    let fresh = verify.ok("verify_assert_screen_contains_text", check.clone());
    assert_eq!((&fresh["passed"], &fresh["stale"]), (&json!(true), &Value::Null), "{fresh:#}");

    rig.edit(FIX.path, FIX.new, FIX.old);
    let stale = verify.ok("verify_assert_screen_contains_text", check);
    assert_eq!(
        (&stale["stale"], &stale["changedFiles"]),
        (&json!(true), &json!([FIX.path])),
        "{stale:#}"
    );
    let report =
        rig.connect(Sdk::TypeScript, "mobiloop-loop-mcp").ok("loop_generate_report", json!({}));
    assert_ne!(report["finalStatus"], "passed", "{report:#}");
    assert!(rig.read(report["reportPath"].as_str().unwrap()).to_lowercase().contains("stale"));
}
