//! Redacts a screen's XML value by value, so that it stays well-formed.

use std::{borrow::Cow, ops::Range};

use quick_xml::{
    Reader,
    escape::{escape, unescape},
    events::{BytesStart, Event},
};

use super::{Kind, is_secret_name, text, values};

type Edit = (Range<usize>, String);

/// Redacts attribute values and text, and hides what a password field holds. Markup stays as it
/// is. From the first malformed tag on, the rest is redacted as plain text.
pub fn xml(source: &str) -> Cow<'_, str> {
    xml_with(source, &|_| ())
}

/// Like [`xml`]; `mask` may hide more in the attributes that hold what a screen shows.
pub fn xml_with<'a>(source: &'a str, mask: &dyn Fn(&mut String)) -> Cow<'a, str> {
    let body = source.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(body);
    reader.config_mut().check_end_names = false;
    let mut edits: Vec<Edit> = Vec::new();
    let position =
        |reader: &Reader<&[u8]>| source.len() - body.len() + reader.buffer_position() as usize;
    let mut text_start = position(&reader);
    loop {
        let start = position(&reader);
        let tag = match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => Some(tag),
            Ok(Event::End(_) | Event::Decl(_)) => None,
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        edits.extend(redact_text(source, text_start..start));
        text_start = position(&reader);
        match tag.map(|tag| redact_attributes(source, &tag, mask)) {
            Some(Some(found)) => edits.extend(found),
            Some(None) => edits.extend(redact_text(source, start..text_start)),
            None => {}
        }
    }
    edits.extend(redact_text(source, text_start..source.len()));
    if edits.is_empty() {
        return Cow::Borrowed(source);
    }
    let mut redacted = String::with_capacity(source.len());
    let mut copied = 0;
    for (range, replacement) in edits {
        redacted.push_str(&source[copied..range.start]);
        redacted.push_str(&replacement);
        copied = range.end;
    }
    Cow::Owned(redacted + &source[copied..])
}

fn redact_text(source: &str, range: Range<usize>) -> Option<Edit> {
    match text(&source[range.clone()]) {
        Cow::Owned(masked) => Some((range, masked)),
        Cow::Borrowed(_) => None,
    }
}

/// `None` if the attributes are malformed.
fn redact_attributes(
    source: &str,
    tag: &BytesStart,
    mask: &dyn Fn(&mut String),
) -> Option<Vec<Edit>> {
    // The reader borrows from `source`, so a slice's address gives its place.
    let place = |part: &[u8]| {
        let start = part.as_ptr().addr().checked_sub(source.as_ptr().addr())?;
        Some(start..start + part.len())
    };
    let mut attributes = Vec::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.ok()?;
        let range = place(attribute.value.as_bytes())?;
        attributes.push((
            source.get(place(attribute.key.as_ref().as_bytes())?)?,
            source.get(range.clone())?,
            range,
        ));
    }
    let value_of = |wanted: &str| {
        attributes.iter().find(|(name, ..)| *name == wanted).map(|(_, value, _)| *value)
    };
    let is_password_field = value_of("password") == Some("true")
        || value_of("type") == Some("XCUIElementTypeSecureTextField");
    // An empty field reports its hint as its text.
    let hint = value_of("hint").or(value_of("placeholderValue"));

    let edits = attributes.iter().filter_map(|(name, raw, range)| {
        let value = unescape(raw).unwrap_or(Cow::Borrowed(raw));
        let is_typed = is_password_field && matches!(*name, "text" | "value") && hint != Some(raw);
        if (is_typed || is_secret_name(name)) && !values::is_blank(value.as_bytes()) {
            return Some((range.clone(), Kind::Secret.marker().to_owned()));
        }
        let mut masked = text(&value);
        if matches!(*name, "text" | "value" | "content-desc" | "label") {
            mask(masked.to_mut());
        }
        (masked != value).then(|| (range.clone(), escape(masked).replace('\n', "&#10;")))
    });
    Some(edits.collect())
}
