//! Device and build logs against their `labels.json`, read as `mobiloop triage` reads them.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mobiloop_outcome::Status;
use mobiloop_triage::Triage;
use serde::Deserialize;

const DEVICE_MARK: usize = 95;
const BUILD_MARK: usize = 90;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Label {
    file: String,
    package: Option<String>,
    status: Status,
    first_error: Option<Place>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Place {
    /// A base name.
    file: String,
    line: Option<u32>,
}

pub fn score_devices(folder: &Path) -> Result<Vec<String>> {
    let cases = triaged(folder)?;
    let mut missed = mark("device logs, status", right_statuses(&cases), cases.len(), DEVICE_MARK);
    missed.extend(false_passes("device logs", &cases));
    Ok(missed)
}

pub fn score_builds(folder: &Path) -> Result<Vec<String>> {
    let cases = triaged(folder)?;
    let mut missed = mark("build logs, status", right_statuses(&cases), cases.len(), BUILD_MARK);
    let mut right = 0;
    for (label, triage) in &cases {
        let first = first_place(triage);
        if first == label.first_error {
            right += 1;
        } else {
            println!(
                "  miss {}: first error {first:?}, labelled {:?}",
                label.file, label.first_error
            );
        }
    }
    missed.extend(mark("build logs, first error", right, cases.len(), BUILD_MARK));
    missed.extend(false_passes("build logs", &cases));
    Ok(missed)
}

fn triaged(folder: &Path) -> Result<Vec<(Label, Triage)>> {
    let path = folder.join("labels.json");
    let labels: Vec<Label> =
        serde_json::from_slice(&fs::read(&path).with_context(|| path.display().to_string())?)?;
    ensure!(!labels.is_empty(), "{} lists no case", path.display());
    let triage = |label: Label| {
        let file = File::open(folder.join(&label.file)).with_context(|| label.file.clone())?;
        let triage = mobiloop_triage::any_log(
            mobiloop_policy::text::reader(file),
            label.package.as_deref(),
        )?;
        Ok((label, triage))
    };
    labels.into_iter().map(triage).collect()
}

fn right_statuses(cases: &[(Label, Triage)]) -> usize {
    let wrong: Vec<_> =
        cases.iter().filter(|(label, triage)| label.status != triage.status).collect();
    for (label, triage) in &wrong {
        println!(
            "  miss {}: {}, labelled {}. {}",
            label.file, triage.status, label.status, triage.likely_root_cause
        );
    }
    cases.len() - wrong.len()
}

/// The first diagnostic, if it names a line.
fn first_place(triage: &Triage) -> Option<Place> {
    let first = triage.diagnostics.first().filter(|first| first.line.is_some())?;
    Some(Place { file: first.file.as_ref()?.rsplit('/').next()?.to_owned(), line: first.line })
}

fn mark(what: &str, right: usize, all: usize, percent: usize) -> Vec<String> {
    println!("{what}: {right} of {all} ({}%; the mark is {percent}%)", right * 100 / all);
    (right * 100 < all * percent).then(|| what.to_owned()).into_iter().collect()
}

fn false_passes(what: &str, cases: &[(Label, Triage)]) -> Option<String> {
    let is_false = |(label, triage): &&(Label, Triage)| {
        triage.outcome.passed() && label.status != Status::Passed
    };
    let count = cases.iter().filter(is_false).count();
    let largest = cases
        .iter()
        .filter_map(|(_, triage)| serde_json::to_vec(triage).ok())
        .map(|json| json.len())
        .max();
    println!("{what}: {count} false passes; the largest answer is {} bytes", largest.unwrap_or(0));
    (count > 0).then(|| format!("{what}, false passes"))
}
