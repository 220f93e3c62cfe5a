//! The xcode tools, in front of a stand-in for the bridge of Xcode 26.3 or 27.
#![cfg(unix)]

use mobiloop_mock_xcode::Mac;
use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use serde_json::json;

fn open(variables: &[(&str, &str)]) -> (Mac, Harness) {
    let mac = Mac::start();
    let [(path, folders), _] = mac.variables();
    let harness = Harness::with_env(
        mobiloop_tools_xcode::tools(),
        &[&[(path, folders.as_str())], variables].concat(),
    );
    mac.state().open_projects =
        vec![harness.outside().join("Other.xcodeproj"), harness.root().join("My App, 2.xcodeproj")];
    (mac, harness)
}

#[tokio::test]
async fn every_tool_fits_the_arguments_of_either_xcode() {
    for is_27 in [false, true] {
        let (mac, harness) = open(&[]);
        mac.state().is_xcode_27 = is_27;
        assert_eq!(harness.ok("xcode.windows", json!({})).await["windows"][0]["outside"], true);
        let issues = harness.call("xcode.issues", json!({"severity": "warning"})).await.text();
        assert!(issues.contains("in scope") && issues.contains("last build") == is_27, "{issues}");
        assert_eq!(
            harness.ok("xcode.build_log", json!({"severity": "remark"})).await["buildResult"],
            "The build failed"
        );
        let snippet = |code| json!({"code": code, "filePath": "App/Login.swift"});
        assert_eq!(
            harness.ok("xcode.snippet", snippet("print(1 + 1)")).await["executionResults"],
            "2\n"
        );
        assert_eq!(harness.error("xcode.snippet", snippet("(")).await.code, Code::CommandFailed);
        let preview =
            harness.ok("xcode.preview", json!({"filePath": "App/Login.swift", "index": 1})).await;
        assert!(
            std::fs::read(preview["previewPath"].as_str().unwrap())
                .unwrap()
                .starts_with(b"\x89PNG")
        );
        let found = harness.ok("xcode.docs_search", json!({"query": "List"})).await;
        assert!(
            found.to_string().len() < 17_000
                && harness.read(found["fullAnswerPath"].as_str().unwrap()).len() > 200_000
        );
        assert_eq!((mac.calls("mcpbridge").len(), mac.calls("tab1").len()), (1, 0));
    }
}

#[tokio::test]
async fn tests_pass_only_when_some_ran_and_none_failed() {
    let (mac, harness) = open(&[]);
    mac.state().tests =
        vec![("Login/good()".into(), None), ("Login/bad()".into(), Some("no".into()))];
    for (tests, outcome) in [
        (json!(["App/Login/good()"]), json!(null)),
        (json!([]), json!("failed")),
        (json!(["App/None"]), json!("could_not_check")),
    ] {
        assert_eq!(
            harness.ok("xcode.run_tests", json!({ "tests": tests })).await["outcome"],
            outcome
        );
    }
    assert_eq!(
        harness.unapproved("xcode.run_tests", json!({})).await.result.unwrap_err().code,
        Code::ApprovalRequired
    );
}

#[tokio::test]
async fn only_a_window_of_the_workspace_is_used_and_never_by_a_guess() {
    let (mac, harness) = open(&[]);
    assert_eq!(harness.error("xcode.issues", json!({"window": "tab1"})).await.code, Code::Refused);
    mac.state().open_projects.push(harness.root().join("Second.xcodeproj"));
    assert_eq!(harness.error("xcode.issues", json!({})).await.code, Code::Ambiguous);
    harness.ok("xcode.issues", json!({"window": "tab3"})).await;
}

#[tokio::test]
async fn the_wait_for_consent_ends_and_the_question_stays_open() {
    let (mac, harness) = open(&[("MOBILOOP_XCODE_CONSENT_MS", "1500")]);
    mac.state().asks_consent = true;
    let error = harness.error("xcode.windows", json!({})).await;
    assert!(error.code == Code::Timeout && error.to_string().contains("click Allow"), "{error}");
    mac.state().asks_consent = false;
    harness.ok("xcode.windows", json!({})).await;
    assert_eq!(mac.calls("mcpbridge").len(), 1);
}

#[tokio::test]
async fn an_xcode_without_the_bridge_is_a_missing_environment() {
    let (mac, harness) = open(&[]);
    mac.uninstall("xcrun");
    harness.script(
        "../old/xcrun",
        "echo 'xcrun: error: unable to find utility \"mcpbridge\"' >&2; exit 72",
    );
    let old = harness.sibling(
        mobiloop_tools_xcode::tools(),
        &[("PATH", harness.outside().join("old").to_str().unwrap())],
    );
    let error = old.error("xcode.windows", json!({})).await;
    assert!(
        error.code == Code::EnvironmentMissing && error.message.contains("unable to find"),
        "{error}"
    );
}
