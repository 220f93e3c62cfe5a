use std::time::Duration;

use mobiloop_artifacts::Standing;
use mobiloop_outcome::Code;
use mobiloop_testkit::{Harness, approval};
use mobiloop_tool::Caller;
use serde_json::{Value, json};

use crate::tools;

#[tokio::test]
async fn a_check_has_three_outcomes_and_an_exit_code_for_each() {
    let harness = Harness::new(tools());
    for (name, exit_code, standing) in [
        ("holds", 0, Standing::Passed),
        ("no device", 5, Standing::CouldNotCheck),
        ("fails", 1, Standing::Failed),
        ("panic", 5, Standing::CouldNotCheck),
    ] {
        let reply = harness.call("test.check", json!({"name": name})).await;
        assert_eq!(
            (reply.exit_code(), harness.verdict().standing),
            (exit_code, standing),
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_check_that_cannot_be_recorded_is_no_pass() {
    let harness = Harness::new(tools());
    harness.write(".mobiloop/ledger", "a file in the folder's place");
    let error = harness.error("test.check", json!({"name": "holds"})).await;
    assert!(error.message.starts_with("test.check ran but was not recorded"), "{error}");
}

#[tokio::test]
async fn cancelling_stops_nested_steps_and_keeps_their_logs() {
    let (harness, caller) = (Harness::new(tools()), Caller::default());
    let (mut progress, cancel) = (caller.progress.subscribe(), caller.cancel.clone());
    let call = harness.runtime.call(
        "outer.run",
        json!({"name": "test.slow", "approval": approval()}),
        caller,
    );
    let (reply, ()) = tokio::join!(call, async {
        progress.changed().await.unwrap();
        cancel.cancel();
    });
    let error = reply.result.unwrap_err();
    assert_eq!(
        (error.code, harness.read(error.details["logPath"].as_str().unwrap()).as_str()),
        (Code::Cancelled, "so far")
    );
    assert_eq!(harness.ledger()[0].evidence.len(), 1);
}

async fn start_job(harness: &Harness) -> Value {
    let running = harness.runtime.call_within(
        Duration::from_millis(20),
        "test.slow",
        json!({}),
        Caller::default(),
    );
    let running = running.await.result.unwrap();
    assert_eq!((&running["status"], running.get("passed")), (&json!("running"), None));
    json!({"callId": running["callId"]})
}

#[tokio::test]
async fn a_call_past_its_budget_carries_on_as_a_job() {
    let harness = Harness::new(tools());
    let job = start_job(&harness).await;
    let still = harness.ok("job.wait", json!({"callId": job["callId"], "timeoutMs": 50})).await;
    assert_eq!((&still["status"], &still["progress"]), (&json!("running"), &json!("waiting")));
    harness.write("go", "");
    for _ in 0..2 {
        assert_eq!(harness.ok("job.wait", job.clone()).await, json!({"done": true}));
    }
    assert_eq!(harness.ok("job.cancel", job).await["cancelled"], false);
    assert_eq!(harness.error("job.wait", json!({"callId": "other"})).await.code, Code::NotFound);
}

#[tokio::test]
async fn a_job_ends_when_cancelled_or_at_shutdown() {
    let harness = Harness::new(tools());
    let job = start_job(&harness).await;
    assert_eq!(harness.ok("job.cancel", job.clone()).await["cancelled"], true);
    assert_eq!(harness.error("job.wait", job).await.code, Code::Cancelled);
    start_job(&harness).await;
    harness.runtime.shutdown().await;
    assert_eq!(harness.ledger().len(), 2);
}
