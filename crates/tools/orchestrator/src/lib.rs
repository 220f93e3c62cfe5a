//! The `orchestrator` group: the whole loop in one call. It never changes the source.

mod android;
mod attempt;
mod finish;
mod retry;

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
    vec![android.check().about(&["goal", "expectedTexts"]).with_steps(android::steps)]
}
