use mobiloop_simulator::Fault;
use serde_json::json;

use super::{Stage, has, ref_of};

/// Each row's "Delete" removes it at once, so the list tells which one was tapped.
const LIST: &str = "\
list id=people
  each person in people
    row id=person
      text \"{person}\" id=name
      button \"Delete\" id=delete
        on click
          remove people {person}";

fn show_people(ui: &mut impl Stage, count: usize) -> String {
    ui.show(LIST);
    ui.phone().set("people", (0..count).map(|number| format!("Person {number}")));
    ui.look()
}

/// Each name in a look, with the ref of the "Delete" after it.
fn delete_refs(look: &str) -> Vec<(String, String)> {
    let lines: Vec<_> = look.lines().collect();
    let pairs =
        lines.windows(2).filter(|pair| pair[0].contains("Person") && pair[1].contains("Delete"));
    pairs
        .map(|pair| (pair[0].split('"').nth(1).unwrap().to_owned(), ref_of(pair[1], "Delete")))
        .collect()
}

pub fn a_ref_follows_its_row_and_dies_with_it(ui: &mut impl Stage) {
    let refs = delete_refs(&show_people(ui, 4));
    ui.phone().set("people", ["Person 3", "Person 0", "Person 2", "Person 1"]);
    ui.ok("tap", json!({"target": refs[0].1}));
    assert_eq!(ui.phone().list("people").unwrap(), ["Person 3", "Person 2", "Person 1"]);
    let error = ui.error("tap", json!({"target": refs[0].1}), "precondition");
    has(&error, "stale");
    has(&error, "Person 2");
    ui.ok("tap", json!({"target": refs[2].1}));
    assert_eq!(ui.phone().list("people").unwrap(), ["Person 3", "Person 1"]);
}

pub fn a_ref_from_another_screen_is_refused(ui: &mut impl Stage) {
    let look = ui.show("text \"{question}\" id=question\nbutton \"OK\" id=ok\nbutton \"Back\"\non create\n  set question \"Save draft?\"");
    ui.phone().set("question", ["Delete account?"]);
    has(
        &ui.error("tap", json!({"target": ref_of(&look, "OK")}), "precondition"),
        "Delete account?",
    );

    ui.phone().launch(mobiloop_simulator::sample::PACKAGE).unwrap();
    let old = ref_of(&ui.look(), "Sign in");
    ui.sign_in();
    let taps = ui.phone().taps().len();
    for _retry in 0..2 {
        has(&ui.error("tap", json!({ "target": old }), "precondition"), "Welcome, Ada");
    }
    assert_eq!(ui.phone().taps().len(), taps);
    assert!(ui.phone().taps().iter().all(|tap| tap.id != "ok"));
}

pub fn no_tap_lands_on_the_wrong_row_of_a_changing_list(ui: &mut impl Stage) {
    let mut random = fastrand::Rng::with_seed(5);
    show_people(ui, 24);
    let mut landed = 0;
    for round in 0..10 {
        let (name, target) = random.choice(delete_refs(&ui.look())).unwrap();
        let mut people = ui.phone().list("people").unwrap();
        match round % 3 {
            0 => ui.phone().inject(Fault::Shuffle(random.u64(..))),
            1 => drop(ui.ok("swipe", json!({"direction": random.choice(["up", "down"])}))),
            _ => {
                people.remove(random.usize(..people.len()));
                ui.phone().set("people", people);
            }
        }
        let mut expected = ui.phone().list("people").unwrap();
        match ui.call("tap", json!({ "target": target })) {
            Ok(_) => {
                expected.retain(|person| *person != name);
                landed += 1;
            }
            Err(error) => has(&error, "stale"),
        }
        assert_eq!(ui.phone().list("people").unwrap(), expected, "round {round}, aimed at {name}");
    }
    assert!(landed >= 3, "only {landed} refs survived");
}
