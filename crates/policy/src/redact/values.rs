//! Tells a secret from the other things that follow a secret's name.

use super::{
    MARKER_PREFIX, Syntax,
    keys::{Class, Key, words},
    scan::is_word,
};

const NOTHING: [&str; 12] = [
    "true",
    "false",
    "null",
    "nil",
    "none",
    "undefined",
    "yes",
    "no",
    "required",
    "missing",
    "(null)",
    "<null>",
];
/// In a name, these make it a piece of the interface: `forgotPassword`.
const LABEL_WORDS: [&str; 24] = [
    "action",
    "btn",
    "button",
    "change",
    "confirm",
    "empty",
    "enter",
    "err",
    "error",
    "forgot",
    "hide",
    "hint",
    "incorrect",
    "invalid",
    "label",
    "message",
    "missing",
    "repeat",
    "reset",
    "route",
    "show",
    "title",
    "weak",
    "wrong",
];
/// In a name or its value, these make the value a name too: `PREF_TOKEN = "auth_token"`.
const NAMING_WORDS: [&str; 13] = [
    "arg",
    "column",
    "extra",
    "field",
    "header",
    "key",
    "name",
    "param",
    "pref",
    "preference",
    "prefs",
    "type",
    "x",
];

/// Empty, already masked, or a word for "no value".
pub(super) fn is_blank(value: &[u8]) -> bool {
    let text = String::from_utf8_lossy(value);
    let is_marker = text
        .strip_prefix(MARKER_PREFIX)
        .is_some_and(|rest| rest.trim_end_matches(']').bytes().all(is_word));
    is_marker
        || text.chars().all(|c| c.is_whitespace() || "*•●·.…-_".contains(c))
        || NOTHING.iter().any(|word| word.eq_ignore_ascii_case(&text))
}

/// A variable, format specifier or resource that stands for the value.
pub(super) fn is_reference(value: &[u8]) -> bool {
    let holds = |part: &str| memchr::memmem::find(value, part.as_bytes()).is_some();
    let is_name =
        |name: &[u8]| name.iter().all(|byte| byte.is_ascii_alphabetic() || b"_./:+".contains(byte));
    match value {
        [b'$', name @ ..] if is_name(name) || !name.iter().any(u8::is_ascii_lowercase) => true,
        [b'@' | b'?', name @ ..] if name.contains(&b'/') => true,
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'%', .., b'%'] | [b'%', _] | [b'%', _, b'$', _] => {
            true
        }
        _ => ["${", "$(", "{{", "\\(", "#{"].into_iter().any(holds),
    }
}

/// What documentation writes where the reader's own secret goes.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_hint = |word: &String| {
        matches!(word.as_str(), "your" | "here" | "placeholder" | "todo")
            || word.len() >= 3 && word.bytes().all(|byte| byte == b'x')
    };
    !looks_random(value) && words(value).iter().any(is_hint)
}

/// One long run that mixes letters and digits as no name or sentence does.
pub(super) fn looks_random(value: &[u8]) -> bool {
    let switches =
        value.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    value.len() >= 12
        && value.iter().all(|byte| is_word(*byte) || b"-+/=.:~".contains(byte))
        && value.iter().any(u8::is_ascii_alphabetic)
        && (switches.count() >= 3 || value.iter().filter(|byte| byte.is_ascii_digit()).count() >= 4)
}

/// Whether a value that is data, not an expression, is a secret.
pub(super) fn is_secret(key: &Key, value: &[u8], syntax: Syntax) -> bool {
    if is_blank(value) || is_reference(value) {
        return false;
    }
    if syntax == Syntax::Text {
        let is_count =
            key.class != Class::Password && value.len() < 6 && value.iter().all(u8::is_ascii_digit);
        let is_folder = key.name.to_ascii_uppercase().ends_with(b"PWD") && value.starts_with(b"/");
        return value.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            && !is_count
            && !is_folder;
    }
    if is_location(value) || is_version(value) {
        return false;
    }
    if looks_random(value) {
        return true;
    }
    let is_plausible = match key.class {
        Class::Password => value.len() >= 4,
        _ => {
            value.len() >= 6
                && value.iter().all(|byte| byte.is_ascii_graphic() && !b"[\\^".contains(byte))
        }
    };
    is_plausible && syntax != Syntax::Translation && !is_placeholder(value) && !is_label(key, value)
}

/// What a package such as `js-cookie` is given in a manifest.
fn is_version(value: &[u8]) -> bool {
    let number = &value[value.iter().take_while(|byte| b"^~<>=v".contains(byte)).count()..];
    let is_number =
        |part: &[u8]| (1..5).contains(&part.len()) && part.iter().all(u8::is_ascii_digit);
    number.split(|byte| b".-(".contains(byte)).take(3).filter(|part| is_number(part)).count() == 3
        && number.contains(&b'.')
}

fn is_location(value: &[u8]) -> bool {
    let is_path = value.starts_with(b"/") && !looks_random(value);
    is_path
        || [&b"http://"[..], b"https://", b"./", b"../"]
            .iter()
            .any(|start| value.starts_with(start))
}

/// Whether the value names or describes the secret instead of being it.
fn is_label(key: &Key, value: &[u8]) -> bool {
    if value.iter().any(u8::is_ascii_digit) && !value.contains(&b' ') {
        return false;
    }
    let (name, said) = (words(key.name), words(value));
    let is_any = |list: &[&str], word: &String| list.contains(&word.as_str());
    let mentions_key = name.last().is_some_and(|last| said.contains(last));
    let echoes_name = !said.is_empty()
        && said.iter().all(|word| name.contains(word) || is_any(&NAMING_WORDS, word));
    let is_constant = name.first().is_some_and(|first| is_any(&NAMING_WORDS, first));
    echoes_name
        || name.iter().any(|word| is_any(&LABEL_WORDS, word))
            && !matches!(name[0].as_str(), "confirm" | "repeat")
        || mentions_key && (is_constant || value.contains(&b' '))
}
