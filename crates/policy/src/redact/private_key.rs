//! The body of a PEM private key: in a file, a string literal, or log lines with a prefix each.

use super::{Finding, Kind, scan::Context};

/// PEM wraps at 64; no identifier or log tag is this long.
const FULL_LINE: usize = 40;
/// Lines without key material that may follow the header, as in an encrypted key.
const HEADER_LINES: usize = 4;

/// Progress through a key's body.
#[derive(Default)]
pub(super) struct PrivateKey {
    has_body: bool,
    idle_lines: usize,
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

impl PrivateKey {
    pub fn header_end(context: &Context, at: usize) -> Option<usize> {
        if !context.has(at, "-----BEGIN ") {
            return None;
        }
        let end = context.skip_up_to(at + 11, 40, |byte| byte.is_ascii_uppercase() || byte == b' ');
        let label = &context.text[at..end];
        (label.ends_with(b"PRIVATE KEY") || label.ends_with(b"PRIVATE KEY BLOCK")).then_some(end)
    }

    /// Hides the body from `at` on. Returns whether it may go on past the end of the text.
    pub fn hide_body(
        &mut self,
        context: &Context,
        mut at: usize,
        findings: &mut Vec<Finding>,
    ) -> bool {
        while at < context.text.len() {
            let end = context.skip(at, is_base64);
            if end > at {
                if self.is_body(context, at, end) {
                    findings.push(Finding { range: at..end, kind: Kind::PrivateKey });
                    *self = Self { has_body: true, idle_lines: 0 };
                }
                at = end;
            } else if context.has(at, "-----END") || context.has(at, "-----BEGIN") {
                return false;
            } else if context.byte(at) == b'\n' {
                self.idle_lines += 1;
                if self.idle_lines > if self.has_body { 1 } else { HEADER_LINES } {
                    return false;
                }
                at += 1;
            } else {
                at += if context.has(at, "\\n") || context.has(at, "\\r") { 2 } else { 1 };
            }
        }
        true
    }

    /// A full line anywhere, or a shorter run that is all its line holds or ends the body.
    fn is_body(&self, context: &Context, start: usize, end: usize) -> bool {
        let ends_line = matches!(context.byte(end), 0 | b'\r' | b'\n' | b'\\' | b'"' | b'\'');
        let starts_line =
            context.before(start) == b'\n' || start >= 2 && context.has(start - 2, "\\n");
        end - start >= FULL_LINE || end - start >= 4 && ends_line && (self.has_body || starts_line)
    }
}
