//! The tools of flow memory.

mod actions;
mod plan;
mod record;
mod replay;

use std::path::PathBuf;

use mobiloop_driver::evidence::Capture;
use mobiloop_flow_memory::{Checkpoint, Memory, MemoryFile};
use mobiloop_outcome::{Error, Result};
use mobiloop_policy::ReadPath;
use mobiloop_screen::Screen;
use mobiloop_tool::{Call, NoInput, no};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::device::Device;
pub use actions::check_action_to_next;
pub use plan::plan_replay;
pub use record::{ScriptRun, checkpoint_step, record_checkpoint, record_run, remember_script};
pub use replay::replay;

const LARGEST_SOURCE: u64 = 5 << 20;
/// Of JSON; hosts refuse much more.
const LONGEST_REPLY: usize = 200_000;
const CONFIRMATION: &str = "clear-flow-memory";

/// A screen: the device's, or a saved one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ScreenArgument {
    #[serde(flatten)]
    on: Device,
    /// Or the screen's XML
    source: Option<String>,
    source_path: Option<ReadPath>,
}

impl ScreenArgument {
    /// The screen and its XML, unless it is to be read from a device.
    fn saved(&self) -> Result<Option<(Screen, String)>> {
        let xml = match (&self.source, &self.source_path) {
            _ if self.on.session_id.is_some() || self.on.device.is_some() => return Ok(None),
            (Some(xml), _) => xml.clone(),
            (None, Some(path)) => path.read_text(LARGEST_SOURCE)?,
            (None, None) => return Ok(None),
        };
        Ok(Some((Screen::parse(&xml)?, xml)))
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    label: String,
    timestamp: String,
    screenshot_path: Option<PathBuf>,
    source_path: Option<PathBuf>,
    /// Why private text may show in the screenshot.
    unmasked: Option<String>,
}

impl Evidence {
    fn labelled(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            timestamp: mobiloop_artifacts::now(),
            screenshot_path: None,
            source_path: None,
            unmasked: None,
        }
    }

    pub fn of(label: &str, capture: &Capture) -> Self {
        let Capture { screenshot_path, source_path, unmasked, .. } = capture;
        Self {
            screenshot_path: Some(screenshot_path.clone()),
            source_path: source_path.clone(),
            unmasked: unmasked.clone(),
            ..Self::labelled(label)
        }
    }
}

async fn load(call: &Call) -> Result<Memory> {
    call.blocking(|call| MemoryFile::of(call.store()).read()).await
}

fn memory_path(call: &Call) -> PathBuf {
    MemoryFile::of(call.store()).path().to_owned()
}

fn json_length(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Leaves only the hash of a signature.
fn shorten(checkpoint: &mut Checkpoint) {
    let hash = std::mem::take(&mut checkpoint.signature.hash);
    checkpoint.signature = mobiloop_flow_memory::Signature { hash, ..Default::default() };
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    memory_path: PathBuf,
    /// Signatures, and then the oldest records, were left out for length; the file has them.
    #[serde(skip_serializing_if = "no")]
    truncated: bool,
    memory: Memory,
}

pub async fn read(call: Call, _: NoInput) -> Result<Contents> {
    let mut memory = load(&call).await?;
    for checkpoint in &mut memory.checkpoints {
        checkpoint.outline = None;
        checkpoint.action_to_next.iter_mut().for_each(actions::hide_named_secret);
    }
    let truncated = json_length(&memory) > LONGEST_REPLY;
    if truncated {
        memory.checkpoints.iter_mut().for_each(shorten);
        keep_latest(&mut memory.analyses);
        keep_latest(&mut memory.runs);
        keep_latest(&mut memory.checkpoints);
    }
    Ok(Contents { memory_path: memory_path(&call), truncated, memory })
}

fn keep_latest(records: &mut Vec<impl Serialize>) {
    let mut length = 0;
    let too_old = records.iter().rposition(|record| {
        length += json_length(record);
        length > LONGEST_REPLY / 3
    });
    records.drain(..too_old.map_or(0, |index| index + 1));
}

#[derive(Deserialize, JsonSchema)]
pub struct ClearInput {
    /// Must be clear-flow-memory
    confirm: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cleared {
    cleared: bool,
    memory_path: PathBuf,
}

pub async fn clear(call: Call, input: ClearInput) -> Result<Cleared> {
    if input.confirm != CONFIRMATION {
        return Err(Error::invalid(format!("confirm must be exactly {CONFIRMATION}")));
    }
    call.blocking(|call| MemoryFile::of(call.store()).clear()).await?;
    Ok(Cleared { cleared: true, memory_path: memory_path(&call) })
}
