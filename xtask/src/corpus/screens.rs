//! Rows against saved dumps: no visible label lost, the right interrupt, and far fewer bytes.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use mobiloop_screen::{InterruptKind, Row, Screen, View};
use serde::Deserialize;

const TIMES_SMALLER: f64 = 26.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Label {
    file: String,
    interrupt: Option<InterruptKind>,
    #[serde(default)]
    must_show: Vec<String>,
}

/// Prints the scores of the dumps in `folder`, and returns the marks that were missed.
pub fn score(folder: &Path) -> Result<Vec<String>> {
    let labels: Vec<Label> = serde_json::from_slice(&fs::read(folder.join("labels.json"))?)?;
    let (mut xml_bytes, mut row_bytes, mut wanted, mut lost, mut misnamed) = (0, 0, 0, 0, 0);
    for label in &labels {
        let bytes = fs::read(folder.join(&label.file)).context(label.file.clone())?;
        let screen = Screen::parse(&mobiloop_policy::text::decode(&bytes));
        let view = View::new(screen.context(label.file.clone())?);
        let listing = listing(&view);
        (xml_bytes, row_bytes) = (xml_bytes + bytes.len(), row_bytes + listing.len());

        for text in view.screen.shown_texts().chain(label.must_show.iter().map(String::as_str)) {
            let start = text.trim().chars().take(Row::BRIEF);
            let start: String = start.map(|c| if c.is_control() { ' ' } else { c }).collect();
            wanted += 1;
            if !listing.contains(&start) {
                println!("  {}: lost {text:?}", label.file);
                lost += 1;
            }
        }
        let named = view.interrupt.as_ref().map(|interrupt| interrupt.kind);
        if named != label.interrupt {
            println!("  {}: interrupt {named:?}, labelled {:?}", label.file, label.interrupt);
            misnamed += 1;
        }
    }
    let (screens, ratio) = (labels.len(), xml_bytes as f64 / row_bytes as f64);
    let interrupts = labels.iter().filter(|label| label.interrupt.is_some()).count();
    println!("screens: {screens} dumps, {interrupts} with an interrupt");
    println!("  labels kept      {} of {wanted}", wanted - lost);
    println!("  interrupt right  {} of {screens}", screens - misnamed);
    println!("  rows             {row_bytes} bytes for {xml_bytes} of XML: {ratio:.1}x smaller");
    let marks = [
        (lost == 0, format!("{lost} labels lost")),
        (misnamed == 0, format!("{misnamed} interrupts missed or invented")),
        (ratio >= TIMES_SMALLER, format!("rows are {ratio:.1}x smaller, not {TIMES_SMALLER}x")),
    ];
    Ok(marks.into_iter().filter(|(met, _)| !met).map(|(_, missed)| missed).collect())
}

/// The rows as a live look shows them, refs included.
fn listing(view: &View) -> String {
    let rows = view.rows.iter().zip(1..);
    let lines = rows.map(|(row, number)| {
        format!("\n@{number} {}", row.line(Row::BRIEF, |text| Cow::Borrowed(text)))
    });
    view.heading() + &lines.collect::<String>()
}
