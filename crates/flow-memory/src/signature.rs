//! A screen's words, in the shape that `memory.json` has always had.

use std::collections::BTreeSet;

use mobiloop_artifacts::sha256;
use mobiloop_policy::redact;
use mobiloop_screen::{Platform, Screen};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_secret_field;

const SUMMARY_LENGTH: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Signature {
    pub hash: String,
    pub tokens: Vec<String>,
    pub texts: Vec<String>,
    pub resource_ids: Vec<String>,
    pub content_descriptions: Vec<String>,
    pub classes: Vec<String>,
    pub clickable_texts: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignatureSummary {
    hash: String,
    token_count: usize,
    texts: Vec<String>,
    content_descriptions: Vec<String>,
    resource_ids: Vec<String>,
    clickable_texts: Vec<String>,
}

impl Signature {
    pub fn of(screen: &Screen) -> Self {
        let [mut texts, mut descriptions, mut ids, mut classes, mut clickable] =
            std::array::from_fn(|_| BTreeSet::new());
        for node in &screen.nodes {
            let value = if is_secret_field(node) { "" } else { &node.text };
            let hint = if node.text.is_empty() { node.hint.as_str() } else { "" };
            let (own, description) = match screen.platform {
                Platform::Android => {
                    ids.extend(normal(&node.id));
                    classes.extend(normal(&node.class));
                    ([value, hint, ""], node.description.as_str())
                }
                Platform::Ios if node.description.trim().is_empty() => {
                    ([value, hint, &node.id], "")
                }
                Platform::Ios => ([value, hint, &node.description], ""),
            };
            let (own, description) = (own.map(normal), normal(description));
            if node.clickable {
                clickable.extend(own.iter().chain([&description]).flatten().cloned());
            }
            texts.extend(own.into_iter().flatten());
            descriptions.extend(description);
        }

        let mut tokens = BTreeSet::new();
        for (kind, values) in
            [("text", &texts), ("content", &descriptions), ("id", &ids), ("class", &classes)]
        {
            for value in values {
                let words = value.split(|c: char| !c.is_alphanumeric());
                let words = words.filter(|word| word.chars().nth(1).is_some());
                tokens.extend(words.map(|word| format!("{kind}:word:{word}")));
                tokens.insert(format!("{kind}:{value}"));
            }
        }
        let tokens = sorted(tokens);
        Self {
            hash: sha256(tokens.join("\n").as_bytes()),
            tokens,
            texts: sorted(texts),
            resource_ids: sorted(ids),
            content_descriptions: sorted(descriptions),
            classes: sorted(classes),
            clickable_texts: sorted(clickable),
        }
    }

    pub fn summary(&self) -> SignatureSummary {
        let first = |values: &[String]| values.iter().take(SUMMARY_LENGTH).cloned().collect();
        SignatureSummary {
            hash: self.hash.clone(),
            token_count: self.tokens.len(),
            texts: first(&self.texts),
            content_descriptions: first(&self.content_descriptions),
            resource_ids: first(&self.resource_ids),
            clickable_texts: first(&self.clickable_texts),
        }
    }
}

/// Redacted first: a key is no longer recognised in lower case, nor an address word by word.
fn normal(value: &str) -> Option<String> {
    let words = redact::text(value).split_whitespace().collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then(|| words.to_lowercase())
}

/// In the order of JavaScript's strings, which the hash is defined by.
fn sorted(values: BTreeSet<String>) -> Vec<String> {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    values
}
