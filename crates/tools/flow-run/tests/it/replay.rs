use std::time::Duration;

use mobiloop_artifacts::Standing;
use mobiloop_outcome::Code;
use mobiloop_simulator::{Apk, Fault, sample};
use serde_json::{Value, json};

use crate::{APP, Rig, cause, files_with, passed, sign_in_steps, tools};

/// Once `outage` is set, Next leads to an error; once `broken` is, the app crashes.
fn onboarding() -> Apk {
    let first = "text \"Onboarding 1\" id=title\ntext \"Track your orders\"\nbutton \"Next\" id=next\n  on click\n    if broken\n      throw java.lang.IllegalStateException \"no user\"\n    if outage\n      open Error\n    else\n      open Login";
    let login = "text \"Login\" id=title\nfield id=email hint=\"Email\"\nbutton \"Sign in\"";
    Apk::new(APP, first)
        .screen("Login", login)
        .screen("Error", "text \"Something went wrong\" id=title\nbutton \"Retry\"")
}

/// Leaves the app at its first screen, and gives the arguments of a replay.
async fn record_onboarding(rig: &Rig, session: &Value) -> Value {
    let next = json!({"tool": "appium.tap_by_text", "args": {"text": "Next"}});
    let test = "onboarding-to-login";
    rig.harness.ok("flow.record_checkpoint", json!({"testName": test, "name": "Onboarding 1", "order": 1, "sessionId": session, "actionToNext": next})).await;
    rig.harness.ok("appium.tap_by_text", json!({"sessionId": session, "text": "Next"})).await;
    rig.harness
        .ok(
            "flow.record_checkpoint",
            json!({"testName": test, "name": "Login", "order": 2, "sessionId": session}),
        )
        .await;
    let ids = ["onboarding-to-login-001-onboarding-1", "onboarding-to-login-002-login"];
    rig.harness
        .ok(
            "flow.record_test_run",
            json!({"testName": test, "status": "passed", "checkpointIds": ids}),
        )
        .await;
    rig.phone().launch(APP).unwrap();
    json!({"sessionId": session, "testName": test, "targetCheckpointId": ids[1], "timeoutMs": 1000})
}

#[tokio::test]
async fn the_documented_checkpoints_are_planned_and_replayed_through_appium() {
    let rig = Rig::running(&onboarding()).await;
    let mut arguments = record_onboarding(&rig, &rig.appium_session().await).await;
    arguments["dryRun"] = true.into();
    let planned = rig.harness.ok("flow.replay_to_checkpoint", arguments.clone()).await;
    assert_eq!(
        (&planned["plan"]["actions"][0]["args"]["text"], &planned["executed"]),
        (&json!("Next"), &json!([]))
    );
    assert_eq!(rig.tapped().len(), 1);

    arguments["dryRun"] = false.into();
    rig.phone().inject(Fault::Slow(Duration::from_millis(200)));
    let replayed = rig.harness.ok("flow.replay_to_checkpoint", arguments.clone()).await;
    assert_eq!(
        (&replayed["reached"], &replayed["executed"][0]["executed"]),
        (&json!(true), &json!(true))
    );
    assert_eq!(rig.phone().screen(), "Login");
    assert_eq!(
        rig.harness.ok("flow.replay_to_checkpoint", arguments).await["plan"]["alreadyAtTarget"],
        true
    );
    assert_eq!((rig.tapped().len(), rig.harness.verdict().standing), (2, Standing::Unverified));
}

