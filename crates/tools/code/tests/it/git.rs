use mobiloop_outcome::Code;
use serde_json::json;

use crate::{git, github_token, repository};

#[tokio::test]
async fn a_diff_names_forbidden_and_untracked_files_but_shows_no_secret() {
    let project = repository(&[
        (".env", "A=old\n"),
        ("[a].properties", "storePassword=old-one\n"),
        ("a.kt", "val token = read()\n"),
    ]);
    project.write(".env", "A=new\n");
    project.write("[a].properties", "storePassword=new-one\n");
    project.write("a.kt", "val token = load()\n");
    project.write("new.txt", "");
    let changes = project.ok("code.git_diff", json!({})).await;
    let diff = changes["diff"].as_str().unwrap();
    assert!(
        diff.contains("+storePassword=[REDACTED_SECRET]\n")
            && diff.contains("+val token = load()\n"),
        "{diff}"
    );
    assert!(!diff.contains("A=") && !diff.contains("-one"), "{diff}");
    assert_eq!(
        (&changes["withheld"], &changes["untracked"]),
        (&json!([".env"]), &json!(["new.txt"]))
    );

    assert_eq!(project.ok("code.git_diff", json!({"paths": [":(top)*env"]})).await["diff"], "");
    assert_eq!(
        project.error("code.git_diff", json!({"stagged": true})).await.next.unwrap(),
        "Did you mean staged?"
    );
}

#[tokio::test]
async fn a_long_diff_starts_at_its_head_and_says_that_it_is_cut() {
    let project = repository(&[("a.txt", ""), ("z.txt", "")]);
    project.write("a.txt", "a line of text\n".repeat(80_000));
    project.write("z.txt", "z\n");
    let changes = project.ok("code.git_diff", json!({})).await;
    let diff = changes["diff"].as_str().unwrap();
    assert!(diff.starts_with("diff --git a/a.txt") && diff.ends_with("+a line of text\n"));
    assert_eq!(
        (&changes["truncated"], &changes["changed"]),
        (&json!(true), &json!(["a.txt", "z.txt"]))
    );
}

#[tokio::test]
async fn a_commit_takes_the_named_changes_and_never_evidence() {
    let project = repository(&[("a.txt", "a"), ("gone.txt", "x"), ("lib/b.txt", "b")]);
    for path in ["a.txt", "lib/b.txt", "lib/*.txt", ".mobiloop/logs/a.log"] {
        project.write(&path.replace('*', if cfg!(windows) { "c" } else { "*" }), "changed");
    }
    std::fs::remove_file(project.root().join("gone.txt")).unwrap();
    let commit = |paths| json!({"message": "--amend token", "paths": paths});
    project.ok("code.commit_changes", commit(json!(["lib", "gone.txt"]))).await;
    assert_eq!(git(&project, "status --short --untracked-files=no"), " M a.txt\n");

    let committed = project.ok("code.commit_changes", commit(json!(["."]))).await;
    let hash = git(&project, "rev-parse --short HEAD");
    assert!(committed["stdout"].as_str().unwrap().contains(hash.trim()));
    assert!(!git(&project, "ls-files").contains(".mobiloop"));
    assert_eq!(git(&project, "log --format=%s"), "--amend token\n--amend token\nstart\n");
    assert_eq!(
        project.error("code.commit_changes", commit(json!([]))).await.code,
        Code::Precondition
    );
    assert!(
        project
            .error("code.commit_changes", commit(json!(["typo.txt"])))
            .await
            .message
            .contains("typo.txt")
    );
}

#[tokio::test]
async fn a_refused_commit_leaves_the_index_as_it_was() {
    let project = repository(&[(".env", "A=1"), ("a.txt", "a")]);
    project.write("staged.txt", "s");
    git(&project, "add staged.txt");
    project.write(".env", "A=2");
    project.write("a.txt", "b");
    project.write("keys.kt", format!("val x = \"{}\"\n", github_token()));
    let before = git(&project, "status --short");
    for paths in [json!(["."]), json!(["a.txt", "keys.kt"])] {
        let error =
            project.error("code.commit_changes", json!({"message": "m", "paths": paths})).await;
        assert_eq!(error.code, Code::Refused, "{error}");
        assert_eq!(git(&project, "status --short"), before);
    }
    project.write("keys.kt", "val password = \"hunter22\"\n");
    let committed =
        project.ok("code.commit_changes", json!({"message": "m", "paths": ["keys.kt"]})).await;
    assert_eq!(committed["flagged"], json!(["keys.kt"]));
    git(&project, "add .env");
    assert_eq!(
        project.error("code.commit_changes", json!({"message": "m"})).await.code,
        Code::Refused
    );
}

#[cfg(unix)]
#[tokio::test]
async fn git_runs_no_program_that_the_project_chooses() {
    let project = repository(&[("a.txt", "a"), (".gitattributes", "*.txt diff=custom\n")]);
    let trace = project.outside().join("ran");
    for hook in ["pre-commit", "post-commit", "post-checkout", "reference-transaction", "run"] {
        project.script(&format!("hooks/{hook}"), &format!("touch '{}'", trace.display()));
    }
    git(&project, "config core.hooksPath hooks");
    for setting in ["core.fsmonitor", "diff.external", "diff.custom.textconv"] {
        git(&project, &format!("config {setting} hooks/run"));
    }
    project.write("a.txt", "b");
    project.ok("code.git_diff", json!({})).await;
    project.ok("code.create_branch", json!({"branchName": "feature/ai-next"})).await;
    project.ok("code.commit_changes", json!({"message": "m", "paths": ["a.txt"]})).await;
    assert!(!trace.exists());
}

#[cfg(unix)]
#[tokio::test]
async fn a_pull_request_needs_the_host_and_pushes_first() {
    let project = repository(&[("a.txt", "a")]);
    git(&project, "init --quiet --bare ../remote.git");
    git(&project, "remote add origin ../remote.git");
    let gh = project.script("../bin/gh", "git -C ../remote.git branch; printf '%s|' \"$@\"; cat");
    let path = format!("{}:{}", gh.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let request =
        json!({"title": "--web", "body": format!("with {}", github_token()), "draft": true});
    assert_eq!(project.error("code.open_pr", request.clone()).await.code, Code::ApprovalRequired);

    let granted = project.sibling(
        mobiloop_tools_code::tools(),
        &[("MOBILOOP_GRANT", "code.open_pr"), ("PATH", &path)],
    );
    assert_eq!(
        granted.ok("code.open_pr", request).await["stdout"],
        "  feature/ai-test\npr|create|--title|--web|--body-file|-|--base|main|--head|feature/ai-test|--draft|with [REDACTED_GITHUB_TOKEN]"
    );
}
