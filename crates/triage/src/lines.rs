//! A stream as clean lines of bounded length.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use mobiloop_outcome::{IoContext, Result};

use crate::text::regex;

/// A longer line is read in pieces of this size.
const PIECE: usize = 1 << 20;
const CHUNK: usize = 128 * 1024;
/// Pieces overlap by more than any cue's length, so that none is lost in a cut.
const OVERLAP: usize = 256;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u64,
    /// Without colour codes, control characters or the prefix of whatever relayed it.
    pub text: &'a str,
}

/// What the input was like as a whole.
#[derive(Default)]
pub struct Shape {
    bytes: u64,
    /// Lines that are not blank.
    pub lines: u64,
    /// Their bytes.
    text: u64,
    /// Bytes of the lines that were passed over as binary.
    binary: u64,
    overlong: u64,
}

impl Shape {
    /// Why finding nothing in this input proves nothing.
    pub fn defect(&self) -> Option<&'static str> {
        if self.binary > self.text {
            Some("The file is binary data, not a text log")
        } else if self.text == 0 {
            Some("The log is empty")
        } else if self.overlong * 10 > self.bytes * 9 {
            Some("The file is not a log: nearly all of it is in lines of over 1 MB")
        } else {
            None
        }
    }
}

/// Calls `visit` with each line. A lone CR ends a line too, as progress displays write it.
pub fn each(mut reader: impl Read, mut visit: impl FnMut(Line)) -> Result<Shape> {
    let mut shape = Shape::default();
    let mut buffer = Vec::new();
    let (mut held, mut number) = (0, 1);
    let (mut after_cr, mut seen_lf) = (false, false);
    loop {
        buffer.resize(buffer.len().max(held + CHUNK), 0);
        let read = match reader.read(&mut buffer[held..held + CHUNK]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            other => other.cannot("read the log")?,
        };
        if read == 0 {
            if held > 0 {
                emit(
                    &buffer[..held],
                    number + u64::from(after_cr && !seen_lf),
                    &mut shape,
                    &mut visit,
                );
            }
            return Ok(shape);
        }
        shape.bytes += read as u64;
        let (filled, mut start) = (held + read, 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', &buffer[held..filled]).map(|at| at + held) {
            let is_lf = buffer[end] == b'\n';
            if end > start || !after_cr {
                number += u64::from(after_cr && !seen_lf);
                let rest = pieces(&buffer[start..end], number, &mut shape, &mut visit);
                emit(&buffer[end - rest..end], number, &mut shape, &mut visit);
            }
            number += u64::from(is_lf);
            (after_cr, seen_lf, start) = (!is_lf, seen_lf | is_lf, end + 1);
        }
        held = pieces(&buffer[start..filled], number, &mut shape, &mut visit);
        if held < filled {
            buffer.copy_within(filled - held..filled, 0);
        }
    }
}

/// Emits the whole pieces of an overlong line, and returns the length of what is left.
fn pieces(mut line: &[u8], number: u64, shape: &mut Shape, visit: &mut impl FnMut(Line)) -> usize {
    while line.len() > PIECE {
        shape.overlong += PIECE as u64;
        emit(&line[..PIECE], number, shape, visit);
        line = &line[PIECE - OVERLAP..];
    }
    line.len()
}

fn emit(bytes: &[u8], number: u64, shape: &mut Shape, visit: &mut impl FnMut(Line)) {
    // A fold, unlike `any`, is vectorized.
    let needs_cleaning = bytes.iter().fold(false, |seen, &byte| {
        seen | ((byte < b' ') & (byte != b'\t')) | (byte == b'^') | (byte == 0xEF) | (byte == 0xC2)
    });
    if needs_cleaning && is_binary(bytes) {
        shape.binary += bytes.len() as u64;
        return;
    }
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    let text = if needs_cleaning { cleaned(&text) } else { Cow::Borrowed(&*text) };
    if !text.trim_start().is_empty() {
        shape.lines += 1;
        shape.text += bytes.len() as u64;
    }
    visit(Line { number, text: unstamped(without_ci_prefix(&text)) });
}

/// By the control characters that no terminal uses. Invalid bytes tell nothing, as text in an old
/// encoding is full of them.
fn is_binary(line: &[u8]) -> bool {
    let controls = line.iter().filter(|byte| matches!(byte, 0x01..=0x06 | 0x10..=0x1A)).count();
    controls > 2 && controls * 64 > line.len()
}

fn cleaned(line: &str) -> Cow<'_, str> {
    // Colour codes, also as the text `^[` that CI log downloads turn them into.
    let unseen = regex!(r"(?:\x1B|\^\[)\[[0-9;?-]*[A-Za-z]|[\x00-\x08\x0B-\x1F\u{FEFF}]+");
    let line = unseen.replace_all(line, "");
    // A log copied from a web page or a chat has no-break spaces.
    if line.contains('\u{A0}') { line.replace('\u{A0}', " ").into() } else { line }
}

/// Drops what GitHub Actions, Azure Pipelines, GitLab and Jenkins put before each line.
fn without_ci_prefix(line: &str) -> &str {
    let head = &line.as_bytes()[..line.len().min(200)];
    let has_stamp = memchr::memchr_iter(b'T', head)
        .any(|at| at >= 10 && head[at - 3] == b'-' && head.get(at + 3) == Some(&b':'));
    if !has_stamp {
        return line;
    }
    regex!(r"^(?:[^\t]*\t[^\t]*\t)?\[?[0-9-]{10}T[0-9:.]{8,18}Z\]?(?: [0-9]{2}[OE][ +]| |$)")
        .find(line)
        .map_or(line, |prefix| &line[prefix.end()..])
}

/// Drops the stamp that fastlane, Expo, Docker, WebdriverIO or a verbose Flutter or Gradle puts before a line.
fn unstamped(line: &str) -> &str {
    if !line.starts_with(['[', '#', '▸', '›']) && line.as_bytes().get(10) != Some(&b'T') {
        return line;
    }
    let stamps = regex!(
        r"(?x)^(?: \[[0-9:]{8}\]:?\x20 | [▸›]\x20 | \[[\x20+0-9]*(?:\x20\x20|ms)\]\x20 | \#\#\[error\] | \[[0-9]+-[0-9]+\]\x20 | \#[0-9]+\x20[0-9]+\.[0-9]+\x20
            | \[(?:[A-Z]+_[A-Z_]+|stderr|capacitor|DEVICE\x20LOG)\]\x20
            | [0-9T:.+-]{12,}\x20\[[A-Z]+\]\x20\[[^\x20\]]+\]\x20? )+"
    );
    stamps.find(line).map_or(line, |stamp| &line[stamp.end()..])
}
