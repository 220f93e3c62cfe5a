use std::time::Duration;

use mobiloop_simulator::{Fault, sample};
use serde_json::json;

use super::{Stage, has, sign_in_steps};

pub fn a_crash_is_answered_at_once_with_its_cause(ui: &mut impl Stage) {
    ui.phone().install(&sample::apk(sample::Bug::CrashAtLogin)).unwrap();
    let mut steps = sign_in_steps();
    // Were the crash found only at the timeout, this test would not end.
    steps[2]["timeoutMs"] = json!(600_000);
    let error = ui.error("batch", json!({ "steps": steps }), "app_crashed");
    for part in ["Step 3 of 3", "Exception", "LoginActivity", "sent: true"] {
        has(&error, part);
    }
    let fatal = if ui.is_ios() { "Fatal error" } else { "FATAL EXCEPTION" };
    has(&ui.ok("logs", json!({"app": sample::PACKAGE, "contains": "fatal"})), fatal);
    // An old crash is not held against the app again.
    ui.ok("open", json!({"app": sample::PACKAGE}));
    ui.ok("press", json!({"key": "home"}));
}

pub fn a_crash_ends_a_wait_and_never_passes_it(ui: &mut impl Stage) {
    ui.show("text \"Loading\"\nbutton \"Go\"\n  on click\n    after 2500\n      throw java.lang.IllegalStateException \"late\"");
    ui.ok("tap", json!({"target": "Go"}));
    let error = ui.error("wait", json!({"target": "Loading", "state": "absent"}), "app_crashed");
    has(&error, "IllegalStateException");
}

pub fn a_slow_and_moving_screen_is_waited_out(ui: &mut impl Stage) {
    ui.look();
    ui.phone().inject(Fault::Slow(Duration::from_millis(400)));
    ui.phone().inject(Fault::Moving(Duration::from_millis(700)));
    has(&ui.ok("tap", json!({"target": "Sign in"})), "Wrong email or password");
    assert_eq!(
        ui.phone().taps().iter().map(|tap| tap.id.as_str()).collect::<Vec<_>>(),
        ["sign_in"]
    );
    has(&ui.sign_in(), "saw Home");
}

pub fn a_failed_read_is_never_an_empty_screen(ui: &mut impl Stage) {
    ui.look();
    for fault in [Fault::DumpFails(2), Fault::NullRoot(2)] {
        ui.phone().inject(fault);
        match ui.call("wait", json!({"target": "Sign in", "state": "absent", "timeoutMs": 0})) {
            Ok(reply) => panic!("a failed read passed for an empty screen: {reply}"),
            Err(error) => assert!(
                error.contains("was not seen to go") || error.contains("automation_error"),
                "{error}"
            ),
        }
    }
    // Appium leaves the retry to its caller.
    has(&(0..5).find_map(|_| ui.call("look", json!({})).ok()).unwrap(), "Sign in");
}

pub fn lost_input_is_neither_repeated_nor_called_a_success(ui: &mut impl Stage) {
    ui.look();
    ui.phone().inject(Fault::LoseInput(1));
    has(&ui.ok("tap", json!({"target": "Remember me"})), "no change");
    has(&ui.look(), "\"Remember me\" [off]");
    ui.ok("tap", json!({"target": "#password"}));
    ui.phone().inject(Fault::LoseInput(9));
    ui.error("fill", json!({"target": "#password", "text": "12345678"}), "action_failed");
}
