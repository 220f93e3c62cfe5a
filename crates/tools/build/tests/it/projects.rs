use mobiloop_artifacts::Standing;
use mobiloop_outcome::Code;
use serde_json::json;

use crate::{BUILD, command, outputs, relative, workspace};

const REACT_NATIVE: &str =
    r#"{"dependencies": {"react-native": "0.80.0"}, "scripts": {"test": "jest"}}"#;

#[tokio::test]
async fn the_kind_of_project_is_detected() {
    let with_bom = format!("\u{feff}{REACT_NATIVE}");
    for (files, kind) in [
        (
            &[("pubspec.yaml", ""), ("lib/main.dart", ""), ("android/build.gradle", "")][..],
            "flutter",
        ),
        (&[("package.json", &with_bom), ("android/gradlew", "")], "react-native"),
        (&[("package.json", "{}"), ("build.gradle.kts", "")], "android"),
        (&[("Shop.xcodeproj/project.pbxproj", "")], "ios"),
        (&[("node_modules/x/build.gradle", "")], "unknown"),
    ] {
        let harness = workspace();
        files.iter().for_each(|(path, content)| drop(harness.write(path, content)));
        assert_eq!(harness.ok("build.detect_project", json!({})).await["kind"], kind);
    }
}

#[tokio::test]
async fn a_nested_app_is_built_in_its_folder_and_two_are_never_guessed_between() {
    let harness = workspace();
    let gradlew = outputs(&["app/build/outputs/apk/debug/app-debug.apk"]);
    harness.write("pubspec.yaml", "name: monorepo");
    harness.script("apps/my shop/gradlew", &gradlew);
    let built = harness.ok(BUILD, json!({})).await;
    assert_eq!(
        relative(&harness, &built["apkPaths"]),
        json!(["apps/my shop/app/build/outputs/apk/debug/app-debug.apk"])
    );

    harness.script("apps/till/gradlew", &gradlew);
    let error = harness.error(BUILD, json!({})).await;
    assert_eq!(
        (error.code, &error.details["candidates"]),
        (Code::Ambiguous, &json!(["apps/my shop", "apps/till"]))
    );
    let built = harness.ok(BUILD, json!({"projectPath": "apps/till"})).await;
    assert_eq!(
        relative(&harness, &built["apkPaths"]),
        json!(["apps/till/app/build/outputs/apk/debug/app-debug.apk"])
    );
    assert_eq!(harness.error(BUILD, json!({"projectPath": ".."})).await.code, Code::Refused);
}

#[tokio::test]
async fn each_kind_runs_its_own_commands() {
    let harness = workspace();
    ["flutter", "npm", "yarn"]
        .iter()
        .for_each(|name| drop(harness.script(&format!(".bin/{name}"), "")));
    harness.write("flutter/pubspec.yaml", "");
    harness.write("flutter/test/a_test.dart", "");
    harness.write("rn/package.json", REACT_NATIVE);
    harness.write("rn/yarn.lock", "");
    harness.script("native/gradlew", "");
    for (kind, tool, expected) in [
        ("flutter", "install_dependencies", json!(["flutter", ["pub", "get"]])),
        ("flutter", "run_lint", json!(["flutter", ["analyze"]])),
        ("flutter", "run_unit_tests", json!(["flutter", ["test"]])),
        ("react-native", "install_dependencies", json!(["yarn", ["install"]])),
        ("react-native", "run_unit_tests", json!(["npm", ["test", "--", "--watch=false"]])),
        ("android", "run_lint", json!(["native/gradlew", ["lintDebug"]])),
        ("android", "run_unit_tests", json!(["native/gradlew", ["test"]])),
    ] {
        assert_eq!(
            command(&harness, &format!("build.{tool}"), json!({"kind": kind})).await,
            expected
        );
    }
    harness.write("rn/package-lock.json", "{}");
    assert_eq!(
        command(&harness, "build.install_dependencies", json!({"projectPath": "rn"})).await,
        json!(["npm", ["ci"]])
    );
}

#[tokio::test]
async fn a_wrapper_that_lost_its_executable_bit_still_runs() {
    let harness = workspace();
    harness.write("gradlew", "exit 0");
    assert_eq!(
        command(&harness, "build.run_lint", json!({"flavor": "free"})).await,
        json!(["sh", ["gradlew", "lintFreeDebug"]])
    );
    assert_eq!(
        harness.error("build.run_lint", json!({"flavor": "x --init-script y"})).await.code,
        Code::InvalidArgument
    );
}

#[tokio::test]
async fn a_task_with_nothing_to_run_says_so_and_verifies_nothing() {
    let harness = workspace();
    harness.write("rn/package.json", REACT_NATIVE);
    let lint = harness.ok("build.run_lint", json!({})).await;
    assert_eq!(
        lint,
        json!({"kind": "react-native", "skipped": true, "reason": "package.json has no lint script"})
    );

    harness.script("native/gradlew", "echo '> Task :app:test NO-SOURCE'");
    assert_eq!(
        harness.ok("build.run_unit_tests", json!({"kind": "android"})).await["skipped"],
        true
    );
    assert_eq!(harness.verdict().standing, Standing::Unverified);

    harness.script(
        "native/gradlew",
        "mkdir -p build/test-results && echo '<testsuite tests=\"1\"/>' > build/test-results/a.xml",
    );
    assert_eq!(
        harness.ok("build.run_unit_tests", json!({"kind": "android"})).await.get("skipped"),
        None
    );
    assert_eq!(harness.verdict().standing, Standing::Passed);
    harness.write("native/src/A.kt", "edited");
    assert_eq!(harness.verdict().standing, Standing::Stale);
}
