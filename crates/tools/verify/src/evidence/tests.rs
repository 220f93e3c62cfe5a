use std::fs;
use std::path::PathBuf;

use mobiloop_artifacts::{Entry, Install, Kind, SourceState};
use mobiloop_outcome::{Code, Outcome};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

const CRASH: &str = "\
05-11 08:00:01.000  4242  4242 E AndroidRuntime: FATAL EXCEPTION: main
05-11 08:00:01.000  4242  4242 E AndroidRuntime: Process: com.example.app, PID: 4242
05-11 08:00:01.000  4242  4242 E AndroidRuntime: java.lang.IllegalStateException: no cart for ada@mail.dev
05-11 08:00:01.000  4242  4242 E AndroidRuntime: \tat com.example.app.Cart.total(Cart.kt:2)
";

fn harness() -> Harness {
    Harness::new(super::tools())
}

#[tokio::test]
async fn a_crash_is_answered_with_its_source_and_without_personal_data() {
    let harness = harness();
    harness.write("app/src/Cart.kt", "package com.example.app\nfun total() = cart!!.sum()\n");
    harness.write("device.log", CRASH);
    let reply = harness
        .call(
            "verify.triage_log",
            json!({"logPath": "device.log", "packageName": "com.example.app"}),
        )
        .await;
    let output = reply.json();
    assert_eq!((reply.exit_code(), &output["status"]), (1, &json!("app_bug")));
    assert_eq!(
        (&output["diagnostics"][0]["file"], &output["diagnostics"][0]["line"]),
        (&json!("app/src/Cart.kt"), &json!(2))
    );
    assert!(
        reply.text().contains(">2| fun total()") && !reply.text().contains("ada@mail.dev"),
        "{output}"
    );
}

