//! Several steps in one call, with one answer.

use mobiloop_flow::{Script, Step, StepResult};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Numbered, Target};
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arguments::Device;
use crate::report::{Report, RowReport};
use crate::sight::{presenter, remember};
use crate::{logs, screenshot};

/// The arguments in which a step can name a ref.
const TARGETS: [&str; 4] = ["target", "to", "until", "waitFor"];
/// With more steps than this, only the last ones get a line.
const MOST_LINES: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Batch {
    /// {action: "tap", …its arguments}
    steps: Vec<Step>,
    #[serde(flatten)]
    on: Device,
}

pub async fn batch(call: Call, input: Batch) -> Result<Report> {
    if input.steps.is_empty() {
        return Err(Error::invalid("steps is empty"));
    }
    let script = Script::check(&call, input.steps, "ui", &Value::Null)?;
    // The device is chosen once, so that one plugged in halfway cannot take the later steps.
    let observer = input.on.observe(&call).await?;
    let device = observer.identity().device.as_str();
    call.authorize_device(device)?;
    let shared = match &input.on.session_id {
        Some(session) => json!({"sessionId": session, "device": input.on.device}),
        None => json!({ "device": device }),
    };
    let start = remember(&call, device, |memory| memory.seen.clone());
    for (step, number) in script.steps().iter().zip(1..) {
        check(step, &shared, start.as_deref(), &call, &input.on).await.map_err(|error| {
            error.within(format_args!("Step {number}")).next("Nothing was sent")
        })?;
    }

    let trace = script.run(&call, &shared).await;
    let done = trace.steps.len() - usize::from(trace.failure().is_some());
    let summary: Vec<String> = trace.steps[..done]
        .iter()
        .zip(1..)
        .skip(done.saturating_sub(MOST_LINES))
        .map(line)
        .collect();
    let end = remember(&call, device, |memory| memory.seen.clone());
    if let Some(failure) = trace.failure() {
        let error = failure
            .returned
            .result
            .clone()
            .err()
            .unwrap_or_else(|| Error::new(Code::ActionFailed, "It did not pass"));
        if let Some(outcome) = failure.returned.entry.outcome {
            call.note(|entry| {
                (entry.outcome, entry.cause) = (Some(outcome), failure.returned.entry.cause.clone())
            });
        }
        let mut error = error.within(format_args!("Step {} of {}", done + 1, script.steps().len()));
        if done > 0 {
            error = error.with("done", summary.join("; "));
        }
        // The earlier steps' replies were never shown, so their changes are news to the caller.
        if let Some(end) = end.filter(|_| done > 0 && !error.details.contains_key("screen")) {
            error = error.with("screen", presenter(&call).whole(&end).text());
        }
        return Err(error.with("failedStep", done + 1));
    }
    let outputs = || trace.steps.iter().filter_map(|step| step.returned.result.as_ref().ok());
    let has_look = trace.steps.iter().any(|step| step.step.tool == "ui.look");
    let screen = match (end, start.filter(|_| !has_look)) {
        (Some(end), Some(start)) => presenter(&call).changes(&end, &start),
        (Some(end), None) => presenter(&call).whole(&end),
        (None, _) => Report::default(),
    };
    let last_says = |flag: &str| outputs().next_back().is_some_and(|output| output[flag] == true);
    Ok(Report {
        summary,
        sent: outputs().any(|output| output["sent"] == true),
        seen: last_says("seen"),
        still_changing: last_says("stillChanging"),
        stale: outputs().any(|output| output["stale"] == true),
        settle_ms: Some(outputs().filter_map(|output| output["settleMs"].as_u64()).sum()),
        ..screen
    })
}

/// What the step's own parsing cannot know.
async fn check(
    step: &Step,
    shared: &Value,
    seen: Option<&Numbered>,
    call: &Call,
    on: &Device,
) -> Result<()> {
    let text = |name: &str| step.args.get(name).and_then(Value::as_str);
    if ["device", "sessionId"].iter().any(|name| text(name).is_some_and(|own| shared[name] != own))
    {
        return Err(Error::invalid("a batch runs on one device; name it beside steps"));
    }
    if step.args.contains_key("sourcePath") {
        return Err(Error::invalid("a batch reads the device, not a saved dump"));
    }
    let targets = TARGETS
        .into_iter()
        .filter_map(|name| Target::parse(text(name)?.trim_start_matches('!')).ok());
    let is_unknown = |number: &_| seen.is_none_or(|seen| seen.row(*number).is_none());
    if let Some(number) = targets.filter_map(|target| target.as_ref_number()).find(is_unknown) {
        return Err(Error::new(
            Code::Precondition,
            format!("{number} is stale: it is not on the screen that you last saw"),
        ));
    }
    match text("text").filter(|typed| !typed.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        Some(typed) => on.control(call).await?.check_text(typed),
        None => Ok(()),
    }
}

fn line((step, number): (&StepResult, usize)) -> String {
    let output = step.returned.result.as_ref().unwrap_or(&Value::Null);
    let report = || Report::deserialize(output).unwrap_or_default();
    let said = match step.step.tool.as_str() {
        "ui.logs" => logs::render(output),
        "ui.screenshot" => screenshot::caption(output),
        "ui.find" => {
            report().rows.iter().flatten().map(RowReport::text).collect::<Vec<_>>().join("\n")
        }
        tool => report().summary.pop().unwrap_or_else(|| tool.trim_start_matches("ui.").to_owned()),
    };
    format!("{number} {said}")
}
