use mobiloop_screen::{Selector, View, fold};

use crate::dump::*;

fn form() -> View {
    let id = |name: &str| format!("resource-id='dev.example:id/{name}'");
    let part = |class: &str, bounds, name: &str, more: &str| {
        node(class, bounds, &format!("{} {more}", id(name)), &[])
    };
    let row = [
        part("TextView", [0, 600, 400, 700], "caption", "text='Don’t ask'"),
        part(
            "CheckBox",
            [500, 600, 600, 700],
            "box",
            "checkable='true' checked='true' clickable='true'",
        ),
    ];
    let inner = [
        part("TextView", line(100), "title", "text='GİRİŞ' heading='true'"),
        part("EditText", line(200), "email", "hint='Email address' focused='true'"),
        part("EditText", line(400), "secret", "hint='Password' password='true' text='hunter2'"),
        node("LinearLayout", [0, 600, 1000, 700], &id("row"), &row),
        part("Button", line(800), "go", "text='Sign in' clickable='true' enabled='false'"),
        part(
            "Button",
            line(900),
            "gone",
            "text='SIGN IN' content-desc='Later, maybe' displayed='false'",
        ),
    ];
    page(&[node("LinearLayout", PAGE, &id("form"), &inner)])
}

#[test]
fn every_part_of_the_language_selects_what_it_says() {
    let screen = form().screen;
    for (selector, expected) in [
        ("EditText", "email secret"),
        ("android.widget.CheckBox", "box"),
        ("#go", "go"),
        ("#dev.example:id/go", "go"),
        ("#gone:visible, #go:visible", "go"),
        ("*[desc]", "gone"),
        ("[content-desc=Later, maybe]", "gone"),
        ("EditText[hint~=email]", "email"),
        ("[hint^=Pass][hint$='word']", "secret"),
        ("[text=Sign in]", "go"),
        ("[text=sign IN]", "go gone"),
        ("[text=\"Sign in\" i]", "go gone"),
        ("[text='sign in' s]", ""),
        ("[id=GO]", ""),
        ("[text=/^sign\\s/i]", "go gone"),
        ("[text~=hunter], [text=/hunter/]", ""),
        ("Button[pkg=dev.example]:enabled", "gone"),
        ("[role=field]:focused", "email"),
        ("[state=On]:checked:checkable:clickable", "box"),
        (":editable :not(:password)", "email"),
        (":heading:text-is(\"giriş\")", "title"),
        (":has-text(\"don't\")", "caption"),
        ("Button:text-matches(\"^S\\w+ in$\")", "go"),
        ("Button:text-matches('N IN', 'i')", "go gone"),
        (":in(#row)", "caption box"),
        ("LinearLayout:has(CheckBox)", "row"),
        ("LinearLayout:has(#box):has(#go)", "form"),
        ("EditText:below(#title)", "email secret"),
        ("EditText:above(#go)", "secret email"),
        (":clickable:right-of(\"Don't ask\")", "box"),
        ("TextView:left-of(#box)", "caption"),
        ("EditText:near(#title, 150)", "email"),
        ("EditText:near(#title, #go, 400)", "email secret"),
    ] {
        let found = Selector::parse(selector)
            .unwrap_or_else(|error| panic!("{error}"))
            .find(&screen)
            .unwrap();
        assert_eq!(
            found.iter().map(|&id| screen.nodes[id].short_id()).collect::<Vec<_>>().join(" "),
            expected,
            "{selector}"
        );
    }
}

#[test]
fn an_error_points_at_the_place() {
    let error = Selector::parse("Button[txt=Go]").unwrap_err().to_string();
    assert_eq!(
        error,
        "Bad selector at column 8: unknown attribute `txt`\nButton[txt=Go]\n       ^\nNext: Did you mean `text`?"
    );
    let too_deep = format!("{}*{}", ":in(".repeat(17), ")".repeat(17));
    for (selector, cause) in [
        ("é", "column 1: expected a class"),
        ("#a:visble", "column 4: unknown pseudo-class"),
        ("[text='é]", "column 7: this ' is never closed"),
        ("[text=/(/]", "column 7: bad regex"),
        (":near(#a, 1x)", "column 11: expected a distance"),
        (":in(#a", "column 7: expected `)`"),
        ("#a,", "column 4: expected a class"),
        ("Row Button", "column 5: unexpected `B`"),
        (&too_deep, "nested deeper"),
    ] {
        let message = Selector::parse(selector).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn any_soup_of_tokens_parses_or_points_and_not_is_its_complement() {
    let (screen, mut random) = (form().screen, fastrand::Rng::with_seed(3));
    let tokens = [
        "Button",
        "*",
        "#go",
        "#",
        "[",
        "]",
        "[text~=i]",
        "=",
        "/",
        "\"",
        "'",
        "\\",
        "é",
        ",",
        " ",
        "(",
        ")",
        ":",
        ":in(",
        ":has(",
        ":below(#title)",
        ":visible",
        "9",
    ];
    let mut parsed = 0;
    for _ in 0..5000 {
        let source: String =
            (0..random.usize(1..6)).map(|_| random.choice(tokens).unwrap()).collect();
        match Selector::parse(&source) {
            Ok(selector) => {
                let rest = Selector::parse(&format!(":not({source})"))
                    .unwrap_or_else(|error| panic!("{error}"));
                let mut all =
                    [selector.find(&screen).unwrap(), rest.find(&screen).unwrap()].concat();
                all.sort_unstable();
                assert_eq!(all, (0..screen.nodes.len()).collect::<Vec<_>>(), "{source}");
                parsed += 1;
            }
            Err(error) => assert!(error.message.ends_with('^'), "{error}"),
        }
    }
    assert!(parsed > 300);
}

#[test]
fn folding_joins_what_reads_the_same_and_nothing_else() {
    for (a, b) in [
        ("GİRİŞ", "Giriş"),
        ("ÇIKIŞ", "çıkış"),
        ("I\u{307}ptal", "iptal"),
        ("STRASSE", "Straße"),
        ("Cafe\u{301}", "CAFÉ"),
        ("\u{1112}\u{1161}\u{11ab}", "한"),
        ("ＯＫ", "ok"),
        ("“Don’t”", "\"don't\""),
        ("Wi‑Fi", "wi-fi"),
        ("\u{200e}8:30\u{202f}AM ", "8:30 am"),
        ("More…", "more..."),
    ] {
        assert_eq!(fold(a), fold(b));
    }
    assert_ne!(fold("año"), fold("ano"));
}
