//! The body of a PEM private key: in a file, a string literal, or log lines with a prefix each.

use super::{Finding, Kind, scan::Context};

/// PEM wraps at 64; no identifier or log tag is this long.
const FULL_LINE: usize = 40;
/// Lines without key material that may follow the header, as in an encrypted key.
const HEADER_LINES: usize = 4;

const BEGIN: &str = "-----BEGIN ";

/// The key that an earlier piece of a stream left open.
#[derive(Default)]
pub(super) struct PrivateKeys(Option<Body>);

impl PrivateKeys {
    pub fn bodies(&mut self, context: &Context) -> Vec<Finding> {
        let (mut findings, mut at) = (Vec::new(), 0);
        loop {
            if let Some(body) = &mut self.0 {
                let Some(end) = body.hide(context, at, &mut findings) else { return findings };
                (at, self.0) = (end, None);
            }
            let Some(found) = memchr::memmem::find(&context.text[at..], BEGIN.as_bytes()) else {
                return findings;
            };
            let start = at + found + BEGIN.len();
            at = context.skip_up_to(start, 40, |byte| byte.is_ascii_uppercase() || byte == b' ');
            let label = &context.text[start..at];
            self.0 = (label.ends_with(b"PRIVATE KEY") || label.ends_with(b"PRIVATE KEY BLOCK"))
                .then(Body::default);
        }
    }
}

/// Progress through a key's body.
#[derive(Default)]
struct Body {
    has_body: bool,
    idle_lines: usize,
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

impl Body {
    /// Hides the body from `at` on. Returns where it ends, unless it may go on past the text.
    fn hide(
        &mut self,
        context: &Context,
        mut at: usize,
        findings: &mut Vec<Finding>,
    ) -> Option<usize> {
        while at < context.text.len() {
            let end = context.skip(at, is_base64);
            if end > at {
                if self.is_body(context, at, end) {
                    findings.push(Finding { range: at..end, kind: Kind::PrivateKey });
                    *self = Self { has_body: true, idle_lines: 0 };
                }
                at = end;
            } else if context.has(at, "-----END") || context.has(at, BEGIN) {
                return Some(at);
            } else if context.byte(at) == b'\n' {
                self.idle_lines += 1;
                if self.idle_lines > if self.has_body { 1 } else { HEADER_LINES } {
                    return Some(at);
                }
                at += 1;
            } else {
                at += if context.has(at, "\\n") || context.has(at, "\\r") { 2 } else { 1 };
            }
        }
        None
    }

    /// A full line anywhere, or a shorter run that is all its line holds or ends the body.
    fn is_body(&self, context: &Context, start: usize, end: usize) -> bool {
        let ends_line = matches!(context.byte(end), 0 | b'\r' | b'\n' | b'\\' | b'"' | b'\'');
        let starts_line =
            context.before(start) == b'\n' || start >= 2 && context.has(start - 2, "\\n");
        end - start >= FULL_LINE || end - start >= 4 && ends_line && (self.has_body || starts_line)
    }
}
