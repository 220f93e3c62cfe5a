//! Makes texts equal that a person would call the same.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Folds case, Unicode forms, curly quotes, dashes, invisible marks and runs of white space.
pub fn fold(text: &str) -> String {
    let text = fold_form(text);
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Turkish pairs İ with i and I with ı, which default folding keeps apart.
    let undotted =
        text.chars().map(|letter| if matches!(letter, 'İ' | 'ı') { 'i' } else { letter });
    undotted.default_case_fold().nfc().collect::<String>().replace("i\u{307}", "i")
}

/// [`fold`], but case is kept.
pub(crate) fn fold_form(text: &str) -> String {
    let plain: String;
    let text = if text.is_ascii() {
        text
    } else {
        plain = text.chars().filter_map(plain_form).nfkc().collect();
        &plain
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn plain_form(character: char) -> Option<char> {
    match character {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '′' => Some('\''),
        '“' | '”' | '„' | '‟' | '″' => Some('"'),
        '\u{2010}'..='\u{2015}' | '−' => Some('-'),
        '\u{ad}' | '\u{61c}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}' => None,
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => None,
        _ => Some(character),
    }
}

/// Whether `text` holds `words` and not merely their letters: "connected" is not in "disconnected".
pub(crate) fn contains_words(text: &str, words: &str) -> bool {
    let joined = |outer: Option<char>, inner: Option<char>| {
        outer.is_some_and(spaces_its_words) && inner.is_some_and(spaces_its_words)
    };
    text.match_indices(words).any(|(at, _)| {
        !joined(text[..at].chars().next_back(), words.chars().next())
            && !joined(text[at + words.len()..].chars().next(), words.chars().next_back())
    })
}

/// Thai, Chinese, Japanese and Korean, among others, run words or particles together.
fn spaces_its_words(character: char) -> bool {
    character.is_alphanumeric() && matches!(character, ..'\u{e00}' | '\u{1e00}'..'\u{2000}')
}
