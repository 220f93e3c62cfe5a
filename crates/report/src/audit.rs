//! Checks a run's ledger and files again.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use mobiloop_artifacts::{
    Entry, Evidence, Kind, Run, RunVerdict, SourceState, Standing, Store, sha256_of_file,
};
use mobiloop_outcome::{Outcome, Result};
use mobiloop_policy::{Config, ReadPath, Workspace};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Integrity {
    /// The ledger and its files are as recorded, and speak for the source and app of today.
    Intact,
    /// Untouched, but about a source or an app that has since changed.
    Stale,
    Altered,
    /// The run has no entries.
    Empty,
}

impl Integrity {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Intact => Outcome::Passed,
            Self::Stale | Self::Altered => Outcome::Failed,
            Self::Empty => Outcome::CouldNotCheck,
        }
    }
}

pub struct Audit {
    pub integrity: Integrity,
    /// What the run's checks add up to now.
    pub standing: Standing,
    pub simulated: bool,
    pub alterations: Vec<String>,
    pub staleness: Vec<String>,
    /// How many files were hashed again.
    pub files: usize,
}

/// `head` is a digest, or its start, that was kept from an earlier report of this run. Blocks.
pub fn audit(config: &Arc<Config>, run: &Run, head: Option<&str>) -> Result<Audit> {
    let store = &Store::new(config.clone());
    // With nothing recorded, the folder may be no project at all, and is not walked.
    let source =
        if run.entries.is_empty() { String::new() } else { SourceState::of(store)?.digest };
    let verdict = RunVerdict::of(run, &source);
    let files = Files::check(&config.workspace, run);
    let mut alterations = [run.alterations.clone(), files.altered].concat();
    let mut digests = run.entries.iter().map(|entry| &entry.prev).chain([&run.head]);
    if let Some(head) = head
        && !digests.any(|digest| digest.starts_with(head))
    {
        alterations.push(format!("No entry of the ledger has the digest {head}"));
    }

    let mut staleness = files.changed;
    if verdict.standing == Standing::Stale
        || verdict.deciding.is_some_and(|seq| verdict.outdated.contains(&seq))
    {
        staleness.push("The source or the app changed after the build that was checked".to_owned());
    }
    staleness.extend(replaced_apps(store, run, &verdict)?);

    let integrity = match () {
        () if !alterations.is_empty() => Integrity::Altered,
        () if run.entries.is_empty() => Integrity::Empty,
        () if !staleness.is_empty() => Integrity::Stale,
        () => Integrity::Intact,
    };
    let standing = match (integrity, verdict.standing) {
        (Integrity::Altered, _) => Standing::Altered,
        (Integrity::Stale, Standing::Passed) => Standing::Stale,
        (_, standing) => standing,
    };
    Ok(Audit {
        integrity,
        standing,
        simulated: verdict.simulated,
        alterations,
        staleness,
        files: files.count,
    })
}

/// Devices on which another build was installed after the last check, in this run or a later one.
fn replaced_apps(store: &Store, run: &Run, verdict: &RunVerdict) -> Result<Vec<String>> {
    let counted =
        run.entries.iter().filter(|entry| verdict.counted.binary_search(&entry.seq).is_ok());
    let last_checked: BTreeMap<_, _> = counted
        .filter_map(|entry| {
            Some(((entry.device.as_ref()?, entry.package.as_ref()?), entry.app.as_ref()?))
        })
        .collect();
    let mut replaced = Vec::new();
    for ((device, package), checked) in last_checked {
        if store.apps().install(device, package)?.is_some_and(|now| now.app != *checked) {
            replaced
                .push(format!("Another build of {package} has since been installed on {device}"));
        }
    }
    Ok(replaced)
}

/// The run's saved files that are missing or no longer as they were recorded. Blocks.
pub fn altered_files(workspace: &Workspace, run: &Run) -> Vec<String> {
    Files::check(workspace, run).altered
}

/// A run's files against their recorded hashes.
#[derive(Default)]
struct Files {
    /// In the artifacts folder, where nothing is ever rewritten.
    altered: Vec<String>,
    /// Elsewhere in the workspace, where work goes on.
    changed: Vec<String>,
    count: usize,
}

impl Files {
    fn check(workspace: &Workspace, run: &Run) -> Self {
        let mut recorded: BTreeMap<&str, (&Entry, &Evidence)> = BTreeMap::new();
        for entry in &run.entries {
            for evidence in &entry.evidence {
                // The first record of a saved file stands: attaching it again must not bless an edit.
                if !is_saved(evidence) || !recorded.contains_key(evidence.path.as_str()) {
                    recorded.insert(&evidence.path, (entry, evidence));
                }
            }
        }
        // A caller may cite the journals, which grow.
        recorded.retain(|path, (entry, _)| entry.kind != Kind::Claim || !path.ends_with(".jsonl"));
        let mut files = Self { count: recorded.len(), ..Self::default() };
        for (path, (_, evidence)) in recorded {
            let Some(fault) = fault(workspace, evidence) else { continue };
            let list = if is_saved(evidence) { &mut files.altered } else { &mut files.changed };
            list.push(format!("{path} {fault}"));
        }
        files
    }
}

fn is_saved(evidence: &Evidence) -> bool {
    Path::new(&evidence.path).is_relative()
}

/// Goes through the guard: whoever can edit a ledger can name any path in it.
pub(crate) fn file_of(workspace: &Workspace, evidence: &Evidence) -> Result<ReadPath> {
    workspace.readable(workspace.artifacts_dir().join(&evidence.path))
}

fn fault(workspace: &Workspace, evidence: &Evidence) -> Option<&'static str> {
    let Ok(file) = file_of(workspace, evidence) else {
        return Some("is not a file that may be read");
    };
    if !file.path().is_file() {
        return Some("is missing");
    }
    match sha256_of_file(file.path()) {
        Ok(now) => (now != evidence.sha256).then_some("was changed after it was recorded"),
        Err(_) => Some("cannot be read"),
    }
}
