use mobiloop_simulator::sample;
use serde_json::json;

use super::{Stage, has, ref_of};

pub fn a_login_takes_a_look_and_a_batch(ui: &mut impl Stage) {
    let look = ui.look();
    let steps = json!([
        {"action": "fill", "target": ref_of(&look, "#email"), "text": sample::EMAIL},
        {"action": "fill", "target": ref_of(&look, "#password"), "text": sample::PASSWORD},
        {"action": "tap", "target": ref_of(&look, "Sign in"), "waitFor": "Home"},
    ]);
    let batch = ui.ok("batch", json!({ "steps": steps }));
    has(&batch, "1 fill read back\n2 fill read back by length\n3 tap sent, saw Home\n");
    has(&batch, "new screen");
    has(&batch, "\"Welcome, Ada\"");
    assert_eq!(ui.phone().screen(), "HomeActivity");
    let line = |text: &str| json!({"jsonrpc": "2.0", "id": 10, "result": {"content": [{"type": "text", "text": text}], "isError": false}});
    let bytes = line(&look).to_string().len() + line(&batch).to_string().len();
    assert!(bytes <= 1000, "{bytes} bytes:\n{look}\n{batch}");
}

pub fn an_action_answers_with_what_changed(ui: &mut impl Stage) {
    let look = ui.look();
    let (remember, password) = (ref_of(&look, "Remember me"), ref_of(&look, "#password"));
    let (about, focus) =
        if ui.is_ios() { (" \"Sample\"", "") } else { (", simulated", "focused ") };
    let ticked = ui.ok("tap", json!({"target": "REMEMBER ME"}));
    assert_eq!(
        ticked,
        format!(
            "tap sent\n{}{about}\n~ {remember} check \"Remember me\" [checked]",
            sample::PACKAGE
        )
    );
    let filled = ui.ok("fill", json!({"target": "Password", "text": "hunter2"}));
    has(&filled, &format!("~ {password} fill "));
    has(&filled, &format!("(7 chars) #password [{focus}password]"));
    let refused = ui.ok("tap", json!({"target": "Sign in"}));
    assert_eq!(refused.lines().filter(|line| line.starts_with(['+', '-'])).count(), 1, "{refused}");
    has(&refused, "\"Wrong email or password\"");
    has(&ui.ok("tap", json!({"target": "Sample"})), "no change");
}

pub fn a_result_that_never_comes_is_told_from_input_sent(ui: &mut impl Stage) {
    let error = ui.error(
        "tap",
        json!({"target": "Sign in", "waitFor": "Home", "timeoutMs": 300}),
        "timeout",
    );
    for part in [
        "The input was sent: Home did not show",
        "sent: true",
        "seen: false",
        "Wrong email or password",
    ] {
        has(&error, part);
    }
    assert_eq!(ui.phone().taps().len(), 1);
    has(&ui.ok("tap", json!({"target": "Sign in", "waitFor": "Sample"})), "as before the input");
}

pub fn text_arrives_unchanged_or_is_refused_unsent(ui: &mut impl Stage) {
    let awkward = "a b;c & $(id) 'd' \"e\" %s `f`";
    has(&ui.ok("fill", json!({"target": "#email", "text": awkward})), "fill read back\n");
    assert_eq!(ui.phone().field("email").unwrap(), awkward);
    ui.ok("fill", json!({"target": "#email", "text": "ab"}));
    has(&ui.ok("type", json!({"text": "cd"})), "text read back\n");
    assert_eq!(ui.phone().field("email").unwrap(), "abcd");

    let (foreign, taps) = ("Giriş 你好 🙂", ui.phone().taps().len());
    let steps = json!([{"action": "tap", "target": "Remember me"}, {"action": "fill", "target": "#email", "text": foreign}]);
    if ui.types_any_script() {
        ui.ok("batch", json!({ "steps": steps }));
        assert_eq!(ui.phone().field("email").unwrap(), foreign);
    } else {
        ui.error("batch", json!({ "steps": steps }), "unsupported");
        assert_eq!(
            (ui.phone().field("email").unwrap().as_str(), ui.phone().taps().len()),
            ("abcd", taps)
        );
    }
    ui.ok("fill", json!({"target": "#email", "text": ""}));
    assert_eq!(ui.phone().field("email").unwrap(), "");
}

pub fn a_field_that_drops_text_fails_the_fill(ui: &mut impl Stage) {
    ui.show("text \"Code\"\nfield id=short maxlength=3");
    ui.error(
        "type",
        json!({"text": "1"}),
        if ui.is_ios() { "action_failed" } else { "precondition" },
    );
    let error = ui.error("fill", json!({"target": "Code", "text": "12345"}), "action_failed");
    has(&error, "\"123\"");
    ui.error("type", json!({"text": "3"}), "action_failed");
}

pub fn an_unfit_target_is_refused_untouched(ui: &mut impl Stage) {
    ui.show("button \"Pay\" disabled\nbutton \"Add\" id=first\nbutton \"Add\" id=second\nbutton \"Delete account\"");
    let mut refusal =
        |target: &str, code| ui.error("tap", json!({"target": target, "timeoutMs": 0}), code);
    has(&refusal("Pay", "precondition"), "disabled");
    has(&refusal("Delete", "not_found"), "Delete account");
    has(&refusal("99999,5", "precondition"), "off screen");
    has(&refusal("Button[txt=Add]", "invalid_argument"), "column 8");
    let ambiguous = refusal("Add", "ambiguous");
    has(&ambiguous, "#first");
    has(&ambiguous, "#second");
    assert_eq!(ui.phone().taps().len(), 0);
    ui.ok("tap", json!({"target": "Add:nth(2)"}));
    assert_eq!(ui.phone().taps()[0].id, "second");
}

