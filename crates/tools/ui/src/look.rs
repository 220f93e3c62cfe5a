//! Reading a device's screen, or a saved dump.

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::ReadPath;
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
        return call
            .blocking(move |call| Ok(Presenter::new(call.config(), false).whole(&saved(&file)?)))
            .await;
    }
    let mut sight = Sight::open(&call, input.on.observe(&call).await?).await?;
    sight.note_app();
    Ok(sight.whole())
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
        let in_file = move |call: &Call| {
            let screen = saved(&file)?;
            Ok(Presenter::new(call.config(), false)
                .matches(&screen, &matches(&screen.view, &target)?))
        };
        return call.blocking(in_file).await;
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

fn saved(file: &ReadPath) -> Result<Numbered> {
    let source = file.read_text(MAX_SOURCE_BYTES as u64)?;
    let screen = Screen::parse(&source).map_err(|error| error.within(file.relative()))?;
    Ok(Numbered::new(View::new(screen), None, || Ref(0)))
}
