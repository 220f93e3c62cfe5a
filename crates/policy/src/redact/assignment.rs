//! Finds the value that a secret's name is given, in code, settings, headers, XML and logs.

use std::ops::Range;

use super::{
    Finding, Kind, Syntax,
    expression::is_expression,
    keys::{Class, Key},
    scan::{Context, is_word},
    shapes, values,
};

/// Inside a longer value that was rejected, no value is read farther than this.
const LONG_VALUE: usize = 64;
const SCHEMES: [&str; 7] = ["basic", "bearer", "digest", "token", "negotiate", "oauth", "apikey"];

/// What ties a name to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Equals,
    Colon,
    /// `storePassword "x"` or `--password x`.
    Space,
    /// `<password>x<`.
    Element,
    /// `put("token", "x")`, or a name and a value attribute. Many such pairs are no assignment.
    Pair,
}

/// The secret that `key` names. A long value that is none moves `rejected` past it.
pub(super) fn value_of(context: &Context, key: &Key, rejected: &mut usize) -> Option<Finding> {
    let (link, start, key_is_quoted) = link(context, key)?;
    let mut text = context.text;
    if start < *rejected {
        let cut = context.skip(text.len().min(start + LONG_VALUE), |byte| byte & 0xc0 == 0x80);
        text = &text[..cut];
    }
    let open_quote = context.open_quote.filter(|_| !key_is_quoted);
    let context = &Context { text, open_quote, ..*context };
    let literal = quoted(context, start);
    if matches!(key.class, Class::Authorization | Class::Cookie)
        && link != Link::Element
        && let Some(found) = header(context, key, literal.clone(), start)
    {
        return Some(found);
    }
    let is_quoted = literal.is_some();
    let range = match (literal, link) {
        (Some(range), _) => range,
        (None, Link::Element) => start..context.skip(start, |byte| !b"<\r\n".contains(&byte)),
        (None, Link::Pair) => return None,
        (None, _) => bare(context, key, start),
    };
    if range.len() > LONG_VALUE {
        *rejected = range.end.max(*rejected);
    }
    let value = &context.text[range.clone()];
    let is_data = match link {
        Link::Pair => values::looks_random(value),
        Link::Element => {
            context.before(key.start) == b'<' && context.has(range.end, "</")
                || values::looks_random(value)
        }
        _ => is_quoted || !is_expression(context, key, link == Link::Colon, &range),
    };
    let is_scheme =
        SCHEMES.iter().any(|scheme| value.trim_ascii().eq_ignore_ascii_case(scheme.as_bytes()));
    let has_scheme =
        key.class == Class::Authorization && (is_scheme || !values::looks_random(value));
    if !is_data || has_scheme || !values::is_secret(key, value, context.syntax) {
        return None;
    }
    if let Some(token) = shapes::bearer(context, range.start..context.skip(range.start, is_word)) {
        return Some(token);
    }
    let shape = shapes::prefixed(context, range.start, &mut 0).filter(|shape| shape.range == range);
    Some(shape.unwrap_or(Finding { range, kind: Kind::Secret }))
}

/// The link after a key, where the value starts, and whether a quote closed the key.
fn link(context: &Context, key: &Key) -> Option<(Link, usize, bool)> {
    let escapes = context.skip_up_to(key.end, 3, |byte| byte == b'\\');
    let is_quoted = b"\"'".contains(&context.byte(escapes));
    let after = if is_quoted { escapes + 1 } else { key.end };
    let closes = is_quoted && escapes == key.end;
    let at = context.skip_blanks(after + usize::from(is_quoted && context.byte(after) == b']'));
    let from = |link, at| Some((link, context.skip_blanks(at), closes));
    match (context.byte(at), context.byte(at + 1)) {
        (b'=', b'=') | (b':', b':') => None,
        (b'=', b'>') | (b':', b'=') => from(Link::Equals, at + 2),
        // `password= next=1` has no value.
        (b'=', b' ') if at == after && quoted(context, at + 2).is_none() => None,
        (b'=', _) => from(Link::Equals, at + 1),
        // A ternary's branches, and a log's tag.
        (b':', _) if at > after && is_branch(context, key) || is_tag(context, key) => None,
        (b':', _) => match after_type(context, at + 1) {
            Some(value) => from(Link::Equals, value),
            None => from(Link::Colon, at + 1),
        },
        (b',', _) if is_quoted => from(Link::Pair, at + 1),
        (b'>', _) if at == after => from(Link::Element, at + 1),
        (b'<', _) if context.has(at, "</key>") => {
            let next = context.skip_up_to(at + 6, 80, |byte| byte.is_ascii_whitespace());
            context.has(next, "<string>").then(|| from(Link::Element, next + 8))?
        }
        _ if is_quoted => {
            let next = context.skip_up_to(at, 80, |byte| byte.is_ascii_whitespace());
            let attribute =
                ["android:value=", "value="].into_iter().find(|name| context.has(next, name));
            match attribute {
                Some(name) => from(Link::Pair, next + name.len()),
                None => context
                    .has(next, "translatable=\"false\">")
                    .then(|| from(Link::Element, next + 21))?,
            }
        }
        (next, _) if at > after => {
            let is_flag = key.name.starts_with(b"--") && next != b'-';
            let is_setter = b"\"'".contains(&next)
                && [&b"storePassword"[..], b"keyPassword"].contains(&key.name);
            let is_statement = b"\"'".contains(&next)
                && context.syntax == Syntax::Code
                && starts_line(context, key);
            (is_flag || is_setter || is_statement).then_some((Link::Space, at, false))
        }
        _ => None,
    }
}

