//! Tables of rules behind one literal search, so that most lines cost a single pass.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::{Captures, Regex};

/// A line matches if it holds one of `cues` and, where there is one, matches `pattern`.
pub struct Rule<T> {
    pub cues: &'static [&'static str],
    pub pattern: &'static str,
    pub meaning: T,
}

pub const fn rule<T>(meaning: T, cues: &'static [&'static str], pattern: &'static str) -> Rule<T> {
    Rule { cues, pattern, meaning }
}

/// Rules in order of precedence. A rule's pattern is compiled when one of its cues is first seen.
pub struct Table<T: 'static> {
    rules: &'static [Rule<T>],
    cues: AhoCorasick,
    rule_of_cue: Vec<usize>,
    patterns: Vec<OnceLock<Regex>>,
}

/// A rule that a line matched.
pub struct Hit<'t, T: 'static> {
    pub meaning: &'static T,
    /// The rule's place in its table.
    pub rank: usize,
    pattern: Option<&'t Regex>,
}

impl<T> Hit<'_, T> {
    pub fn captures<'l>(&self, line: &'l str) -> Option<Captures<'l>> {
        self.pattern?.captures(line)
    }
}

impl<T> Table<T> {
    pub fn new(rules: &'static [Rule<T>]) -> Self {
        assert!(rules.len() <= 128, "a set of rules is kept in a u128");
        let cues = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::DFA))
            .build(rules.iter().flat_map(|rule| rule.cues))
            .expect("a few hundred short literals");
        let rule_of_cue = (0..rules.len()).flat_map(|i| rules[i].cues.iter().map(move |_| i));
        let patterns = rules.iter().map(|_| OnceLock::new()).collect();
        Self { rules, cues, rule_of_cue: rule_of_cue.collect(), patterns }
    }

    /// The rules that `line` matches, in the table's order.
    pub fn hits<'t>(&'t self, line: &'t str) -> impl Iterator<Item = Hit<'t, T>> {
        let mut cued = 0u128;
        if self.cues.is_match(line) {
            for found in self.cues.find_overlapping_iter(line) {
                cued |= 1 << self.rule_of_cue[found.pattern()];
            }
        }
        let ranks = std::iter::from_fn(move || {
            let rank = (cued != 0).then(|| cued.trailing_zeros() as usize)?;
            cued &= cued - 1;
            Some(rank)
        });
        ranks
            .map(|rank| Hit {
                meaning: &self.rules[rank].meaning,
                rank,
                pattern: self.pattern(rank),
            })
            .filter(move |hit| hit.pattern.is_none_or(|pattern| pattern.is_match(line)))
    }

    pub fn cues(&self) -> impl Iterator<Item = &'static str> {
        self.rules.iter().flat_map(|rule| rule.cues).copied()
    }

    fn pattern(&self, rank: usize) -> Option<&Regex> {
        let pattern = self.rules[rank].pattern;
        let compile = || Regex::new(&ascii_words(pattern)).expect("a valid pattern");
        (!pattern.is_empty()).then(|| self.patterns[rank].get_or_init(compile))
    }

    #[cfg(test)]
    pub fn compile_all(&self) -> usize {
        (0..self.rules.len()).filter_map(|rank| self.pattern(rank)).count()
    }
}

/// Unicode's word class takes milliseconds to compile, and its boundaries rule out the fast engine.
fn ascii_words(pattern: &str) -> String {
    pattern.replace(r"\w", "[0-9A-Za-z_]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)")
}
