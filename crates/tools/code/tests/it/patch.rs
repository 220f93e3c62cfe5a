use std::fs;

use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

use crate::{folder, git, repository};

async fn apply(project: &Harness, patch: &str) -> Value {
    project.ok("code.apply_patch", json!({"patch": patch})).await
}

async fn refusal(project: &Harness, patch: &str) -> Code {
    project.error("code.apply_patch", json!({"patch": patch})).await.code
}

async fn patched(content: &str, hunks: &str) -> String {
    let project = folder(&[("a.txt", content)]);
    apply(&project, &format!("--- a/a.txt\n+++ b/a.txt\n{hunks}")).await;
    project.read("a.txt")
}

#[tokio::test]
async fn no_header_reaches_a_guarded_path() {
    let project = folder(&[(".env", "A=1\n"), ("a.md", "a\n")]);
    let edit = "@@ -1 +1 @@\n-A=1\n+A=2\n";
    let create = |name: &str| format!("--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+x\n");
    for patch in [
        "diff --git a/a.md b/b.md\nsimilarity index 100%\ncopy from .env\ncopy to b.md\n"
            .to_owned(),
        "diff --git a/a.md b/b.md\nrename from \".\\145nv\"\nrename to b.md\n".to_owned(),
        format!("--- a/.env\t2027-01-01 00:00:00\n+++ b/.env\t2027-01-01 00:00:00\n{edit}"),
        format!("diff --git a/a.md b/a.md\n--- a/.env\n+++ b/a.md\n{edit}"),
        format!("diff --git a/l b/l\nnew file mode 120000\n{}", create("b/l")),
        "diff --git a/a.md b/a.md\nold mode 100644\nnew mode 120000\n".to_owned(),
        create("\"b/\\056env.prod\""),
        create("b/../outside.txt"),
        create("b/.git/hooks/pre-commit"),
        create("b/.mobiloop/ledger.jsonl"),
        create("b/.mcp.json"),
        create("b/mobiloop.config.json"),
    ] {
        assert_eq!(refusal(&project, &patch).await, Code::Refused, "{patch}");
    }
    assert_eq!(project.read(".env"), "A=1\n");
}

#[tokio::test]
async fn lines_are_applied_exactly_whatever_they_look_like() {
    assert_eq!(
        patched("-- ../old comment\nb\n", "@@ -1,2 +1 @@\n--- ../old comment\n b\n").await,
        "b\n"
    );
    assert_eq!(patched("a\n", "@@ -1 +1,2 @@\n a\n+break  \n").await, "a\nbreak  \n");
    assert_eq!(
        patched("-- a\nb\nc\n", "@@ -1 +1 @@\n--- a\n+++ x\n@@ -3 +3 @@\n-c\n+d\n").await,
        "++ x\nb\nd\n"
    );
}

#[tokio::test]
async fn miscounted_and_misplaced_hunks_find_their_lines() {
    for header in [
        "@@ -2,3 +2,3 @@",
        "@@ -2,1 +2,1 @@",
        "@@ -2,9 +2,7 @@",
        "@@ -90,3 +90,3 @@ fun x()",
        "@@",
        "@@ ... @@",
    ] {
        assert_eq!(
            patched("a\nb\n\nc\nd\n", &format!("{header}\n b\n\n-c\n+C\n\n")).await,
            "a\nb\n\nC\nd\n",
            "{header}"
        );
    }
    assert_eq!(
        patched("x\ny\nx\ny\nx\n", "@@ -4 +4 @@\n-y\n+Y\n@@ -1 +1 @@\n-x\n+X\n").await,
        "X\ny\nx\nY\nx\n"
    );
    assert_eq!(patched("a\nb", "@@ -2 +2,2 @@\n b\n+c\n").await, "a\nb\nc");
}

