//! A source file as the caller sees it, and the way back from that view to its bytes.
//!
//! Edits are found in the view, where secrets are markers, so no call can probe a secret by
//! guessing it. Bytes that no edit covers are kept as they are.

mod encoding;
mod rewrite;

use std::{ops::Range, path::Path};

use mobiloop_outcome::{Error, Result};
use mobiloop_policy::{
    Config, ReadPath,
    redact::{self, Finding, Syntax},
};

pub use self::{encoding::Encoding, rewrite::Edit};

pub const MAX_FILE_BYTES: u64 = 64 << 20;
const UNREADABLE: &str = "\u{fffd}";

/// How a file's secrets are found; `None` where the host has turned redaction off.
pub fn syntax_of(config: &Config, relative: &str) -> Option<Syntax> {
    config.redact_artifacts.then(|| Syntax::of(Path::new(relative)))
}

pub fn secrets_in(text: &[u8], syntax: Option<Syntax>) -> Vec<Finding> {
    syntax.map(|syntax| redact::findings(text, syntax)).unwrap_or_default()
}

/// A file's text as UTF-8, or as its own bytes where it is in a legacy encoding.
#[derive(Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    pub encoding: Encoding,
}

impl Text {
    /// `None` for a binary file.
    pub fn decode(stored: Vec<u8>) -> Option<Self> {
        let encoding = Encoding::of(&stored);
        let bytes = encoding.decode(stored);
        memchr::memchr(0, &bytes).is_none().then_some(Self { bytes, encoding })
    }

    pub fn read(path: &ReadPath) -> Result<Self> {
        Self::decode(path.read(MAX_FILE_BYTES)?).ok_or_else(|| binary(&path.relative()))
    }
}

pub fn binary(name: &str) -> Error {
    Error::invalid(format!("{name} is a binary file, not text"))
}

/// Bytes that the view shows as something else.
struct StandIn {
    raw: Range<usize>,
    view: Range<usize>,
    /// A marker, U+FFFD for bytes that are not UTF-8, or `\n` for CRLF.
    shown: &'static str,
}

pub struct Source {
    text: Text,
    stand_ins: Vec<StandIn>,
    /// Masked, with `\n` for every line end and no byte order mark.
    pub view: String,
}

impl Source {
    pub fn new(text: Text, syntax: Option<Syntax>) -> Self {
        let mut source = Self { text: Text::default(), stand_ins: Vec::new(), view: String::new() };
        let mut done = 0;
        for secret in secrets_in(&text.bytes, syntax) {
            source.show(&text.bytes[..secret.range.start], done);
            done = secret.range.end;
            source.stand_in(secret.range, secret.kind.marker());
        }
        source.show(&text.bytes, done);
        Self { text, ..source }
    }

    fn show(&mut self, bytes: &[u8], mut at: usize) {
        for chunk in bytes[at..].utf8_chunks() {
            for (index, line) in chunk.valid().split("\r\n").enumerate() {
                if index > 0 {
                    self.stand_in(at..at + 2, "\n");
                    at += 2;
                }
                self.view.push_str(line);
                at += line.len();
            }
            if !chunk.invalid().is_empty() {
                self.stand_in(at..at + chunk.invalid().len(), UNREADABLE);
                at += chunk.invalid().len();
            }
        }
    }

    fn stand_in(&mut self, raw: Range<usize>, shown: &'static str) {
        let start = self.view.len();
        self.view.push_str(shown);
        self.stand_ins.push(StandIn { raw, view: start..self.view.len(), shown });
    }

    /// The line, from 1, that holds a place in the view.
    pub fn line_of(&self, at: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.view.as_bytes()[..at]).count() + 1
    }
}
