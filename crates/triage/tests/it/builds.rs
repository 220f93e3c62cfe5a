//! Compilers, linters and test runners.

use mobiloop_outcome::{Code, Outcome, Status};
use mobiloop_triage::{build_log, failed_build_log, junit_failures};

use crate::{APP, any, assert_gists, crash};

fn gradle(output: &str, explanation: &str) -> String {
    format!(
        "{output}\n\nFAILURE: Build failed with an exception.\n\n* What went wrong:\n{explanation}\n\n* Try:\n> Run with --info\n\nBUILD FAILED in 5s\n"
    )
}

#[test]
fn each_compilers_first_error_has_its_file_and_line() {
    let in_gradle = [
        (
            "Cart.kt:7",
            "w: file:///s/Old.kt:1:1 Deprecated\ne: file:///C:/My%20App/Cart.kt:7:3 Unresolved reference 'x'.",
        ),
        ("Cart.kt:7", "e: /s/Cart.kt: (7, 3): Unresolved reference: x"),
        ("Cart.kt:7", "e: [ksp] /s/Cart.kt:7: An entity must have a key"),
        ("Cart.java:7", "C:\\My App\\Cart.java:7: error: cannot find symbol"),
        ("Cart.java:7", "/s/Cart.java:7: エラー: シンボルを見つけられません"),
        ("Login.screen:7", "/s/Login.screen:7: error: unknown action"),
        (
            "cart.xml:7",
            "     ERROR: /s/res/layout/cart.xml:7:9-33:20: AAPT: error: resource not found.",
        ),
        (
            "cart.xml:7",
            "     com.example.app-main-5:/layout/cart.xml:7: error: attribute not found.",
        ),
        (
            "AndroidManifest.xml:7",
            "/s/AndroidManifest.xml:7:5-20:19 Error:\n\tandroid:exported needs to be specified",
        ),
        ("Cart.kt:7", "/s/Cart.kt:7: Error: Call requires API level 26 [NewApi]"),
        (
            "cart.dart:7",
            "Running Gradle task 'assembleDebug'...      lib/cart.dart:7:3: Error: Expected ';'",
        ),
        ("cart.cpp:7", "C/C++: /s/cart.cpp:7:3: fatal error: 'x.h' file not found"),
        ("build.gradle:7", "* Where:\nBuild file '/s/app/build.gradle' line: 7"),
    ];
    for (place, output) in in_gradle {
        assert_gists(&[(
            &format!("app_bug {place}"),
            &gradle(output, "Execution failed for task ':app:build'."),
        )]);
    }
    assert_gists(&[
        ("app_bug Cart.tsx:7", "src/Cart.tsx(7,3): error TS2339: No such property."),
        (
            "app_bug Cart.tsx:7",
            "\x1b[96msrc/Cart.tsx\x1b[0m:7:3 - \x1b[91merror\x1b[0m TS2339: No such property.",
        ),
        (
            "app_bug Cart.tsx:7",
            "/s/Old.tsx\n  1:1  warning  Unused  no-unused\n\n/s/Cart.tsx\n  7:3  error  'x' is not defined  no-undef\n",
        ),
        (
            "app_bug cart.dart:7",
            "   info • Use const • lib/old.dart:1:1 • prefer_const\n  error • Undefined name 'x' • lib/cart.dart:7:3 • undefined\n2 issues found. (ran in 1s)",
        ),
        (
            "app_bug cart.dart:7",
            "  error - cart.dart:7:3 - Undefined name 'x'. - undefined_identifier",
        ),
        (
            "app_bug a.test.js:7",
            "FAIL a.test.js\n  ÔùÅ Console\n  ÔùÅ adds\n    boom\n      at f (a.test.js:7:3)",
        ),
        ("app_bug Cart.js:7", " ERROR  SyntaxError: /s/Cart.js: Unexpected token (7:3)"),
        (
            "app_bug Cart.js:7",
            "error: Error: Unable to resolve module ./x from /s/Cart.js: \n\nNone of these files exist:\n  6 | a\n> 7 | import './x'",
        ),
        (
            "app_bug Cart.swift:7",
            "/s/Cart.swift:7:3: error: cannot find 'x' in scope\n** BUILD FAILED **",
        ),
        (
            "app_bug Cart.swift:7",
            "[09:25:10]: ▸ ❌  /s/Cart.swift:7:3: cannot find 'x' in scope\n** ARCHIVE FAILED **",
        ),
        (
            "app_bug Cart.swift:7",
            "Failed to build iOS app\nSwift Compiler Error (Xcode): Cannot find 'x' in scope\n/s/Cart.swift:7:3\n",
        ),
        (
            "app_bug Podfile:7",
            "[!] Invalid `Podfile` file: undefined method `x'.\n\n #  from /s/ios/Podfile:7",
        ),
    ]);
}

