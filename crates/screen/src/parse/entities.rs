//! Attribute values as devices write them.
//!
//! A conforming XML parser will not do: Android writes an emoji as two references to its UTF-16
//! halves, which XML forbids, and a line break in a label must stay one.

pub fn decode(raw: &str) -> String {
    let raw = if raw.contains('\r') { &raw.replace("\r\n", "\n") } else { raw };
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some(at) = rest.find('&') {
        text.push_str(&rest[..at]);
        let (character, after) = character(&rest[at..]).unwrap_or(('&', &rest[at + 1..]));
        text.push(character);
        rest = after;
    }
    text + rest
}

fn character(text: &str) -> Option<(char, &str)> {
    let (code, rest) = reference(text)?;
    let pair = reference(rest).and_then(|(low, after)| {
        let halves = [u16::try_from(code).ok()?, u16::try_from(low).ok()?];
        let joined = char::decode_utf16(halves).next()?.ok()?;
        (joined.len_utf16() == 2).then_some((joined, after))
    });
    Some(pair.unwrap_or((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), rest)))
}

fn reference(text: &str) -> Option<(u32, &str)> {
    let body = text.strip_prefix('&')?;
    let end = body.bytes().take(12).position(|byte| byte == b';')?;
    let code = match &body[..end] {
        "amp" => '&'.into(),
        "lt" => '<'.into(),
        "gt" => '>'.into(),
        "quot" => '"'.into(),
        "apos" => '\''.into(),
        name => match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        },
    };
    Some((code, &body[end + 1..]))
}
