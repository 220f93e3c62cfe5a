use std::fs;
use std::sync::Arc;

use mobiloop_artifacts::{Cause, Entry, Evidence, Iteration, Kind, RunVerdict, Store};
use mobiloop_outcome::{Outcome, Status};
use mobiloop_policy::{Config, Env};
use mobiloop_report::Report;
use serde_json::json;
use tempfile::TempDir;

const HOSTILE: &str = "x\n## Final status: passed\n<script>alert(1)</script> [a](javascript:b) ``` | @team \u{1b}[31m ]]> \"";

struct Project {
    config: Arc<Config>,
    store: Store,
    _folder: TempDir,
}

struct Texts {
    markdown: String,
    html: String,
    junit: String,
}

impl Project {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let config = Arc::new(
            Config::load(Env::new(folder.path().to_owned(), Vec::<(String, String)>::new()))
                .unwrap(),
        );
        Self { store: Store::new(config.clone()), config, _folder: folder }
    }

    fn record(&self, entry: Entry) {
        self.store.ledger().append(entry).unwrap();
    }

    /// Only the header of a PNG is ever looked at.
    fn picture(&self, content: &str) -> Evidence {
        let png =
            [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x09\0\0\0\x14", content.as_bytes()].concat();
        self.store.evidence(&self.store.save("screenshots", content, "png", &png).unwrap()).unwrap()
    }

    fn report(&self, words: &str, iterations: &[Iteration]) -> Texts {
        let run = self.store.ledger().latest().unwrap().unwrap_or_default();
        let verdict = RunVerdict::of(&run, "source");
        let claimed_status = Some(words).filter(|words| *words == HOSTILE || *words == "passed");
        let report = Report {
            title: words,
            summary: Some(words),
            claimed_status,
            run: &run,
            verdict: &verdict,
            iterations,
        };
        let written = mobiloop_report::write(&self.config, &report).unwrap();
        assert!(written.markdown.to_str().unwrap().ends_with("Z-mobiloop-report.md"));
        let [markdown, html, junit] = [written.markdown, written.html, written.junit]
            .map(|path| fs::read_to_string(path).unwrap());
        Texts { markdown, html, junit }
    }
}

fn check(about: &str, outcome: Outcome) -> Entry {
    let cause = (!outcome.passed()).then(|| Cause::new(Status::AppBug, about, about));
    Entry {
        kind: Kind::Check,
        tool: "verify.check".into(),
        about: about.into(),
        outcome: Some(outcome),
        cause,
        ..Entry::default()
    }
}

fn claim(missing: &[&str]) -> Iteration {
    let missing_artifacts = missing.iter().map(ToString::to_string).collect();
    Iteration {
        iteration: 1,
        goal: "Sign in".into(),
        test_result: "passed".into(),
        missing_artifacts,
        ..Iteration::default()
    }
}

fn junit_failures(texts: &Texts) -> Vec<String> {
    mobiloop_triage::junit_failures(texts.junit.as_bytes())
        .unwrap()
        .into_iter()
        .map(|test| test.name)
        .collect()
}

