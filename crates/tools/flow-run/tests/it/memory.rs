use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

use crate::{dump, files_with, tools};

const FILE: &str = ".mobiloop/flow/memory.json";

fn tap(text: &str) -> Value {
    json!({"tool": "appium.tap_by_text", "args": {"text": text}})
}

fn screen(name: &str) -> String {
    dump(&[name, &format!("All about {name}"), "[Next"])
}

async fn record(harness: &Harness, test: &str, name: &str, action: Value) -> String {
    let arguments =
        json!({"testName": test, "name": name, "source": screen(name), "actionToNext": action});
    harness.ok("flow.record_checkpoint", arguments).await["checkpoint"]["id"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Records screens that each lead on by Next, and a run through them.
async fn record_path(harness: &Harness, test: &str, names: &[&str], status: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for name in names {
        ids.push(record(harness, test, name, tap("Next")).await);
    }
    harness
        .ok(
            "flow.record_test_run",
            json!({"testName": test, "status": status, "checkpointIds": ids}),
        )
        .await;
    ids
}

#[tokio::test(flavor = "multi_thread")]
async fn parallel_records_are_all_kept() {
    let harness = Harness::new(tools());
    let mut tasks = tokio::task::JoinSet::new();
    for number in 0..20 {
        let server = harness.sibling(tools(), &[]);
        tasks.spawn(async move { record(&server, "t", &format!("s{number}"), Value::Null).await });
    }
    tasks.join_all().await;
    let memory: Value = serde_json::from_str(&harness.read(FILE)).unwrap();
    let mut orders: Vec<_> = memory["checkpoints"]
        .as_array()
        .unwrap()
        .iter()
        .map(|kept| kept["order"].as_u64().unwrap())
        .collect();
    orders.sort_unstable();
    assert_eq!(orders, Vec::from_iter(1..=20));
}

#[tokio::test]
async fn names_that_are_not_latin_get_distinct_ids_that_last() {
    let harness = Harness::new(tools());
    let id = async |test: &str, name: &str| {
        let arguments = json!({"testName": test, "name": name, "order": 1, "source": screen("A")});
        harness.ok("flow.record_checkpoint", arguments).await["checkpoint"]["id"].take()
    };
    let ids = [id("登录", "首页").await, id("注册", "首页").await];
    assert_ne!(ids[0], ids[1]);
    assert_eq!([id("登录", "首页").await, id("注册", "首页").await], ids);
    assert_eq!(id("Onboarding to login!", "Step #1").await, "onboarding-to-login-001-step-1");
    assert_eq!(
        harness.ok("flow.read_memory", json!({})).await["memory"]["checkpoints"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[tokio::test]
async fn what_could_not_be_replayed_is_refused_when_recorded() {
    let harness = Harness::new(tools());
    for (action, said) in [
        (json!({"tool": "appium.tapp"}), "actionToNext: Unknown action: appium.tapp"),
        (json!({"tool": "tap_text", "args": {}}), "actionToNext: Missing required string: text"),
        (json!({"tool": "ui.tap", "args": {"target": "@3"}}), "actionToNext: It must be an action"),
    ] {
        let error = harness.error("flow.record_checkpoint", json!({"testName": "t", "name": "A", "source": screen("A"), "actionToNext": action})).await;
        assert!(error.message.starts_with(said), "{error}");
    }
    let known = record(&harness, "t", "A", Value::Null).await;
    let error = harness
        .error(
            "flow.record_test_run",
            json!({"testName": "t", "status": "passed", "checkpointIds": [known, "t-002-b"]}),
        )
        .await;
    assert_eq!(error.message, "Unknown checkpoint: t-002-b");
    assert_eq!(harness.ok("flow.read_memory", json!({})).await["memory"]["runs"], json!([]));
}

#[tokio::test]
async fn a_screen_past_the_target_is_not_at_it() {
    let harness = Harness::new(tools());
    let ids = record_path(&harness, "t", &["Alpha", "Beta", "Gamma"], "passed").await;
    let plan_from = |name| {
        harness
            .call("flow.plan_replay", json!({"source": screen(name), "targetCheckpointId": ids[1]}))
    };
    let past = plan_from("Gamma").await;
    let plan = &past.json()["plan"];
    assert_eq!(
        (&plan["alreadyAtTarget"], &plan["actions"], past.exit_code()),
        (&json!(false), &json!([]), 1)
    );
    assert!(plan["reason"].as_str().unwrap().contains("is past the target"));
    assert_eq!(plan_from("Beta").await.json()["plan"]["alreadyAtTarget"], true);
}

#[tokio::test]
async fn a_gap_in_the_path_is_named() {
    let harness = Harness::new(tools());
    for (name, action) in [
        ("Alpha", tap("Next")),
        ("Beta", Value::Null),
        ("Gamma", tap("Next")),
        ("Delta", Value::Null),
    ] {
        record(&harness, "t", name, action).await;
    }
    let error = harness
        .error("flow.plan_replay", json!({"testName": "t", "source": screen("Alpha")}))
        .await;
    assert_eq!(
        error.message,
        "The path has a gap: t-002-beta has no actionToNext to reach t-003-gamma"
    );
    let plan = harness
        .ok("flow.plan_replay", json!({"testName": "t", "source": screen("Gamma")}))
        .await["plan"]
        .take();
    assert_eq!(
        (&plan["checkpointIds"], &plan["verified"]),
        (&json!(["t-003-gamma", "t-004-delta"]), &json!(false))
    );
}

#[tokio::test]
async fn a_failed_run_is_no_path() {
    let harness = Harness::new(tools());
    record_path(&harness, "t", &["Alpha", "Beta"], "failed").await;
    let error = harness
        .error("flow.plan_replay", json!({"testName": "t", "source": screen("Alpha")}))
        .await;
    assert!(error.message.starts_with("No run of t has passed"), "{error}");
}

#[tokio::test]
async fn the_shortest_passed_path_is_taken_across_tests() {
    let harness = Harness::new(tools());
    record_path(&harness, "long", &["Login", "Home", "Menu", "Settings", "Profile"], "passed")
        .await;
    record_path(&harness, "broken", &["Login", "Profile"], "failed").await;
    record_path(&harness, "short", &["Home", "Profile"], "passed").await;
    record_path(&harness, "help", &["Help", "Home"], "passed").await;
    let path_from = async |name| {
        harness.ok("flow.plan_replay", json!({"testName": "long", "source": screen(name)})).await["plan"]["checkpointIds"].take()
    };
    assert_eq!(
        path_from("Login").await,
        json!(["long-001-login", "long-002-home", "short-002-profile"])
    );
    assert_eq!(
        path_from("Help").await,
        json!(["help-001-help", "help-002-home", "short-002-profile"])
    );
}

#[tokio::test]
async fn a_test_that_passes_one_screen_twice_has_nothing_skipped() {
    let harness = Harness::new(tools());
    let ids =
        record_path(&harness, "add", &["Login", "Home", "New item", "Home", "Cart"], "passed")
            .await;
    record_path(&harness, "sign-in", &["Login", "Home"], "passed").await;
    for (from, first) in [("Login", 0), ("Home", 1)] {
        let plan = harness
            .ok("flow.plan_replay", json!({"testName": "add", "source": screen(from)}))
            .await["plan"]
            .take();
        assert_eq!(plan["actions"].as_array().unwrap().len(), ids.len() - 1 - first);
    }
}

#[tokio::test]
async fn a_dialog_with_other_words_is_a_miss_with_candidates() {
    let harness = Harness::new(tools());
    let source = dump(&["Save draft", "Keep this message for later?", "[Cancel", "[OK"]);
    harness
        .ok(
            "flow.record_checkpoint",
            json!({"testName": "t", "name": "Save draft", "source": source}),
        )
        .await;
    let error = harness.error("flow.plan_replay", json!({"source": dump(&["Delete account", "This cannot be undone.", "[Cancel", "[OK"])})).await;
    assert_eq!(
        (error.code, &error.details["candidates"][0]["checkpointId"]),
        (Code::NotFound, &json!("t-001-save-draft"))
    );
}

#[tokio::test]
async fn an_ios_value_is_in_the_signature_and_a_password_is_not() {
    let source = r#"<AppiumAUT><XCUIElementTypeApplication type="XCUIElementTypeApplication" x="0" y="0" width="390" height="844">
        <XCUIElementTypeStaticText type="XCUIElementTypeStaticText" value="Your Balance" x="0" y="50" width="390" height="40"/>
        <XCUIElementTypeSecureTextField type="XCUIElementTypeSecureTextField" value="hunter2" x="0" y="150" width="390" height="40"/>
        </XCUIElementTypeApplication></AppiumAUT>"#;
    let recorded = Harness::new(tools())
        .ok("flow.record_checkpoint", json!({"testName": "t", "name": "A", "source": source}))
        .await;
    assert_eq!(recorded["signatureSummary"]["texts"], json!(["your balance"]));
    assert_eq!(
        recorded["checkpoint"]["signature"]["tokens"],
        json!(["text:word:balance", "text:word:your", "text:your balance"])
    );
}

#[tokio::test]
async fn personal_data_on_a_screen_is_not_stored_and_the_screen_still_matches() {
    let harness = Harness::new(tools());
    let profile = |address: &str| dump(&["Profile", address, "[Edit"]);
    harness.ok("flow.record_checkpoint", json!({"testName": "t", "name": "A", "source": profile("lovelace@mail.dev"), "actionToNext": tap("lovelace@mail.dev")})).await;
    assert_eq!(files_with(harness.root(), "lovelace"), [""; 0]);
    assert_eq!(
        harness.ok("flow.plan_replay", json!({"source": profile("hopper@mail.dev")})).await["plan"]
            ["matched"]["score"],
        1.0
    );
}

#[tokio::test]
async fn a_forbidden_file_is_not_opened() {
    let harness = Harness::new(tools());
    harness.write(".env", screen("A"));
    harness.write("flow.yaml", "appId: a.b\n---\n- runFlow: .env");
    for (tool, arguments) in [
        ("flow.record_checkpoint", json!({"testName": "t", "name": "A", "sourcePath": ".env"})),
        ("flow.plan_replay", json!({"sourcePath": ".env"})),
        ("flow.run_script", json!({"flowPath": ".env"})),
        ("flow.run_script", json!({"flowPath": "flow.yaml"})),
    ] {
        assert_eq!(harness.error(tool, arguments).await.code, Code::Refused);
    }
}

#[tokio::test]
async fn the_memory_of_a_named_run_is_in_its_folder() {
    let harness = Harness::with_env(tools(), &[("MOBILOOP_RUN_ID", "smoke")]);
    record(&harness, "t", "A", Value::Null).await;
    let path = harness.ok("flow.read_memory", json!({})).await["memoryPath"].take();
    assert_eq!(
        path,
        json!(
            harness
                .root()
                .join(".mobiloop")
                .join("runs")
                .join("smoke")
                .join("flow")
                .join("memory.json")
        )
    );
    assert!(harness.read(path.as_str().unwrap()).contains("t-001-a"));
}

#[tokio::test]
async fn a_file_with_only_signatures_opens_whole_and_is_matched() {
    let harness = Harness::new(tools());
    let signature = |name: &str| {
        let ids: Vec<_> = (0..3).map(|row| format!("dev.example.app:id/row{row}")).collect();
        json!({"hash": name, "tokens": [], "texts": [format!("all about {name}"), name, "next"], "resourceIds": ids, "contentDescriptions": [],
            "classes": ["android.widget.button", "android.widget.framelayout", "android.widget.textview"], "clickableTexts": ["next"]})
    };
    let typing = json!({"tool": "type_text", "args": {"locator": {"strategy": "id", "value": "password"}, "text": "hunter2"}});
    let checkpoint = |id: &str, order: f64| json!({"id": id, "testName": "t", "name": id, "order": order, "signature": signature(id), "actionToNext": typing, "createdAt": "x", "updatedAt": "x", "owner": "qa"});
    let run = json!({"id": "r", "testName": "t", "status": "success", "checkpointIds": ["alpha", "beta"], "artifacts": [], "startedAt": "x", "finishedAt": "x"});
    let old = json!({"version": 1, "updatedAt": "x", "checkpoints": [checkpoint("alpha", 1.5), checkpoint("beta", 2.5)], "runs": [run], "analyses": [{"framework": "ios"}], "team": 7});
    harness.write(FILE, format!("\u{feff}{old:#}"));

    let plan = harness.ok("flow.plan_replay", json!({"source": screen("Alpha")})).await;
    assert_eq!(plan["plan"]["checkpointIds"], json!(["alpha", "beta"]));
    assert!(
        !format!("{plan}{}", harness.ok("flow.read_memory", json!({})).await).contains("hunter2")
    );
    harness.error("flow.plan_replay", json!({"source": screen("Gamma")})).await;

    assert_eq!(record(&harness, "t", "Gamma", Value::Null).await, "t-003-gamma");
    let mut new: Value = serde_json::from_str(&harness.read(FILE)).unwrap();
    new["checkpoints"].as_array_mut().unwrap().pop();
    new["updatedAt"] = "x".into();
    assert_eq!(new, old);
}

#[tokio::test]
async fn a_damaged_file_is_kept_until_it_is_cleared() {
    let harness = Harness::new(tools());
    harness.write(FILE, "{\"version\": 1, \"checkpoints\": [");
    let error = harness
        .error(
            "flow.record_checkpoint",
            json!({"testName": "t", "name": "A", "source": screen("A")}),
        )
        .await;
    assert!(error.message.contains("is damaged"), "{error}");
    harness.error("flow.clear_memory", json!({"confirm": "yes"})).await;
    assert!(harness.read(FILE).ends_with('['));
    harness.ok("flow.clear_memory", json!({"confirm": "clear-flow-memory"})).await;
    assert_eq!(harness.ok("flow.read_memory", json!({})).await["memory"]["checkpoints"], json!([]));
}

#[tokio::test]
async fn checkpoints_of_a_tests_earlier_form_do_not_lead_astray() {
    let harness = Harness::new(tools());
    let old = dump(&["Alpha", "All about Alpha", "[Next", "[Help"]);
    harness
        .ok("flow.record_checkpoint", json!({"testName": "t", "name": "Old", "source": old}))
        .await;
    let ids = record_path(&harness, "t", &["Alpha", "Beta"], "passed").await;
    assert_eq!(
        harness.ok("flow.plan_replay", json!({ "source": old })).await["plan"]["checkpointIds"],
        json!(ids)
    );
}
