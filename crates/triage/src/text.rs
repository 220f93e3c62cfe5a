//! Small helpers over log text.

use std::hash::{DefaultHasher, Hasher};

/// A regex that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(crate) use regex;

/// `text` on one line, in about `limit` bytes, the cut marked.
///
/// The cut falls between words: half a token would no longer look like one to redaction.
pub fn clip(text: &str, limit: usize) -> String {
    let mut clipped = String::new();
    for word in text.split_whitespace() {
        if clipped.len() + word.len() > limit {
            if clipped.is_empty() {
                clipped.push_str(&word[..word.floor_char_boundary(limit)]);
            }
            clipped.push('…');
            break;
        }
        if !clipped.is_empty() {
            clipped.push(' ');
        }
        clipped.push_str(word);
    }
    clipped
}

/// The last component of a Unix or Windows path.
pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// A hash of the words with no digit in them, so that ids and addresses do not tell repeats apart.
pub fn signature(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.bytes().any(|byte| byte.is_ascii_digit()))
        .for_each(|word| hasher.write(word.as_bytes()));
    hasher.finish()
}

/// A path as a compiler printed it, without its `file://` form and with forward slashes.
pub fn plain_path(printed: &str) -> String {
    let printed = printed.trim();
    let path = match printed.strip_prefix("file://") {
        Some(url) => percent_encoding::percent_decode_str(url).decode_utf8_lossy(),
        None => printed.into(),
    };
    let path = path.replace('\\', "/");
    let has_drive = path.starts_with('/') && path.as_bytes().get(2) == Some(&b':');
    path[usize::from(has_drive)..].trim_start_matches("./").to_owned()
}
