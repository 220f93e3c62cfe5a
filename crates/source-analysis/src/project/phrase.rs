//! The text that an expression stands for, through constants and string resources.

use super::Place;
use crate::outline::{Kind, unescape};
use crate::syntax::Language;

const MAX_DEPTH: usize = 12;
/// Bounds the work on constants that are built from each other.
const MAX_STEPS: usize = 200;

/// Functions whose first argument, or whose receiver, is a key.
const TRANSLATORS: [&str; 12] = [
    "t",
    "tr",
    "translate",
    "getString",
    "localize",
    "localized",
    "i18n",
    "I18n",
    "strings",
    "NSLocalizedString",
    "LocalizedStringKey",
    "LocalizedStringResource",
];
const RESOURCE_READERS: [&str; 4] = ["stringResource", "getString", "getText", "string"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// Parts that are filled in at run time read `{name}`.
    pub text: String,
    pub is_template: bool,
    /// False when resource files disagree on it, or when it may be a key that was not found.
    pub is_sure: bool,
}

impl Phrase {
    fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_template: text.contains('{') && text.contains('}'),
            is_sure: true,
        }
    }

    /// It shows exactly so.
    pub fn is_exact(&self) -> bool {
        self.is_sure && !self.is_template
    }
}

impl Place<'_> {
    pub fn phrase(&self) -> Option<Phrase> {
        self.phrase_within(MAX_DEPTH, &mut { MAX_STEPS })
    }

    /// As [`Self::phrase`], where it is shown to the user: SwiftUI takes a literal there as a key.
    pub fn shown_phrase(&self) -> Option<Phrase> {
        let mut phrase = match self.kind {
            Kind::Text if self.is_in(Language::Swift) && &*self.label != "verbatim" => {
                self.translated(&self.name)
            }
            // A design system's components often take a key and translate it themselves.
            Kind::Text
                if self.language().is_some()
                    && is_like_key(&self.name)
                    && let Some(found) = self.keyed(&self.name) =>
            {
                Some(Phrase { is_sure: false, ..found })
            }
            Kind::Template if self.is_in(Language::Swift) => self
                .phrase()
                .filter(|phrase| !phrase.text.split([' ', '{']).next().is_some_and(is_like_key)),
            _ => self.phrase(),
        }?;
        phrase.text = phrase.text.trim().to_owned();
        let mut depth = 0usize;
        let is_own_word = |letter: char| {
            depth = (depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
            depth == 0 && letter.is_alphanumeric()
        };
        phrase.text.chars().any(is_own_word).then_some(phrase)
    }

    fn phrase_within(&self, depth: usize, steps: &mut usize) -> Option<Phrase> {
        let depth = depth.checked_sub(1)?;
        *steps = steps.checked_sub(1)?;
        match self.kind {
            Kind::Text if self.language().is_none() => match self.name.strip_prefix("@string/") {
                Some(key) => self.resource_text(key),
                None if self.name.starts_with(['@', '?']) => None,
                None => Some(Phrase::literal(&unescape(&self.name))),
            },
            Kind::Text => Some(Phrase::literal(&self.name)),
            Kind::Template => self.joined(depth, steps),
            Kind::Group if &*self.name == "+" => self.joined(depth, steps),
            Kind::Name | Kind::Call => self.referred(depth, steps),
            _ => None,
        }
    }

    fn joined(&self, depth: usize, steps: &mut usize) -> Option<Phrase> {
        let (mut whole, mut has_text) = (Phrase::literal(""), false);
        for part in self.children() {
            let known = part.phrase_within(depth, steps);
            has_text |= known.is_some();
            let name = if part.kind == Kind::Name { &*part.name } else { "…" };
            let part = known.unwrap_or_else(|| Phrase {
                is_template: true,
                ..Phrase::literal(&format!("{{{name}}}"))
            });
            whole.text += &part.text;
            whole.is_template |= part.is_template;
            whole.is_sure &= part.is_sure;
        }
        has_text.then_some(whole)
    }

    fn referred(&self, depth: usize, steps: &mut usize) -> Option<Phrase> {
        if let Some(key) = self.resource("string").or_else(|| self.resource("strings")) {
            return self.resource_text(key);
        }
        let mut phrase = |place: Option<Self>| place?.phrase_within(depth, steps);
        if self.is(&["toUpperCase", "uppercase", "uppercased"]) {
            return phrase(self.receiver())
                .map(|phrase| Phrase { text: phrase.text.to_uppercase(), ..phrase });
        }
        if self.is(&["formatMessage"]) {
            let message = self.content().next()?.value();
            let translated =
                phrase(message.argument(&["id"])).and_then(|id| self.resource_text(&id.text));
            return translated.or_else(|| phrase(message.argument(&["defaultMessage"])));
        }
        if self.is(&RESOURCE_READERS) && !self.is_script() {
            return phrase(self.first_or(&["id", "resource"]));
        }
        let key = match self.is(&TRANSLATORS) {
            true => phrase(self.content().next()).or_else(|| phrase(self.receiver())),
            false if self.is_in(Language::Swift) => phrase(self.argument(&["localized"])),
            false => None,
        };
        if let Some(key) = key {
            return self.translated(&key.text).filter(|_| !key.is_template);
        }
        let value = self.value();
        if !std::ptr::eq(value.node, self.node) && value.kind != Kind::Name {
            return phrase(Some(value)).or_else(|| self.generated_accessor());
        }
        self.generated_accessor().or_else(|| {
            phrase(self.table_entry()).map(|phrase| Phrase { is_sure: false, ..phrase })
        })
    }

    /// In a localization class written by hand: the entry that `_get('key')` reads, or the text of `Intl.message`.
    fn table_entry(&self) -> Option<Self> {
        let class = self.beside(self.project.unit(self.decl));
        let key = self
            .content()
            .next()
            .filter(|key| key.kind == Kind::Text && class.name.contains("Locali"))?;
        let is_entry = |pair: &Self| {
            pair.kind == Kind::Pair
                && pair.node.children.first().is_some_and(|first| first.name == key.name)
        };
        if self.is(&["message"]) {
            Some(key)
        } else {
            class.within().find(is_entry)?.children().next_back()
        }
    }

    /// `l10n.signIn` or `t.login.title`, whose classes are generated from the resource files.
    fn generated_accessor(&self) -> Option<Phrase> {
        const HOLDERS: [&str; 9] =
            ["l10n", "i18n", "local", "strings", "translat", "intl", "lang", "texts", "messages"];
        let is_holder = |name: &str| {
            let name = name.to_ascii_lowercase();
            matches!(&*name, "t" | "s" | "l" | "loc" | "tr")
                || HOLDERS.iter().any(|word| name.contains(word))
        };
        let chain: Vec<_> = self.chain().map(|node| &*node.name).collect();
        let holder = chain.iter().skip(1).position(|name| is_holder(name))? + 1;
        let key: Vec<_> = chain[..holder]
            .iter()
            .rev()
            .copied()
            .filter(|name| !matches!(*name, "of" | "current"))
            .collect();
        let key = key.join(".");
        self.resource_text(&key).or_else(|| self.resource_text(&key.replace('_', ".")))
    }

    /// A key that no resource file has shows as it is, unless its file was not found.
    fn translated(&self, key: &str) -> Option<Phrase> {
        let found = self.keyed(key);

        let has_markup = key.contains(['*', '[', '`', '%']);
        let is_sure = self.is_in(Language::Swift) && !has_markup;
        found.or_else(|| (!is_like_key(key)).then(|| Phrase { is_sure, ..Phrase::literal(key) }))
    }

    /// A key may begin with its namespace, as in `auth:title`.
    fn keyed(&self, key: &str) -> Option<Phrase> {
        self.resource_text(key).or_else(|| self.resource_text(&key.replacen(':', ".", 1)))
    }

    fn resource_text(&self, key: &str) -> Option<Phrase> {
        let catalog = self.project.catalog;
        let found = catalog.get(key)?;
        let (text, is_disputed) =
            found.0.strip_prefix("@string/").map_or(Some(found), |alias| catalog.get(alias))?;
        let is_format = |after: &str| {
            after.starts_with(|next: char| next.is_ascii_alphanumeric() || "@#.%".contains(next))
        };
        let is_template = text.contains(['{', '$', '<'])
            || text.contains(" @")
            || text.split('%').skip(1).any(is_format);
        Some(Phrase { text: text.to_owned(), is_template, is_sure: !is_disputed && !found.1 })
    }
}

fn is_like_key(text: &str) -> bool {
    !text.contains(' ') && text.trim_end_matches(['.', ':']).contains(['.', '_', ':'])
}
