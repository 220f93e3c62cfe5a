//! Reading a child's stream into bounded memory.

use std::collections::VecDeque;

use mobiloop_policy::text;

/// A line longer than this is passed on in pieces.
const LONGEST_LINE: usize = 1 << 20;

/// Which end of a stream survives the output limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Head,
    Tail,
}

/// What was kept of one stream.
#[derive(Debug, Default)]
pub struct Captured {
    pub bytes: Vec<u8>,
    pub truncated: bool,
}

impl Captured {
    /// As text, without colour codes.
    pub fn text(&self) -> String {
        text::strip_ansi(&text::decode(&self.bytes)).into()
    }
}

pub(crate) struct Capture {
    kept: VecDeque<u8>,
    limit: usize,
    keep: Keep,
    truncated: bool,
    unfinished_line: Vec<u8>,
}

impl Capture {
    pub fn new(limit: usize, keep: Keep) -> Self {
        Self { kept: VecDeque::new(), limit, keep, truncated: false, unfinished_line: Vec::new() }
    }

    /// Takes a chunk and returns the lines that it completes, so that two streams never mix
    /// within a line.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        self.kept.extend(chunk);
        let excess = self.kept.len().saturating_sub(self.limit);
        self.truncated |= excess > 0;
        match self.keep {
            Keep::Head => self.kept.truncate(self.limit),
            Keep::Tail => drop(self.kept.drain(..excess)),
        }

        let whole = match chunk.iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => newline + 1,
            None if self.unfinished_line.len() >= LONGEST_LINE => chunk.len(),
            None => {
                self.unfinished_line.extend(chunk);
                return Vec::new();
            }
        };
        let mut lines = std::mem::replace(&mut self.unfinished_line, chunk[whole..].to_vec());
        lines.extend(&chunk[..whole]);
        lines
    }

    /// Returns the last line, ended, if the stream did not end it.
    pub fn last_line(&mut self) -> Vec<u8> {
        let mut line = std::mem::take(&mut self.unfinished_line);
        if !line.is_empty() {
            line.push(b'\n');
        }
        line
    }

    pub fn finish(self) -> Captured {
        Captured { bytes: self.kept.into(), truncated: self.truncated }
    }
}