#[tokio::test]
async fn a_crash_log_saved_as_utf16_is_decoded() {
    let harness = harness();
    let text = format!("\u{FEFF}{}", CRASH.replace('\n', "\r\n"));
    harness.write("wide.log", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    harness.write("plain.log", CRASH);
    let wide = harness.ok("verify.triage_log", json!({"logPath": "wide.log"})).await;
    assert_eq!(wide["status"], "app_bug");
    assert_eq!(wide, harness.ok("verify.triage_log", json!({"logPath": "plain.log"})).await);
}

#[tokio::test]
async fn a_clean_log_file_does_not_verify_the_run() {
    let harness = harness();
    harness.write("ok.log", "BUILD SUCCESSFUL in 2s\n");
    assert_eq!(harness.ok("verify.triage_log", json!({"logPath": "ok.log"})).await["passed"], true);
    assert!(harness.ledger().is_empty());
}

#[tokio::test]
async fn neither_the_log_nor_a_frame_opens_a_forbidden_file() {
    let harness = harness();
    harness.write(".env", "KEY=1\n");
    assert_eq!(
        harness.error("verify.triage_log", json!({"logPath": ".env"})).await.code,
        Code::Refused
    );
    harness.write("secrets/keys.kt", "val pin = 7391\n");
    harness.write("build.log", "e: secrets/keys.kt:1:1 Unresolved reference\nBUILD FAILED in 1s\n");
    let output = harness.ok("verify.triage_log", json!({"logPath": "build.log"})).await;
    assert_eq!((&output["status"], &output["source"]), (&json!("app_bug"), &Value::Null));
}

/// Records a passed check of the present source with a screenshot, whose path it returns.
fn record_check(harness: &Harness) -> PathBuf {
    harness.write("Main.kt", "fun main() {}\n");
    let store = harness.runtime.store();
    let screenshot = store.save("screenshots", "home", "png", b"pixels").unwrap();
    let entry = Entry {
        kind: Kind::Check,
        tool: "verify.assert_screen_contains_text".into(),
        outcome: Some(Outcome::Passed),
        device: Some("phone".into()),
        package: Some("com.example.app".into()),
        app: Some("first".into()),
        source: Some(SourceState::of(store).unwrap().digest),
        evidence: vec![store.evidence(&screenshot).unwrap()],
        ..Entry::default()
    };
    store.ledger().append(entry).unwrap();
    screenshot
}

async fn audit(harness: &Harness, arguments: Value) -> (u8, String, Value) {
    let reply = harness.call("verify.audit_evidence", arguments).await;
    let output = reply.json();
    (
        reply.exit_code(),
        format!("{} {}", output["integrity"], output["finalStatus"]).replace('"', ""),
        output,
    )
}

#[tokio::test]
async fn an_untouched_run_is_intact_and_no_run_is_no_pass() {
    let harness = harness();
    let (code, state, _) = audit(&harness, json!({})).await;
    assert_eq!((code, &*state), (5, "empty unverified"));
    record_check(&harness);
    let (code, state, output) = audit(&harness, json!({})).await;
    assert_eq!((code, &*state, &output["files"]), (0, "intact passed", &json!(1)));
    assert_eq!(
        audit(&harness, json!({"runId": output["runId"], "head": output["head"]})).await.2,
        output
    );
}

#[tokio::test]
async fn an_edited_or_deleted_screenshot_fails_the_audit_even_if_it_is_cited_again() {
    let harness = harness();
    let screenshot = record_check(&harness);
    fs::write(&screenshot, b"better pixels").unwrap();
    let store = harness.runtime.store();
    let evidence = vec![store.evidence(&screenshot).unwrap()];
    store.ledger().append(Entry { kind: Kind::Claim, evidence, ..Entry::default() }).unwrap();
    let (code, state, output) = audit(&harness, json!({})).await;
    assert_eq!((code, &*state), (1, "altered altered"));
    assert!(
        output["problems"][0]
            .as_str()
            .unwrap()
            .ends_with("home.png was changed after it was recorded")
    );
    fs::remove_file(&screenshot).unwrap();
    assert!(
        audit(&harness, json!({})).await.2["problems"][0].as_str().unwrap().ends_with("is missing")
    );
}

#[tokio::test]
async fn an_edited_ledger_line_fails_the_audit() {
    let harness = harness();
    record_check(&harness);
    let path = harness.runtime.store().ledger().latest().unwrap().unwrap().path;
    fs::write(&path, harness.read(&path).replace("\"phone\"", "\"tablet\"")).unwrap();
    let (code, state, output) = audit(&harness, json!({})).await;
    assert_eq!(
        (code, &*state, &output["problems"][0]),
        (1, "altered altered", &json!("Ledger line 1 was edited"))
    );
}

#[tokio::test]
async fn a_ledger_written_anew_is_caught_by_a_head_kept_elsewhere() {
    let harness = harness();
    record_check(&harness);
    let head = audit(&harness, json!({})).await.2["head"].clone();
    record_check(&harness);
    assert_eq!(audit(&harness, json!({"head": head})).await.1, "intact passed");
    fs::remove_dir_all(harness.runtime.store().dir()).unwrap();
    record_check(&harness);
    assert_eq!(audit(&harness, json!({})).await.1, "intact passed");
    assert_eq!(audit(&harness, json!({"head": head})).await.1, "altered altered");
    assert_eq!(
        harness.error("verify.audit_evidence", json!({"head": "a"})).await.code,
        Code::InvalidArgument
    );
}

#[tokio::test]
async fn an_edit_or_another_install_makes_a_run_stale() {
    let harness = harness();
    record_check(&harness);
    harness.write("Main.kt", "fun main() = TODO()\n");
    let (code, state, _) = audit(&harness, json!({})).await;
    assert_eq!((code, &*state), (1, "stale stale"));

    record_check(&harness);
    assert_eq!(audit(&harness, json!({})).await.1, "intact passed");
    let install = Install { app: "second".into(), stamp: None };
    harness
        .runtime
        .store()
        .apps()
        .record_install("phone", "com.example.app", install, None)
        .unwrap();
    assert_eq!(audit(&harness, json!({})).await.1, "stale stale");
}
