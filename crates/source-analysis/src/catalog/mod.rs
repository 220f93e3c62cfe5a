//! The app's string resources, in its main language.

mod formats;

use std::collections::{HashMap, HashSet};

pub use formats::read;

use crate::files::{Listed, Role, stem};

const FOLDERS: [&str; 13] = [
    "loc",
    "locales",
    "locale",
    "i18n",
    "l10n",
    "translations",
    "translation",
    "lang",
    "langs",
    "languages",
    "localization",
    "localizations",
    "intl",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    AndroidValues,
    /// ARB too.
    Json,
    /// A module such as `locales/en.ts` that holds one object.
    Script,
    StringCatalog,
    AppleStrings,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let folder = path.rsplit('/').nth(1).unwrap_or_default();
        let is_translation =
            || path.split('/').any(|name| FOLDERS.contains(&&*name.to_ascii_lowercase()));
        match path.rsplit_once('.')?.1 {
            "xml" if folder == "values" || folder == "base" => Some(Self::AndroidValues),
            "arb" => Some(Self::Json),
            "json" if is_translation() || matches!(stem(path), "en" | "en-US") => Some(Self::Json),
            "ts" | "js" if is_translation() && language(path).is_some() => Some(Self::Script),
            "xcstrings" => Some(Self::StringCatalog),
            "strings" => Some(Self::AppleStrings),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Catalog {
    /// The text, and whether another file gives the key another one.
    entries: HashMap<String, (String, bool)>,
    /// The language that was read, when the files name one.
    pub language: Option<String>,
}

impl Catalog {
    /// Drops the translations from `files`: English stays if there is any, else the first language.
    pub fn choosing_language(files: &mut Vec<Listed>) -> Self {
        let tag = |file: &Listed| match file.role {
            Role::Strings(Format::Json | Format::Script | Format::AppleStrings) => {
                language(&file.path)
            }
            _ => None,
        };
        let rank =
            |tag: &String| (tag != "en", tag != "en-us", !tag.starts_with("en"), tag.clone());
        let language = files.iter().filter_map(tag).min_by_key(rank);
        // Beside English, a file whose language cannot be told is one more translation.
        let is_english = |file: &&Listed| tag(file).is_some_and(|tag| tag.starts_with("en"));
        let in_english: HashSet<_> =
            files.iter().filter(is_english).map(|file| file.role).collect();
        files.retain(|file| match tag(file) {
            Some(tag) => Some(tag) == language,
            None => !in_english.contains(&file.role) || file.path.contains("Base.lproj"),
        });
        Self { entries: HashMap::new(), language }
    }

    pub fn extend(&mut self, entries: Vec<(String, String)>) {
        for (key, text) in entries {
            let (known, is_disputed) =
                self.entries.entry(key).or_insert_with(|| (text.clone(), false));
            *is_disputed |= *known != text;
        }
    }

    /// The text, and whether flavours or modules disagree on it.
    pub fn get(&self, key: &str) -> Option<(&str, bool)> {
        self.entries.get(key).map(|(text, is_disputed)| (text.as_str(), *is_disputed))
    }
}

/// From `en/common.json`, `pt-BR.json`, `app_en_US.arb` or `de.lproj/Main.strings`.
fn language(path: &str) -> Option<String> {
    let folder = path.rsplit('/').nth(1).unwrap_or_default().trim_end_matches(".lproj");
    let name = stem(path).trim_end_matches(".i18n");
    let after_prefix = name.match_indices(['_', '.', '-']).map(|(at, _)| &name[at + 1..]);
    let tag = [folder, name].into_iter().chain(after_prefix).find(|text| is_language_tag(text))?;
    Some(tag.to_ascii_lowercase().replace('_', "-"))
}

fn is_language_tag(text: &str) -> bool {
    const THREE_LETTERS: [&str; 9] =
        ["fil", "ast", "ckb", "kab", "yue", "haw", "gsw", "sat", "ceb"];
    let mut parts = text.split(['-', '_']);
    let language = parts.next().unwrap_or_default();
    (language.len() == 2 && language.bytes().all(|byte| byte.is_ascii_lowercase())
        || THREE_LETTERS.contains(&language))
        && parts.all(|part| (2..=4).contains(&part.len()))
}
