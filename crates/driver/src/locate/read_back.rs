//! Whether a field holds what was typed.

use std::time::Duration;

use mobiloop_outcome::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::Entry;

/// For an app that echoes its input a frame or a render later.
pub const LIMIT: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReadBack {
    Same,
    /// A password, of which only the length shows.
    SameLength,
    /// The app added separators or changed the case, as in a card number.
    Reformatted,
    /// The field went away, or does not show its content.
    Unreadable,
}

/// The error gives lengths only: either text may be a password.
pub fn judge(typed: &str, entry: Entry, held: &str, is_password: bool) -> Result<ReadBack> {
    let length = held.chars().count();
    let fits = |typed: usize| length == typed || entry == Entry::Append && length > typed;
    let verdict = if held == typed || entry == Entry::Append && held.contains(typed) {
        Some(ReadBack::Same)
    } else if typed.is_empty() || is_password && held.is_empty() {
        // An emptied field may show its hint in place of its text.
        Some(ReadBack::Unreadable)
    } else if is_password || held.starts_with(['•', '●']) {
        (fits(typed.chars().count()) || fits(typed.encode_utf16().count()))
            .then_some(ReadBack::SameLength)
    } else {
        is_reformatted(typed, held, entry).then_some(ReadBack::Reformatted)
    };
    verdict.ok_or_else(|| {
        let message = format!(
            "The field does not hold what was typed: {} characters went in, and it shows {length} others",
            typed.chars().count()
        );
        Error::new(Code::ActionFailed, message)
            .next("It may limit or filter its input. Look at the screen before typing again.")
    })
}

/// Every typed character is there, in order, with nothing but separators among them.
fn is_reformatted(typed: &str, held: &str, entry: Entry) -> bool {
    let (typed, held) = (typed.to_lowercase(), held.to_lowercase());
    let mut held = held.chars().rev();
    let all_there = typed
        .chars()
        .rev()
        .all(|wanted| held.find(|c| *c == wanted || c.is_alphanumeric()) == Some(wanted));
    all_there && (entry == Entry::Append || !held.any(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formatting_may_differ() {
        let judged = |typed, held| judge(typed, Entry::Replace, held, false).ok();
        assert_eq!(judged("Giriş 你好 🙂", "Giriş 你好 🙂"), Some(ReadBack::Same));
        assert_eq!(judged("5551234", "(555) 1234"), Some(ReadBack::Reformatted));
        assert_eq!(judged("a🙂", "•••"), Some(ReadBack::SameLength));
        for held in ["", "p@s", "pss", "oldp@ss", "p@ssx", "•••"] {
            assert_eq!(judged("p@ss", held), None, "{held}");
        }
    }
}
