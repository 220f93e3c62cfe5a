//! Tells code, or an object's description, from a secret written without quotes.

use std::ops::Range;

use super::{
    MARKER_PREFIX, Syntax,
    keys::{Class, Key},
    scan::{Context, is_word},
    values,
};

/// `range` is the unquoted value of `key`, after a colon or else after `=`.
pub(super) fn is_expression(
    context: &Context,
    key: &Key,
    follows_colon: bool,
    range: &Range<usize>,
) -> bool {
    let is_spaced = follows_colon || range.start > key.end + 1;
    match context.syntax {
        Syntax::Code => !is_data_in_code(context, key, is_spaced, &context.text[range.clone()]),
        _ => is_code_in_text(context, key, is_spaced, range),
    }
}

fn is_data_in_code(context: &Context, key: &Key, is_spaced: bool, value: &[u8]) -> bool {
    let in_text = context.open_quote.is_some()
        || context.in_comment
        || b"?&".contains(&context.before(key.start));
    if in_text && !is_spaced {
        return value.iter().any(u8::is_ascii_digit)
            && !value.iter().any(|byte| b"$({[%".contains(byte));
    }
    let is_name = value.contains(&b'.') || value.contains(&b'_') || is_camel_case(value);
    values::looks_random(value) && (in_text || !is_name && (!is_spaced || value.len() >= 20))
}

fn is_camel_case(value: &[u8]) -> bool {
    value
        .windows(4)
        .any(|run| run[0].is_ascii_uppercase() && run[1..].iter().all(u8::is_ascii_lowercase))
}

/// Logs quote source lines and print objects, and documents hold examples.
fn is_code_in_text(context: &Context, key: &Key, is_spaced: bool, range: &Range<usize>) -> bool {
    let value = &context.text[range.clone()];
    let name = &value[..value
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic() || b"_.?".contains(byte))
        .count()];
    match context.byte(range.start + name.len()) {
        b'(' => !name.is_empty() && (is_spaced || value.ends_with(b"(")),
        b'{' => true,
        b'@' => name.iter().filter(|byte| **byte == b'.').count() >= 2,
        b'[' if name.is_empty() => {
            is_spaced || key.class != Class::Password || context.has(range.start, MARKER_PREFIX)
        }
        b'[' => is_spaced,
        _ if name.len() < value.len() => value == b"$",
        b';' if is_spaced => true,
        _ => {
            is_spaced
                && (is_member(key, name)
                    || name.eq_ignore_ascii_case(key.name)
                    || is_type(name)
                    || is_variable(name)
                    || is_prose(context, key, range))
        }
    }
}

/// `field.text` or `config.authToken`, but not the passphrase `correct.horse`.
fn is_member(key: &Key, name: &[u8]) -> bool {
    let Some(dot) = name
        .iter()
        .rposition(|byte| *byte == b'.')
        .filter(|dot| name.get(dot + 1).is_some_and(|byte| is_word(*byte)))
    else {
        return false;
    };
    let last = &name[dot + 1..];
    is_camel_case(name)
        || name.contains(&b'_')
        || matches!(last, b"text" | b"value")
        || last.eq_ignore_ascii_case(key.name)
}

fn is_type(name: &[u8]) -> bool {
    name.strip_suffix(b"?").unwrap_or(name).eq_ignore_ascii_case(b"string")
}

/// Such as `new_password` or `authToken`.
fn is_variable(name: &[u8]) -> bool {
    (name.contains(&b'_') || is_camel_case(name)) && Key::ending(name, name.len()).is_some()
}

/// The first word of a sentence, as in `Invalid token: signature has expired`. In a log, a password
/// can be any word.
fn is_prose(context: &Context, key: &Key, range: &Range<usize>) -> bool {
    let goes_on =
        context.byte(range.end) == b' ' && context.byte(range.end + 1).is_ascii_lowercase();
    let is_plain = range.len() <= 12
        && !context.text[range.clone()].iter().skip(1).any(u8::is_ascii_uppercase);
    let next_word_end = context.skip_up_to(range.end + 1, 20, |byte| byte.is_ascii_alphabetic());
    let next_is_field = b"=:".contains(&context.byte(next_word_end));
    goes_on
        && is_plain
        && !next_is_field
        && (context.syntax != Syntax::Text || key.class != Class::Password)
}
