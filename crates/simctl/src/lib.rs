//! Apple's command-line tools and AXe: how each is called, and what its answers mean.

mod axe;
mod bundle;
pub mod crash_reports;
mod devices;
pub mod log;
pub mod programs;
pub mod project;
mod simctl;
pub mod test_results;

pub use axe::Axe;
pub use bundle::Bundle;
pub use devices::{BOOTED, Device, Devices, is_udid};
use mobiloop_outcome::{Code, Error, Result};
use serde::de::DeserializeOwned;
pub use simctl::{Simctl, failure};

/// The most that is kept of a tool's JSON. The settings of 500 targets take about 20 MB.
pub const LARGEST_ANSWER: usize = 128 << 20;

/// Apple's tools may print notices before and after their JSON.
fn parse_json<T: DeserializeOwned>(text: &str, command: &str) -> Result<T> {
    let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let mut cause = "there is none".to_owned();
    for json in line_starts.map(|at| &text[at..]).filter(|rest| rest.starts_with(['{', '['])) {
        match serde_json::Deserializer::from_str(json).into_iter().next() {
            Some(Ok(value)) => return Ok(value),
            Some(Err(error)) => cause = error.to_string(),
            None => {}
        }
    }
    Err(Error::new(Code::AutomationError, format!("Cannot read the JSON of {command}: {cause}")))
}
