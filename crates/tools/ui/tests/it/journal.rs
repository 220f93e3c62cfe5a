//! What the actions leave behind.

use std::{fs, path::Path};

use mobiloop_outcome::Outcome;
use mobiloop_simulator::sample;
use mobiloop_tool::Kind;
use mobiloop_tools_ui::journal;
use serde_json::{Value, json};

use crate::behaviour::{Stage, has, ref_of};
use crate::rig::Rig;

fn steps(rig: &Rig) -> Vec<Value> {
    journal::read(rig.harness.runtime.store())
        .unwrap()
        .into_iter()
        .map(|action| action.step)
        .collect()
}

fn all_files(folder: &Path) -> String {
    let content = |path: &Path| {
        if path.is_dir() {
            all_files(path)
        } else {
            String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
        }
    };
    fs::read_dir(folder).unwrap().map(|entry| content(&entry.unwrap().path())).collect()
}

#[test]
fn actions_by_ref_replay_on_another_phone_given_their_secret() {
    let mut rig = Rig::over("adb");
    let look = rig.look();
    rig.ok("fill", json!({"target": ref_of(&look, "#email"), "text": sample::EMAIL}));
    rig.ok("fill", json!({"target": ref_of(&look, "#password"), "text": sample::PASSWORD}));
    let home = rig.ok("tap", json!({"target": ref_of(&look, "Sign in"), "waitFor": "Home"}));
    let orders = rig.ok("tap", json!({"target": ref_of(&home, "Orders")}));
    let after_third = orders.split_once("Order 3").unwrap().1;
    rig.ok("tap", json!({"target": ref_of(after_third, "Delete")}));
    rig.ok("dismiss", json!({"choice": "accept"}));

    let mut steps = steps(&rig);
    assert_eq!(steps[1], json!({"action": "fill", "target": "#password", "textFrom": "password"}));
    assert_eq!(steps[4], json!({"action": "tap", "target": "\"Delete\":right-of(\"Order 3\")"}));
    assert!(!all_files(rig.harness.outside()).contains(sample::PASSWORD));
    steps[1] = json!({"action": "fill", "target": "#password", "text": sample::PASSWORD});
    let mut other = Rig::over("adb");
    other.ok("batch", json!({ "steps": steps }));
    assert_eq!(other.phone().list("orders").unwrap()[1..3], ["Order 2", "Order 4"]);
}

#[test]
fn a_secret_in_a_plain_field_is_neither_shown_nor_stored() {
    let mut rig = Rig::over("adb");
    rig.show("field id=api_key_input\nfield id=contact");
    let replies = [("#api_key_input", "plainlyvisible"), ("#contact", "ada@mail.dev")].map(
        |(target, text)| {
            let reply = rig.reply("fill", json!({"target": target, "text": text}));
            has(&reply.text(), "fill read back");
            reply.json().to_string()
        },
    );
    let all = replies.concat() + &rig.look() + &all_files(rig.harness.outside());
    assert!(!all.contains("plainlyvisible") && !all.contains("ada@mail.dev"), "{all}");
}

#[test]
fn only_a_wait_that_held_is_a_check() {
    let mut rig = Rig::over("adb");
    let reply = rig.reply("wait", json!({"target": "Home", "timeoutMs": 0}));
    assert_eq!((reply.exit_code(), reply.outcome), (3, Some(Outcome::Failed)));
    rig.ok("wait", json!({"target": "Sign in"}));
    let checks: Vec<_> =
        rig.harness.ledger().into_iter().filter(|entry| entry.kind == Kind::Check).collect();
    assert_eq!(
        checks.iter().map(|check| (check.about.as_str(), check.outcome)).collect::<Vec<_>>(),
        [("Sign in", Some(Outcome::Passed))]
    );
}
