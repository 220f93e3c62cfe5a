//! Labels cut into the parts that change separately: "Welcome, Ada" is "welcome" and "ada".

use mobiloop_policy::redact;
use mobiloop_screen::fold;

const SEPARATORS: &[char] = &['\n', '|', '·', '•', '(', ')', '，', '、', '：', '（', '）', '،'];
/// Only with a space after them: `10:42` and `1,000` stay whole.
const SPACED_SEPARATORS: [&str; 4] = [", ", ": ", " - ", "! "];
const LONGEST_PHRASE: usize = 120;
const MOST_PHRASES: usize = 8;

pub fn phrases(label: &str) -> Vec<String> {
    let label = redact::text(label);
    let lines = label.split(SEPARATORS).map(|line| {
        SPACED_SEPARATORS.iter().fold(fold(line), |line, separator| line.replace(separator, "\n"))
    });
    let mut phrases = Vec::new();
    for line in lines {
        let worded = line.lines().filter(|phrase| phrase.contains(char::is_alphanumeric));
        phrases.extend(worded.map(|phrase| phrase.trim().chars().take(LONGEST_PHRASE).collect()));
        if phrases.len() >= MOST_PHRASES {
            break;
        }
    }
    phrases
}

/// Counts, prices and times change while the screen stays the same. The number in "step 2 of 5"
/// says which screen it is, and stays where `keep_ordinals` is set.
pub fn numbers_masked(phrase: &str, keep_ordinals: bool) -> String {
    if keep_ordinals && is_ordinal(phrase) {
        return phrase.to_owned();
    }
    let mut masked = String::with_capacity(phrase.len());
    for c in phrase.chars() {
        if !c.is_numeric() {
            masked.push(c);
            continue;
        }
        // Separators within a number go with it.
        let kept =
            masked.strip_suffix(['.', ',', ':', '٫', '٬']).filter(|head| head.ends_with('#'));
        masked.truncate(kept.map_or(masked.len(), str::len));
        if !masked.ends_with('#') {
            masked.push('#');
        }
    }
    masked
}

pub fn is_ordinal(phrase: &str) -> bool {
    let is_small = |word: &str| word.len() <= 2 && word.parse::<u8>().is_ok();
    let words: Vec<&str> = phrase.split([' ', '/']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [name, number] => name.chars().all(char::is_alphabetic) && is_small(number),
        [name, number, total] | [name, number, _, total] => {
            name.chars().all(char::is_alphabetic) && is_small(number) && is_small(total)
        }
        _ => false,
    }
}
