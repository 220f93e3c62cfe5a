use mobiloop_testkit::{Client, Harness};
use serde_json::{Value, json};

use crate::server;

fn project(variables: &[(&str, &str)]) -> Harness {
    let harness = Harness::with_env(Vec::new(), variables);
    harness.script("gradlew", "echo ran >> runs.log");
    harness.write("runs.log", "");
    harness
}

fn runs(harness: &Harness) -> usize {
    harness.read("runs.log").lines().count()
}

/// Calls lint with no approval and answers the server's question.
fn lint_answering(client: &mut Client, answer: &Value) -> Value {
    client.start("tools/call", json!({"name": "build_run_lint"}));
    let question = client.receive();
    assert_eq!(question["method"], "elicitation/create");
    assert!(
        question["params"]["message"]
            .as_str()
            .unwrap()
            .starts_with("Allow build.run_lint? Runs the project's")
    );
    client.send(json!({"id": question["id"], "result": answer}));
    client.receive()["result"].take()
}

#[test]
fn a_person_allows_one_call_or_a_group() {
    let harness = project(&[]);
    let (mut client, _) = Client::connect(&mut server(&harness), &json!({"elicitation": {}}));
    for no in
        [json!({"action": "decline"}), json!({"action": "accept", "content": {"approve": false}})]
    {
        assert_eq!(lint_answering(&mut client, &no)["isError"], true);
    }
    assert_eq!(runs(&harness), 0);
    lint_answering(&mut client, &json!({"action": "accept", "content": {}}));
    lint_answering(&mut client, &json!({"action": "accept", "content": {"wholeGroup": true}}));
    client.call("build.run_unit_tests", json!({}));
    assert_eq!(runs(&harness), 3);
    assert!(harness.ledger().iter().all(|entry| json!(entry.approval) == "person"));
}

#[test]
fn silence_means_no() {
    let harness = project(&[("MOBILOOP_CALL_BUDGET_MS", "1000")]);
    let (mut client, _) =
        Client::connect(&mut server(&harness), &json!({"elicitation": {"form": {}}}));
    client.start("tools/call", json!({"name": "build_run_lint"}));
    let reply = std::iter::repeat_with(|| client.receive())
        .find(|message| message.get("result").is_some())
        .unwrap();
    assert_eq!((&reply["result"]["isError"], runs(&harness)), (&json!(true), 0));
}

#[test]
fn in_the_new_protocol_an_answer_works_once_and_only_for_its_own_call() {
    let harness = project(&[]);
    let mut client = Client::spawn(&mut server(&harness));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    assert!(
        client.request("server/discover", json!({"_meta": meta}))["capabilities"]["tools"]
            .is_object()
    );
    let mut call = |tool: &str, state: &Value| {
        let mut params = json!({"_meta": meta, "name": tool, "arguments": {}});
        if !state.is_null() {
            params["requestState"] = state.clone();
            params["inputResponses"] = json!({"approval": {"action": "accept", "content": {}}});
        }
        client.request("tools/call", params)
    };
    let asked = call("build_run_lint", &json!("made up"));
    assert_eq!(
        call("build_run_unit_tests", &asked["requestState"])["resultType"],
        "input_required"
    );
    assert_eq!(runs(&harness), 0);

    let asked = call("build_run_lint", &Value::Null);
    assert_eq!(call("build_run_lint", &asked["requestState"])["resultType"], "complete");
    assert_eq!(call("build_run_lint", &asked["requestState"])["resultType"], "input_required");
    assert_eq!(runs(&harness), 1);
}
