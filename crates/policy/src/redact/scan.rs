//! The single pass. Each rule looks a bounded way around its trigger, or consumes what it read.

use super::{
    Finding, MARKER_PREFIX, Syntax, assignment, keys::Key, personal, private_key::PrivateKey,
    shapes,
};
use crate::text::escape_len;

/// What a rule knows of the place where it was triggered.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub text: &'a [u8],
    pub syntax: Syntax,
    /// The quote of the string literal that is open on this line.
    pub open_quote: Option<u8>,
}

impl Context<'_> {
    /// The byte at `at`, or NUL past the end.
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// The byte before `at`, or a line break at the start.
    pub fn before(&self, at: usize) -> u8 {
        at.checked_sub(1).map_or(b'\n', |at| self.byte(at))
    }

    pub fn has(&self, at: usize, expected: &str) -> bool {
        self.text.get(at..).is_some_and(|rest| rest.starts_with(expected.as_bytes()))
    }

    /// Where the run of bytes that `keep` admits ends.
    pub fn skip(&self, mut at: usize, keep: impl Fn(u8) -> bool) -> usize {
        while at < self.text.len() && keep(self.text[at]) {
            at += 1;
        }
        at
    }

    /// Like [`Self::skip`], but over `limit` bytes at most.
    pub fn skip_up_to(&self, at: usize, limit: usize, keep: impl Fn(u8) -> bool) -> usize {
        Self { text: &self.text[..self.text.len().min(at + limit)], ..*self }.skip(at, keep)
    }

    /// Where the run that ends at `end` starts, looking back `limit` bytes at most.
    pub fn skip_back(&self, end: usize, limit: usize, keep: impl Fn(u8) -> bool) -> usize {
        end - self.text[..end].iter().rev().take(limit).take_while(|byte| keep(**byte)).count()
    }

    pub fn skip_blanks(&self, at: usize) -> usize {
        self.skip_up_to(at, 80, |byte| byte == b' ' || byte == b'\t')
    }
}

const WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128_u8 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub(super) fn is_word(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

/// Keeps what must carry over from one piece of a stream to the next.
pub(super) struct Scanner {
    syntax: Syntax,
    private_key: Option<PrivateKey>,
}

impl Scanner {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, private_key: None }
    }

    pub fn scan(&mut self, text: &[u8]) -> Vec<Finding> {
        let mut pass = Pass {
            context: Context { text, syntax: self.syntax, open_quote: None },
            findings: Vec::new(),
            no_shape_before: 0,
            no_value_before: 0,
        };
        let mut at = 0;
        while at < text.len() {
            if let Some(key) = &mut self.private_key {
                if !key.hide_body(&pass.context, at, &mut pass.findings) {
                    self.private_key = None;
                }
                at = pass.findings.last().map_or(at, |last| last.range.end.max(at));
                if self.private_key.is_some() {
                    break;
                }
            }
            (at, self.private_key) = pass.run(at);
        }
        pass.findings
    }
}

struct Pass<'a> {
    context: Context<'a>,
    findings: Vec<Finding>,
    /// The ends of runs that a rule read and rejected. Reading them again would be quadratic.
    no_shape_before: usize,
    no_value_before: usize,
}

impl Pass<'_> {
    /// Scans to the end of the text, or to the end of a private key's header.
    fn run(&mut self, mut at: usize) -> (usize, Option<PrivateKey>) {
        let text = self.context.text;
        while let Some(&byte) = text.get(at) {
            if is_word(byte) {
                at = self.word(at);
            } else if byte != b'-' {
                at = self.punctuation(at, byte);
            } else if let Some(end) = PrivateKey::header_end(&self.context, at) {
                return (end, Some(PrivateKey::default()));
            } else {
                at += 1;
            }
        }
        (at, None)
    }

    fn word(&mut self, start: usize) -> usize {
        let context = self.context;
        let end = context.skip(start, is_word);
        let found = if context.text[start].is_ascii_digit() {
            personal::national_phone(&context, start)
        } else {
            shapes::prefixed(&context, start, &mut self.no_shape_before)
                .or_else(|| shapes::bearer(&context, start..end))
        };
        let found = found.or_else(|| {
            let key = Key::ending(context.text, end)?;
            assignment::value_of(&context, &key, &mut self.no_value_before)
        });
        self.record(found, end).unwrap_or(end)
    }

    fn punctuation(&mut self, at: usize, byte: u8) -> usize {
        let context = self.context;
        let found = match byte {
            b'@' => {
                personal::email(&context, at, self.findings.last().map_or(0, |last| last.range.end))
            }
            b'+' => personal::international_phone(&context, at),
            b'(' => personal::national_phone(&context, at),
            b':' => shapes::url_password(&context, at),
            b'[' if context.has(at, MARKER_PREFIX) => return context.skip(at + 1, is_word),
            0x1b => return at + escape_len(&context.text[at..]),
            // An escape must not glue its letters to the word that follows.
            b'\\' if b"nrt\\\"'".contains(&context.byte(at + 1)) => return at + 2,
            b'%' if matches!(context.byte(at + 1), b'2' | b'3')
                && context.byte(at + 2).is_ascii_hexdigit() =>
            {
                return at + 3;
            }
            b'\n' | b'"' | b'\'' => {
                self.track_quote(at);
                None
            }
            _ => None,
        };
        self.record(found, at + 1).unwrap_or(at + 1)
    }

    /// Adds a finding, and returns where to go on. Bytes from `passed` up to it are skipped.
    fn record(&mut self, found: Option<Finding>, passed: usize) -> Option<usize> {
        let finding = found?;
        for at in passed..finding.range.start {
            if self.context.before(at) != b'\\' {
                self.track_quote(at);
            }
        }
        let end = finding.range.end;
        self.findings.push(finding);
        Some(end)
    }

    fn track_quote(&mut self, at: usize) {
        let context = &mut self.context;
        context.open_quote = match (context.byte(at), context.open_quote) {
            (b'\n', _) => None,
            (quote, Some(open)) if quote == open => None,
            // An apostrophe opens nothing.
            (b'\'', None) if !context.before(at).is_ascii_alphabetic() => Some(b'\''),
            (b'"', None) => Some(b'"'),
            (_, open) => open,
        };
    }
}
