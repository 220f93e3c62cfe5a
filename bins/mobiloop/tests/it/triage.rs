use std::fs;

use mobiloop_testkit::Harness;
use serde_json::Value;

const CRASH: &str = "E/AndroidRuntime( 7): FATAL EXCEPTION: main
E/AndroidRuntime( 7): Process: com.example.app, PID: 7
E/AndroidRuntime( 7): java.lang.IllegalStateException: no cart for ada@mail.dev
E/AndroidRuntime( 7): \tat com.example.app.Cart.total(Cart.kt:2)
";

/// The exit code and what was printed.
fn mobiloop(harness: &Harness, arguments: &[&str]) -> (i32, String) {
    let output = harness.command(env!("CARGO_BIN_EXE_mobiloop")).args(arguments).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn triage_reads_a_log_from_outside_the_workspace_and_shows_the_source() {
    let harness = Harness::new(Vec::new());
    harness.write("src/Cart.kt", "package com.example.app\nfun total() = cart!!.sum()\n");
    fs::write(harness.outside().join("crash.log"), CRASH).unwrap();
    let (code, text) = mobiloop(&harness, &["triage", "../crash.log"]);
    assert_eq!(code, 1);
    insta::assert_snapshot!(text, @r"
    app_bug: The app crashed at Cart.kt:2: java.lang.IllegalStateException: no cart for [REDACTED_EMAIL]

      src/Cart.kt:2
       1| package com.example.app
      >2| fun total() = cart!!.sum()

      at Cart.total(Cart.kt:2)
      (log line 1)

    Next: Fix the exception in the app's code, rebuild and run again.
    ");
    assert!(!harness.runtime.store().dir().exists());
}

#[test]
fn triage_tells_its_endings_apart_by_exit_code_and_prints_one_json_line() {
    let harness = Harness::new(Vec::new());
    harness.write("crash.log", CRASH);
    harness.write("empty.log", "");
    harness.write(".env", "error: KEY=1\n");
    let cases = [
        (&["crash.log", "--package", "com.example.app"][..], 1, "/status", "app_bug"),
        (&["crash.log", "--package", "com.other.mail"], 0, "/status", "passed"),
        (&["empty.log"], 5, "/outcome", "could_not_check"),
        (&["absent.log"], 2, "/error/code", "not_found"),
        (&[".env"], 6, "/error/code", "refused"),
        (&["crash.log", "--package", "a b"], 64, "/error/code", "invalid_argument"),
    ];
    for (arguments, expected_code, field, expected) in cases {
        let (code, text) = mobiloop(&harness, &[&["triage", "--json"], arguments].concat());
        let reply: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(
            (code, reply.pointer(field).unwrap().as_str(), text.lines().count()),
            (expected_code, Some(expected), 1)
        );
    }
}

#[test]
fn audit_passes_a_reported_run_until_its_report_is_edited() {
    let harness = Harness::new(Vec::new());
    assert_eq!(mobiloop(&harness, &["audit"]).0, 5);
    harness.write("crash.log", CRASH);
    mobiloop(
        &harness,
        &["call", "verify.assert_no_crash_in_logcat", r#"{"logPath": "crash.log"}"#],
    );
    let report: Value =
        serde_json::from_str(&mobiloop(&harness, &["call", "loop.generate_report", "--json"]).1)
            .unwrap();
    let path = report["reportPath"].as_str().unwrap();
    let markdown = harness.read(path);
    let field = |name| markdown.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    let arguments = ["audit", field("- Run: "), "--head", field("- Ledger head: ")];

    let (code, text) = mobiloop(&harness, &arguments);
    assert!(code == 0 && text.starts_with("intact") && text.contains(": failed\n"), "{text}");
    fs::write(path, markdown.replace("failed", "passed")).unwrap();
    let (code, text) = mobiloop(&harness, &arguments);
    assert!(code == 1 && text.contains("mobiloop-report.md was changed"), "{text}");
}
