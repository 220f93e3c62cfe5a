use mobiloop_flow::{Script, Step};
use mobiloop_outcome::Result;
use mobiloop_testkit::Harness;
use mobiloop_tool::{Call, Conclusion, Effects, Tool, Verdict};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
struct Look {
    text: String,
    #[serde(rename = "device")]
    _device: String,
}

#[derive(Deserialize, JsonSchema)]
struct Steps {
    steps: Vec<Step>,
}

async fn look(call: Call, input: Look) -> Result<Verdict> {
    call.conclude(Conclusion::of(input.text != "absent")).await
}

async fn run(call: Call, input: Steps) -> Result<Value> {
    let script = Script::check(&call, input.steps, "ui", &json!({"device": "stand-in"}))?;
    let trace = script.run(&call, &json!({"device": "phone", "unused": 1})).await;
    Ok(json!({"outcome": trace.outcome()}))
}

fn harness() -> Harness {
    let steps =
        || vec![Tool::new("ui.look", "", Effects::read(), look).check().about(&["device", "text"])];
    Harness::new(vec![Tool::new("ui.batch", "", Effects::read(), run).with_steps(steps)])
}

fn looked_for(harness: &Harness) -> Vec<String> {
    harness.ledger().into_iter().map(|entry| entry.about).collect()
}

#[tokio::test]
async fn steps_of_every_form_run_in_order_up_to_the_first_failure() {
    let harness = harness();
    let steps = json!([
        {"action": "look", "text": "a"},
        {"tool": "ui.look", "args": {"text": "b", "device": "its own"}},
        {"name": "ui_look", "args": r#"{"text": "absent"}"#},
        {"type": "look", "text": "never"},
    ]);
    assert_eq!(harness.ok("ui.batch", json!({"steps": steps})).await["outcome"], "failed");
    assert_eq!(looked_for(&harness), ["phone a", "phone b", "phone absent"]);
}

#[tokio::test]
async fn a_faulty_script_runs_no_step() {
    let (harness, good) = (harness(), json!({"action": "look", "text": "a"}));
    for (steps, said) in [
        (json!([good, {"action": "loook"}]), "Step 2: Unknown tool: ui.loook"),
        (json!([good, {"action": "look", "txt": "b"}]), "Step 2: Unknown argument: txt"),
        (json!([good, {"text": "b"}]), "steps[1]: a step needs an action or tool"),
        (json!([good, "look"]), "steps[1]: invalid type: string"),
        (good.clone(), "steps: invalid type: map"),
        (json!(vec![good.clone(); 1001]), "1001 steps are more than the limit"),
    ] {
        let error = harness.error("ui.batch", json!({"steps": steps})).await;
        assert!(error.message.starts_with(said), "{error}");
    }
    assert_eq!(looked_for(&harness), [""; 0]);
}
