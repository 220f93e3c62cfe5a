//! The `.ips` reports that macOS writes for all simulators, some seconds after a crash.

use std::{fs, path::Path, time::SystemTime};

use jiff::Timestamp;
use serde::Deserialize;

use crate::log::parse_time;

const LARGEST_REPORT: u64 = 16 << 20;
const MOST_REPORTS: usize = 20;

#[derive(Deserialize)]
struct Summary {
    #[serde(rename = "bundleID")]
    _of_an_app: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Body {
    coalition_name: String,
    proc_path: String,
    capture_time: String,
}

/// The newest reports of apps that crashed on this simulator from `since` on, oldest first.
pub fn since(home: &Path, udid: &str, since: Timestamp) -> Vec<String> {
    let files = fs::read_dir(home.join("Library/Logs/DiagnosticReports")).into_iter().flatten();
    let is_fresh = |file: &fs::DirEntry| {
        file.metadata().is_ok_and(|found| {
            let written = found.modified().unwrap_or_else(|_| SystemTime::now());
            // A file's time is coarser than the clock.
            let is_new = Timestamp::try_from(written)
                .is_ok_and(|at| at.as_second() + 1 >= since.as_second());
            found.is_file() && found.len() <= LARGEST_REPORT && is_new
        })
    };
    let mut reports: Vec<_> = files
        .flatten()
        .filter(|file| {
            file.path().extension().is_some_and(|ending| ending == "ips") && is_fresh(file)
        })
        .filter_map(|file| {
            let report = fs::read_to_string(file.path()).ok()?;
            Some((crash_time(&report, udid).filter(|time| *time >= since)?, report))
        })
        .collect();
    reports.sort();
    reports.drain(..reports.len().saturating_sub(MOST_REPORTS));
    reports.into_iter().map(|(_, report)| report).collect()
}

/// The report's own time, as an old build's report may be written after the new one's install.
fn crash_time(report: &str, udid: &str) -> Option<Timestamp> {
    let (summary, body) = report.split_once('\n')?;
    serde_json::from_str::<Summary>(summary).ok()?;
    let body: Body = serde_json::from_str(body).ok()?;
    let is_here = body.coalition_name.ends_with(udid) || body.proc_path.contains(udid);
    is_here.then(|| parse_time(&body.capture_time))?
}