pub fn a_target_under_the_keyboard_is_refused(ui: &mut impl Stage) {
    ui.show("field id=name\ntext \"Terms\" height=1600\nbutton \"Send\" id=send\nfield id=low");
    ui.ok("tap", json!({"target": "#name"}));
    has(&ui.error("tap", json!({"target": "Send"}), "precondition"), "under the keyboard");
    ui.ok("fill", json!({"target": "#low", "text": "x"}));
    ui.ok("press", json!({"key": "hide_keyboard"}));
    ui.ok("tap", json!({"target": "Send"}));
    let taps = ui.phone().taps();
    assert!(
        taps.last().unwrap().id == "send" && taps.iter().all(|tap| tap.id != "keyboard"),
        "{taps:?}"
    );
}

pub fn a_batch_is_checked_whole_and_stops_at_a_failure(ui: &mut impl Stage) {
    let tick = json!({"action": "tap", "target": "Remember me"});
    for (bad, code) in [
        (json!({"action": "tapp", "target": "Sign in"}), "unknown_tool"),
        (json!({"action": "tap", "target": "Button:has-text("}), "invalid_argument"),
        (json!({"action": "press", "key": "entr"}), "invalid_argument"),
        (json!({"action": "swipe"}), "invalid_argument"),
        (json!({"action": "dismiss"}), "invalid_argument"),
        (json!({"action": "tap", "target": "Sign in", "device": "another"}), "invalid_argument"),
        (json!({"action": "tap", "target": "@4"}), "precondition"),
    ] {
        has(&ui.error("batch", json!({"steps": [tick, bad]}), code), "Step 2");
    }
    assert_eq!(ui.phone().taps().len(), 0);
    let missing = json!({"action": "tap", "target": "Register", "timeoutMs": 0});
    let error = ui.error("batch", json!({"steps": [tick, missing, tick]}), "not_found");
    for part in ["Step 2 of 3", "1 tap sent", "\"Remember me\" [checked]"] {
        has(&error, part);
    }
    assert_eq!(ui.phone().taps().len(), 1);
}

pub fn a_long_press_and_a_drag_reach_their_rows(ui: &mut impl Stage) {
    ui.show(
        "button \"Card\"\n  on longclick\n    set said \"Held\"\nbutton \"Bin\"\n  on drop\n    set said \"Dropped\"\ntext \"{said}\"\non create\n  set said \"Idle\"",
    );
    ui.ok("tap", json!({"target": "Card", "holdMs": 700, "waitFor": "Held"}));
    ui.ok("swipe", json!({"target": "Card", "to": "Bin", "drag": true, "waitFor": "Dropped"}));
    assert!(ui.phone().texts().contains(&"Dropped".to_owned()));
}

pub fn a_swipe_scrolls_until_its_target_shows(ui: &mut impl Stage) {
    ui.sign_in();
    assert!(!ui.ok("tap", json!({"target": "Orders", "waitFor": "Order 1"})).contains("Order 33"));
    has(&ui.ok("swipe", json!({"until": "Order 33"})), "saw Order 33 after");
    ui.ok(
        "tap",
        json!({"target": "[desc=Delete]:right-of(\"Order 33\")", "waitFor": "Delete Order 33?"}),
    );
    ui.ok("dismiss", json!({"choice": "decline"}));
    has(&ui.error("swipe", json!({"until": "Order 41"}), "not_found"), "end of the list");
}

pub fn waits_follow_presence_absence_and_state(ui: &mut impl Stage) {
    ui.show(
        "text \"Save your work\"\nbutton \"Sync\"\n  on click\n    after 1500\n      set done \"yes\"\n\
         if done\n  button \"Save\"\n  text \"Connected\"\nelse\n  button \"Save\" disabled\n  text \"Disconnected\"",
    );
    ui.error("wait", json!({"target": "Connected", "timeoutMs": 0}), "timeout");
    ui.error("wait", json!({"target": "Save", "state": "enabled", "timeoutMs": 0}), "timeout");
    ui.error("wait", json!({"target": "@999999", "state": "absent"}), "precondition");
    has(&ui.ok("watch", json!({"timeoutMs": 100})), "no change");
    ui.ok("tap", json!({"target": "Sync"}));
    has(
        &ui.ok("wait", json!({"target": "Disconnected", "state": "absent"})),
        "saw no Disconnected",
    );
    has(
        &ui.ok("wait", json!({"target": "Save", "state": "enabled", "timeoutMs": 0})),
        "saw Save enabled",
    );
    ui.phone().set("done", [""; 0]);
    has(&ui.ok("watch", json!({})), "Disconnected");
}

pub fn apps_open_and_close(ui: &mut impl Stage) {
    ui.sign_in();
    has(&ui.ok("open", json!({"app": sample::PACKAGE, "restart": true})), "\"Sign in\"");
    ui.ok("close", json!({"app": sample::PACKAGE}));
    assert_eq!(ui.phone().screen(), "Launcher");
    has(&ui.ok("open", json!({"app": sample::PACKAGE, "waitFor": "#email"})), "opened, saw #email");
    ui.error("close", json!({"app": "dev.example.none"}), "not_found");
    ui.error("open", json!({"url": "nobody://takes/this?a=1&b=2"}), "not_found");
    ui.ok("press", json!({"key": "home"}));
    assert_eq!(ui.phone().screen(), "Launcher");
}
