//! What a caller points at: a ref, a label, a selector or a place.

mod aim;
mod matching;
mod stable;

use std::fmt;

use mobiloop_outcome::{Error, Result};

use crate::selector::is_pseudo_class;
use crate::{Point, Ref, Selector};
pub use aim::{Aim, Intent, Miss};

const MAX_BYTES: usize = 4096;

#[derive(Clone, Debug)]
pub struct Target {
    source: String,
    /// The source without its `:nth(N)`.
    text: String,
    form: Form,
    /// Which of several matches, from 1.
    nth: Option<usize>,
}

#[derive(Clone, Debug)]
enum Form {
    Ref(Ref),
    Point(Point),
    Selector(Selector),
    Label,
}

impl Target {
    /// A text is a selector when it starts like one, and a label otherwise. A label that looks
    /// like something else goes in quotes.
    pub fn parse(source: &str) -> Result<Self> {
        if source.len() > MAX_BYTES {
            return Err(Error::invalid(format!("A target may have at most {MAX_BYTES} bytes")));
        }
        let (text, nth) = split_nth(source.trim())?;
        if crate::fold(text).is_empty() {
            return Err(Error::invalid("The target is empty")
                .next("Give a ref, a label, a selector or x,y"));
        }
        let form = if let Some(number) = text.strip_prefix('@').and_then(whole_number) {
            Form::Ref(Ref(number))
        } else if let Some(point) = point(text) {
            Form::Point(point)
        } else if starts_like_selector(text) {
            Form::Selector(Selector::parse(text)?)
        } else if text.starts_with(['"', '\'', '#']) {
            // So are labels such as `"Notes" would like to…` and `#1 in Books`.
            match Selector::parse(text) {
                Ok(selector) => Form::Selector(selector),
                Err(error) if text.starts_with('#') && text.contains(['[', '(']) => {
                    return Err(error);
                }
                Err(_) => Form::Label,
            }
        } else {
            Form::Label
        };
        Ok(Self { source: source.trim().to_owned(), text: text.to_owned(), form, nth })
    }

    pub fn as_ref_number(&self) -> Option<Ref> {
        if let Form::Ref(number) = self.form { Some(number) } else { None }
    }

    pub fn as_point(&self) -> Option<Point> {
        if let Form::Point(point) = self.form { Some(point) } else { None }
    }

    /// This target as a selector's text, to which further parts can be added.
    pub fn as_selector(&self) -> Option<String> {
        match self.form {
            Form::Selector(_) => Some(format!(":is({})", self.text)),
            Form::Label => Some(literal(&self.text)),
            Form::Ref(_) | Form::Point(_) => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

/// A text in the selector language's quotes.
fn literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn split_nth(source: &str) -> Result<(&str, Option<usize>)> {
    let Some((text, number)) = source.strip_suffix(')').and_then(|rest| rest.rsplit_once(":nth("))
    else {
        return Ok((source, None));
    };
    match number.trim().parse() {
        Ok(nth) if nth > 0 => Ok((text.trim_end(), Some(nth))),
        _ => Err(Error::invalid(":nth takes a number from 1, and stands at the end of a target")),
    }
}

fn whole_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit())
        && (digits == "0" || !digits.starts_with('0'));
    text.parse().ok().filter(|_| is_plain)
}

fn point(text: &str) -> Option<Point> {
    let (x, y) = text.split_once(',')?;
    Some(Point { x: whole_number(x.trim())?, y: whole_number(y.trim())? })
}

fn starts_like_selector(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '*')
    });
    let class = &text[..text.len() - rest.len()];
    let after_name =
        |text: &str| text.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '-').len();
    match rest.chars().next() {
        // `[Beta] Chat` and `Photos[2]` are labels.
        Some('[') => after_name(rest[1..].trim_start()) < rest[1..].trim_start().len(),
        Some(':') => is_pseudo_class(&rest[1..]),
        Some('#') => class.len() > 1 && rest[1..].starts_with(|c: char| c.is_ascii_alphabetic()),
        _ => false,
    }
}
