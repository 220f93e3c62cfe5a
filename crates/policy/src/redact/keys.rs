//! Names whose value is a secret.

use super::scan::is_word;

const MAX_NAME: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// Chosen by a person: any text can be one.
    Password,
    /// Issued by a machine: never a short word or a phrase.
    Token,
    Authorization,
    Cookie,
}

const KEY_KINDS: [&str; 9] =
    ["access", "api", "auth", "client", "encryption", "master", "private", "secret", "signing"];
/// Tokens that grant nothing, or that the caller must send back.
const PLAIN_TOKENS: [&str; 10] = [
    "activity",
    "cancel",
    "cancellation",
    "continuation",
    "design",
    "lease",
    "page",
    "progress",
    "unexpected",
    "window",
];

/// A name such as `storePassword` or `X-Api-Key`, at `start..end` of the text.
pub(super) struct Key<'a> {
    pub name: &'a [u8],
    pub start: usize,
    pub end: usize,
    pub class: Class,
}

impl<'a> Key<'a> {
    /// The secret's name that ends at `end`. Only its last words count: `passwordHint` is none.
    #[inline]
    pub fn ending(text: &'a [u8], end: usize) -> Option<Self> {
        let head = &text[..end];
        let [.., a, b] = head else { return None };
        let class = match &[a | 0x20, b | 0x20] {
            b"rd" | b"wd" | b"se" | b"de" => {
                ends_with_any(head, &["password", "passwd", "pwd", "passphrase", "passcode"])
                    .then_some(Class::Password)?
            }
            b"et" => strip(head, "secret").map(|_| Class::Password)?,
            b"en" => strip(head, "token")
                .filter(|rest| !ends_with_word(rest, &PLAIN_TOKENS))
                .map(|_| Class::Token)?,
            b"ey" => strip(head, "key")
                .filter(|rest| ends_with_any(without_joint(rest), &KEY_KINDS))
                .map(|_| Class::Token)?,
            b"on" => strip(head, "authorization").map(|_| Class::Authorization)?,
            b"ie" => strip(head, "cookie").map(|_| Class::Cookie)?,
            _ => return None,
        };
        let is_name = |byte: &&u8| is_word(**byte) || b"-.".contains(byte);
        let start = end - head.iter().rev().take(MAX_NAME).take_while(is_name).count();
        Some(Self { name: &head[start..], start, end, class })
    }
}

fn strip<'a>(text: &'a [u8], suffix: &str) -> Option<&'a [u8]> {
    let (rest, tail) = text.split_at(text.len().checked_sub(suffix.len())?);
    tail.eq_ignore_ascii_case(suffix.as_bytes()).then_some(rest)
}

fn without_joint(text: &[u8]) -> &[u8] {
    match text {
        [rest @ .., b'_' | b'-' | b'.' | b' '] => rest,
        _ => text,
    }
}

fn ends_with_any(text: &[u8], suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| strip(text, suffix).is_some())
}

/// As a whole word: `releaseToken` does not end in `lease`.
fn ends_with_word(text: &[u8], candidates: &[&str]) -> bool {
    let text = without_joint(text);
    let tail = &text[text.len().saturating_sub(MAX_NAME)..];
    words(tail).last().is_some_and(|word| candidates.contains(&word.as_str()))
}

/// The lower-case words of a name in any convention, or of a phrase.
pub(super) fn words(name: &[u8]) -> Vec<String> {
    let joined = |a: &u8, b: &u8| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    name.chunk_by(joined)
        .filter(|word| word[0].is_ascii_alphanumeric())
        .map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
        .collect()
}
