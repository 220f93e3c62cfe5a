use mobiloop_outcome::Code;
use mobiloop_screen::{Intent, Point, Rect, Target, View};

use crate::dump::*;

fn aim(view: &View, target: &str, intent: Intent) -> Result<Point, Code> {
    let target = Target::parse(target).map_err(|error| error.code)?;
    view.resolve(&target, intent).map(|aim| aim.point).map_err(|miss| miss.error.code)
}

/// The top of the line that a tap lands on.
fn tap(view: &View, target: &str) -> Result<i32, Code> {
    aim(view, target, Intent::Tap).map(|point| point.y / 100 * 100)
}

#[test]
fn a_label_must_be_whole_and_a_control_wins_over_a_heading() {
    let view = page(&[
        text(0, "Sign in"),
        button(100, "SIGN IN", ""),
        button(200, "Delete account", ""),
        button(300, "Home&#10;Tab 1 of 3", ""),
    ]);
    assert_eq!(
        ["Sign in", "Delete", "home"].map(|label| tap(&view, label)),
        [Ok(100), Err(Code::NotFound), Ok(300)]
    );
}

#[test]
fn labels_that_look_like_something_else_still_work() {
    let labels = [
        "#general",
        "1,234",
        "[Beta] Chat",
        "Note: read this",
        "Price:low",
        "@ada",
        "'Tis done",
        "#1 in Books",
        "C#",
        "*",
    ];
    let view = page(
        &labels.iter().zip(0..).map(|(label, at)| button(at * 100, label, "")).collect::<Vec<_>>(),
    );
    for (label, at) in labels.iter().zip(0..) {
        assert_eq!(tap(&view, label), Ok(at * 100), "{label}");
    }
    assert_eq!(tap(&view, "Button"), Err(Code::NotFound));
    assert_eq!(tap(&view, "Button:visble"), Err(Code::InvalidArgument));
}

#[test]
fn a_fill_goes_to_the_field_that_a_caption_names() {
    let view = page(&[
        text(0, "Email"),
        field(100, ""),
        text(200, "Name"),
        field(300, "hint='Name'"),
        text(400, "Footer"),
        field(900, ""),
    ]);
    let fill = |target| aim(&view, target, Intent::Fill).map(|point| point.y);
    assert_eq!(
        ["Email", "Name", "Footer", "EditText:below(\"Name\")"].map(fill),
        [Ok(150), Ok(350), Err(Code::Precondition), Ok(350)]
    );
}

#[test]
fn a_tap_avoids_controls_that_lie_over_its_row() {
    let card = node(
        "CardView",
        [0, 0, 1000, 300],
        "clickable='true'",
        &[text(0, "Shoes"), button(100, "Buy", "")],
    );
    let point = aim(&page(&[card]), "Shoes", Intent::Tap).unwrap();
    assert!(
        point.y < 300 && !(Rect { left: 100, top: 100, right: 900, bottom: 200 }).contains(point)
    );

    let sheet = node("View", [0, 400, 1000, 2000], "content-desc='Sheet' clickable='true'", &[]);
    assert_eq!(tap(&page(&[button(500, "Behind", ""), sheet]), "Behind"), Err(Code::Precondition));
}

#[test]
fn what_is_off_screen_under_the_keyboard_or_behind_a_dialog_is_refused() {
    let mut view =
        page(&[button(1500, "Low", ""), button(5000, "Far", ""), button(1150, "Half", "")]);
    view.screen.keyboard = Some(Rect { left: 0, top: 1200, right: 1000, bottom: 2000 });
    assert_eq!(
        ["Low", "Far", "Half"].map(|label| tap(&view, label)),
        [Err(Code::Precondition), Err(Code::Precondition), Ok(1100)]
    );

    let dialog = window(
        "dev.example",
        [50, 700, 950, 1300],
        &[text(800, "Sure?"), button(900, "Delete", "android:id/button1")],
    );
    let view = view_of(&[
        window("dev.example", PAGE, &[button(0, "Delete", ""), button(100, "Edit", "")]),
        dialog,
    ]);
    assert_eq!(
        ["Delete", "Edit", "500,150"].map(|label| tap(&view, label)),
        [Ok(900), Err(Code::Precondition), Err(Code::Precondition)]
    );
}

#[test]
fn showing_takes_whole_words_where_a_script_has_them() {
    let view = page(&[
        text(0, "Disconnected"),
        text(100, "11 items"),
        text(200, "Welcome, Ada"),
        text(300, "欢迎回来"),
    ]);
    let shows = |target| !view.showing(&Target::parse(target).unwrap()).unwrap().is_empty();
    assert_eq!(["Connected", "1 items", "welcome", "欢迎"].map(shows), [false, false, true, true]);
}

#[test]
fn every_row_has_a_lasting_target_that_leads_back_to_it() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let row = |at: i32| {
            let label = random
                .choice([
                    "Add",
                    "add",
                    "",
                    "#1",
                    "1,5",
                    "a&quot;b\\",
                    "x:nth(2)",
                    "@3",
                    "[id]",
                    "!",
                ])
                .unwrap();
            let id = random.choice(["", "", "app:id/a", "b c", "d:e"]).unwrap();
            if random.bool() { button(at * 100, label, id) } else { text(at * 100, label) }
        };
        let view = page(&(0..8).map(row).collect::<Vec<_>>());
        for row in &view.rows {
            let target = view.stable_target(row.node, Intent::Tap);
            assert_eq!(tap(&view, &target), Ok(row.bounds.top), "{target} in {:?}", lines(&view));
        }
    }
}
