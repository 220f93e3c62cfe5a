//! From what a build's log holds to a status and a short answer.

use mobiloop_outcome::{Outcome, Status};

use super::blame::{self, Blame};
use super::facts::{Facts, Suspect};
use crate::lines::Shape;
use crate::text::{base_name, clip, contains_any, starts_with_any};
use crate::{BuildTriage, Diagnostic, FailedTest};

/// What the lists of one answer may weigh, which leaves room for the cause and its source in 2 KB.
const LIST_BYTES: usize = 1000;
/// About what JSON adds to an entry.
const ENTRY_BYTES: usize = 40;

pub fn judge(
    mut facts: Facts,
    shape: &Shape,
    known: Option<Outcome>,
    reported: Vec<FailedTest>,
) -> BuildTriage {
    let mut test_count = facts.tests.count();
    if !reported.is_empty() {
        test_count = reported.len();
        facts.tests.kept = reported;
    }
    let has_errors = facts.located.count() > 0
        || facts.trouble.is_some()
        || (facts.is_build && facts.unlocated.count() > 0);
    let failed = known == Some(Outcome::Failed)
        || facts.failure.is_some()
        || test_count > 0
        || (has_errors && !facts.succeeded);
    // A launcher that cannot start prints one line and no verdict.
    let never_started =
        !facts.is_build && suspect(&facts).is_some_and(|s| s.blame.status != Status::AppBug);
    if !failed && !never_started {
        return unfailed(&facts, shape);
    }

    let tests = std::mem::take(&mut facts.tests.kept);
    let (blame, cause, diagnostics, count) = if facts.located.count() > 0 {
        let count = facts.located.count();
        (blame::SOURCE, headline(&facts.located.kept[0]), facts.located.kept, count)
    } else if let Some(first) = tests.first() {
        let diagnostics: Vec<_> = tests.iter().find_map(test_diagnostic).into_iter().collect();
        let others =
            if test_count > 1 { format!(" (and {} more)", test_count - 1) } else { String::new() };
        let count = diagnostics.len();
        (blame::TESTS, format!("Test failed: {}{others}", first.name), diagnostics, count)
    } else {
        let (blame, cause) = explained(&facts);
        let diagnostics = unlocated(facts, blame, &cause);
        let count = diagnostics.len();
        (blame, cause, diagnostics, count)
    };
    let mut room = LIST_BYTES;
    let diagnostics = fitting(diagnostics, &mut room, |d| {
        d.message.len() + d.file.as_ref().map_or(0, String::len)
    });
    let failed_tests = fitting(tests, &mut room, |test| {
        [&test.message, &test.file].into_iter().flatten().map(String::len).sum::<usize>()
            + test.name.len()
    });
    BuildTriage {
        outcome: Outcome::Failed,
        status: blame.status,
        likely_root_cause: cause,
        next_suggested_action: blame.advice.to_owned(),
        omitted: count + test_count - diagnostics.len() - failed_tests.len(),
        diagnostics,
        failed_tests,
        source: None,
    }
}

fn unfailed(facts: &Facts, shape: &Shape) -> BuildTriage {
    let doubt = shape.defect().or(match (facts.succeeded, facts.is_build) {
        (true, _) => None,
        (false, true) => Some("The log stops before the build's verdict"),
        (false, false) => Some("No line is from a build tool that MobiLoop knows"),
    });
    BuildTriage {
        outcome: doubt.map_or(Outcome::Passed, |_| Outcome::CouldNotCheck),
        status: doubt.map_or(Status::Passed, |_| Status::UnknownFailure),
        likely_root_cause: doubt
            .map(|doubt| format!("{doubt}, so there is no evidence either way."))
            .unwrap_or_default(),
        next_suggested_action: doubt
            .map_or("", |_| "Give the build's whole output, both stdout and stderr.")
            .to_owned(),
        diagnostics: Vec::new(),
        failed_tests: Vec::new(),
        omitted: 0,
        source: None,
    }
}

