//! Chooses the scenarios that a goal in plain words asks for.

use super::Scenario;

const NAMED_SCREENS: usize = 8;

#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "a", "all", "an", "and", "app", "can", "case", "check", "cover", "e2e", "ensure", "flow", "for", "from", "i", "in", "is", "it", "main",
    "make", "of", "on", "or", "page", "path", "scenario", "screen", "sure", "test", "that", "the", "then", "to", "user", "verify", "view",
    "with", "work", "activity", "fragment", "open", "go",
];

/// The first word of each row stands for the rest.
const SYNONYMS: [&[&str]; 9] = [
    &["login", "signin", "logon", "auth", "authentication"],
    &["logout", "signout"],
    &["signup", "register", "registration"],
    &["onboarding", "welcome", "intro", "tutorial"],
    &["validation", "validate", "negative", "invalid", "wrong", "error"],
    &["navigation", "navigate", "route", "routing"],
    &["smoke", "launch", "start", "startup"],
    &["setting", "preference"],
    &["email", "mail"],
];

/// Splits at punctuation and at the humps of `camelCase`.
pub fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in text.chars().filter(|letter| !matches!(letter, '\'' | '’')) {
        spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(
            letter.to_lowercase().map(|lower| if letter.is_alphanumeric() { lower } else { ' ' }),
        );
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// "Sign in", `logIn` and "logins" all give `login`.
fn terms(text: &str) -> Vec<String> {
    let mut words = words(text).into_iter().peekable();
    let mut terms = Vec::new();
    while let Some(mut word) = words.next() {
        if matches!(&*word, "log" | "sign" | "logging" | "signing")
            && let Some(particle) = words.next_if(|next| matches!(&**next, "in" | "out" | "up"))
        {
            word = format!("{}{particle}", if word.starts_with('l') { "log" } else { "sign" });
        }
        let single = word
            .strip_suffix('s')
            .filter(|single| single.len() > 2 && !single.ends_with('s'))
            .unwrap_or(&word);
        terms.push(
            SYNONYMS
                .iter()
                .find(|row| row.contains(&single))
                .map_or(single, |row| row[0])
                .to_owned(),
        );
    }
    terms
}

pub fn mentions(text: &str, wanted: &[&str]) -> bool {
    terms(text).iter().any(|term| wanted.contains(&&**term))
}

pub struct Goal(Vec<String>);

impl Goal {
    pub fn new(text: &str) -> Self {
        let mut seen = std::collections::HashSet::new();
        Self(
            terms(text)
                .into_iter()
                .filter(|term| !FILLERS.contains(&&**term) && seen.insert(term.clone()))
                .collect(),
        )
    }

    fn matches(&self, text: &str) -> usize {
        let terms = terms(text);
        self.0.iter().filter(|wanted| terms.contains(wanted)).count()
    }

    /// Keeps the launch, which is first, and what the goal names, best first. Says what it found nothing for.
    pub fn select(&self, scenarios: &mut Vec<Scenario>) -> Option<String> {
        let topics: std::collections::HashSet<_> =
            scenarios.iter().flat_map(|scenario| terms(&scenario.topics)).collect();
        let missing: Vec<_> =
            self.0.iter().filter(|wanted| !topics.contains(*wanted)).map(String::as_str).collect();
        let mut rest = scenarios.split_off(scenarios.len().min(1));
        if missing.len() < self.0.len() {
            rest.retain(|scenario| self.matches(&scenario.topics) > 0);
        }
        rest.sort_by_cached_key(|scenario| {
            (std::cmp::Reverse(self.matches(&scenario.topics)), scenario.priority)
        });
        scenarios.append(&mut rest);
        let named: Vec<_> = missing.into_iter().take(NAMED_SCREENS).collect();
        (!named.is_empty())
            .then(|| format!("No scenario matches these words of the goal: {}.", named.join(", ")))
    }

    /// Names the screens that no scenario gets to, those of the goal first.
    pub fn unreached<'n>(&self, screens: impl Iterator<Item = &'n str>) -> Option<String> {
        let mut screens: Vec<_> = screens.collect();
        screens.sort_by_cached_key(|name| std::cmp::Reverse(self.matches(name)));
        let more = if screens.len() > NAMED_SCREENS { ", …" } else { "" };
        let named = screens[..screens.len().min(NAMED_SCREENS)].join(", ");
        (!screens.is_empty()).then(|| {
            format!("No path of taps was found to {} of the screens: {named}{more}", screens.len())
        })
    }
}
