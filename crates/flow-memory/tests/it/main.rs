use mobiloop_flow_memory::{DEFAULT_MINIMUM_SCORE, Outline, names_a_secret};
use mobiloop_screen::{Screen, View};

/// Lines of a screen from the top: `[Button`, `_field value`, `-item/detail`, `=Tab` or `*Tab` for the
/// selected one, or a text.
fn outline(lines: &[&str]) -> Outline {
    let (mut body, mut items, mut tabs) = (String::new(), String::new(), String::new());
    for (row, line) in lines.iter().enumerate() {
        let area = format!(r#"bounds="[0,{}][1080,{}]""#, 100 + row * 100, 190 + row * 100);
        let text = |class: &str, text: &str, rest: &str| {
            format!(r#"<node class="android.widget.{class}" text="{text}" {rest}/>"#)
        };
        match line.split_at(line.starts_with(['[', '_', '-', '=', '*']).into()) {
            ("[", label) => body += &text("Button", label, &area),
            ("_", value) => body += &text("EditText", value, &area),
            ("-", labels) => {
                let labels: String =
                    labels.split('/').map(|label| text("TextView", label, &area)).collect();
                items += &format!(
                    r#"<node class="android.widget.LinearLayout" clickable="true" {area}>{labels}</node>"#
                );
            }
            (sign @ ("=" | "*"), label) => {
                let place = format!(
                    r#"selected="{}" bounds="[{}0,2200][{}9,2400]""#,
                    sign == "*",
                    row * 5,
                    row * 5 + 4
                );
                tabs += &text("Button", label, &place);
            }
            _ => body += &text("TextView", line, &area),
        }
    }
    let list = format!(
        r#"<node class="androidx.recyclerview.widget.RecyclerView" bounds="[0,0][1080,2200]">{items}</node>"#
    );
    let xml = format!(
        r#"<hierarchy><node package="dev.app" bounds="[0,0][1080,2400]">{body}{list}{tabs}</node></hierarchy>"#
    );
    Outline::of(&View::new(Screen::parse(&xml).unwrap()))
}

fn score(a: &[&str], b: &[&str]) -> f64 {
    outline(a).similarity(&outline(b))
}

#[test]
fn changing_content_leaves_a_screen_the_same() {
    let pairs: [(&[&str], &[&str]); 7] = [
        (
            &["Welcome, Ada", "3 new messages", "[Sign out"],
            &["Welcome, Grace", "12 new messages", "[Sign out"],
        ),
        (&["Cart (2)", "Total 1,299.00", "[Pay"], &["Cart (1)", "Total 5.00", "[Pay"]),
        (
            &["Sign in", "_", "_", "[Continue"],
            &["Sign in", "_ada", "_secret", "Wrong password", "[Continue"],
        ),
        (
            &["Inbox", "-Ada/10:42", "-Bo/9:15", "[Compose"],
            &["Inbox", "-Cy/8:01", "-Di/7:30", "-Ed/6:00", "[Compose"],
        ),
        (
            &["Notes", "-Milk", "-Eggs", "[Add"],
            &["Notes", "-Milk", "-Eggs", "-Tea", "-Rice", "-Salt", "[Add"],
        ),
        (
            &["Profile", "Your details", "Privacy", "[Save"],
            &["No connection", "Profile", "Your details", "Privacy", "[Save"],
        ),
        (
            &["-Ada/10:42", "-Bo/9:15", "*Chats", "=Calls", "=Me"],
            &["-Cy/8:01", "-Di/7:30", "*Chats", "=Calls", "=Me"],
        ),
    ];
    for (a, b) in pairs {
        assert!(score(a, b) >= DEFAULT_MINIMUM_SCORE, "{a:?}: {}", score(a, b));
    }
}

#[test]
fn look_alike_screens_are_told_apart() {
    let pairs: [(&[&str], &[&str]); 9] = [
        (&["Save draft?", "[Cancel", "[OK"], &["Delete account?", "[Cancel", "[OK"]),
        (
            &["Are you sure?", "The draft will be kept.", "[Cancel", "[OK"],
            &["Are you sure?", "Your account will be deleted.", "[Cancel", "[OK"],
        ),
        (
            &["Create contact", "Name", "_", "Phone", "_", "[Save"],
            &["Edit contact", "Name", "_", "Phone", "_", "[Save"],
        ),
        (&["Onboarding 1", "[Skip", "[Next"], &["Onboarding 2", "[Skip", "[Next"]),
        (
            &["Set up", "Step 1 of 3", "Tell us about you", "_", "[Next"],
            &["Set up", "Step 2 of 3", "Tell us about you", "_", "[Next"],
        ),
        (
            &["Shop", "Track your orders", "[Skip", "[Next"],
            &["Shop", "Pay in one tap", "[Skip", "[Next"],
        ),
        (&["Demos", "-Views", "-Media", "-Text"], &["Demos", "-Buttons", "-Lists", "-Tabs"]),
        (
            &["App", "-Ada/10:42", "-Bo/9:15", "*Chats", "=Calls", "=Me"],
            &["App", "-Ada/10:42", "-Bo/9:15", "=Chats", "*Calls", "=Me"],
        ),
        (
            &["Orders", "-Order 1/5.00", "-Order 2/7.50"],
            &["Orders", "Something went wrong", "[Retry"],
        ),
    ];
    for (a, b) in pairs {
        assert!(score(a, b) < DEFAULT_MINIMUM_SCORE, "{a:?}: {}", score(a, b));
    }
}

#[test]
fn a_score_is_symmetric_and_one_only_for_the_same_screen() {
    let lines = [
        "Home",
        "Step 1 of 2",
        "[OK",
        "[Cancel",
        "_",
        "_x",
        "-Ada/1",
        "-Bo",
        "*A",
        "=B",
        "=C",
        "Giriş, 你好",
        "…",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut screen =
        || (0..random.usize(..9)).map(|_| lines[random.usize(..lines.len())]).collect::<Vec<_>>();
    for _ in 0..500 {
        let (a, b) = (outline(&screen()), outline(&screen()));
        assert!((a.similarity(&a) - 1.0).abs() < 1e-9, "{a:?}");
        assert!(
            (0.0..=1.0).contains(&a.similarity(&b))
                && (a.similarity(&b) - b.similarity(&a)).abs() < 1e-9,
            "{a:?} {b:?}"
        );
    }
}

#[test]
fn a_secrets_name_is_known_in_any_convention() {
    for name in ["etPasswordConfirm", "api_key", "Card number", "otp-input", "Enter PIN"] {
        assert!(names_a_secret(name), "{name}");
    }
    for name in ["email", "shipping", "Discard", "Şehir"] {
        assert!(!names_a_secret(name), "{name}");
    }
}
