use mobiloop_outcome::Code;
use mobiloop_simulator::sample;
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

use crate::{BUILD, outputs, workspace};

async fn names(harness: &Harness, tool: &str, arguments: Value) -> Vec<String> {
    let built = harness.ok(tool, arguments).await;
    assert_eq!(built["applicationId"], sample::PACKAGE);
    let paths = built["apkPaths"].as_array().unwrap();
    paths.iter().map(|path| path.as_str().unwrap().rsplit('/').next().unwrap().to_owned()).collect()
}

fn leave_old(harness: &Harness, path: &str) {
    let path = harness.write(path, std::fs::read(harness.outside().join("ready.apk")).unwrap());
    std::fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
}

#[tokio::test]
async fn old_test_and_other_variants_apks_are_left_out() {
    let harness = workspace();
    leave_old(&harness, "app/build/outputs/apk/debug/app-1.0-debug.apk");
    let written = [
        "debug/app-1.1-debug.apk",
        "androidTest/debug/app-debug-androidTest.apk",
        "release/app-release.apk",
    ];
    let written = written.map(|path| format!("app/build/outputs/apk/{path}"));
    harness.script("gradlew", &outputs(&written.each_ref().map(String::as_str)));
    assert_eq!(names(&harness, BUILD, json!({})).await, ["app-1.1-debug.apk"]);
    assert_eq!(
        names(&harness, "build.build_release_candidate", json!({})).await,
        ["app-release.apk"]
    );
}

#[tokio::test]
async fn flavors_and_abi_splits_go_by_gradles_own_lists_even_when_up_to_date() {
    let harness = workspace();
    for (flavor, files) in [
        ("free", &["free-arm64.apk", "free-x86.apk"][..]),
        ("paid", &["paid.apk"]),
        ("gone", &["gone.apk"]),
    ] {
        let folder = format!("app/build/outputs/apk/{flavor}/debug");
        files
            .iter()
            .chain(&["renamed.apk"])
            .for_each(|file| leave_old(&harness, &format!("{folder}/{file}")));
        let elements: Vec<_> = files.iter().map(|file| json!({"outputFile": file})).collect();
        let metadata = json!({"variantName": format!("{flavor}Debug"), "elements": elements});
        harness.write(&format!("{folder}/output-metadata.json"), metadata.to_string());
    }
    harness.script("gradlew", "echo '> Task :app:packageFreeDebug UP-TO-DATE'; echo '> Task :app:packagePaidDebug UP-TO-DATE'");
    assert_eq!(
        names(&harness, BUILD, json!({})).await,
        ["free-arm64.apk", "free-x86.apk", "paid.apk"]
    );
    assert_eq!(names(&harness, BUILD, json!({"flavor": "paid"})).await, ["paid.apk"]);
}

#[tokio::test]
async fn flutter_and_react_native_outputs_are_found() {
    let harness = workspace();
    harness.write("flutter/pubspec.yaml", "");
    leave_old(&harness, "flutter/build/app/outputs/flutter-apk/app-debug.apk");
    harness.script(".bin/flutter", &outputs(&["build/app/outputs/flutter-apk/app-$5-debug.apk"]));
    assert_eq!(names(&harness, BUILD, json!({"flavor": "dev"})).await, ["app-dev-debug.apk"]);

    harness.write("rn/package.json", r#"{"devDependencies": {"react-native": "1"}}"#);
    harness.script("rn/android/gradlew", &outputs(&["app/build/outputs/apk/debug/$1.apk"]));
    assert_eq!(
        names(&harness, BUILD, json!({"kind": "react-native"})).await,
        ["assembleDebug.apk"]
    );
}

#[tokio::test]
async fn a_build_that_leaves_no_apk_fails() {
    let harness = workspace();
    harness.script("gradlew", "echo BUILD SUCCESSFUL");
    assert_eq!(harness.error(BUILD, json!({})).await.code, Code::ActionFailed);
}

#[tokio::test]
async fn a_source_that_changes_during_the_build_is_built_again() {
    let (harness, apk) = (workspace(), outputs(&["app/build/outputs/apk/debug/app.apk"]));
    harness.script("gradlew", &format!("{apk} echo locked > deps.lock"));
    assert_eq!(harness.ok(BUILD, json!({})).await.get("changedDuringBuild"), None);
    assert_eq!(
        harness.ok("build.collect_build_logs", json!({})).await["logs"].as_array().unwrap().len(),
        2
    );

    harness.script("gradlew", &format!("{apk} echo again >> counter.txt"));
    assert_eq!(harness.ok(BUILD, json!({})).await["changedDuringBuild"], json!(["counter.txt"]));
}
