use mobiloop_outcome::Code;
use mobiloop_source_analysis::{Options, analyze};

use crate::flutter::LOGIN;
use crate::{App, screens};

const LAYOUT: &str = "<LinearLayout>\n<TextView android:text=\"@string/a\"/>\n</LinearLayout>";
const SAMPLES: [(&str, &str); 8] = [
    ("lib/main.dart", LOGIN),
    ("res/layout/main.xml", LAYOUT),
    (
        "res/values/strings.xml",
        "<resources>\n<string name=\"a\">Grüße\n dir \\u263A</string>\n</resources>",
    ),
    ("en.lproj/L.strings", "// note\n\"key\" = \"Tür \\U00e9\";\n"),
    (
        "A.swift",
        "struct AScreen: View {\n var body: some View { NavigationLink(\"key\") { AScreen() }.sheet(isPresented: $a) { Text(\"\\(b)\") } }\n}",
    ),
    (
        "A.kt",
        "@Composable\nfun BScreen(on: @Composable () -> Unit) {\n NavHost(c, \"a\") { composable(\"a/{b}\") { BScreen { c.navigate(\"a/$b\") } } }\n}",
    ),
    (
        "App.tsx",
        "export default () => <S.Navigator>\n<S.Screen name='a'>{() => <Text>\n One\n two &amp; {n}</Text>}</S.Screen></S.Navigator>;",
    ),
    ("package.json", "{\"dependencies\": {\"expo\": \"1\"}}"),
];

#[test]
fn line_ends_and_encodings_do_not_change_the_result() {
    let found = |save: fn(&str) -> Vec<u8>| {
        serde_json::to_value(App::new(&SAMPLES.map(|(path, text)| (path, save(text)))).analyze())
            .unwrap()
    };
    let clean = found(|text| text.into());
    assert!(
        ["Grüße dir ☺", "Tür é", "One two & {n}"]
            .iter()
            .all(|text| clean.to_string().contains(text)),
        "{clean}"
    );
    assert_eq!(found(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), clean);
    assert_eq!(
        found(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        clean
    );
}

#[test]
fn damaged_files_never_fail_the_analysis() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..60 {
        let damaged = SAMPLES.map(|(path, text)| {
            let mut bytes = text.as_bytes().to_vec();
            for _ in 0..random.usize(1..6) {
                let start = random.usize(..bytes.len());
                let end = (start + random.usize(..12)).min(bytes.len());
                bytes.splice(start..end, [random.choice(*b"{}()<>\"'\\$@.,/\xff\n").unwrap()]);
            }
            (path, bytes)
        });
        let app = App::new(&damaged);
        assert!(app.analyze().screens.iter().all(|screen| screen.source.line > 0));
        assert!(
            crate::all(&app.plan("login")).all(|scenario| scenario.steps[0]["action"] == "open")
        );
    }
}

#[test]
fn what_cannot_be_read_whole_is_named_and_the_rest_is_still_found() {
    let deep = format!(
        "class DeepPage extends StatelessWidget {{ build(c) => {}{}; }}",
        "Box(child: ".repeat(3_000),
        ")".repeat(3_000)
    );
    let found = App::new(&[
        ("lib/deep.dart", deep),
        ("lib/huge.dart", "// Widget\n".repeat(200_000)),
        ("lib/l10n/app_en.arb", "{\"cut".to_owned()),
        ("res/layout/deep.xml", "<a>".repeat(50_000)),
    ])
    .analyze();
    assert_eq!(screens(&found), ["DeepPage"]);
    let expected = [
        "1 file left out as too large: lib/huge.dart",
        "1 file left out as unreadable or malformed: lib/l10n/app_en.arb",
        "2 files only partly parsed: res/layout/deep.xml, lib/deep.dart",
    ];
    assert_eq!(found.limitations[..3], expected);
}

#[test]
fn names_that_refer_to_each_other_in_a_circle_end() {
    let dart = "const a = b + b; const b = a + a;
      class APage extends BPage { build(c) => Column(children: [Text(a), Part(), Part()]); }
      class BPage extends APage {}
      class LoopPage extends StatelessWidget { build(c) => Part(); }
      class Part extends StatelessWidget { f() => f(); build(c) => Column(children: [Part(), TextButton(onPressed: f, child: Text('Go'))]); }";
    let app = App::new(&[
        ("lib/a.dart", dart),
        ("package.json", "\"expo\""),
        ("a/index.ts", "export * from '../b';"),
        ("b/index.ts", "export * from '../a';"),
        (
            "App.tsx",
            "import { X } from './a'; const Y = Y; export default () => <S.Screen name='x' component={X}><Y /></S.Screen>;",
        ),
    ]);
    assert_eq!(screens(&app.analyze()), ["LoopPage", "x"]);
    assert_eq!(app.plan("").scenarios.len(), 2);
}

#[test]
fn tests_are_read_only_when_asked_for_and_dependencies_never() {
    let page = |name: &str| format!("class {name} extends StatelessWidget {{}}");
    let app = App::new(&[
        ("test/a.dart", page("TestPage")),
        ("node_modules/b.dart", page("OtherPage")),
        (".hidden/c.dart", page("DotPage")),
    ]);
    assert_eq!(screens(&app.analyze()), [""; 0]);
    assert_eq!(
        screens(&app.with(true, |config, options| analyze(&config.workspace, options).unwrap())),
        ["TestPage"]
    );
}

#[test]
fn a_cancelled_analysis_is_an_error_and_not_a_short_result() {
    let error = App::new(&SAMPLES).with(false, |config, options| {
        analyze(&config.workspace, &Options { is_cancelled: &|| true, ..*options }).unwrap_err()
    });
    assert_eq!(error.code, Code::Cancelled);
}

#[test]
fn names_from_the_app_stay_text_in_the_page() {
    let page = App::new(&[(
        "App.tsx",
        "const A = () => <S.Screen name='\"]|<b>```' component={Other} />;",
    )])
    .analyze()
    .markdown();
    assert!(page.contains("s0[\"#34;#93;#124;#60;b#62;#96;#96;#96;\"]"), "{page}");
    assert!(!page.contains("<b>") && page.matches("```").count() == 2);
}

#[test]
fn quotes_signs_and_escapes_stay_in_a_text_in_every_language() {
    let files = [
        (
            "a.dart",
            r#"class A extends StatelessWidget { build(c) => Text('It\'s "5" \$ \u{e9}, a\\b'); }"#,
        ),
        (
            "b.dart",
            r#"class B extends StatelessWidget { build(c) => Text(r"""It's "5" $ é, a\b"""); }"#,
        ),
        ("a.kt", r#"@Composable fun A() { Text("It's \"5\" $ \u00e9, a\\b") }"#),
        (
            "a.java",
            r#"class A extends Activity { void f() { a.setText("It's \"5\" $ " + "\u00e9, a\\b"); } }"#,
        ),
        (
            "a.swift",
            r#"struct A: View { var body: some View { Text("It's \"5\" $ \u{e9}, a\\b") } }"#,
        ),
        ("a.tsx", r#"const A = () => <Text>{`It's "5" $ \u00e9, a\\b`}</Text>;"#),
    ];
    for file in files {
        assert_eq!(
            crate::texts(&App::new(&[file]).analyze()),
            [r#"It's "5" $ é, a\b"#],
            "{}",
            file.0
        );
    }
}