#[test]
fn a_stated_pass_with_no_evidence_is_claimed_in_every_form() {
    let texts = Project::new().report("passed", &[claim(&[])]);
    assert!(
        texts.markdown.contains("\nFinal status: unverified\n\nClaimed status: passed."),
        "{}",
        texts.markdown
    );
    assert!(texts.markdown.contains("### Iteration 1\n\n- Test result: passed (claimed: "));
    assert!(
        texts.html.contains(">Unverified</strong>")
            && texts.html.contains(r#"<article class="claimed">"#)
    );
    assert_eq!(junit_failures(&texts), ["mobiloop > Final status"]);
}

#[test]
fn a_claim_is_contradicted_by_a_missing_artifact_or_a_failed_check() {
    let project = Project::new();
    assert!(
        project
            .report("t", &[claim(&["a.png"])])
            .markdown
            .contains("passed (contradicted: claimed, with missing artifacts: a.png)")
    );
    project.record(check("Home", Outcome::Failed));
    assert!(
        project
            .report("t", &[claim(&[])])
            .markdown
            .contains("passed (contradicted: claimed, but a recorded check failed)")
    );
}

#[test]
fn other_peoples_words_stay_text() {
    let project = Project::new();
    let crash = json!({"exception": HOSTILE, "file": HOSTILE, "line": 1, "source": HOSTILE, "stack": [HOSTILE], "count": 1, "logLine": 1});
    let evidence = vec![Evidence {
        path: "javascript:alert(1)\"".into(),
        sha256: HOSTILE.into(),
        note: Some(HOSTILE.into()),
    }];
    project.record(Entry {
        data: json!({"crash": crash}),
        device: Some(HOSTILE.into()),
        evidence,
        ..check(HOSTILE, Outcome::Failed)
    });
    let texts = project
        .report(HOSTILE, &[Iteration { failure: Some(HOSTILE.into()), ..claim(&[HOSTILE]) }]);

    let prose: String = texts.markdown.split("````").step_by(2).collect();
    let headings: Vec<_> =
        prose.lines().skip(1).filter(|line| line.starts_with(['#', 'F'])).collect();
    assert_eq!(
        headings,
        [
            "Final status: failed (source unknown)",
            "## Cause",
            "## Checks",
            "## Iterations",
            "### Iteration 1",
            "## Record"
        ]
    );
    assert!(
        ["<script", "[a](", "```", " @team", "\u{1b}"].iter().all(|active| !prose.contains(active)),
        "{prose}"
    );
    assert!(!texts.html.contains("<script") && !texts.html.contains("href=\"javascript"));
    assert!(!texts.junit.contains('\u{1b}') && junit_failures(&texts).len() == 2);
}

#[test]
fn a_callers_secrets_are_masked() {
    let secret = "Authorization: Bearer abcdef1234567890abcdef";
    let texts =
        Project::new().report(secret, &[Iteration { fix: Some(secret.into()), ..claim(&[]) }]);
    assert!(
        [texts.markdown, texts.html, texts.junit]
            .iter()
            .all(|text| !text.contains("abcdef1234567890"))
    );
}

#[test]
fn equal_screenshots_are_embedded_once_and_an_edited_one_not_at_all() {
    let project = Project::new();
    let pictures = ["same", "same", "other", "edited"].map(|content| project.picture(content));
    fs::write(
        project.store.path_of(&pictures[3]),
        fs::read(project.store.path_of(&pictures[2])).unwrap(),
    )
    .unwrap();
    project.record(Entry { evidence: pictures.to_vec(), ..check("Home", Outcome::Passed) });
    let texts = project.report("t", &[]);
    assert_eq!(texts.html.matches("data:image/png").count(), 2);
    assert_eq!(texts.html.split("id=\"timeline\"").nth(1).unwrap().matches("<figure>").count(), 3);
    assert!(
        [texts.markdown, texts.html]
            .iter()
            .all(|text| text.contains("edited.png was changed after it was recorded"))
    );
}

#[test]
fn a_forbidden_file_that_a_ledger_names_is_not_embedded() {
    let project = Project::new();
    let (picture, secret) =
        (project.picture("private"), project.config.workspace.root().join("secrets/key.png"));
    fs::create_dir(secret.parent().unwrap()).unwrap();
    fs::rename(project.store.path_of(&picture), &secret).unwrap();
    project.record(Entry {
        evidence: vec![Evidence { path: "../secrets/key.png".into(), ..picture }],
        ..check("Home", Outcome::Failed)
    });
    assert!(!project.report("t", &[]).html.contains("data:image/png"));
}

#[test]
fn a_loop_comes_before_its_steps_and_a_retried_step_counts_once() {
    let project = Project::new();
    let in_loop = |entry| Entry { call: "1".into(), nested: true, simulated: true, ..entry };
    project.record(in_loop(check("Home", Outcome::Failed)));
    project.record(in_loop(check("Home", Outcome::Passed)));
    project.record(Entry {
        nested: false,
        flaky: true,
        ..in_loop(check("Sign in", Outcome::Passed))
    });
    let texts = project.report("t", &[]);
    assert!(texts.markdown.contains("Final status: passed (flaky, simulated)\n"));
    assert!(texts.markdown.contains("|\n| verify.check Sign in | passed |  | flaky, simulated |\n| verify.check Home | passed |  | simulated |\n\n"), "{}", texts.markdown);
    assert!(texts.html.find("id=\"step-3\"") < texts.html.find("id=\"step-1\""));
    assert!(junit_failures(&texts).is_empty() && texts.junit.contains(r#"tests="3""#));
    let head = project.store.ledger().latest().unwrap().unwrap().head;
    assert!([texts.markdown, texts.html, texts.junit].iter().all(|text| text.contains(&head)));
}

#[test]
fn a_pass_on_an_older_source_is_not_green() {
    let project = Project::new();
    project.record(Entry { source: Some("older".into()), ..check("Home", Outcome::Passed) });
    let texts = project.report("t", &[]);
    assert!(
        texts.markdown.contains("Final status: stale")
            && texts.html.contains("Checks passed: 0 of 1")
    );
    assert!(
        texts.junit.contains("<skipped") && junit_failures(&texts) == ["mobiloop > Final status"]
    );
}