fn starts_line(context: &Context, key: &Key) -> bool {
    context.before(context.skip_back(key.start, 80, |byte| b" \t".contains(&byte))) == b'\n'
}

fn is_branch(context: &Context, key: &Key) -> bool {
    context.before(context.skip_back(key.start, 4, |byte| b" \"'".contains(&byte))) == b'?'
}

/// `D AuthToken: …` and `D/AuthToken: …` in logcat, or a part of `:feature:token:lint`.
fn is_tag(context: &Context, key: &Key) -> bool {
    match context.text[..key.start] {
        [.., b' ' | b'\n', level, b' ' | b'/'] | [level, b' ' | b'/']
            if b"VDIWEF".contains(&level) =>
        {
            true
        }
        [.., b':' | b'/'] => is_word(context.byte(key.end + 1)),
        _ => false,
    }
}

/// Where the value starts in `apiKey: String = "x"`.
fn after_type(context: &Context, at: usize) -> Option<usize> {
    let start = context.skip_blanks(at);
    let end =
        context.skip_up_to(start, 40, |byte| byte.is_ascii_alphabetic() || b"?!&".contains(&byte));
    (end > start && context.has(end, " = ")).then_some(end + 2)
}

/// The inside of the string literal that opens at `at`. One left open runs to the end of its line.
fn quoted(context: &Context, at: usize) -> Option<Range<usize>> {
    let at = at + usize::from(context.has(at, "@\""));
    let opening = context.skip_up_to(at, 3, |byte| byte == b'\\');
    let (quote, is_escaped) = (context.byte(opening), opening > at);
    // In `"password=" + value`, the quote closes the string that holds the name.
    if !b"\"'`".contains(&quote) || !is_escaped && context.open_quote == Some(quote) {
        return None;
    }
    // Gradle's `buildConfigField` wraps a literal in a literal.
    if !is_escaped && context.has(opening + 1, "\\\"") {
        return quoted(context, opening + 1);
    }
    if !is_escaped
        && context.text[opening..].starts_with(&[quote; 3])
        && context.byte(opening + 3) != quote
    {
        return quoted(&Context { open_quote: None, ..*context }, opening + 2);
    }
    let mut end = opening + 1;
    while end < context.text.len() {
        match (context.byte(end), context.byte(end + 1)) {
            (b'\r' | b'\n', _) => break,
            (byte, _) if byte == quote => break,
            (b'\\', next) if is_escaped && next == quote => break,
            (b'\\', next) if next == quote || next == b'\\' && !is_escaped => end += 2,
            _ => end += 1,
        }
    }
    Some(opening + 1..end)
}

/// An unquoted value: one word, or the whole line where a settings file gives it one.
fn bare(context: &Context, key: &Key, start: usize) -> Range<usize> {
    let owns_line = context.syntax == Syntax::Settings
        && key.class == Class::Password
        && starts_line(context, key);
    let in_query = b"?&".contains(&context.before(key.start));
    let mut end = context.skip(start, |byte| match byte {
        b'"' | b'\'' | b'`' | b'\\' | b'<' => owns_line,
        b' ' => owns_line,
        b'&' => !in_query && key.class == Class::Password,
        b',' | b';' => key.class == Class::Password,
        _ => byte > b' ',
    });
    if !owns_line {
        end = context.skip_back(end, end - start, |byte| b",;)]}>".contains(&byte));
    }
    start..context.skip_back(end, end - start, |byte| byte == b' ')
}

/// The credentials after an authorization scheme, or a whole list of cookies.
fn header(
    context: &Context,
    key: &Key,
    literal: Option<Range<usize>>,
    start: usize,
) -> Option<Finding> {
    let is_quoted = literal.is_some();
    let start = literal.as_ref().map_or(start, |literal| literal.start);
    let line_end = || match &literal {
        Some(literal) => literal.end,
        None => context
            .skip(start, |byte| byte >= b' ' && byte != b'\\' && Some(byte) != context.open_quote),
    };
    if key.class == Class::Cookie {
        let name_end = context.skip_up_to(start, 80, |byte| is_word(byte) || b"-.".contains(&byte));
        let is_code = context.syntax == Syntax::Code && !is_quoted && context.open_quote.is_none();
        let first = name_end + 1
            ..context.skip_up_to(name_end + 1, 80, |byte| byte > b' ' && !b";\"'".contains(&byte));
        if name_end == start || context.byte(name_end) != b'=' || is_code || first.is_empty() {
            return None;
        }
        let is_data = !values::is_reference(&context.text[first]);
        return is_data.then(|| Finding { range: start..line_end(), kind: Kind::Secret });
    }
    let scheme_end = context.skip_up_to(start, 12, |byte| byte.is_ascii_alphabetic());
    let scheme = SCHEMES
        .into_iter()
        .find(|scheme| context.text[start..scheme_end].eq_ignore_ascii_case(scheme.as_bytes()))?;
    let from = context.skip_blanks(scheme_end);
    if from == scheme_end {
        return None;
    }
    let end = context.skip(from, shapes::is_credential_byte);
    let credentials = &context.text[from..end];
    let is_data = context.syntax == Syntax::Text
        || credentials.len() >= 8 && !values::is_placeholder(credentials);
    if credentials.is_empty() || !is_data {
        return None;
    }
    let end = if matches!(scheme, "digest" | "oauth") { line_end().max(end) } else { end };
    Some(Finding {
        range: from..end,
        kind: if scheme == "bearer" { Kind::BearerToken } else { Kind::Secret },
    })
}