#[tokio::test]
async fn a_replay_that_lands_elsewhere_says_so_and_repeats_nothing() {
    let rig = Rig::running(&onboarding()).await;
    let arguments = record_onboarding(&rig, &json!("adb:sim-1")).await;
    rig.phone().set("outage", ["yes"]);
    let error = rig.harness.error("flow.replay_to_checkpoint", arguments.clone()).await;
    assert!(
        error.message.starts_with("Lost after onboarding-to-login-001-onboarding-1"),
        "{error}"
    );
    assert_eq!(
        (&error.details["shows"][0], rig.tapped().len()),
        (&json!("Something went wrong"), 2)
    );

    rig.phone().launch(APP).unwrap();
    rig.phone().inject(Fault::LoseInput(1));
    assert_eq!(
        rig.harness.error("flow.replay_to_checkpoint", arguments.clone()).await.code,
        Code::ActionFailed
    );
    rig.phone().set("broken", ["yes"]);
    assert_eq!(
        rig.harness.error("flow.replay_to_checkpoint", arguments).await.code,
        Code::AppCrashed
    );
}

#[tokio::test]
async fn a_form_is_replayed_field_by_field_with_a_password_that_was_never_stored() {
    let rig = Rig::new().await;
    let typing = |field: &str, text| json!({"tool": "appium.type_text", "args": {"locator": {"strategy": "text", "value": field}, "text": text}});
    let actions = [
        typing("Email", sample::EMAIL),
        typing("Password", sample::PASSWORD),
        json!({"tool": "tap_text", "args": {"text": "Sign in"}}),
        Value::Null,
    ];
    for (number, action) in actions.iter().enumerate() {
        let recorded = rig
            .harness
            .ok(
                "flow.record_checkpoint",
                json!({"testName": "login", "name": format!("s{number}"), "actionToNext": action}),
            )
            .await;
        assert!(!recorded.to_string().contains(sample::PASSWORD));
        if action.is_object() {
            passed(rig.run(json!([action])).await);
        }
    }
    assert_eq!(files_with(rig.harness.root(), sample::PASSWORD), [""; 0]);

    rig.phone().launch(sample::PACKAGE).unwrap();
    assert_eq!(
        rig.harness.ok("flow.replay_to_checkpoint", json!({})).await["executed"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    rig.phone().launch(sample::PACKAGE).unwrap();
    let other = rig.harness.sibling(tools(), &[]);
    assert_eq!(
        other.error("flow.replay_to_checkpoint", json!({})).await.message,
        "Missing inputs: password"
    );
    assert_eq!(rig.phone().field("email").unwrap_or_default(), "");
    other.ok("flow.replay_to_checkpoint", json!({"inputs": {"password": sample::PASSWORD}})).await;
    assert_eq!(rig.phone().screen(), "HomeActivity");
}

#[tokio::test]
async fn a_script_records_its_checkpoints_and_a_failed_one_spoils_none() {
    let rig = Rig::new().await;
    let script = |password: &str| {
        let mut steps = sign_in_steps(json!({ "text": password }));
        steps[2] = json!({"action": "tapText", "text": "Sign in"});
        let all = steps.as_array_mut().unwrap();
        all.insert(0, json!({"action": "checkpoint", "name": "Login"}));
        all.extend([
            json!({"action": "checkpoint", "name": "Home"}),
            json!({"action": "tapText", "text": "Orders", "timeoutMs": 0}),
            json!({"action": "checkpoint"}),
        ]);
        json!({"testName": "orders", "steps": steps})
    };
    let output = passed(rig.harness.ok("flow.run_script", script(sample::PASSWORD)).await);
    assert_eq!(output["executed"][6]["result"]["checkpoint"]["id"], "orders-007-checkpoint-7");
    rig.phone().launch(sample::PACKAGE).unwrap();
    cause(&rig.harness.ok("flow.run_script", script("wrong horse")).await);

    rig.phone().launch(sample::PACKAGE).unwrap();
    let replayed = rig.harness.ok("flow.replay_to_checkpoint", json!({"testName": "orders"})).await;
    assert_eq!(
        (&replayed["plan"]["verified"], rig.phone().screen()),
        (&json!(true), "OrdersActivity".to_owned())
    );
    rig.phone().inject(Fault::Shuffle(3));
    assert_eq!(
        rig.harness.ok("flow.plan_replay", json!({"testName": "orders"})).await["plan"]["alreadyAtTarget"],
        true
    );
}
