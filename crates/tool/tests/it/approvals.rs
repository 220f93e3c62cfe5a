use mobiloop_outcome::Code;
use mobiloop_policy::ApprovalSource::{Host, Person, SelfDeclared};
use mobiloop_testkit::{Harness, approval};
use mobiloop_tool::Caller;
use serde_json::json;

use crate::tools;

#[tokio::test]
async fn without_a_valid_approval_nothing_runs() {
    let harness = Harness::new(tools());
    let lapsed = json!({"approved": true, "approvedBy": "a", "reason": "b", "expiresAt": "2020-01-01T00:00:00Z"});
    for given in [
        json!(null),
        json!(true),
        json!({"approved": false}),
        json!({"approved": true, "approvedBy": " "}),
        lapsed.clone(),
    ] {
        let reply = harness.unapproved("test.harm", json!({"approval": given})).await;
        assert!(reply.text().starts_with("Approval required for test.harm"), "{}", reply.text());
        assert_eq!((reply.exit_code(), reply.question.is_some()), (6, true));
    }
    assert_eq!(harness.ledger(), []);
    assert!(
        harness
            .unapproved("test.echo", json!({"text": "a", "approval": lapsed}))
            .await
            .result
            .is_ok()
    );
}

#[tokio::test]
async fn the_ledger_says_who_approved() {
    let harness = Harness::new(tools());
    harness.unapproved("test.harm", json!({"__approval": approval().to_string()})).await;
    harness
        .runtime
        .call("test.harm", json!({}), Caller { person_agreed: true, ..Caller::default() })
        .await;
    harness
        .runtime
        .call("test.harm", json!({}), Caller { is_host: true, ..Caller::default() })
        .await;
    harness
        .sibling(tools(), &[("MOBILOOP_GRANT", "test.*")])
        .unapproved("test.harm", json!({}))
        .await;
    harness.runtime.approve_group("test");
    harness.unapproved("test.harm", json!({})).await;
    let sources: Vec<_> = harness.ledger().iter().map(|entry| entry.approval.unwrap()).collect();
    assert_eq!(sources, [SelfDeclared, Person, Host, Host, Person]);
}

#[tokio::test]
async fn the_callers_own_word_cannot_publish_or_erase() {
    let harness = Harness::new(tools());
    for (tool, arguments) in [
        ("test.publish", json!({})),
        ("test.erase", json!({})),
        ("outer.run", json!({"name": "test.publish"})),
    ] {
        let reply = harness.call(tool, arguments.clone()).await;
        // Asking runs a tool again, so one that has run a step is not offered to a person.
        assert_eq!((reply.exit_code(), reply.question.is_some()), (6, tool != "outer.run"));
        let person = Caller { person_agreed: true, ..Caller::default() };
        assert!(harness.runtime.call(tool, arguments, person).await.result.is_ok());
    }
}

#[tokio::test]
async fn the_host_can_refuse_the_argument_altogether() {
    let harness = Harness::new(tools()).configured(tools(), &json!({"approvals": "host"}));
    assert_eq!(harness.error("test.harm", json!({})).await.code, Code::ApprovalRequired);
}

#[tokio::test]
async fn an_approval_covers_declared_steps_and_no_others() {
    let harness = Harness::with_env(tools(), &[("MOBILOOP_GRANT", "outer.run")]);
    assert_eq!(harness.unapproved("outer.run", json!({"name": "test.harm"})).await.exit_code(), 0);
    assert_eq!(
        harness.error("outer.run", json!({"name": "test.erase"})).await.code,
        Code::UnknownTool
    );
    assert_eq!(harness.unapproved("test.harm", json!({})).await.exit_code(), 6);
}

#[tokio::test]
async fn one_approval_covers_one_device_in_one_process() {
    let harness = Harness::new(tools());
    let tap = async |server: &Harness, device| {
        server.unapproved("test.tap", json!({"name": device})).await.exit_code()
    };
    assert_eq!(tap(&harness, "phone").await, 6);
    harness.ok("test.tap", json!({"name": "phone"})).await;
    assert_eq!(tap(&harness, "phone").await, 0);
    assert_eq!(tap(&harness, "tablet").await, 6);
    assert_eq!(tap(&harness.sibling(tools(), &[]), "phone").await, 6);
}

#[tokio::test]
async fn only_trusted_mode_can_change_a_policy() {
    let policies =
        json!({"test.harm": {"requiresApproval": false}, "test.echo": {"requiresApproval": true}});
    for (mode, exit_codes) in [("secure", [6, 0]), ("trusted", [0, 6])] {
        let config =
            json!({"securityMode": mode, "requireApproval": true, "toolPolicies": policies});
        let harness = Harness::new(tools()).configured(tools(), &config);
        let harm = harness.unapproved("test.harm", json!({})).await.exit_code();
        let echo = harness.unapproved("test.echo", json!({"text": "a"})).await.exit_code();
        assert_eq!([harm, echo], exit_codes);
    }
}
