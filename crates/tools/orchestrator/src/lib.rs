//! The `orchestrator` group: the whole loop in one call. It never changes the source.

mod android;
mod attempt;
mod finish;
mod input;
mod ios;
mod iteration;
mod plan;
mod retry;
mod setup;

use mobiloop_tool::{Effects, Tool};

pub fn tools() -> Vec<Tool> {
    let effects = Effects::dangerous(
        "Runs the project's build scripts, installs the app, clears its data and drives it.",
    )
    .interactive_only()
    .writes_device()
    .artifacts()
    .long();
    let android = Tool::new(
        "orchestrator.run_android_validation_loop",
        "Lint, test, build and install an Android app, run steps, check texts, APIs and the log, and report.",
        effects,
        android::run,
    );
    let ios = Tool::new(
        "orchestrator.run_ios_validation_loop",
        "Build and install an iOS app on a simulator, run steps, check texts, APIs and the log, and report.",
        effects.approval(
            "Runs the project's build scripts, boots a simulator, installs the app and drives it.",
        ),
        ios::run,
    );
    let loops = [android.with_steps(android::steps), ios.with_steps(ios::steps)];
    loops.map(|tool| tool.check().about(&["goal", "expectedTexts"])).into()
}