/// The likeliest cause. A line outside Gradle's account counts only where that account says little.
fn suspect(facts: &Facts) -> Option<&Suspect> {
    let [explanation, error_line, elsewhere] = facts.suspects.each_ref().map(Option::as_ref);
    let is_opaque = facts.explanation.is_empty()
        || facts
            .explanation
            .iter()
            .any(|line| contains_any(line, &["non-zero exit value", "Error resolving plugin"]));
    // "Compilation failed" is the effect when the compiler's own error blames the machine.
    let stated = [explanation, error_line].into_iter().flatten();
    let outside = stated.clone().find(|suspect| suspect.blame.status != Status::AppBug);
    outside.or(stated.into_iter().next()).or(elsewhere.filter(|_| is_opaque))
}

/// Whose fault a failure with no place in the source is, and the words that say so.
fn explained(facts: &Facts) -> (Blame, String) {
    let suspect = suspect(facts);
    let has_own_error = facts.script.is_some()
        || facts.suite.is_some()
        || facts.unlocated.kept.iter().any(|error| error.file.is_some());
    let otherwise =
        if has_own_error || facts.warnings.count() > 0 { blame::SOURCE } else { blame::UNKNOWN };
    let blame = suspect.map_or(otherwise, |suspect| suspect.blame);
    let account = || account(&facts.explanation);
    let first_error = || facts.unlocated.kept.first().map(|error| error.message.clone());
    let suspected = || suspect.map(|suspect| suspect.line.clone());
    let cause = match blame.status {
        Status::AppBug => account().or_else(suspected).or_else(first_error),
        Status::UnknownFailure => first_error().or_else(account),
        _ => suspected().map(|line| with_reason(line, &facts.explanation)),
    };
    let cause = cause.or_else(|| facts.failure.clone()).or_else(|| facts.trouble.clone());
    (
        blame,
        cause.unwrap_or_else(|| "The command failed, and its output does not say why.".to_owned()),
    )
}

/// Gradle's explanation in brief. It nests from the task down to the reason, so where it is long,
/// the wrappers in between go.
fn account(explanation: &[String]) -> Option<String> {
    let is_wrapper = |line: &str| {
        starts_with_any(
            line,
            &[
                "A failure occurred while",
                "Multiple task action",
                "Could not resolve all ",
                "Failed to transform ",
                "Execution failed for ",
            ],
        )
    };
    let (task, rest) = explanation.split_first()?;
    let reasons: Vec<_> =
        rest.iter().map(String::as_str).filter(|line| !is_wrapper(line)).collect();
    Some(clip(&format!("{task} {}", reasons.join(" ")), 400))
}

/// Gradle puts why a download failed on the line below the download.
fn with_reason(line: String, explanation: &[String]) -> String {
    let next = explanation.iter().skip_while(|stated| **stated != line).nth(1);
    next.map_or_else(|| line.clone(), |next| clip(&format!("{line} {next}"), 400))
}

/// The best diagnostics to be had when no compiler named a line.
fn unlocated(facts: Facts, blame: Blame, cause: &str) -> Vec<Diagnostic> {
    if blame.status.is_external() {
        return Vec::new();
    }
    let is_lint =
        facts.explanation.first().is_none_or(|line| contains_any(line, &["lint", "detekt"]));
    match facts.script {
        Some(script) => vec![Diagnostic { message: clip(cause, 200), ..script }],
        None if is_lint && facts.warnings.count() > 0 => facts.warnings.kept,
        None => facts.unlocated.kept,
    }
}

fn headline(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.place().unwrap_or_default();
    format!("{}: {}", base_name(&place), diagnostic.message)
}

fn test_diagnostic(test: &FailedTest) -> Option<Diagnostic> {
    let message = test.message.clone().unwrap_or_else(|| format!("{} failed", test.name));
    test.file.is_some().then(|| Diagnostic { file: test.file.clone(), line: test.line, message })
}

/// The first entries, as many as `room` allows and at least one.
fn fitting<T>(entries: Vec<T>, room: &mut usize, size: impl Fn(&T) -> usize) -> Vec<T> {
    let mut kept = Vec::new();
    for entry in entries {
        let size = size(&entry) + ENTRY_BYTES;
        if size > *room && !kept.is_empty() {
            break;
        }
        *room = room.saturating_sub(size);
        kept.push(entry);
    }
    kept
}