#[tokio::test]
async fn a_patch_that_does_not_fit_changes_nothing_and_says_where() {
    let project = folder(&[("a.txt", "a\n"), ("b.txt", "x\ny\nx\n")]);
    let first = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n-a\n+A\n--- a/b.txt\n+++ b/b.txt\n";
    let error = project
        .error("code.apply_patch", json!({"patch": format!("{first}@@ -1,2 +1 @@\n x\n-z\n")}))
        .await;
    assert_eq!(error.message, r#"b.txt: hunk 1: it expects "z" at line 2, but finds "y""#);
    assert_eq!(refusal(&project, &format!("{first}@@\n-x\n+X\n")).await, Code::Ambiguous);
    assert_eq!(
        refusal(&project, &format!("{first}@@ -1,3 +1,3 @@\n-x\ny\n-x\n")).await,
        Code::InvalidArgument
    );
    assert_eq!(refusal(&project, "change a to A").await, Code::InvalidArgument);
    assert_eq!(
        refusal(&project, "--- a/b.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n").await,
        Code::Precondition
    );
    assert_eq!(project.read("a.txt"), "a\n");
}

#[tokio::test]
async fn a_patch_is_the_same_however_it_was_saved_or_pasted() {
    let patch =
        "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n-a\n+A\n b\n";
    let coloured: String = patch.lines().map(|line| format!("\x1b[1m{line}\x1b[m\n")).collect();
    for saved in [
        patch.replace('\n', "\r\n"),
        format!("\u{feff}{}", patch.trim_end()),
        format!("The fix:\n- one change\n```diff\n{patch}```\n- done\n"),
        format!("From 1a2b Mon Sep 17\nSubject: x\n---\n a.txt | 2 +-\n\n{patch}-- \n2.39.5\n"),
        patch.replace("a/a", "a").replace("b/a", "a"),
        format!("{patch}  \n"),
        coloured,
    ] {
        for (before, after) in [("a\nb\n", "A\nb\n"), ("\u{feff}a\r\nb\r\n", "\u{feff}A\r\nb\r\n")]
        {
            let project = folder(&[("a.txt", before)]);
            apply(&project, &saved).await;
            assert_eq!(project.read("a.txt"), after, "{saved:?}");
        }
    }
}

#[tokio::test]
async fn a_patch_written_from_masked_text_keeps_the_secrets() {
    let content = "# by ada@mail.dev\npassword=hunter22\nretries=1\n";
    let hunk = "@@ -1,3 +1,3 @@\n # by [REDACTED_EMAIL]\n-password=[REDACTED_SECRET]\n-retries=1\n+retries=2\n+db.password=[REDACTED_SECRET]\n";
    assert_eq!(
        patched(content, hunk).await,
        "# by ada@mail.dev\nretries=2\ndb.password=hunter22\n"
    );

    let project = folder(&[("a.properties", content)]);
    let unmasking = "diff --git a/a.properties b/a.kt\nrename from a.properties\nrename to a.kt\n";
    assert_eq!(refusal(&project, unmasking).await, Code::Refused);
}

#[tokio::test]
async fn files_are_created_renamed_and_deleted() {
    let project = repository(&[
        ("old name.txt", "1\n2\n3\n4\n5\n"),
        ("gone.txt", "x\n"),
        ("icon.png", "\0\0"),
    ]);
    fs::rename(project.root().join("icon.png"), project.root().join("logo.png")).unwrap();
    for gone in ["old name.txt", "gone.txt"] {
        fs::remove_file(project.root().join(gone)).unwrap();
    }
    project.write("lib/yeni ş.txt", "1\n2\n3\n4\nfive\n");
    project.write("empty file.txt", "");
    git(&project, "add --all");
    let (patch, tree) = (git(&project, "diff --staged -M"), git(&project, "write-tree"));
    git(&project, "reset --quiet --hard");

    assert_eq!(apply(&project, &patch).await["touchedPaths"].as_array().unwrap().len(), 6);
    git(&project, "add --all");
    assert_eq!(git(&project, "write-tree"), tree);
}

#[tokio::test]
async fn whatever_git_writes_for_a_change_reproduces_it() {
    const LINES: [&str; 10] =
        ["a", "b", "", " ", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x", "ş  ", "diff --git a/x b/x"];
    let mut random = fastrand::Rng::with_seed(5);
    let mut text = || {
        let end = if random.u8(..5) == 0 { "\r\n" } else { "\n" };
        let lines: Vec<_> =
            (0..random.usize(..14)).map(|_| LINES[random.usize(..LINES.len())]).collect();
        lines.join(end) + if random.u8(..4) == 0 { "" } else { end }
    };
    let files: Vec<_> = (0..150).map(|index| (format!("{index}.txt"), text(), text())).collect();
    let project = repository(
        &files.iter().map(|(name, old, _)| (name.as_str(), old.as_str())).collect::<Vec<_>>(),
    );
    for context in [0, 3] {
        files.iter().for_each(|(name, _, new)| drop(project.write(name, new)));
        let patch = git(&project, &format!("diff --unified={context}"));
        git(&project, "reset --quiet --hard");
        apply(&project, &patch).await;
        for (name, old, new) in &files {
            assert_eq!(&project.read(name), new, "{name} from {old:?}, context {context}");
        }
    }
}

#[tokio::test]
async fn no_mix_of_header_lines_touches_a_guarded_file() {
    const NAMES: [&str; 9] = [
        "a.md",
        "b.md",
        ".env",
        "\"\\056env\"",
        ".ENV\t1",
        "x/../.env",
        "../out",
        ".git/config",
        "/dev/null",
    ];
    const LINES: [&str; 11] = [
        "diff --git a/# b/#",
        "--- a/#\n+++ b/#\n@@ -1 +1 @@\n-1\n+2",
        "--- #\n+++ #\n@@ -0,0 +1 @@\n+2",
        "copy from #\ncopy to #",
        "rename from #\nrename to #",
        "rename from #",
        "copy to #",
        "new file mode 100644",
        "deleted file mode 100644",
        "@@",
        "-1",
    ];
    let guarded =
        [(".env", "1\nPRIVATE\n"), ("../out", "1\nPRIVATE\n"), (".git/config", "1\nPRIVATE\n")];
    let project = folder(&[]);
    let (mut random, mut applied) = (fastrand::Rng::with_seed(6), 0);
    // With no HEAD it would be a broken repository, so it lies in a folder that holds no patched file.
    let guarded = guarded.map(|(path, content)| (path.replace(".git", "sub/.git"), content));
    guarded.iter().for_each(|(path, content)| drop(project.write(path, content)));
    for _ in 0..600 {
        project.write("a.md", "1\n");
        let _ = fs::remove_file(project.root().join("b.md"));
        let lines: Vec<_> =
            (0..random.usize(1..4)).map(|_| LINES[random.usize(..LINES.len())]).collect();
        let mut name = || {
            NAMES[if random.bool() { random.usize(..2) } else { random.usize(..NAMES.len()) }]
                .replace(".git", "sub/.git")
        };
        let patch: String =
            lines.join("\n").chars().map(|c| if c == '#' { name() } else { c.into() }).collect();
        applied += usize::from(
            project.call("code.apply_patch", json!({"patch": patch})).await.result.is_ok(),
        );
        for (path, content) in &guarded {
            assert_eq!(&project.read(path), content, "{patch}");
        }
        for public in ["a.md", "b.md"] {
            assert!(
                !fs::read_to_string(project.root().join(public))
                    .unwrap_or_default()
                    .contains("PRIVATE"),
                "{patch}"
            );
        }
    }
    assert!(applied > 10, "some mixes must be valid patches");
}

#[tokio::test]
async fn a_large_patch_with_drifting_hunks_applies() {
    let old: String = (0..100_000).map(|line| format!("{line:040}\n")).collect();
    let hunks: String = (0..100_000)
        .step_by(2)
        .map(|line| format!("@@ -{} +1 @@\n-{line:040}\n+x\n", line * 2 + 9))
        .collect();
    assert_eq!(patched(&old, &hunks).await.matches("x\n").count(), 50_000);
}
