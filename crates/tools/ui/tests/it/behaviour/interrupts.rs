use mobiloop_simulator::{Fault, sample};
use serde_json::json;

use super::{Stage, has, ref_of};

const CAMERA: &str = "android.permission.CAMERA";

pub fn a_permission_is_granted_only_by_choice(ui: &mut impl Stage) {
    let grant = if ui.is_ios() { "Allow While Using App" } else { "While using the app" };
    let sign_in = ref_of(&ui.look(), "Sign in");
    ui.phone().inject(Fault::PermissionPrompt);
    // The label of a button that the caller has not seen was meant for the app.
    let unseen = ui.error("tap", json!({"target": grant}), "precondition");
    has(&unseen, "interrupt: permission");
    let found = ui.ok("find", json!({"target": grant}));
    let place = found.rsplit(" at ").next().unwrap();
    for (tool, arguments) in [
        ("tap", json!({ "target": sign_in })),
        ("tap", json!({"target": "Sign in"})),
        ("tap", json!({ "target": place })),
        ("fill", json!({"target": "#email", "text": "a"})),
        ("type", json!({"text": "a"})),
        ("press", json!({"key": "enter"})),
        ("wait", json!({"target": "Home"})),
    ] {
        has(&ui.error(tool, arguments, "precondition"), "Blocked by an interrupt (permission)");
    }
    ui.error("dismiss", json!({}), "invalid_argument");
    ui.error("dismiss", json!({"button": "allow"}), "not_found");
    assert_eq!(ui.phone().taps().len(), 0);

    has(&ui.ok("dismiss", json!({"choice": "dismiss"})), "\"Sign in\"");
    assert!(!ui.phone().is_granted(sample::PACKAGE, CAMERA));
    has(&ui.ok("dismiss", json!({"choice": "accept"})), "no interrupt");
    ui.phone().inject(Fault::PermissionPrompt);
    has(&ui.look(), "interrupt: permission");
    ui.ok("dismiss", json!({"choice": "accept"}));
    assert!(ui.phone().is_granted(sample::PACKAGE, CAMERA));
}

fn ask_to_delete(ui: &mut impl Stage) {
    ui.sign_in();
    ui.ok("tap", json!({"target": "Orders", "waitFor": "Order 1"}));
    has(&ui.ok("tap", json!({"target": "Delete:nth(2)"})), "interrupt: alert \"Delete Order 2?\"");
}

pub fn an_alert_blocks_input_until_it_is_answered(ui: &mut impl Stage) {
    ask_to_delete(ui);
    has(&ui.error("tap", json!({"target": "Order 3"}), "precondition"), "(alert)");
    ui.error("swipe", json!({"direction": "up"}), "precondition");
    has(&ui.ok("dismiss", json!({"choice": "dismiss"})), "answered \"Cancel\"");
    assert_eq!(ui.phone().list("orders").unwrap().len(), 40);
    ui.ok("tap", json!({"target": "Delete:nth(2)"}));
    ui.ok("tap", json!({"target": "Delete", "waitFor": "!Order 2"}));
    assert_eq!(ui.phone().list("orders").unwrap()[..2], ["Order 1", "Order 3"]);
}

pub fn what_a_dialog_hides_is_not_absent(ui: &mut impl Stage) {
    ask_to_delete(ui);
    ui.error("wait", json!({"target": "Order 5", "state": "absent", "timeoutMs": 0}), "timeout");
}

pub fn a_frozen_app_is_reported(ui: &mut impl Stage) {
    ui.ok("tap", json!({"target": "Remember me"}));
    ui.phone().inject(Fault::Anr);
    if ui.is_ios() {
        return has(
            &ui.error("tap", json!({"target": "Sign in"}), "automation_error"),
            "did not answer",
        );
    }
    has(&ui.error("tap", json!({"target": "Sign in"}), "app_crashed"), "interrupt: anr");
    has(&ui.look(), "interrupt: anr");
    has(&ui.ok("dismiss", json!({"choice": "dismiss"})), "answered \"Wait\"");
}
