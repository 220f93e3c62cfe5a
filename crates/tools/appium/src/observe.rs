use std::{path::PathBuf, time::Duration};

use mobiloop_driver::{Observer, evidence, wait};
use mobiloop_outcome::{Result, Status};
use mobiloop_tool::{Call, Cause, Conclusion, Tool, no, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{FromSession, OnSession, READS, accessibility};

/// With its JSON escapes this stays under the 1 MiB that some hosts take.
const LONGEST_SOURCE: usize = 600_000;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "appium.observe_screen",
            "Saves a masked screenshot and the page source, after optional waits.",
            READS.long(),
            observe,
        ),
        Tool::new("appium.get_page_source", "Returns the screen's XML.", READS, page_source)
            .verbatim(&["source"]),
        accessibility::tool(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Input {
    #[serde(flatten)]
    on: OnSession,
    /// For the files' names.
    prefix: Option<String>,
    #[serde(default)]
    wait_for_any_text: Vec<String>,
    /// Waits until the screen stays the same for stableMs.
    #[serde(default)]
    wait_for_package_idle: bool,
    #[serde(default)]
    #[schemars(range(min = 0, max = 30_000))]
    min_wait_ms: u64,
    #[serde(default = "number::<1000>")]
    #[schemars(range(min = 500, max = 15_000))]
    stable_ms: u64,
    #[serde(default = "number::<10_000>")]
    #[schemars(range(min = 500, max = 120_000))]
    timeout_ms: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Observed {
    readiness: Readiness,
    #[serde(flatten)]
    files: Files,
    /// Why private text may show in the screenshot.
    unmasked: Option<String>,
    evidence: Evidence,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Files {
    screenshot_path: PathBuf,
    source_path: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
struct Evidence {
    label: String,
    timestamp: String,
    #[serde(flatten)]
    files: Files,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Readiness {
    wait_for_any_text: Option<TextSeen>,
    wait_for_package_idle: Option<Idleness>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TextSeen {
    found: bool,
    matched_text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Idleness {
    stable: bool,
    observed_ms: u128,
}

async fn observe(call: Call, input: Input) -> Result<FromSession<Observed>> {
    let device = input.on.observe(&call).await?;
    let readiness = await_readiness(&device, &input).await?;
    let label = input.prefix.clone().unwrap_or_else(|| "appium-observe".to_owned());
    let capture = evidence::capture(&call, &*device, &label).await?;
    if let Some(seen) = &readiness.wait_for_any_text {
        let cause = Cause::new(
            Status::UnknownFailure,
            format!("None of {:?} showed within {} ms", input.wait_for_any_text, input.timeout_ms),
            "Look at the screenshot, and at the log for a crash.",
        );
        call.conclude(Conclusion::of(seen.found).because(cause)).await?;
    }
    let files =
        Files { screenshot_path: capture.screenshot_path, source_path: capture.source_path };
    let evidence = Evidence { label, timestamp: mobiloop_artifacts::now(), files: files.clone() };
    input.on.reply(&call, Observed { readiness, files, unmasked: capture.unmasked, evidence })
}

async fn await_readiness(device: &Observer, input: &Input) -> Result<Readiness> {
    tokio::time::sleep(Duration::from_millis(input.min_wait_ms)).await;
    let timeout = Duration::from_millis(input.timeout_ms);
    let mut readiness = Readiness::default();
    // The empty text is on every screen.
    let texts: Vec<&String> =
        input.wait_for_any_text.iter().filter(|text| !text.is_empty()).collect();
    if !texts.is_empty() {
        let waited = wait::until(&**device, timeout, |now| {
            texts.iter().find(|text| now.screen.shows(text)).map(|text| text.to_string())
        });
        let matched_text = waited.await?.found;
        readiness.wait_for_any_text =
            Some(TextSeen { found: matched_text.is_some(), matched_text });
    }
    if input.wait_for_package_idle {
        let started = Instant::now();
        let (_, stable) =
            wait::stable(&**device, Duration::from_millis(input.stable_ms), timeout).await?;
        readiness.wait_for_package_idle =
            Some(Idleness { stable, observed_ms: started.elapsed().as_millis() });
    }
    Ok(readiness)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    #[serde(skip_serializing_if = "no")]
    truncated: bool,
    /// The whole source, when the reply holds only its start.
    source_path: Option<PathBuf>,
    source: String,
}

async fn page_source(call: Call, on: OnSession) -> Result<FromSession<Source>> {
    let snapshot = on.observe(&call).await?.snapshot().await?;
    let mut source = evidence::redacted_source(&call, &snapshot);
    let limit = LONGEST_SOURCE.min(call.config().max_output_bytes);
    let truncated = source.len() > limit;
    let save = || call.save("sources", "page-source", "xml", source.as_bytes());
    let source_path = truncated.then(save).transpose()?;
    source.truncate(source.floor_char_boundary(limit));
    on.reply(&call, Source { truncated, source_path, source })
}
