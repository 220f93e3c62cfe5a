//! The paths that no tool reads or writes, and the host's exceptions.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use mobiloop_outcome::Result;

use super::resolve::fold_case;
use crate::config::invalid;

/// These match on a word in a name, so they also catch ordinary source and evidence files.
const BY_WORD: [&str; 2] = ["**/*secret*", "**/*credential*"];

const BY_KIND: [&str; 23] = [
    "**/.env",
    "**/.env.*",
    "**/.envrc",
    "**/*.keystore",
    "**/*.jks",
    "**/*.p12",
    "**/*.pfx",
    "**/*.p8",
    "**/*.pem",
    "**/*.key",
    "**/*.mobileprovision",
    "**/*.provisionprofile",
    "**/GoogleService-Info.plist",
    "**/google-services.json",
    "**/key.properties",
    "**/keystore.properties",
    "**/signing.properties",
    "**/.netrc",
    "**/.npmrc",
    "**/.ssh",
    "**/id_rsa",
    "**/id_ecdsa",
    "**/id_ed25519",
];

/// Globs over folded paths. One that matches a folder matches all that is in it.
#[derive(Debug)]
struct Globs {
    patterns: Vec<String>,
    compiled: OnceLock<Option<GlobSet>>,
}

impl Globs {
    fn new(patterns: Vec<String>) -> Self {
        Self { patterns, compiled: OnceLock::new() }
    }

    fn checked(field: &str, patterns: Vec<String>) -> Result<Self> {
        let globs = Self::new(patterns);
        let compiled = globs.compile().map_err(|error| invalid(format!("{field}: {error}")))?;
        globs.compiled.get_or_init(|| Some(compiled));
        Ok(globs)
    }

    fn compile(&self) -> Result<GlobSet, globset::Error> {
        GlobSet::new(
            self.patterns.iter().map(|pattern| glob(pattern)).collect::<Result<Vec<_>, _>>()?,
        )
    }

    /// Each pattern that matches, with the length of the leading part of `folded` that it matches.
    fn matching(&self, folded: &str) -> Vec<(&str, usize)> {
        let Some(set) = self.compiled.get_or_init(|| self.compile().ok()) else {
            return self.patterns.iter().map(|pattern| (pattern.as_str(), folded.len())).collect();
        };
        let ends = folded.match_indices('/').map(|(at, _)| at).chain([folded.len()]);
        ends.flat_map(|end| {
            set.matches(&folded[..end])
                .into_iter()
                .map(move |index| (self.patterns[index].as_str(), end))
        })
        .collect()
    }
}

fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    let pattern = fold_case(pattern).replace('\\', "/");
    let pattern = pattern.trim_end_matches('/');
    let pattern = if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    };
    GlobBuilder::new(&pattern).literal_separator(true).build()
}

#[derive(Debug)]
pub(super) struct Rules {
    forbidden: Globs,
    allowed: Globs,
}

impl Rules {
    pub fn new(forbidden: Option<Vec<String>>, allowed: Vec<String>) -> Result<Self> {
        let forbidden = match forbidden {
            Some(patterns) => Globs::checked("forbiddenPathGlobs", patterns)?,
            None => Globs::new(BY_KIND.into_iter().chain(BY_WORD).map(str::to_owned).collect()),
        };
        Ok(Self { forbidden, allowed: Globs::checked("allowedPathGlobs", allowed)? })
    }

    /// The glob that forbids a folded path.
    ///
    /// An exception that spells out a file's name lifts every glob. One that covers a folder or
    /// uses a wildcard lifts only those that match by word, so a `.env` in there stays hidden.
    pub fn blocking(&self, folded: &str, is_evidence: bool) -> Option<&str> {
        let blocks = self.forbidden.matching(folded);
        if blocks.is_empty() {
            return None;
        }
        let exceptions = self.allowed.matching(folded);
        let names_file = |&(pattern, end): &(&str, usize)| {
            let name = pattern.rsplit('/').next().unwrap_or(pattern);
            end == folded.len() && !name.contains(['*', '?', '['])
        };
        if exceptions.iter().any(names_file) {
            return None;
        }
        let by_word_lifted = is_evidence || !exceptions.is_empty();
        let standing = blocks.into_iter().map(|(pattern, _)| pattern);
        standing
            .filter(|pattern| !(by_word_lifted && is_by_word(pattern)))
            .min_by_key(|pattern| is_by_word(pattern))
    }
}

pub(super) fn is_by_word(pattern: &str) -> bool {
    BY_WORD.contains(&pattern)
}
