//! Rules of the repository.

mod generated;
mod layers;
mod runs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap().to_owned()
}

#[test]
fn names_are_unique_and_what_changes_a_device_needs_approval() {
    let mut names = BTreeSet::new();
    for tool in mobiloop_tools_all::tools() {
        assert!(names.insert(tool.underscored_name()), "{} is declared twice", tool.name);
        let does = tool.effects;
        let harms = does.writes_source
            || does.writes_git
            || does.runs_project_code
            || does.publishes
            || does.writes_device;
        // It only adds a new file to its own folder.
        let harms = harms && tool.name != "flow.save_workflow";
        assert!(!harms || tool.effects.approval.is_some(), "{} needs approval", tool.name);
    }
}
