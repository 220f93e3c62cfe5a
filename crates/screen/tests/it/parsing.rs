use mobiloop_outcome::Code;
use mobiloop_screen::{MAX_DEPTH, Rect, Screen, View};

use crate::dump::*;

fn xml(children: &[String]) -> String {
    format!("<?xml version='1.0'?><hierarchy>{}</hierarchy>", window("dev.example", PAGE, children))
}

#[test]
fn any_text_survives_however_the_device_escapes_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "a <>&\"'\n;#ı你🙂".chars().collect();
    for _ in 0..500 {
        let words: String =
            (0..random.usize(..12)).map(|_| *random.choice(&alphabet).unwrap()).collect();
        let escape = |c: char| match (c, random.u8(..3)) {
            ('&', 0) => "&amp;".to_owned(),
            ('<', 0) => "&lt;".to_owned(),
            ('"', 0) => "&quot;".to_owned(),
            (_, 0) => c.to_string(),
            (_, 1) => format!("&#x{:X};", u32::from(c)),
            _ => c.encode_utf16(&mut [0; 2]).iter().map(|half| format!("&#{half};")).collect(),
        };
        let escaped: String = words.chars().map(escape).collect();
        assert_eq!(
            Screen::parse(&xml(&[text(0, &escaped)])).unwrap().nodes[1].text,
            words,
            "{escaped}"
        );
    }
}

#[test]
fn text_around_the_xml_changes_nothing() {
    let clean = xml(&[text(0, "Terms &amp; Conditions")]);
    let noisy = format!(
        "Dump of <login>\nWARNING: linker: x < y\n{clean}UI hierchary dumped to: /dev/tty\n"
    );
    let from_curl = serde_json::json!({ "value": clean }).to_string();
    for source in [noisy, from_curl] {
        assert_eq!(Screen::parse(&source), Screen::parse(&clean));
    }
}

#[test]
fn a_dump_that_is_cut_empty_or_doubled_is_an_error() {
    let whole = xml(&[text(0, "One"), text(100, "Two")]);
    let cut = (0..whole.len()).map(|end| whole[..end].to_owned());
    for source in cut.chain([
        "<hierarchy rotation='0'/>".to_owned(),
        "<html></html>".to_owned(),
        whole.repeat(2),
    ]) {
        assert_eq!(Screen::parse(&source).unwrap_err().code, Code::InvalidArgument, "{source}");
    }
}

#[test]
fn damaged_dumps_never_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let row =
        node("LinearLayout", line(0), "clickable='true'", &[text(0, "é"), field(0, "text='x'")]);
    let whole: Vec<char> =
        xml(&[node("ListView", PAGE, "scrollable='true'", &[row.clone(), row])]).chars().collect();
    let pieces =
        ["<", ">", "/", "'", "&#", "-", "99999999999", "é", "</node>", "<node>", "", "NaN"];
    let mut parsed = 0;
    for _ in 0..3000 {
        let mut damaged = whole.clone();
        let at = random.usize(..whole.len() - 3);
        damaged.splice(at..at + random.usize(..3), random.choice(pieces).unwrap().chars());
        if let Ok(screen) = Screen::parse(&damaged.into_iter().collect::<String>()) {
            let view = View::new(screen);
            assert!(view.rows.iter().all(|row| view.screen.nodes[row.node].end > row.node));
            parsed += 1;
        }
    }
    assert!(parsed > 500);
}

#[test]
fn depth_is_limited_only_by_the_stated_limit() {
    let nested = |depth: usize| {
        format!(
            "<hierarchy>{}<node text='Deep'/>{}</hierarchy>",
            "<node>".repeat(depth),
            "</node>".repeat(depth)
        )
    };
    assert_eq!(View::new(Screen::parse(&nested(MAX_DEPTH - 2)).unwrap()).rows[0].labels, ["Deep"]);
    assert_eq!(Screen::parse(&nested(MAX_DEPTH)).unwrap_err().code, Code::TooLarge);
}

#[test]
fn only_text_in_sight_is_shown() {
    let hidden = node("TextView", line(100), "text='Hidden' displayed='false'", &[]);
    let in_web_view = node("TextView", line(300), "text='Article' displayed='false'", &[]);
    let web_view = node("WebView", PAGE, "", &[in_web_view]);
    let secret = field(200, "password='true' text='hunter2'");
    let screen = page(&[text(0, "Shown"), hidden, secret, text(5000, "Below"), web_view]).screen;
    assert_eq!(screen.shown_texts().collect::<Vec<_>>(), ["Shown", "Article"]);
    assert!(!screen.shows("TextView") && !screen.shows("shown"));
}

#[test]
fn private_regions_cover_passwords_sensitive_text_and_fields_named_like_secrets() {
    let screen = page(&[
        field(0, "password='true'"),
        text(100, "ada@mail.dev"),
        field(200, "text='shown' hint='Password (optional)'"),
        field(300, "text='Ada' hint='Name'"),
    ]);
    let regions =
        screen.screen.private_regions(|text| text.contains('@') || text.starts_with("Password="));
    assert_eq!(regions.iter().map(|area: &Rect| area.top).collect::<Vec<_>>(), [0, 100, 200]);
}
