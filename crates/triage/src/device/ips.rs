//! Apple's `.ips` crash report: a line of JSON about the app, then a JSON document.
//!
//! Before iOS 15 the second part was text, which is read like any other log.

use serde::Deserialize;

use super::event::Event;
use super::record::Origin;
use super::rules::{Failure, Meaning};
use super::trace::Trace;
use crate::Category;
use crate::frame::{Frame, Language};
use crate::lines::Line;
use crate::text::clip;

/// Reports are tens of kilobytes. Of a longer one, only the first line is used.
const BODY_BYTES: usize = 4 << 20;
/// The kinds of report that are about a crash: text and JSON.
const CRASH_TYPES: &[&str] = &["109", "309"];

#[derive(Default)]
pub struct Reader {
    summary: Option<(u64, Summary)>,
    body: String,
}

#[derive(Deserialize)]
struct Summary {
    bug_type: String,
    #[serde(rename = "bundleID")]
    bundle_id: Option<String>,
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Body {
    proc_name: String,
    exception: Exception,
    exception_reason: Reason,
    termination: Termination,
    /// Messages that the process left, by library.
    asi: std::collections::BTreeMap<String, Vec<String>>,
    faulting_thread: usize,
    threads: Vec<Thread>,
    last_exception_backtrace: Vec<ReportFrame>,
    used_images: Vec<Image>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exception {
    r#type: String,
    signal: String,
    subtype: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reason {
    name: String,
    composed_message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Termination {
    reasons: Vec<String>,
    details: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Thread {
    frames: Vec<ReportFrame>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReportFrame {
    symbol: String,
    source_file: Option<String>,
    source_line: Option<u32>,
    image_index: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Image {
    path: String,
}

/// The first line of a report. A body on one line has a `bug_type` too.
fn is_summary(line: &str) -> bool {
    line.starts_with("{\"") && line.contains("\"bug_type\"") && !line.contains("\"procName\"")
}

impl Reader {
    /// Whether the line belongs to a JSON report, and the report that ended above it, if one did.
    pub fn take(&mut self, line: Line) -> (bool, Option<Event>) {
        let text = line.text.trim_ascii();
        if is_summary(text)
            && let Ok(summary) = serde_json::from_str::<Summary>(text)
        {
            let ended = self.finish();
            self.summary =
                CRASH_TYPES.contains(&&*summary.bug_type).then_some((line.number, summary));
            return (true, ended);
        }
        if self.summary.is_none() {
            return (false, None);
        }
        if text.starts_with(['"', '{', '}', '[', ']']) || !text.contains(char::is_alphabetic) {
            if self.body.len() < BODY_BYTES {
                self.body.push_str(text);
            }
            return (true, None);
        }
        let has_body = !self.body.is_empty();
        (false, self.finish().filter(|_| has_body))
    }

    pub fn finish(&mut self) -> Option<Event> {
        let (line_number, summary) = self.summary.take()?;
        // A cut report still tells of a crash. Text may follow a whole one.
        let text = std::mem::take(&mut self.body);
        let body = serde_json::Deserializer::from_str(&text).into_iter::<Body>().next();
        let body = body.and_then(Result::ok).unwrap_or_default();
        let message = body.message();
        let thread =
            body.threads.get(body.faulting_thread).map_or(&[][..], |thread| &thread.frames);
        let frames = body.last_exception_backtrace.iter().chain(thread).map(|frame| {
            let image = body.used_images.get(frame.image_index).map_or("", |image| &image.path);
            let file =
                frame.source_file.as_deref().filter(|file| !file.contains('<')).unwrap_or(image);
            Frame::new(Language::Native, &frame.symbol, file, frame.source_line)
        });
        let mut trace = Trace::of(&message, frames);
        trace.note_place(&message);
        Some(Event {
            meaning: Meaning::Failed(Failure::Fatal),
            category: if message.contains("0x8BADF00D") {
                Category::Anr
            } else {
                Category::AppCrash
            },
            origin: Origin::Apple,
            pid: None,
            process: summary.bundle_id.or(summary.name),
            tag: String::new(),
            line_number,
            line: clip(&format!("Crash report of {}: {message}", body.proc_name), 150),
            trace,
            count: 1,
        })
    }
}

impl Body {
    fn message(&self) -> String {
        let Exception { r#type, signal, subtype } = &self.exception;
        let Reason { name, composed_message } = &self.exception_reason;
        let left = self.asi.values().flatten().filter(|text| *text != "abort() called");
        let details = left.chain(&self.termination.reasons).chain(&self.termination.details);
        let parts = [name, composed_message, r#type, signal, subtype].into_iter().chain(details);
        let message =
            parts.filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" ");
        if message.is_empty() { "The crash report is cut short".to_owned() } else { message }
    }
}
