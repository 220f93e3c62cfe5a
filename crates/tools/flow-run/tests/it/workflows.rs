use mobiloop_outcome::Code;
use mobiloop_simulator::sample;
use serde_json::{Value, json};

use crate::{Rig, cause, files_with, passed, sign_in_steps, tools};

const FILE: &str = "mobiloop-workflows/sign-in.json";

fn ref_of(look: &Value, id: &str) -> Value {
    look["rows"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()["ref"].clone()
}

#[tokio::test]
async fn a_verified_run_is_saved_without_refs_or_secrets_and_replayed_by_name() {
    let rig = Rig::new().await;
    let look = rig.harness.ok("ui.look", json!({})).await;
    let mut steps = sign_in_steps(json!({"text": sample::PASSWORD}));
    steps[2]["target"] = ref_of(&look, "sign_in");
    let run = passed(rig.run(steps).await);
    let saved = rig
        .harness
        .ok(
            "flow.save_workflow",
            json!({"name": "sign-in", "runId": run["runId"], "description": "Signs Ada in"}),
        )
        .await;
    assert_eq!((&saved["path"], &saved["inputs"]), (&json!(FILE), &json!(["password"])));
    let expected = r##"{
  "version": 1,
  "name": "sign-in",
  "description": "Signs Ada in",
  "inputs": ["password"],
  "steps": [
    {"action":"fill","target":"#email","text":"ada@example.com"},
    {"action":"fill","target":"#password","textFrom":"password"},
    {"action":"tap","target":"#sign_in","waitFor":"Welcome"}
  ]
}
"##;
    assert_eq!(rig.harness.read(FILE), expected);

    rig.phone().launch(sample::PACKAGE).unwrap();
    assert_eq!(
        rig.harness.error("flow.run_script", json!({"workflow": "sign-in"})).await.message,
        "Missing inputs: password"
    );
    passed(
        rig.harness
            .ok(
                "flow.run_script",
                json!({"workflow": "sign-in", "inputs": {"password": sample::PASSWORD}}),
            )
            .await,
    );
    assert_eq!(rig.phone().screen(), "HomeActivity");
    assert_eq!(files_with(rig.harness.root(), sample::PASSWORD), [""; 0]);
}

#[tokio::test]
async fn the_ui_actions_since_the_app_was_opened_become_a_workflow_in_another_server() {
    let rig = Rig::new().await;
    rig.harness.ok("ui.tap", json!({"target": "Remember me"})).await;
    let look = rig.harness.ok("ui.open", json!({"app": sample::PACKAGE, "restart": true})).await;
    let look =
        if look["rows"].is_array() { look } else { rig.harness.ok("ui.look", json!({})).await };
    rig.harness
        .ok("ui.fill", json!({"target": ref_of(&look, "email"), "text": sample::EMAIL}))
        .await;
    rig.harness.error("ui.wait", json!({"target": "Welcome", "timeoutMs": 0})).await;
    rig.harness
        .ok("ui.fill", json!({"target": ref_of(&look, "password"), "text": sample::PASSWORD}))
        .await;
    rig.harness
        .ok("ui.tap", json!({"target": ref_of(&look, "sign_in"), "waitFor": "Welcome"}))
        .await;

    let other = rig.harness.sibling(tools(), &[("MOBILOOP_INPUT_PASSWORD", sample::PASSWORD)]);
    assert_eq!(other.ok("flow.save_workflow", json!({"name": "sign-in"})).await["steps"], 4);
    assert_eq!(
        other.ok("flow.save_workflow", json!({"name": "last", "lastActions": 1})).await["steps"],
        1
    );
    assert!(!other.read(FILE).contains("\"@"));
    assert_eq!(
        passed(other.ok("flow.run_script", json!({"workflow": "sign-in"})).await)["verified"],
        true
    );
}

#[tokio::test]
async fn only_a_verified_run_is_saved_and_nothing_is_overwritten() {
    let rig = Rig::new().await;
    let (tap, wait) = (
        json!({"action": "tap", "target": "Remember me"}),
        |text| json!({"action": "wait", "target": text, "timeoutMs": 0}),
    );
    let save = async |name: &str, run: &Value| {
        rig.harness
            .call("flow.save_workflow", json!({"name": name, "runId": run["runId"]}))
            .await
            .result
    };
    let failed = rig.run(json!([wait("Home")])).await;
    cause(&failed);
    assert!(save("a", &failed).await.unwrap_err().message.ends_with("did not pass"));
    assert!(
        save("a", &rig.run(json!([wait("Sample"), tap])).await)
            .await
            .unwrap_err()
            .message
            .ends_with("is not verified")
    );
    assert_eq!(save("a", &json!({"runId": "../memory"})).await.unwrap_err().code, Code::NotFound);

    let good = rig.run(json!([wait("Sample")])).await;
    assert_eq!(save("../a", &good).await.unwrap_err().code, Code::InvalidArgument);
    rig.harness.write(FILE, "ours");
    assert!(save("sign-in", &good).await.unwrap_err().message.ends_with("already exists"));
    assert_eq!(rig.harness.read(FILE), "ours");
}

#[tokio::test]
async fn the_list_has_inputs_and_names_a_broken_file() {
    let rig = Rig::new().await;
    assert_eq!(rig.harness.ok("flow.list_workflows", json!({})).await["workflows"], json!([]));
    let steps = sign_in_steps(json!({"textFrom": "secret word"}));
    rig.harness.write(
        FILE,
        format!("\u{feff}{:#}", json!({"version": 1, "steps": steps})).replace('\n', "\r\n"),
    );
    rig.harness.write("mobiloop-workflows/newer.json", r#"{"version": 2, "steps": []}"#);
    let listed = rig.harness.ok("flow.list_workflows", json!({})).await["workflows"].take();
    assert_eq!(
        (&listed[0]["error"], &listed[1]["inputs"]),
        (&json!("It has format version 2"), &json!(["secret word"]))
    );
    let error = rig.harness.error("flow.run_script", json!({"workflow": "signin"})).await;
    assert_eq!(error.next.unwrap(), "Did you mean sign-in?");
}

#[tokio::test]
async fn private_text_that_a_step_looks_for_never_leaves_a_marker_in_a_workflow() {
    let rig = Rig::showing("text \"lovelace@mail.dev\"").await;
    let save = async |step: Value| {
        let run = passed(rig.run(json!([step])).await);
        rig.harness
            .call("flow.save_workflow", json!({"name": "a", "runId": run["runId"]}))
            .await
            .result
    };
    let refused = save(json!({"action": "wait", "target": "lovelace@mail.dev"})).await.unwrap_err();
    assert!(refused.message.starts_with("Step 1 names its target by private text"), "{refused}");
    assert_eq!(
        save(json!({"action": "assertText", "text": "lovelace@mail.dev"})).await.unwrap()["inputs"],
        json!(["text"])
    );
    passed(
        rig.harness
            .ok(
                "flow.run_script",
                json!({"workflow": "a", "inputs": {"text": "lovelace@mail.dev"}}),
            )
            .await,
    );
    assert_eq!(files_with(rig.harness.root(), "lovelace"), [""; 0]);
}
