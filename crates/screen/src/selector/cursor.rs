//! A place in a selector's text, its tokens, and errors that point at it.

use mobiloop_outcome::{Error, Result, nearest};

pub struct Cursor<'a> {
    pub source: &'a str,
    pub at: usize,
    /// How many pseudo-classes are open.
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    /// Other backslashes stay, so that `"\d+"` is the regex it looks like.
    pub fn string(&mut self) -> Result<String> {
        self.delimited(|escaped| matches!(escaped, '"' | '\'' | '\\'))
    }

    /// The text between the character at the cursor and its next unescaped occurrence.
    pub fn delimited(&mut self, unescapes: fn(char) -> bool) -> Result<String> {
        let mut characters = self.rest().char_indices();
        let delimiter = characters.next().map_or('"', |(_, first)| first);
        let mut text = String::new();
        while let Some((offset, character)) = characters.next() {
            if character == delimiter {
                self.at += offset + 1;
                return Ok(text);
            }
            match (character == '\\').then(|| characters.next()).flatten() {
                Some((_, escaped)) if unescapes(escaped) => text.push(escaped),
                Some((_, escaped)) => text.extend(['\\', escaped]),
                None => text.push(character),
            }
        }
        Err(self.error(self.at, format!("this {delimiter} is never closed")))
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// The next character that is not white space.
    pub fn peek(&mut self) -> Option<char> {
        self.take_while(char::is_whitespace);
        self.rest().chars().next()
    }

    pub fn name(&mut self) -> (usize, &'a str) {
        self.peek();
        (self.at, self.take_while(|c| c.is_alphanumeric() || matches!(c, '-' | '_')))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let is_next = self.rest().starts_with(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.error(self.at, format!("expected `{token}`")))
        }
    }

    pub fn unknown(&self, at: usize, what: &str, name: &str, known: Vec<&str>) -> Error {
        let advice = match nearest(name, known.iter().copied()) {
            Some(close) => format!("Did you mean `{close}`?"),
            None => format!("Use one of {}; or put a label in quotes", known.join(", ")),
        };
        self.error(at, format!("unknown {what} `{name}`")).next(advice)
    }

    pub fn error(&self, at: usize, cause: impl std::fmt::Display) -> Error {
        const CONTEXT: usize = 60;
        let before = self.source[..at].chars().count();
        let skipped = before.saturating_sub(CONTEXT);
        let excerpt = self.source.chars().skip(skipped).take(2 * CONTEXT);
        let excerpt: String = excerpt.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let (column, indent) = (before + 1, " ".repeat(before - skipped));
        Error::invalid(format!("Bad selector at column {column}: {cause}\n{excerpt}\n{indent}^"))
    }
}
