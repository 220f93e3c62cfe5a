//! `orchestrator.run_android_validation_loop`.

mod input;
mod iteration;
mod setup;

use std::time::{Duration, Instant};

use mobiloop_flow::{Script, Step};
use mobiloop_outcome::{Error, Result, Status};
use mobiloop_policy::{PackageName, Serial};
use mobiloop_tool::{Call, Cause, Tool};
use serde_json::json;

use crate::attempt::Failure;
use crate::finish::{Loop, Output};
use crate::retry;
use input::Input;

/// What the loop's approval covers, besides every `appium` and `verify` tool.
const SETUP_STEPS: &[&str] = &[
    "build.install_dependencies",
    "build.run_lint",
    "build.run_unit_tests",
    "build.build_debug_apk",
    "device.start_emulator",
    "device.install_app",
    "device.clear_app_data",
];

pub fn steps() -> Vec<Tool> {
    let setup = mobiloop_tools_build::tools().into_iter().chain(mobiloop_tools_device::tools());
    let setup = setup.filter(|tool| SETUP_STEPS.contains(&tool.name));
    setup.chain(mobiloop_tools_appium::tools()).chain(mobiloop_tools_verify::tools()).collect()
}

/// The input, checked whole, and what the set-up has learnt.
struct Plan {
    input: Input,
    steps: Script,
    texts: Script,
    apis: Script,
    serial: Option<Serial>,
    package: Option<PackageName>,
}

impl Plan {
    fn new(call: &Call, mut input: Input) -> Result<Self> {
        input.refuse_replay()?;
        let shared = json!({"sessionId": "not-open-yet"});
        let check = |field, steps| {
            Script::check(call, steps, "appium", &shared).map_err(|error| error.within(field))
        };
        let step = |tool: &str, args| Step { tool: tool.to_owned(), args };
        let text = |text: &String| {
            let args = [
                ("text".to_owned(), json!(text)),
                ("timeoutMs".to_owned(), json!(input.expected_text_timeout_ms)),
            ];
            step("verify.assert_screen_contains_text", args.into_iter().collect())
        };
        let texts = check("expectedTexts", input.expected_texts.iter().map(text).collect())?;
        let apis = std::mem::take(&mut input.api_checks)
            .into_iter()
            .map(|args| step("verify.assert_api_response", args));
        let apis = check("apiChecks", apis.collect())?;
        let steps = check("appiumSteps", std::mem::take(&mut input.appium_steps))?;
        if let Some(step) =
            steps.steps().iter().find(|step| SETUP_STEPS.contains(&step.tool.as_str()))
        {
            return Err(Error::invalid(format!(
                "appiumSteps: {} is part of the set-up, not a step",
                step.tool
            )));
        }
        let launched = input.capability("appium:appPackage").map(PackageName::parse).transpose()?;
        let (serial, package) = (input.named_serial()?, input.package_name.clone().or(launched));
        Ok(Self { input, steps, texts, apis, serial, package })
    }

    fn needs_device(&self) -> bool {
        self.package.is_some()
            || self.input.uses_appium()
            || !self.steps.steps().is_empty()
            || !self.texts.steps().is_empty()
    }
}

pub async fn run(call: Call, input: Input) -> Result<Output> {
    let started = Instant::now();
    let mut plan = Plan::new(&call, input)?;
    let mut progress = Loop::new(plan.input.goal.clone(), plan.input.iteration_offset);

    // Cancelled rather than dropped, so that the step in hand keeps its log.
    let minutes = call.config().max_runtime_minutes;
    let out_of_time = call.cancellation().child_token();
    let timed = call.cancelled_by(out_of_time.clone());
    let clock = async {
        tokio::time::sleep(Duration::from_mins(minutes.into())).await;
        out_of_time.cancel();
        std::future::pending().await
    };
    tokio::select! {
        ended = work(&timed, &mut plan, &mut progress) => ended?,
        never = clock => never,
    }
    if call.cancellation().is_cancelled() {
        // The call path answers for a cancelled call.
        return std::future::pending().await;
    }
    if out_of_time.is_cancelled()
        && let Some(failure) =
            &mut progress.iterations.last_mut().unwrap_or(&mut progress.setup).failure
    {
        let cause = format!(
            "The loop was stopped after {minutes} min (maxRuntimeMinutes), in {}",
            failure.entry.tool
        );
        let cause = Cause::new(
            Status::UnknownFailure,
            cause,
            "Read that step's log, or raise maxRuntimeMinutes.",
        );
        *failure = Failure { entry: failure.entry.clone(), ..Failure::could_not_check(cause) };
    }
    progress.finish(&call, started.elapsed()).await
}

async fn work(call: &Call, plan: &mut Plan, progress: &mut Loop) -> Result<()> {
    setup::run(call, plan, progress).await;
    if !progress.setup.is_going_well() || !(plan.needs_device() || !plan.apis.steps().is_empty()) {
        return Ok(());
    }
    for _ in 0..plan.input.max_test_iterations.unwrap_or(call.config().max_test_iterations) {
        let iteration = iteration::run(call, plan, progress.next_number()).await;
        progress.add(call, iteration)?;
        if call.cancellation().is_cancelled() || !retry::is_worth_retrying(&progress.iterations) {
            break;
        }
    }
    Ok(())
}
