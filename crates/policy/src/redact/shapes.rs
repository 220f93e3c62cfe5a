//! Secrets that their own shape gives away.

use std::ops::Range;

use super::{
    Finding, Kind, Syntax,
    scan::{Context, is_word},
    values,
};

/// Prefix, least length of the rest, kind. The first match counts.
const PREFIXES: [(&str, usize, Kind); 23] = [
    ("AIza", 20, Kind::GoogleApiKey),
    ("AKIA", 16, Kind::AwsAccessKey),
    ("ASIA", 16, Kind::AwsAccessKey),
    ("ghp_", 20, Kind::GithubToken),
    ("gho_", 20, Kind::GithubToken),
    ("ghu_", 20, Kind::GithubToken),
    ("ghs_", 20, Kind::GithubToken),
    ("ghr_", 20, Kind::GithubToken),
    ("github_pat_", 20, Kind::GithubToken),
    ("glpat-", 20, Kind::ServiceKey),
    ("GOCSPX-", 20, Kind::ServiceKey),
    ("npm_", 36, Kind::ServiceKey),
    ("rk_live_", 10, Kind::ServiceKey),
    ("sk_live_", 10, Kind::ServiceKey),
    ("sk_test_", 10, Kind::ServiceKey),
    ("sk-", 20, Kind::OpenAiKey),
    ("whsec_", 20, Kind::ServiceKey),
    ("xoxa-", 10, Kind::SlackToken),
    ("xoxb-", 10, Kind::SlackToken),
    ("xoxp-", 10, Kind::SlackToken),
    ("xoxr-", 10, Kind::SlackToken),
    ("xoxs-", 10, Kind::SlackToken),
    ("ya29.", 20, Kind::ServiceKey),
];

fn is_base64url(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

/// A key or JWT that starts at a word's start. A run that is neither moves `rejected` past it.
pub(super) fn prefixed(context: &Context, start: usize, rejected: &mut usize) -> Option<Finding> {
    let is_candidate = matches!(
        context.text.get(start..start + 2)?,
        b"AI"
            | b"AK"
            | b"AS"
            | b"ey"
            | b"gh"
            | b"gi"
            | b"gl"
            | b"GO"
            | b"np"
            | b"rk"
            | b"sk"
            | b"wh"
            | b"xo"
            | b"ya"
    );
    if !is_candidate || start < *rejected {
        return None;
    }
    if context.has(start, "eyJ") {
        *rejected = context.skip(start, is_base64url);
        return jwt(context, start, *rejected);
    }
    let &(prefix, least, kind) = PREFIXES.iter().find(|(prefix, ..)| context.has(start, prefix))?;
    let body = start + prefix.len();
    let end = match kind {
        Kind::AwsAccessKey => context.skip(body, is_word),
        _ => context.skip(body, is_base64url),
    };
    *rejected = end;
    let rest = &context.text[body..end];
    let is_key = match kind {
        Kind::AwsAccessKey => {
            rest.len() == least
                && rest.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        }
        // Names such as `sk-spinner-double-bounce` are short lower-case words.
        _ => {
            let is_wordy = |part: &[u8]| part.len() < 16 && part.iter().all(u8::is_ascii_lowercase);
            rest.len() >= least
                && (least <= 10 || !rest.split(|byte| b"-_".contains(byte)).all(is_wordy))
        }
    };
    is_key.then_some(Finding { range: start..end, kind })
}

fn jwt(context: &Context, start: usize, header_end: usize) -> Option<Finding> {
    let mut end = header_end;
    let mut parts = 1;
    // An encrypted token has five parts, and an unsigned one an empty third.
    while parts < 5 && context.byte(end) == b'.' {
        let next = context.skip(end + 1, is_base64url);
        if next == end + 1 && parts > 2 {
            break;
        }
        (end, parts) = (next, parts + 1);
    }
    (parts >= 3 && header_end - start >= 10 && end - start >= 20)
        .then_some(Finding { range: start..end, kind: Kind::Jwt })
}

pub(super) fn is_credential_byte(byte: u8) -> bool {
    is_word(byte) || b"-.~+/=|".contains(&byte)
}

/// The token after the word `Bearer`, unless it is the next word of a sentence.
pub(super) fn bearer(context: &Context, word: Range<usize>) -> Option<Finding> {
    if word.len() != 6 || !context.text[word.clone()].eq_ignore_ascii_case(b"bearer") {
        return None;
    }
    let start = context.skip_blanks(word.end);
    if start == word.end {
        return None;
    }
    let end = context.skip(start, is_credential_byte);
    let end = context.skip_back(end, end - start, |byte| byte == b'.');
    let token = &context.text[start..end];
    let has_digit = token.iter().any(u8::is_ascii_digit);
    let is_token = match context.syntax {
        Syntax::Text => {
            token.len() >= 16 || token.len() >= 3 && !token.iter().all(u8::is_ascii_alphabetic)
        }
        _ => (token.len() >= 20 || token.len() >= 6 && has_digit) && !values::is_placeholder(token),
    };
    is_token.then_some(Finding { range: start..end, kind: Kind::BearerToken })
}

/// The password in `scheme://user:password@host`; `colon` is the scheme's.
pub(super) fn url_password(context: &Context, colon: usize) -> Option<Finding> {
    if !context.has(colon, "://") {
        return None;
    }
    let start = colon + 3;
    let end = context.skip(start, |byte| byte > b' ' && !b"/?#\"'`<>\\".contains(&byte));
    let authority = &context.text[start..end];
    let user_info = &authority[..authority.iter().rposition(|byte| *byte == b'@')?];
    let from = user_info.iter().position(|byte| *byte == b':')? + 1;
    let password = &user_info[from..];
    let is_pattern = context.syntax != Syntax::Text
        && password.split(|byte| *byte == b':').any(|part| part == b"password");
    if values::is_blank(password) || values::is_reference(password) || is_pattern {
        return None;
    }
    // The user's name can be a token too.
    let from = if prefixed(context, start, &mut 0).is_some() { 0 } else { from };
    Some(Finding { range: start + from..start + user_info.len(), kind: Kind::Secret })
}
