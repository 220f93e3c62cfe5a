use serde_json::{Value, json};

use crate::{folder, utf16};

async fn results(files: &[(&str, &str)], arguments: Value) -> Value {
    folder(files).ok("code.search_code", arguments).await["results"].take()
}

#[tokio::test]
async fn a_query_is_a_regex_or_plain_text_and_never_an_option() {
    let files = [("a.dart", "run --version\nLogin(this.password);\nclass LoginScreen {\n")];
    for (query, found) in [
        ("--version", "a.dart:1:5:run --version"),
        ("Login(this.password)", "a.dart:2:1:Login(this.password);"),
        ("Login(this", "a.dart:2:1:Login(this.password);"),
        (r"^class \w+Screen", "a.dart:3:1:class LoginScreen {"),
    ] {
        assert_eq!(results(&files, json!({"query": query})).await, json!([found]), "{query}");
    }
    assert_eq!(results(&files, json!({"query": "L.gin", "literal": true})).await, json!([]));
    assert_eq!(
        results(&files, json!({"query": "RUN", "ignoreCase": true})).await[0],
        "a.dart:1:1:run --version"
    );
}

#[tokio::test]
async fn many_hits_give_the_first_ones_in_order_and_say_so() {
    let project = folder(&[]);
    for file in 0..40 {
        project.write(
            &format!("lib/{file:02}.dart"),
            "hit\n".repeat(if file < 3 { 1 } else { 10_000 }),
        );
    }
    let found = project.ok("code.search_code", json!({"query": "hit", "maxResults": 3})).await;
    assert_eq!(
        found["results"],
        json!(["lib/00.dart:1:1:hit", "lib/01.dart:1:1:hit", "lib/02.dart:1:1:hit"])
    );
    assert_eq!(found["truncated"], true);
}

#[tokio::test]
async fn context_is_the_same_however_the_file_was_saved() {
    let project = folder(&[("crlf.txt", "\u{feff}a\r\nb\r\nc\r\nd\r\n"), ("data.bin", "b\n\0")]);
    project.write("wide.txt", utf16("a\r\nb\r\nc\r\nd"));
    let found = project.ok("code.search_code", json!({"query": "^b$", "context": 1})).await;
    assert_eq!(found["results"], json!(["1-a\ncrlf.txt:2:1:b\n3-c", "1-a\nwide.txt:2:1:b\n3-c"]));
}

#[tokio::test]
async fn a_long_line_is_cut_around_its_hit() {
    let line = format!("{0}needle{0}", "é".repeat(5000));
    let found = results(&[("a.js", &line)], json!({"query": "needle"})).await;
    let shown = found[0].as_str().unwrap();
    assert!(
        shown.starts_with("a.js:1:10001:…é") && shown.contains("needle") && shown.len() < 300,
        "{shown}"
    );
}

#[tokio::test]
async fn a_secret_is_masked_and_cannot_be_guessed() {
    let files =
        [("a.kt", "val apiKey = \"abcd1234efgh\"\n"), ("android/key.properties", "apiKey=1")];
    assert_eq!(
        results(&files, json!({"query": "apiKey.*"})).await,
        json!(["a.kt:1:5:val apiKey = \"[REDACTED_SECRET]\""])
    );
    for guess in ["abcd", r#"= "(a|\[)"#, r#"= "(a|$)"#, r#"= "(a|(?-u:\xff))"#, r#"".{12}""#] {
        assert_eq!(results(&files, json!({"query": guess})).await, json!([]), "{guess}");
    }
}