#[test]
fn each_runners_failed_test_has_its_name_message_and_place() {
    let cases = [
        (
            "CartTest > adds",
            "java.lang.AssertionError",
            "CartTest > adds FAILED\n    java.lang.AssertionError at CartTest.kt:7\n",
        ),
        (
            "CartTest > adds()",
            "org.opentest4j.AssertionFailedError: 1",
            "CartTest > adds() FAILED\n    org.opentest4j.AssertionFailedError: 1\n        at app//org.junit.Assert.fail(Assert.java:1)\n        at app//com.example.CartTest.adds(CartTest.kt:7)",
        ),
        (
            "Cart › adds",
            "expect(a).toBe(b) Expected: 2",
            "FAIL src/Cart.test.ts\n  ● Console\n  ● Cart › adds\n\n    expect(a).toBe(b)\n\n    Expected: 2\n\n      at x (node_modules/a/b.js:1:1)\n      at Object.toBe (src/Cart.test.ts:7:3)\n  ● Cart › adds\n",
        ),
        (
            "adds",
            "Expected: <2>",
            "00:01 +0 -1: /s/test/cart_test.dart: adds [E]\n  Expected: <2>\n  package:matcher/src/expect.dart 1:1  expect\n  test/cart_test.dart 7:3  main.<fn>\n",
        ),
        (
            "adds",
            "Expected: one widget",
            "══╡ EXCEPTION CAUGHT BY FLUTTER TEST FRAMEWORK ╞══\nThe following TestFailure was thrown running a test:\nExpected: one widget\n#4      main.<anonymous closure> (file:///s/test/cart_test.dart:7:3)\n00:01 +0 -1: adds [E]\n  Test failed.",
        ),
        (
            "-[Shop.CartTests testAdds]",
            "XCTAssertEqual failed",
            "/s/CartTests.swift:7: error: -[Shop.CartTests testAdds] : XCTAssertEqual failed\nTest Case '-[Shop.CartTests testAdds]' failed (0.1 seconds).",
        ),
        (
            "adds()",
            "Expectation failed",
            "✘ Test adds() recorded an issue at CartTests.swift:7:3: Expectation failed",
        ),
    ];
    for (name, message, log) in cases {
        let triage = any(log);
        let [test] = &triage.failed_tests[..] else { panic!("{triage:?}") };
        assert_eq!(
            (&*test.name, test.line, triage.diagnostics[0].line, triage.status),
            (name, Some(7), Some(7), Status::AppBug)
        );
        assert!(test.message.as_ref().unwrap().starts_with(message), "{test:?}");
    }
}

#[test]
fn a_broken_machine_or_network_is_told_from_a_broken_project() {
    let resolve = "Execution failed for task ':app:checkDebugAarMetadata'.\n> Could not resolve all files for configuration ':app:runtime'.\n   >";
    assert_gists(&[
        (
            "external_dependency",
            &gradle(
                "",
                &format!(
                    "{resolve} Could not GET 'https://repo.example.com/a.pom'.\n      > Read timed out"
                ),
            ),
        ),
        (
            "app_bug",
            &gradle(
                "Connection reset, retrying",
                &format!("{resolve} Could not find com.example:nothing:1.0."),
            ),
        ),
        (
            "environment_missing",
            &gradle(
                "* Where:\nBuild file '/s/build.gradle' line: 1",
                "A problem occurred evaluating root project.\n> SDK location not found.",
            ),
        ),
        (
            "environment_missing",
            &gradle(
                "",
                "Execution failed for task ':app:compileDebugJavaWithJavac'.\n> error: invalid source release: 21",
            ),
        ),
        ("environment_missing", &gradle("", "25.0.1")),
        (
            "environment_missing",
            &gradle("", "Execution failed for task ':app:mergeDex'.\n> No space left on device"),
        ),
        (
            "unknown_failure",
            &gradle("", "Execution failed for task ':custom'.\n> It went sideways"),
        ),
        (
            "app_bug Cart.kt:7",
            &gradle(
                "e: file:///s/Cart.kt:7:3 Unresolved reference: UnknownHostException",
                "Compilation error",
            ),
        ),
        (
            "environment_missing",
            "ERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH.",
        ),
        ("environment_missing", "> shop@1.0.0 test\n> jest\n\nsh: 1: jest: not found"),
        ("external_dependency", "npm error code ENOTFOUND\nnpm error network request failed"),
        ("app_bug", "npm ERR! code ERESOLVE"),
        (
            "environment_missing",
            "/s/Debug.xcconfig:2: error: could not find included file 'Generated.xcconfig'\n** BUILD FAILED **",
        ),
        (
            "environment_missing",
            "/s/Shop.xcodeproj: error: Signing for \"Shop\" requires a development team.\n** BUILD FAILED **",
        ),
        (
            "environment_missing",
            "xcodebuild: error: Unable to find a destination matching the provided destination specifier:",
        ),
        ("app_bug", "Undefined symbols for architecture arm64:\n** BUILD FAILED **"),
        (
            "app_bug",
            "Analyzing dependencies\n[!] CocoaPods could not find compatible versions for pod \"Firebase\":",
        ),
        (
            "external_dependency",
            "Analyzing dependencies\n[!] CDN: trunk URL couldn't be downloaded: https://cdn.example.com Response: Timeout was reached",
        ),
    ]);
}

