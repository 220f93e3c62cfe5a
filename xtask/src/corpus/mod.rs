//! Scores MobiLoop on a labelled corpus, and fails below the marks.

mod checkpoints;
mod ios;
mod logs;
mod screens;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct Args {
    /// A folder with any of logs/, builds/ and screens/
    dir: PathBuf,
}

/// Prints a folder's scores and returns the marks that it missed.
type Scorer = fn(&Path) -> Result<Vec<String>>;

pub fn run(args: Args) -> Result<()> {
    let scorers: [(&str, Scorer); 5] = [
        ("ios", ios::score),
        ("logs", logs::score_devices),
        ("builds", logs::score_builds),
        ("screens", screens::score),
        ("screens", checkpoints::score),
    ];
    let present: Vec<_> = scorers.iter().filter(|(name, _)| args.dir.join(name).is_dir()).collect();
    ensure!(!present.is_empty(), "{} has no logs/, builds/ or screens/ folder", args.dir.display());
    let mut missed = Vec::new();
    for (name, score) in present {
        missed.extend(score(&args.dir.join(name))?);
    }
    ensure!(missed.is_empty(), "below the marks: {}", missed.join("; "));
    Ok(())
}
