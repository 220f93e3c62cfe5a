use std::path::Path;

use mobiloop_outcome::Code;
use mobiloop_simulator::{Apk, Options, Simulator, sample};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

const ANALYZE: &str = "flow.analyze_from_code";
const GENERATE: &str = "flow.generate_test_scenarios";

fn page(name: &str, text: &str) -> String {
    format!(
        "class {name} extends StatelessWidget {{ Widget build(c) => Scaffold(body: Text('{text}')); }}"
    )
}

fn copy_example(harness: &Harness, folder: &str) {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples/android-login");
    for entry in example.join(folder).read_dir().unwrap().flatten() {
        let path = format!("{folder}/{}", entry.file_name().display());
        match entry.path().is_dir() {
            true => copy_example(harness, &path),
            false => drop(harness.write(&path, std::fs::read(entry.path()).unwrap())),
        }
    }
}

/// The example app's scenarios, and the ids of those that fail on a phone with `apk`.
async fn run_example_scenarios(apk: &Apk) -> (Vec<String>, Vec<String>) {
    let simulator = Simulator::start(Options::default()).await.unwrap();
    simulator.phone(0).install(apk).unwrap();
    let harness =
        Harness::with_env(crate::tools(), &[("ADB_SERVER_SOCKET", &simulator.adb_server_socket())]);
    copy_example(&harness, "app/src");
    let plan = harness.ok(GENERATE, json!({})).await;
    let account = json!({"email": sample::EMAIL, "password": sample::PASSWORD});
    let (mut all, mut failed) = (Vec::new(), Vec::new());
    for (list, inputs) in [("scenarios", Value::Null), ("scenariosNeedingInputs", account)] {
        for scenario in plan[list].as_array().unwrap() {
            let id = scenario["id"].as_str().unwrap().to_owned();
            let script = json!({"device": "sim-1", "steps": scenario["steps"], "inputs": inputs});
            if harness.ok("flow.run_script", script).await["passed"] != true {
                failed.push(id.clone());
            }
            all.push(id);
        }
    }
    (all, failed)
}

#[tokio::test]
async fn the_example_apps_scenarios_pass_unedited() {
    let (all, failed) = run_example_scenarios(&sample::apk(sample::Bug::None)).await;
    let expected = [
        "launch-smoke",
        "form-validation-empty-submit",
        "sign-in-refused",
        "sign-in",
        "tap-orders",
        "tap-sign-out",
    ];
    assert_eq!((all, failed), (expected.map(String::from).to_vec(), Vec::new()));
}

#[tokio::test]
async fn the_example_apps_scenarios_catch_its_crash() {
    let (_, failed) = run_example_scenarios(&sample::apk(sample::Bug::CrashAtLogin)).await;
    assert_eq!(failed, ["sign-in", "tap-orders", "tap-sign-out"]);
}

#[tokio::test]
async fn the_reply_is_short_and_says_where_the_rest_is() {
    let harness = Harness::new(crate::tools());
    for number in 0..5_000 {
        harness.write(
            &format!("lib/p{number}.dart"),
            page(&format!("P{number}Page"), &format!("Page {number}")),
        );
    }
    let reply = harness.ok(ANALYZE, json!({})).await;
    assert!(reply.to_string().len() < 8_000);
    assert_eq!(
        reply["analysis"]["limitations"][0],
        "Listed here: 40 of 5000 screens, 20 of 5000 texts. All are in jsonPath."
    );
    let read = |field: &str| harness.read(reply[field].as_str().unwrap());
    let whole: Value = serde_json::from_str(&read("jsonPath")).unwrap();
    assert_eq!(whole["screens"].as_array().unwrap().len(), 5_000);
    assert!(read("markdownPath").contains("Not drawn: 4700 screens"));
    let memory: Value = serde_json::from_str(&read("memoryPath")).unwrap();
    assert_eq!(memory["analyses"][0]["totals"]["screens"], 5_000);

    let limited = harness.ok(ANALYZE, json!({"maxFiles": 500})).await;
    assert_eq!(limited["analysis"]["totals"]["screens"], 500);
    assert!(
        limited["analysis"]["limitations"][1].as_str().unwrap().starts_with("4500 files left out")
    );
}

#[tokio::test]
async fn forbidden_files_are_named_and_never_read() {
    let harness = Harness::new(crate::tools());
    harness.write("lib/home.dart", page("HomePage", "Write to ada@mail.dev"));
    let secret = harness.write("lib/secret_keys.dart", page("KeysPage", "hunter two"));
    std::fs::write(harness.outside().join("other.dart"), page("OtherPage", "hunter three"))
        .unwrap();
    #[cfg(unix)]
    {
        std::fs::hard_link(&secret, harness.root().join("lib/alias.dart")).unwrap();
        std::os::unix::fs::symlink(&secret, harness.root().join("lib/link.dart")).unwrap();
        std::os::unix::fs::symlink(
            harness.outside().join("other.dart"),
            harness.root().join("lib/out.dart"),
        )
        .unwrap();
    }
    assert!(secret.exists());
    let reply = harness.ok(ANALYZE, json!({})).await;
    let files = ["jsonPath", "markdownPath", "memoryPath"]
        .map(|field| harness.read(reply[field].as_str().unwrap()));
    for text in files.into_iter().chain([reply.to_string()]) {
        assert!(text.contains("HomePage") && text.contains("lib/secret_keys.dart"), "{text}");
        assert!(
            ["hunter", "KeysPage", "OtherPage", "ada@mail.dev"]
                .iter()
                .all(|hidden| !text.contains(hidden)),
            "{text}"
        );
    }
}

#[tokio::test]
async fn project_path_chooses_one_app_and_must_be_a_folder_of_the_workspace() {
    let harness = Harness::new(crate::tools());
    harness.write("shop/lib/cart.dart", page("CartPage", "Cart"));
    harness.write("chat/lib/room.dart", page("RoomPage", "Room"));
    let reply = harness.ok(ANALYZE, json!({"projectPath": "shop"})).await;
    assert_eq!(
        reply["analysis"]["screens"],
        json!([{"name": "CartPage", "file": "shop/lib/cart.dart", "line": 1, "confidence": "medium"}])
    );
    assert_eq!(
        harness.error(GENERATE, json!({"projectPath": "absent"})).await.code,
        Code::InvalidArgument
    );
    assert_eq!(harness.error(ANALYZE, json!({"projectPath": ".."})).await.code, Code::Refused);
}

#[tokio::test]
async fn a_workspace_with_no_app_gives_no_scenarios_and_says_why() {
    let reply = Harness::new(crate::tools()).ok(GENERATE, json!({"maxScenarios": 2.5})).await;
    assert_eq!((&reply["framework"], &reply["scenarios"]), (&json!("unknown"), &json!([])));
    assert!(reply["limitations"][0].as_str().unwrap().starts_with("No screen was found."));
}
