//! The `ui` tools: look at a screen, act on it, and get back what changed.

mod actions;
mod arguments;
mod batch;
mod crash;
mod devices;
mod hand;
pub mod journal;
mod logs;
mod look;
mod marks;
mod report;
mod screenshot;
mod settle;
mod sight;
mod wait;

use mobiloop_tool::{Effects, Tool};

pub use actions::touch::check_key;
use actions::{apps, dismiss, swipe, text, touch};
pub use look::read_dump;
pub use report::{InterruptReport, Report, RowReport};

const LOOKS: Effects = Effects::read().reads_device();
const ACTS: Effects =
    Effects::dangerous("Sends input to a device.").writes_device().approval_covers_device();

pub fn tools() -> Vec<Tool> {
    let mut tools = action_tools();
    tools.extend([
        Tool::new(
            "ui.batch",
            "Runs steps until one fails; answers once.",
            ACTS.long(),
            batch::batch,
        )
        .with_steps(action_tools)
        .rendered(report::render),
        Tool::new("ui.devices", "Lists devices and leases.", LOOKS, devices::devices)
            .rendered(devices::render),
    ]);
    tools
}

/// The tools that can be a step of a batch or a flow.
pub fn action_tools() -> Vec<Tool> {
    let rows = [
        Tool::new("ui.look", "The screen as rows with @refs.", LOOKS, look::look),
        Tool::new(
            "ui.find",
            "Matches of a target, with full text, id and place.",
            LOOKS,
            look::find,
        ),
        Tool::new(
            "ui.tap",
            "Taps; answers with what changed. waitFor: a target expected next, !target if gone.",
            ACTS,
            touch::tap,
        )
        .about(&["target"]),
        Tool::new("ui.fill", "Replaces a field's text and reads it back.", ACTS, text::fill)
            .about(&["target"]),
        Tool::new("ui.type", "Types into the focused field.", ACTS, text::type_text),
        Tool::new(
            "ui.swipe",
            "Swipes, drags, or scrolls until a target shows.",
            ACTS,
            swipe::swipe,
        )
        .about(&["direction", "target", "to", "until"]),
        Tool::new("ui.press", "Presses a key.", ACTS, touch::press).about(&["key"]),
        Tool::new("ui.open", "Opens an app or deep link.", ACTS, apps::open).about(&["app", "url"]),
        Tool::new("ui.close", "Stops an app.", ACTS, apps::close).about(&["app"]),
        Tool::new("ui.dismiss", "Answers a prompt or dialog.", ACTS, dismiss::dismiss)
            .about(&["choice", "button"]),
        Tool::new("ui.wait", "Waits for a target.", LOOKS.long(), wait::wait)
            .about(&["target", "state"]),
        Tool::new("ui.watch", "Waits for the screen to change.", LOOKS.long(), wait::watch),
    ];
    let others = [
        Tool::new(
            "ui.screenshot",
            "An image, secrets painted out.",
            LOOKS.artifacts(),
            screenshot::screenshot,
        )
        .rendered(screenshot::render),
        Tool::new("ui.logs", "The app's last log lines and crash cause.", LOOKS, logs::logs)
            .rendered(logs::render),
    ];
    rows.map(|tool| tool.rendered(report::render)).into_iter().chain(others).collect()
}
