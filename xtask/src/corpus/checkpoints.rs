//! Checkpoints against saved dumps: a second capture finds its screen, and nothing else matches.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use mobiloop_flow_memory::{DEFAULT_MINIMUM_SCORE, Outline};
use mobiloop_screen::{Screen, View};
use serde::Deserialize;

#[derive(Deserialize)]
struct Label {
    file: String,
    /// Equal for captures of one screen.
    screen: String,
}

struct Capture {
    label: Label,
    outline: Outline,
    /// Stands in for its language, which the labels do not give.
    is_mostly_latin: bool,
}

/// Prints the scores of the dumps in `folder`, and returns the marks that were missed.
pub fn score(folder: &Path) -> Result<Vec<String>> {
    let labels: Vec<Label> = serde_json::from_slice(&fs::read(folder.join("labels.json"))?)?;
    let captures =
        labels.into_iter().map(|label| read(folder, label)).collect::<Result<Vec<_>>>()?;
    let (mut repeated, mut lost, mut confused) = (0, 0, 0);
    let (mut lowest_own, mut highest_other) = (1.0_f64, 0.0_f64);
    for capture in &captures {
        let Label { file, screen } = &capture.label;
        let best = |is_wanted: &dyn Fn(&Capture) -> bool| {
            let others =
                captures.iter().filter(|other| other.label.file != *file && is_wanted(other));
            let scored =
                others.map(|other| (capture.outline.similarity(&other.outline), &other.label.file));
            scored.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        // What would happen had this screen never been recorded.
        let (rival, rival_file) =
            best(&|other| other.label.screen != *screen).unwrap_or((0.0, file));
        highest_other = highest_other.max(rival);
        if rival >= DEFAULT_MINIMUM_SCORE {
            println!("  {file}: matches another screen, {rival_file}, by {rival:.2}");
            confused += 1;
        }
        if let Some((own, own_file)) = best(&|other| {
            other.label.screen == *screen && other.is_mostly_latin == capture.is_mostly_latin
        }) {
            (repeated, lowest_own) = (repeated + 1, lowest_own.min(own));
            if own < DEFAULT_MINIMUM_SCORE.max(rival) {
                println!("  {file}: matches its own screen, {own_file}, by only {own:.2}");
                lost += 1;
            }
        }
    }
    println!(
        "checkpoints: {} dumps, at a minimum score of {DEFAULT_MINIMUM_SCORE}",
        captures.len()
    );
    println!(
        "  second captures found  {} of {repeated} (lowest score {lowest_own:.2})",
        repeated - lost
    );
    println!(
        "  matched another screen {confused} of {} (highest score {highest_other:.2})",
        captures.len()
    );
    let marks = [
        (lost, "second captures missed their checkpoint"),
        (confused, "dumps matched another screen"),
    ];
    Ok(marks
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect())
}

fn read(folder: &Path, label: Label) -> Result<Capture> {
    let bytes = fs::read(folder.join(&label.file)).context(label.file.clone())?;
    let view = View::new(
        Screen::parse(&mobiloop_policy::text::decode(&bytes)).context(label.file.clone())?,
    );
    let (latin, other): (Vec<_>, Vec<_>) = view
        .screen
        .shown_texts()
        .partition(|text| text.chars().all(|c| !c.is_alphabetic() || c < '\u{250}'));
    Ok(Capture {
        is_mostly_latin: latin.len() > 3 * other.len(),
        outline: Outline::of(&view),
        label,
    })
}