#[test]
fn a_build_passes_only_on_its_own_last_word() {
    assert_gists(&[
        (
            "passed",
            "e: Daemon compilation failed: null\njava.lang.Exception: caches\n\tat a.B.c(B.kt:1)\nCompilation failed, using fallback\nBUILD SUCCESSFUL in 1s",
        ),
        (
            "passed",
            &format!(
                "{}Retrying Gradle Build: #1\n✓ Built build/app/outputs/app.apk",
                gradle("", "Connection reset")
            ),
        ),
        (
            "passed",
            "console.error\n    Error: connect ECONNREFUSED\nPASS a.test.ts\nTests:       3 passed, 3 total",
        ),
        ("passed", "Pod installation complete!\n[!] Unable to read the license file `LICENSE`"),
        (
            "app_bug Cart.tsx:7",
            "src/Cart.tsx(7,3): error TS2339: No such property.\nBUILD SUCCESSFUL in 1s",
        ),
        ("app_bug", "CartTest > adds FAILED\nBUILD SUCCESSFUL in 1s"),
        ("app_bug Cart.kt:42", &format!("✓ Built build/app/outputs/app.apk\n{}", crash(APP, 1))),
    ]);
    for cut in [
        "> Task :app:preBuild",
        "** CLEAN SUCCEEDED **\nCompileC a.o a.m",
        "Done writing bundle output\n> Task :app:package",
        "Dear all,",
        "",
    ] {
        assert_eq!(any(cut).outcome, Outcome::CouldNotCheck, "{cut}");
    }
    for log in ["BUILD SUCCESSFUL in 1s", ""] {
        let triage = failed_build_log(log.as_bytes(), Vec::new()).unwrap();
        assert_eq!((triage.outcome, triage.status), (Outcome::Failed, Status::UnknownFailure));
    }
}

#[test]
fn powershells_wrapping_is_undone() {
    let log = [
        "./gradlew : e: file:///C:/src/",
        "app/Cart.kt:17:3 Unresolved ",
        "reference: total",
        "At line:1 char:1",
        "+ ./gradlew build > log.txt",
        "+ ~~~~~~~~~~~~~~~~~~~~~~~~~",
        "    + CategoryInfo          : ",
        "   NotSpecified: RemoteExcept ",
        " ",
        "e: file:///C:/src/app/Pay.kt:1",
        "23:3 Type mismatch",
        "BUILD FAILED in 1s",
    ];
    let triage = build_log(log.join("\r\n").as_bytes()).unwrap();
    let shown: Vec<_> = triage.diagnostics.iter().map(ToString::to_string).collect();
    assert_eq!(
        shown,
        [
            "C:/src/app/Cart.kt:17: Unresolved reference: total",
            "C:/src/app/Pay.kt:123: Type mismatch"
        ]
    );
}

#[test]
fn thousands_of_errors_give_a_short_answer_that_counts_the_rest() {
    let errors: String = (1..=8000)
        .map(|line| {
            format!(
                "/s/app/src/main/java/com/example/Cart.java:{line}: error: {}\n",
                "bad ".repeat(90)
            )
        })
        .collect();
    let triage = any(&gradle(&errors, &errors));
    assert_eq!(
        (triage.diagnostics[0].line, triage.diagnostics.len() + triage.omitted),
        (Some(1), 8000)
    );
    assert!(serde_json::to_string(&triage).unwrap().len() < 1600);
}

#[test]
fn junit_files_give_their_failures_and_errors() {
    let xml = r#"<?xml version="1.0"?><testsuite name="s" timestamp="2026-05-11T08:41:51">
  <testcase name="passes" classname="com.example.CartTest"/>
  <testcase name="waits" classname="com.example.CartTest"><skipped/></testcase>
  <testcase name="adds" classname="com.example.CartTest"><failure message="expected:&lt;2&gt;">java.lang.AssertionError
	at org.junit.Assert.fail(Assert.java:89)
	at com.example.CartTest.&lt;init&gt;(CartTest.kt:7)
</failure></testcase>
  <testcase name="pays" classname="com.example.CartTest"><error><![CDATA[boom]]></error></testcase>
</testsuite>"#;
    let failures = junit_failures(xml.as_bytes()).unwrap();
    let shown: Vec<_> = failures
        .iter()
        .map(|test| (&*test.name, test.message.as_deref(), test.file.as_deref(), test.line))
        .collect();
    assert_eq!(
        shown,
        [
            ("CartTest > adds", Some("expected:<2>"), Some("com/example/CartTest.kt"), Some(7)),
            ("CartTest > pays", Some("boom"), None, None)
        ]
    );
    assert_eq!(
        failed_build_log(&b"BUILD FAILED"[..], failures).unwrap().likely_root_cause,
        "Test failed: CartTest > adds (and 1 more)"
    );
    for bad in ["", "<html/>", xml.trim_end_matches("</testsuite>")] {
        assert_eq!(junit_failures(bad.as_bytes()).unwrap_err().code, Code::InvalidArgument);
    }
}
