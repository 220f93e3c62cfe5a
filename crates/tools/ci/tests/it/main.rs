use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use mobiloop_tools_ci::tools;
use serde_json::{Value, json};

async fn annotations(project: &Harness, arguments: Value) -> Value {
    project.ok("ci.create_github_annotations", arguments).await["emitted"].take()
}

#[tokio::test]
async fn a_message_escapes_three_characters_and_a_property_five() {
    let arguments = json!({"findings": ["lib/a.dart:12: bad, very", "50%\r\n::error::x"], "title": "a: b,%\n", "level": "error"});
    assert_eq!(
        annotations(&Harness::new(tools()), arguments).await,
        json!([
            "::error file=lib/a.dart,line=12,title=a%3A b%2C%25%0A::lib/a.dart:12: bad, very",
            "::error title=a%3A b%2C%25%0A::50%25%0D%0A::error::x",
        ])
    );
}

#[tokio::test]
async fn a_place_is_given_from_the_top_of_the_repository() {
    let top = Harness::new(tools());
    top.write(".git/HEAD", "");
    top.write("app/a", "");
    let project = top.sibling(tools(), &[("MOBILOOP_WORKSPACE_ROOT", "app")]);
    for (finding, place) in [
        (
            json!(format!(
                "e: file://{}/src/A.kt:3:9 Unresolved reference",
                project.root().display()
            )),
            "file=app/src/A.kt,line=3,col=9,",
        ),
        (json!("src/a.ts(4,2): error TS2304"), "file=app/src/a.ts,line=4,col=2,"),
        (
            json!("  info • Unused import • lib/a.dart:5:8 • unused_import"),
            "file=app/lib/a.dart,line=5,col=8,",
        ),
        (
            json!({"file": "./src/a,b.kt", "line": 6, "message": "bad"}),
            "file=app/src/a%2Cb.kt,line=6,",
        ),
        (json!("Cannot reach api.example.com:443"), ""),
    ] {
        let emitted = annotations(&project, json!({"findings": [finding]})).await;
        assert!(
            emitted[0]
                .as_str()
                .unwrap()
                .starts_with(&format!("::warning {place}title=MobiLoop MCP::")),
            "{emitted}"
        );
    }
}

#[tokio::test]
async fn a_summary_is_appended_masked_and_never_from_a_forbidden_file() {
    let project = Harness::with_env(tools(), &[("GITHUB_STEP_SUMMARY", "../summary.md")]);
    project.write(".env", "A=1");
    project.write("report.md", "\u{feff}# Run\r\nby ada@mail.dev\r\n");
    let tool = "ci.write_github_step_summary";
    project.ok(tool, json!({"sourcePath": "report.md", "markdown": "unused"})).await;
    project.ok(tool, json!({"markdown": "done"})).await;
    assert_eq!(project.error(tool, json!({"sourcePath": ".env"})).await.code, Code::Refused);
    assert_eq!(project.error(tool, json!({})).await.code, Code::InvalidArgument);
    assert_eq!(project.read("../summary.md"), "# Run\nby [REDACTED_EMAIL]\ndone\n");

    assert_eq!(
        project.ok(tool, json!({"markdown": "é ".repeat(400_000)})).await["truncated"],
        true
    );
    assert!(project.read("../summary.md").len() <= 1 << 20);
}

#[tokio::test]
async fn the_manifest_lists_this_runs_evidence() {
    let project = Harness::with_env(tools(), &[("MOBILOOP_RUN_ID", "7")]);
    project.write(".mobiloop/runs/7/logs/a.log", "abc");
    project.write(".mobiloop/runs/6/logs/b.log", "");
    let reply = project.ok("ci.collect_artifact_manifest", json!({})).await;
    let manifest: Value =
        serde_json::from_str(&project.read(reply["manifestPath"].as_str().unwrap())).unwrap();
    assert_eq!((&reply["files"], &manifest["runId"]), (&json!(1), &json!("7")));
    assert_eq!(
        (&manifest["files"][0]["relativePath"], &manifest["files"][0]["bytes"]),
        (&json!("logs/a.log"), &json!(3))
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_comment_needs_the_host_and_goes_only_to_a_numbered_pull_request() {
    let project = Harness::new(tools());
    let gh = project.script("../bin/gh", "printf '%s|' \"$@\"; /bin/cat");
    let comment = |number: Value| json!({"body": "password=hunter2", "prNumber": number});
    assert_eq!(
        project.error("ci.comment_pr", comment(json!(7))).await.code,
        Code::ApprovalRequired
    );

    let granted = project.sibling(
        tools(),
        &[("MOBILOOP_GRANT", "ci"), ("PATH", gh.parent().unwrap().to_str().unwrap())],
    );
    assert_eq!(
        granted.ok("ci.comment_pr", comment(json!(7))).await["stdout"],
        "pr|comment|7|--body-file|-|password=[REDACTED_SECRET]"
    );
    assert_eq!(
        granted.error("ci.comment_pr", comment(json!("--repo=a/b"))).await.code,
        Code::InvalidArgument
    );
}
