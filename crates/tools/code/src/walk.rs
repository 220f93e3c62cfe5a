//! The files that a listing or a search covers.

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
};

use ignore::{WalkBuilder, WalkState, overrides::OverrideBuilder};
use mobiloop_outcome::{Error, IoContext, Result};
use mobiloop_policy::ReadPath;
use mobiloop_tool::Call;

const LISTED_WITHHELD: usize = 10;

pub struct Scope<'a> {
    pub path: Option<&'a ReadPath>,
    pub glob: Option<&'a str>,
    pub hidden: bool,
}

#[derive(Default)]
pub struct Files {
    /// Regular files, sorted. Links are not followed.
    pub allowed: Vec<PathBuf>,
    /// The first forbidden files, by name.
    pub withheld: Vec<String>,
}

pub fn files(call: &Call, scope: &Scope) -> Result<Files> {
    let workspace = &call.config().workspace;
    let start = scope.path.map_or(workspace.root(), ReadPath::path);
    start.metadata().cannot(format_args!("read {}", workspace.relative(start)))?;
    let mut overrides = OverrideBuilder::new(workspace.root());
    let overrides = (scope.glob.into_iter().try_for_each(|glob| overrides.add(glob).map(drop)))
        .and_then(|()| overrides.build())
        .map_err(|error| Error::invalid(format!("glob: {error}")))?;

    // The glob only narrows. As the walker's own override it would bring ignored files back.
    let is_wanted = |path: &Path| !overrides.matched(path, false).is_ignore();
    let (artifacts, excluded) = (workspace.artifacts_dir().to_owned(), overrides.clone());
    let (sender, found) = mpsc::channel();
    WalkBuilder::new(start)
        .hidden(!scope.hidden)
        .require_git(false)
        .filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder
                || entry.file_name() != ".git"
                    && entry.path() != artifacts
                    && !excluded.matched(entry.path(), true).is_ignore()
        })
        .build_parallel()
        .run(|| {
            Box::new(|entry| {
                if let Ok(entry) = entry
                    && entry.file_type().is_some_and(|kind| kind.is_file())
                    && is_wanted(entry.path())
                {
                    let _ =
                        sender.send((workspace.is_forbidden_name(entry.path()), entry.into_path()));
                }
                if call.cancellation().is_cancelled() {
                    WalkState::Quit
                } else {
                    WalkState::Continue
                }
            })
        });
    drop(sender);

    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_unstable_by(|(_, a), (_, b)| a.as_os_str().cmp(b.as_os_str()));
    let mut files = Files::default();
    for (is_forbidden, path) in found {
        if !is_forbidden {
            files.allowed.push(path);
        } else if files.withheld.len() < LISTED_WITHHELD {
            files.withheld.push(workspace.relative(&path));
        }
    }
    Ok(files)
}
