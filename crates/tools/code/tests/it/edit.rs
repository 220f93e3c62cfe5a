use std::fs;

use mobiloop_outcome::Code;
use serde_json::{Value, json};

use crate::{folder, git, repository, utf16};

fn change(path: &str, old: &str, new: &str) -> Value {
    json!({"path": path, "oldText": old, "newText": new})
}

#[tokio::test]
async fn creates_a_file_but_never_overwrites_one() {
    let project = folder(&[]);
    let create = json!({"path": "lib/a.dart", "newText": "one\n"});
    assert_eq!(
        project.ok("code.edit_file", create.clone()).await,
        json!({"path": "lib/a.dart", "created": true})
    );
    assert_eq!(project.error("code.edit_file", create).await.code, Code::Precondition);
    project.ok("code.edit_file", change("lib/a.dart", "one", "")).await;
    assert_eq!(project.read("lib/a.dart"), "\n");
}

#[tokio::test]
async fn text_must_occur_once_unless_all_are_meant() {
    let project = folder(&[("a.kt", "val count = 1\nprint(x)\nprint(x)\naaa\n")]);
    let error = project.error("code.edit_file", change("a.kt", "print(x)", "y")).await;
    assert_eq!((error.code, &error.details["lines"]), (Code::Ambiguous, &json!([2, 3])));
    assert_eq!(
        project.error("code.edit_file", change("a.kt", "aa", "b")).await.code,
        Code::Ambiguous
    );
    let error = project.error("code.edit_file", change("a.kt", "val  count = 1", "y")).await;
    assert!(error.next.unwrap().starts_with("Line 1 is close"));

    let all = json!({"path": "a.kt", "oldText": "(x)", "newText": "(y)", "replaceAll": true});
    assert_eq!(project.ok("code.edit_file", all).await["replacements"], 2);
    assert_eq!(project.read("a.kt"), "val count = 1\nprint(y)\nprint(y)\naaa\n");
}

#[tokio::test]
async fn a_file_keeps_its_line_ends_and_encoding() {
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(&text.replace('\n', "\r\n")),
        |text| [text.as_bytes(), b"caf\xe9"].concat(),
    ];
    for saved in forms {
        let project = folder(&[]);
        let path = project.write("a.txt", saved("a\nb\nc\n"));
        project.ok("code.edit_file", change("a.txt", "a\nb", "A\nnew\nb")).await;
        assert_eq!(fs::read(path).unwrap(), saved("A\nnew\nb\nc\n"));
    }
}

const SECRETS: &str = "val apiKey = \"abcd1234efgh\"\nval password = \"hunter22\"\n";

#[tokio::test]
async fn a_marker_in_an_edit_stands_for_the_value_it_hid() {
    let project = folder(&[("a.kt", SECRETS)]);
    let (key, password) =
        ("val apiKey = \"[REDACTED_SECRET]\"\n", "val password = \"[REDACTED_SECRET]\"\n");
    project
        .ok(
            "code.edit_file",
            change("a.kt", &format!("{key}{password}"), &format!("{password}{key}")),
        )
        .await;
    project.ok("code.edit_file", change("a.kt", key, &format!("private {key}"))).await;
    assert_eq!(
        project.read("a.kt"),
        "val password = \"hunter22\"\nprivate val apiKey = \"abcd1234efgh\"\n"
    );
}

#[tokio::test]
async fn no_edit_writes_a_marker_or_reveals_a_secret() {
    let project = folder(&[("a.kt", SECRETS)]);
    for (arguments, code) in [
        (
            json!({"path": "copy.kt", "newText": "val apiKey = \"[REDACTED_SECRET]\""}),
            Code::Refused,
        ),
        (change("a.kt", "apiKey", "shown"), Code::Refused),
        (
            change("a.kt", "apiKey = \"[REDACTED_SECRET]\"", "x = \"[REDACTED_SECRET]\""),
            Code::Refused,
        ),
        (change("a.kt", "apiKey = \"[RED", "x"), Code::InvalidArgument),
        (change("a.kt", "\"abcd", "x"), Code::NotFound),
    ] {
        assert_eq!(
            project.error("code.edit_file", arguments.clone()).await.code,
            code,
            "{arguments}"
        );
    }
    assert_eq!(project.read("a.kt"), SECRETS);
}

#[tokio::test]
async fn a_mainline_branch_is_not_changed() {
    let project = repository(&[("a.txt", "a\n"), ("app/b.txt", "b\n")]);
    git(&project, "checkout --quiet -b main");
    let patch = json!({"patch": "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+b\n"});
    assert_eq!(project.error("code.apply_patch", patch.clone()).await.code, Code::Refused);
    let tracked =
        project.sibling(mobiloop_tools_code::tools(), &[("MOBILOOP_WORKSPACE_ROOT", "app")]);
    assert_eq!(
        tracked.error("code.edit_file", change("b.txt", "b", "c")).await.code,
        Code::Refused
    );

    project.write("scratch/c.txt", "c");
    let untracked =
        project.sibling(mobiloop_tools_code::tools(), &[("MOBILOOP_WORKSPACE_ROOT", "scratch")]);
    untracked.ok("code.edit_file", change("c.txt", "c", "d")).await;
    project.ok("code.create_branch", json!({"branchName": "feature/ai-fix"})).await;
    project.ok("code.apply_patch", patch).await;
}

#[tokio::test]
async fn parallel_edits_of_one_file_are_all_kept() {
    let project =
        folder(&[("a.txt", &(0..20).map(|line| format!("<{line}>\n")).collect::<String>())]);
    let mut edits = tokio::task::JoinSet::new();
    for line in 0..20 {
        let project = project.clone();
        edits.spawn(async move {
            project.ok("code.edit_file", change("a.txt", &format!("<{line}>"), "done")).await
        });
    }
    edits.join_all().await;
    assert_eq!(project.read("a.txt"), "done\n".repeat(20));
}
