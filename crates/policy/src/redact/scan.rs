//! The single pass. Each rule looks a bounded way around its trigger, or consumes what it read.

use super::{
    Finding, Kind, MARKER_PREFIX, Syntax, assignment, keys::Key, personal,
    private_key::PrivateKeys, shapes,
};
use crate::text::escape_len;

/// What a rule knows of the place where it was triggered.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub text: &'a [u8],
    pub syntax: Syntax,
    /// The quote of the string literal that is open on this line.
    pub open_quote: Option<u8>,
    pub in_comment: bool,
    /// The end of the last finding or escape, which no rule may look behind.
    pub floor: usize,
}

impl Context<'_> {
    /// The byte at `at`, or NUL past the end.
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// The byte before `at`, or a line break at the start and at the floor.
    pub fn before(&self, at: usize) -> u8 {
        if at == 0 || at == self.floor { b'\n' } else { self.byte(at - 1) }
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
    private_keys: PrivateKeys,
}

impl Scanner {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, private_keys: PrivateKeys::default() }
    }

    pub fn scan(&mut self, text: &[u8]) -> Vec<Finding> {
        let context =
            Context { text, syntax: self.syntax, open_quote: None, in_comment: false, floor: 0 };
        let mut pass =
            Pass { context, findings: Vec::new(), no_shape_before: 0, no_value_before: 0 };
        let mut at = 0;
        while let Some(&byte) = text.get(at) {
            at = match byte {
                b' ' | b'.' | b'-' => at + 1,
                _ if is_word(byte) => pass.word(at),
                _ => pass.punctuation(at, byte),
            };
        }
        let bodies = self.private_keys.bodies(&context);
        if bodies.is_empty() { pass.findings } else { merged([bodies, pass.findings].concat()) }
    }
}

fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.range.start);
    findings.dedup_by(|next, last| {
        let overlaps = next.range.start < last.range.end;
        if overlaps {
            *last = Finding {
                range: last.range.start..last.range.end.max(next.range.end),
                kind: Kind::PrivateKey,
            };
        }
        overlaps
    });
    findings
}

struct Pass<'a> {
    context: Context<'a>,
    findings: Vec<Finding>,
    /// The ends of runs that a rule read and rejected. Reading them again would be quadratic.
    no_shape_before: usize,
    no_value_before: usize,
}

impl Pass<'_> {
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
            b'@' => personal::email(&context, at),
            b'+' => personal::international_phone(&context, at),
            b'(' => personal::national_phone(&context, at),
            b':' => shapes::url_password(&context, at),
            b'[' | 0x1b | b'\\' | b'%' => {
                let Some(length) = escape_length(&context, at) else { return at + 1 };
                self.context.floor = if byte == b'%' { self.context.floor } else { at + length };
                return at + length;
            }
            _ => {
                self.track(at);
                None
            }
        };
        self.record(found, at + 1).unwrap_or(at + 1)
    }

    /// Adds a finding, and returns where to go on. Bytes from `passed` up to it are skipped.
    fn record(&mut self, found: Option<Finding>, passed: usize) -> Option<usize> {
        let finding = found?;
        for at in passed..finding.range.start {
            if self.context.before(at) != b'\\' {
                self.track(at);
            }
        }
        self.context.floor = finding.range.end;
        self.findings.push(finding);
        Some(self.context.floor)
    }

    /// Follows strings and comments along a line.
    fn track(&mut self, at: usize) {
        let context = &mut self.context;
        match (context.byte(at), context.open_quote) {
            (b'\n', _) => (context.open_quote, context.in_comment) = (None, false),
            (quote, Some(open)) if quote == open => context.open_quote = None,
            // An apostrophe opens nothing.
            (b'\'', None) if !context.before(at).is_ascii_alphabetic() => {
                context.open_quote = Some(b'\'')
            }
            (b'"', None) => context.open_quote = Some(b'"'),
            (b'/', None) if context.before(at) == b'/' => context.in_comment = true,
            (b'#', None) if context.byte(at + 1) == b' ' => context.in_comment = true,
            _ => {}
        }
    }
}

/// An escape must not glue its letters to the word that follows, and a marker holds no name.
fn escape_length(context: &Context, at: usize) -> Option<usize> {
    match context.text[at..] {
        [0x1b, ..] => Some(escape_len(&context.text[at..])),
        [b'\\', b'n' | b'r' | b't' | b'\\' | b'"' | b'\'', ..] => Some(2),
        [b'%', b'2' | b'3', digit, ..] if digit.is_ascii_hexdigit() => Some(3),
        _ => context.has(at, MARKER_PREFIX).then(|| context.skip(at + 1, is_word) - at),
    }
}
