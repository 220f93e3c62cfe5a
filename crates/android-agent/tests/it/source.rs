//! From the agent's reply to the screen that tools see.

use mobiloop_android_agent::Look;
use mobiloop_screen::Screen;
use serde_json::{Value, json};

const SHOWN: u32 = 1 << 10 | 1 << 3;
const HIDDEN: u32 = 1 << 3;
const EDITABLE: u32 = 1 << 11;
const SHOWING_HINT: u32 = 1 << 12;

fn node(depth: usize, flags: u32, class: &str, text: &str) -> Value {
    json!([depth, flags, [0, 0, 100, 100], class, "app", "", text, "", "", ""])
}

fn window(kind: i32, focused: bool, nodes: Value) -> Value {
    json!({"type": kind, "focused": focused, "bounds": [0, 0, 100, 200], "nodes": nodes})
}

fn look(windows: Value, toast: Value) -> Look {
    let reply = json!({"events": 0, "width": 100, "height": 200, "rotation": 0, "torn": false,
        "windows": windows, "toast": toast});
    serde_json::from_value(reply).unwrap()
}

fn screen(nodes: Value) -> Screen {
    Screen::parse(&look(json!([window(1, true, nodes)]), Value::Null).source()).unwrap()
}

#[test]
fn any_tree_and_any_text_arrive_unchanged() {
    let alphabet: Vec<char> = "a <>&\"'\n\r\t;#]안🙂\u{85}\u{2028}".chars().collect();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let mut sent = vec![(0, String::new())];
        for _ in 0..random.usize(..40) {
            let depth = random.usize(1..=sent[sent.len() - 1].0 + 1);
            let text = (0..random.usize(..8)).map(|_| *random.choice(&alphabet).unwrap());
            sent.push((depth, text.collect()));
        }
        let screen =
            screen(sent.iter().map(|(depth, text)| node(*depth, SHOWN, "V", text)).collect());
        let seen = screen.nodes.iter().enumerate();
        let seen = seen.map(|(id, node)| (screen.ancestors(id).count(), node.text.clone()));
        assert_eq!(seen.collect::<Vec<_>>(), sent);
    }
}

#[test]
fn hidden_nodes_are_left_out_unless_they_hold_a_shown_one_or_are_web_content() {
    let screen = screen(json!([
        node(0, SHOWN, "V", "root"),
        node(1, HIDDEN, "V", "other page"),
        node(2, HIDDEN, "V", "its title"),
        node(1, HIDDEN, "V", "wrapper"),
        node(2, SHOWN, "V", "overflow"),
        node(1, SHOWN, "android.webkit.WebView", ""),
        node(2, HIDDEN, "V", "web text"),
        node(1, HIDDEN, "V", "after"),
    ]));
    assert_eq!(screen.shown_texts().collect::<Vec<_>>(), ["root", "overflow", "web text"]);
    assert_eq!(screen.nodes.len(), 5);
}

#[test]
fn a_field_that_holds_the_words_of_its_hint_is_not_empty() {
    let field = |flags: u32| {
        let field = json!([0, flags, [0, 0, 9, 9], "V", "app", "", "Email", "", "Email", ""]);
        screen(json!([field])).nodes.remove(0).text
    };
    assert_eq!(field(SHOWN | EDITABLE), "Email");
    assert_eq!(field(SHOWN | EDITABLE | SHOWING_HINT), "");
}

#[test]
fn the_keyboard_is_an_area_and_the_bars_are_no_part_of_the_screen() {
    let windows = json!([
        window(3, false, Value::Null),
        {"type": 2, "focused": false, "bounds": [0, 120, 100, 200]},
        window(1, false, json!([node(0, SHOWN, "V", "popup")])),
        window(1, true, json!([node(0, SHOWN, "V", "page")])),
    ]);
    let screen = Screen::parse(&look(windows, Value::Null).source()).unwrap();
    assert_eq!(screen.shown_texts().collect::<Vec<_>>(), ["page", "popup"]);
    assert_eq!((screen.keyboard.unwrap().top, screen.size()), (120, (100, 200)));
}

#[test]
fn a_toast_shows_only_for_its_time() {
    let shows = |age: u32| {
        let windows = json!([window(1, true, json!([node(0, SHOWN, "V", "")]))]);
        let look = look(windows, json!({"text": "Saved", "package": "app", "ageMs": age}));
        Screen::parse(&look.source()).unwrap().shows("Saved")
    };
    assert!(shows(3000) && !shows(3500));
}

#[test]
fn what_lies_behind_a_silent_window_is_not_the_screen() {
    let behind = window(1, false, json!([node(0, SHOWN, "V", "Home")]));
    assert!(!look(json!([window(1, true, json!([])), behind]), Value::Null).is_readable());
    assert!(!look(json!([window(3, false, Value::Null)]), Value::Null).is_readable());
    assert!(look(json!([behind]), Value::Null).is_readable());
}
