//! The simulator's unified log, as far as it concerns installed apps.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::Path,
};

use jiff::{Timestamp, fmt::strtime};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_runner::Keep;
use serde::Deserialize;

use crate::{Bundle, Simctl, failure};

/// What installed apps log, and what the system says when a process ends. The rest is megabytes a
/// minute.
pub const ABOUT_APPS: &str = "processImagePath CONTAINS \"/Containers/Bundle/Application/\" \
    OR eventMessage CONTAINS \"termination reported by launchd\" \
    OR eventMessage CONTAINS \"Process exited: \"";
const KEPT_FOR_ERRORS: usize = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    timestamp: String,
    event_message: String,
    #[serde(default)]
    message_type: String,
    #[serde(default)]
    process_image_path: String,
    #[serde(default, rename = "processID")]
    pid: u32,
    #[serde(default, rename = "threadID")]
    thread: u64,
}

/// Writes records in the `compact` style, with an app's bundle id in place of its executable's
/// name: every Flutter app's is `Runner`.
pub struct Transcript<W> {
    out: W,
    since: Timestamp,
    writers: HashMap<String, String>,
    /// When the system last saw an app die of a signal that leaves a crash report.
    pub last_crash: Option<Timestamp>,
}

impl<W: Write> Transcript<W> {
    pub fn new(out: W, since: Timestamp) -> Self {
        Self { out, since, writers: HashMap::new(), last_crash: None }
    }

    pub fn into_inner(self) -> W {
        self.out
    }

    /// Reads all that was logged since the start.
    pub async fn read(&mut self, simctl: &Simctl, udid: &str) -> Result<()> {
        // `log` refuses a fraction of a second.
        let start = format!("@{}", self.since.as_second());
        let show = simctl
            .command(["spawn", udid, "log", "show", "--style", "ndjson", "--info"])
            .args(["--start", &start, "--predicate", ABOUT_APPS])
            .keep(Keep::Tail, KEPT_FOR_ERRORS);
        failure(show.run_with(|lines| self.take(lines)).await?).map(drop).map_err(|error| {
            let is_logs_fault = error.code == Code::CommandFailed;
            if is_logs_fault { Error { code: Code::AutomationError, ..error } } else { error }
        })
    }

    /// Takes whole lines of `ndjson`.
    pub fn take(&mut self, lines: &[u8]) -> io::Result<()> {
        let lines = lines.split(|byte| *byte == b'\n');
        for record in lines.filter_map(|line| serde_json::from_slice::<Record>(line).ok()) {
            let time = parse_time(&record.timestamp);
            if time.is_some_and(|time| time < self.since) {
                continue;
            }
            let Record { timestamp, event_message: message, pid, thread, .. } = &record;
            if is_crash_notice(message) {
                self.last_crash = time;
            }
            let level = match record.message_type.as_str() {
                "Fault" => "F ",
                "Error" => "E ",
                "Info" => "I ",
                "Debug" => "Db",
                _ => "Df",
            };
            let writer = self.writers.entry(record.process_image_path.clone());
            let writer = writer.or_insert_with_key(|image| writer_of(Path::new(image)));
            let time = timestamp.get(.."2026-01-02 03:04:05.678".len()).unwrap_or(timestamp);
            writeln!(self.out, "{time} {level} {writer}[{pid}:{thread:x}] {}", message.trim_end())?;
        }
        Ok(())
    }
}

/// An extension counts as the app that holds it.
fn writer_of(image: &Path) -> String {
    let is_app = |folder: &&Path| folder.extension().is_some_and(|ending| ending == "app");
    match image.ancestors().filter(is_app).last().map(Bundle::read) {
        Some(Ok(bundle)) => bundle.id,
        _ => image.file_name().map_or("unknown".into(), |name| name.to_string_lossy().into()),
    }
}

/// launchd gives a namespace, a code in it, and last the signal.
fn is_crash_notice(message: &str) -> bool {
    let reason = message.split_once("termination reported by launchd (");
    let signal = reason.and_then(|(_, rest)| rest.split([',', ')']).nth(2)).map(str::trim);
    message.contains("app<") && matches!(signal, Some("4" | "5" | "6" | "8" | "10" | "11"))
}

/// As the log and crash reports write it; the second puts a space before the offset.
pub(crate) fn parse_time(text: &str) -> Option<Timestamp> {
    strtime::parse("%Y-%m-%d %H:%M:%S%.f%z", text.replace(" +", "+").replace(" -", "-"))
        .and_then(|time| time.to_timestamp())
        .ok()
}
