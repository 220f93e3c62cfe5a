use mobiloop_screen::{Intent, Point, Screen, Target, View};
use serde_json::{Value, json};

fn element(kind: &str, label: &str, [x, y, width, height]: [i32; 4], more: Value) -> Value {
    let frame = json!({"x": x, "y": y, "width": width, "height": height});
    let mut element = json!({"children": [], "type": kind, "AXLabel": label, "frame": frame});
    element.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    element
}

fn app(children: Vec<Value>) -> Value {
    json!([element("Application", "Shop", [0, 0, 400, 800], json!({ "children": children }))])
}

fn settings() -> Value {
    app(vec![
        element(
            "CheckBox",
            "Wi-Fi",
            [0, 100, 400, 40],
            json!({"subrole": "AXSwitch", "AXValue": 1}),
        ),
        element(
            "TextField",
            "",
            [0, 200, 400, 40],
            json!({"subrole": "AXSecureTextField", "AXValue": "PIN"}),
        ),
        element("StaticText", "<b> & \"more\"\nof it", [0, 300, 400, 40], json!({})),
        element("Button", "Far below", [0, 5000, 400, 40], json!({})),
    ])
}

#[test]
fn numbers_placeholders_and_markup_are_read_and_the_size_is_the_roots() {
    let screen = Screen::parse(&settings().to_string()).unwrap();
    assert_eq!(screen.size(), (400, 800));
    assert_eq!(
        screen.shown_texts().collect::<Vec<_>>(),
        ["Shop", "Wi-Fi", "PIN", "<b> & \"more\"\nof it"]
    );
    assert!(screen.nodes[1].checked && screen.nodes[2].password && screen.nodes[2].text.is_empty());
    let aim = View::new(screen).resolve(&Target::parse("Wi-Fi").unwrap(), Intent::Tap).unwrap();
    assert_eq!(aim.point, Point { x: 369, y: 120 });
}

#[test]
fn a_title_line_ends_and_a_lone_root_change_nothing() {
    let (tree, clean) = (settings(), Screen::parse(&settings().to_string()).unwrap());
    let titled = format!("[12:00] axe describe-ui\n{tree:#}\n$ ").replace('\n', "\r\n");
    for saved in [titled, tree[0].to_string()] {
        assert_eq!(Screen::parse(&saved).unwrap(), clean);
    }
}

#[test]
fn a_deep_tree_is_read() {
    let open = r#"{"AXLabel":null,"frame":{"width":9,"height":9},"children":["#;
    let nested = |depth| open.repeat(depth) + &"]}".repeat(depth);
    assert_eq!(Screen::parse(&nested(1500)).unwrap().nodes.len(), 1500);
    assert!(Screen::parse(&nested(50_000)).is_err());
}

#[test]
fn a_cut_tree_is_an_error_and_a_damaged_one_never_panics() {
    let whole = settings().to_string();
    let mut random = fastrand::Rng::with_seed(8);
    for at in 0..whole.len() {
        assert!(Screen::parse(&whole[..at]).is_err(), "cut at {at}");
        let mut damaged = whole.clone();
        damaged.replace_range(
            at..=at,
            random.choice(["[", "]", "{", "}", ",", "\"", "é", ""]).unwrap(),
        );
        assert!(Screen::parse(&damaged).ok().is_none_or(|screen| !screen.nodes.is_empty()));
    }
}
