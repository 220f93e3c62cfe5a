//! String literals, with their escapes and interpolations.

use tree_sitter::Node as Syntax;

use super::lower::{Lowering, line, parts};
use super::{Kind, Node};

impl Lowering<'_> {
    pub(super) fn string(&self, syntax: Syntax) -> Node {
        let (mut pieces, mut text) = (Vec::new(), String::new());
        let mut waiting: Vec<_> =
            parts(syntax).into_iter().rev().map(|(_, part)| (part, false)).collect();
        while let Some((part, is_raw)) = waiting.pop() {
            let kind = part.kind();
            if kind.ends_with("_quotes") || kind.ends_with("_quotes_multiple") {
                // Dart joins literals that stand side by side.
                let is_raw = kind.starts_with("raw");
                // A quote or `$` in the text is a token with no name, as the delimiters are.
                let tokens: Vec<_> = part.children(&mut part.walk()).collect();
                let inner = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
                waiting.extend(inner.iter().rev().map(|token| (*token, is_raw)));
            } else if kind.starts_with("interpolated") || kind == "template_substitution" {
                pieces.push(Node::new(
                    Kind::Text,
                    std::mem::take(&mut text),
                    line(part),
                    Vec::new(),
                ));
                pieces.push(match kind {
                    "interpolated_identifier" => {
                        Node::new(Kind::Name, self.text(part), line(part), Vec::new())
                    }
                    _ => self.one(part),
                });
            } else if is_raw {
                text += self.text(part);
            } else if kind == "html_character_reference" {
                text += &super::script::entity(self.text(part));
            } else if !kind.starts_with("interpolation") {
                text += &unescape(self.text(part));
            }
        }
        let last = Node::new(Kind::Text, text, line(syntax), Vec::new());
        if pieces.is_empty() {
            return last;
        }
        pieces.push(last);
        Node::new(Kind::Template, "", line(syntax), pieces)
    }
}

/// Reads the backslash escapes that all the languages and their resource files share.
pub fn unescape(raw: &str) -> String {
    let mut units: Vec<u16> = Vec::new();
    let mut rest = raw;
    if !raw.contains(['\\', '\r']) {
        return raw.to_owned();
    }
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mut letters = escaped.chars();
        let letter = letters.next().unwrap_or('\\');
        rest = letters.as_str();
        let letter = match letter {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'u' | 'U' if let Some((code, after)) = code_point(rest) => {
                rest = after;
                // Half of a surrogate pair is no character by itself.
                let Some(letter) = char::from_u32(code) else {
                    units.push(u16::try_from(code).unwrap_or(0xfffd));
                    continue;
                };
                letter
            }
            other => other,
        };
        units.extend(&*letter.encode_utf16(&mut [0; 2]));
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).replace('\r', "")
}

fn code_point(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = match text.strip_prefix('{') {
        Some(inner) => {
            let end = inner.bytes().take(9).position(|byte| byte == b'}')?;
            (&inner[..end], &inner[end + 1..])
        }
        None => text.split_at_checked(4)?,
    };
    Some((u32::from_str_radix(digits, 16).ok()?, rest))
}
