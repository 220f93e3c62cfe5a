//! Keys and texts from each kind of resource file.

use std::collections::{BTreeMap, HashMap};

use mobiloop_outcome::{Error, Result};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Format;
use crate::files::stem;
use crate::outline::{self, Kind, Node, unescape};
use crate::syntax::Language;

type Entries = Vec<(String, String)>;

pub fn read(format: Format, path: &str, text: &str) -> Result<Entries> {
    let malformed = |error: serde_json::Error| Error::invalid(error.to_string());
    let mut entries = Vec::new();
    match format {
        Format::AndroidValues => return android(text),
        Format::AppleStrings => return Ok(apple(text)),
        Format::StringCatalog => return string_catalog(text).map_err(malformed),
        Format::Json => {
            flatten_json("", &serde_json::from_str(text).map_err(malformed)?, &mut entries)
        }
        Format::Script => {
            let outline = outline::from_code(Language::TypeScript, text);
            let is_object = |node: &&Node| node.kind == Kind::Group && &*node.name == "object";
            if let Some(object) =
                outline.as_ref().and_then(|outline| outline.root.all().find(is_object))
            {
                flatten_object("", object, &mut entries);
            }
        }
    }
    // i18next names a file's keys `file:key` too, and other libraries `file.key`.
    if path.rsplit('/').nth(1).is_some_and(super::is_language_tag) {
        let spaced =
            |(key, text): &(String, String)| (format!("{}.{key}", stem(path)), text.clone());
        entries.extend(entries.iter().map(spaced).collect::<Vec<_>>());
    }
    Ok(entries)
}

fn joined(prefix: &str, key: &str) -> String {
    if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") }
}

fn flatten_json(prefix: &str, value: &Value, out: &mut Entries) {
    match value {
        Value::String(text) => out.push((prefix.to_owned(), text.clone())),
        Value::Object(fields) => {
            for (key, value) in fields.iter().filter(|(key, _)| !key.starts_with('@')) {
                let is_wrapper = prefix.is_empty() && key == "translation";
                flatten_json(&joined(prefix, if is_wrapper { "" } else { key }), value, out);
            }
        }
        _ => {}
    }
}

fn flatten_object(prefix: &str, object: &Node, out: &mut Entries) {
    for entry in object.children.iter().filter(|entry| !entry.label.is_empty()) {
        let key = joined(prefix, &entry.label);
        match entry.kind {
            Kind::Text => out.push((key, entry.name.to_string())),
            _ => flatten_object(&key, entry, out),
        }
    }
}

fn android(text: &str) -> Result<Entries> {
    if !text.contains("<string") {
        return Ok(Vec::new());
    }
    let outline = outline::from_xml(text);
    if outline.is_partial {
        return Err(Error::invalid("The XML is malformed"));
    }
    let strings =
        outline.root.all().filter(|node| node.kind == Kind::Element && &*node.name == "string");
    let entry = |string: &Node| {
        let pieces = string.all().filter(|node| node.kind == Kind::Text && node.label.is_empty());
        let raw: String = pieces.map(|piece| &*piece.name).collect();
        let raw = raw.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        // Quotes that are not escaped only protect white space.
        let text = raw
            .split("\\\"")
            .map(|part| unescape(&part.replace('"', "")))
            .collect::<Vec<_>>()
            .join("\"");
        Some((string.attribute("name")?.replace('.', "_"), text))
    };
    Ok(strings.filter_map(entry).collect())
}

/// `"key" = "text";`, between comments.
fn apple(text: &str) -> Entries {
    let (mut entries, mut words, mut rest) = (Vec::new(), Vec::new(), text);
    while let Some(at) = rest.find(['"', '/', ';']) {
        let (mark, after) = rest[at..].split_at(1);
        let past = |end: &str| after.split_once(end).map_or("", |(_, rest)| rest);
        rest = match mark {
            "/" if after.starts_with('*') => past("*/"),
            "/" if after.starts_with('/') => past("\n"),
            "\"" => {
                let mut is_escaped = false;
                let end = after.bytes().position(|byte| {
                    let ends = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    ends
                });
                let Some(end) = end else { break };
                words.push(unescape(&after[..end]));
                &after[end + 1..]
            }
            _ => {
                entries.extend(
                    <[String; 2]>::try_from(std::mem::take(&mut words)).ok().map(<(_, _)>::from),
                );
                after
            }
        };
    }
    entries
}

fn string_catalog(text: &str) -> serde_json::Result<Entries> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File<'a> {
        source_language: String,
        #[serde(borrow)]
        strings: BTreeMap<String, Entry<'a>>,
    }
    #[derive(Deserialize)]
    struct Entry<'a> {
        #[serde(default, borrow)]
        localizations: HashMap<&'a str, &'a RawValue>,
    }
    let file: File = serde_json::from_str(text)?;
    let entry = |(key, entry): (String, Entry)| {
        let Some(own) = entry.localizations.get(file.source_language.as_str()) else {
            return Ok((key.clone(), key));
        };
        let own: Value = serde_json::from_str(own.get())?;
        // With plural or device variations there is no one text.
        let text =
            own["stringUnit"]["value"].as_str().map_or_else(|| format!("{{{key}}}"), str::to_owned);
        Ok((key, text))
    };
    file.strings.into_iter().map(entry).collect()
}
