//! Reading a device's screen, or a saved dump.

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{Config, ReadPath};
use mobiloop_screen::{MAX_SOURCE_BYTES, Numbered, Ref, Screen, Target, View};
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::{Device, TargetArgument};
use crate::report::{Presenter, Report};
use crate::sight::{Sight, presenter};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Look {
    /// A saved XML dump
    source_path: Option<ReadPath>,
    #[serde(flatten)]
    on: Device,
}

pub async fn look(call: Call, input: Look) -> Result<Report> {
    if let Some(file) = input.source_path {
        return call.blocking(move |call| read_file(call, &file, None)).await;
    }
    let mut sight = Sight::open(&call, input.on.observe(&call).await?).await?;
    let mut summary = Vec::new();
    if sight.seen.as_ref().is_some_and(|seen| seen.view.app() != sight.view().app()) {
        // The look itself worked, so a crash since the last action is news and no error.
        summary.extend(sight.fail_on_crash().await.err().map(|crash| crash.message));
    }
    sight.note_app();
    Ok(Report { summary, driver: Some(sight.device.identity().kind), ..sight.whole() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Find {
    target: TargetArgument,
    source_path: Option<ReadPath>,
    #[serde(flatten)]
    on: Device,
}

pub async fn find(call: Call, input: Find) -> Result<Report> {
    let target = input.target;
    if let Some(file) = input.source_path {
        return call.blocking(move |call| read_file(call, &file, Some(&target))).await;
    }
    let mut sight = Sight::open(&call, input.on.observe(&call).await?).await?;
    let found = match target.as_ref_number() {
        Some(number) => sight.now.follow(number, sight.seen.as_deref()).map(|node| vec![node]),
        None => matches(sight.view(), &target),
    };
    let found = found.map_err(|error| sight.with_screen(error))?;
    let mut report = presenter(&call).matches(&sight.now, &found);
    // Its refs must work, so this read counts as seen, and the reply must tell what else changed.
    if sight.seen.is_some() && !sight.is_as_seen() {
        let changes = sight.changes();
        let added = changes.rows.unwrap_or(changes.added);
        report = Report {
            rows: report.rows,
            omitted: report.omitted.or(changes.omitted),
            added,
            ..changes
        };
    }
    sight.mark_as_seen();
    Ok(report)
}

fn matches(view: &View, target: &Target) -> Result<Vec<usize>> {
    let found = Some(view.find(target)?).filter(|found| !found.is_empty());
    found.ok_or_else(|| Error::new(Code::NotFound, format!("Nothing matches {target}")))
}

fn read_file(call: &Call, file: &ReadPath, target: Option<&Target>) -> Result<Report> {
    let source = file.read_text(MAX_SOURCE_BYTES as u64)?;
    read_dump(call.config(), &source, target).map_err(|error| error.within(file.relative()))
}

/// The rows of a saved dump, or the matches of a target in it. They have no refs, as there is nothing to act on.
pub fn read_dump(config: &Config, source: &str, target: Option<&Target>) -> Result<Report> {
    let screen = Numbered::new(View::new(Screen::parse(source)?), None, || Ref(0));
    let presenter = Presenter::new(config, false);
    Ok(match target {
        Some(target) => presenter.matches(&screen, &matches(&screen.view, target)?),
        None => presenter.whole(&screen),
    })
}
