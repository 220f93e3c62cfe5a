//! Tables of rules behind one literal search, so that most lines cost a single pass.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::{Captures, Regex};

/// The fast search takes megabytes and milliseconds to build, which a short log never earns back.
const LINES_BEFORE_FAST_SEARCH: u32 = 5000;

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
    small_search: AhoCorasick,
    fast_search: OnceLock<AhoCorasick>,
    lines_searched: AtomicU32,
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
        let rule_of_cue = (0..rules.len()).flat_map(|i| rules[i].cues.iter().map(move |_| i));
        let patterns = rules.iter().map(|_| OnceLock::new()).collect();
        Self {
            rules,
            small_search: search_for_cues(rules, AhoCorasickKind::ContiguousNFA),
            fast_search: OnceLock::new(),
            lines_searched: AtomicU32::new(0),
            rule_of_cue: rule_of_cue.collect(),
            patterns,
        }
    }

    fn search(&self) -> &AhoCorasick {
        let is_early =
            || self.lines_searched.fetch_add(1, Ordering::Relaxed) < LINES_BEFORE_FAST_SEARCH;
        if self.fast_search.get().is_none() && is_early() {
            return &self.small_search;
        }
        self.fast_search.get_or_init(|| search_for_cues(self.rules, AhoCorasickKind::DFA))
    }

    /// The rules that `line` matches, in the table's order.
    pub fn hits<'t>(&'t self, line: &'t str) -> impl Iterator<Item = Hit<'t, T>> {
        let (search, mut cued) = (self.search(), 0u128);
        if search.is_match(line) {
            for found in search.find_overlapping_iter(line) {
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

fn search_for_cues<T>(rules: &[Rule<T>], kind: AhoCorasickKind) -> AhoCorasick {
    let cues = rules.iter().flat_map(|rule| rule.cues);
    AhoCorasick::builder().kind(Some(kind)).build(cues).expect("a few hundred short literals")
}

/// Unicode's word class takes milliseconds to compile, and its boundaries rule out the fast engine.
fn ascii_words(pattern: &str) -> String {
    pattern.replace(r"\w", "[0-9A-Za-z_]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)")
}
