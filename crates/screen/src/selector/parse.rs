//! Selector text to [`Selector`], with errors that point at the place.

use mobiloop_outcome::{Error, Result};
use regex::RegexBuilder;

use super::cursor::Cursor;
use super::{Attribute, Case, Comparison, Part, Placement, Selector, Test};
use crate::Node;

const MAX_BYTES: usize = 4096;
const MAX_NESTING: usize = 16;
const DEFAULT_NEAR: u64 = 100;

type Flag = fn(&Node) -> bool;

const FLAGS: [(&str, Flag); 12] = [
    ("visible", |node| node.visible),
    ("clickable", |node| node.clickable),
    ("enabled", |node| node.enabled),
    ("disabled", |node| !node.enabled),
    ("focused", |node| node.focused),
    ("checkable", |node| node.checkable),
    ("checked", |node| node.checked),
    ("selected", |node| node.selected),
    ("editable", |node| node.editable),
    ("scrollable", |node| node.scrollable),
    ("password", |node| node.password),
    ("heading", |node| node.heading),
];

const FUNCTIONS: [&str; 12] = [
    "has-text",
    "text-is",
    "text-matches",
    "is",
    "not",
    "in",
    "has",
    "above",
    "below",
    "left-of",
    "right-of",
    "near",
];

const ATTRIBUTES: [(&str, Attribute); 18] = [
    ("text", Attribute::Text),
    ("value", Attribute::Text),
    ("desc", Attribute::Description),
    ("content-desc", Attribute::Description),
    ("hint", Attribute::Hint),
    ("label", Attribute::Label),
    ("id", Attribute::Id),
    ("resource-id", Attribute::Id),
    ("rid", Attribute::Id),
    ("name", Attribute::Id),
    ("class", Attribute::Class),
    ("cls", Attribute::Class),
    ("type", Attribute::Class),
    ("package", Attribute::Package),
    ("package-name", Attribute::Package),
    ("pkg", Attribute::Package),
    ("role", Attribute::Role),
    ("state", Attribute::State),
];

fn pseudo_classes() -> impl Iterator<Item = &'static str> {
    FLAGS.iter().map(|(name, _)| *name).chain(FUNCTIONS)
}

/// Whether `text` starts with a pseudo-class, or with a slip of the pen for one.
pub fn is_pseudo_class(text: &str) -> bool {
    let mut cursor = Cursor { source: text, at: 0, depth: 0 };
    let name = cursor.take_while(|c| c.is_ascii_lowercase() || c == '-');
    let is_near = |known: &str| name.len() > 4 && strsim::damerau_levenshtein(name, known) <= 1;
    pseudo_classes().any(|known| known == name || is_near(known))
        || !name.is_empty() && cursor.rest().starts_with('(')
}

pub fn selector(source: &str) -> Result<Selector> {
    if source.len() > MAX_BYTES {
        return Err(Error::invalid(format!("A selector may have at most {MAX_BYTES} bytes")));
    }
    let mut cursor = Cursor { source, at: 0, depth: 0 };
    let selector = cursor.alternatives(false)?;
    match cursor.peek() {
        None => Ok(selector),
        Some(stray) => Err(cursor.error(cursor.at, format!("unexpected `{stray}`"))),
    }
}

impl Cursor<'_> {
    /// Inside `:near`, a comma before a digit starts the distance.
    fn alternatives(&mut self, before_distance: bool) -> Result<Selector> {
        let mut alternatives = vec![self.parts()?];
        while self.peek() == Some(',') {
            if before_distance
                && self.rest()[1..].trim_start().starts_with(|c: char| c.is_ascii_digit())
            {
                break;
            }
            self.at += 1;
            alternatives.push(self.parts()?);
        }
        Ok(Selector(alternatives))
    }

    fn parts(&mut self) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        let is_any = self.eat("*");
        let class = self.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$'));
        if !class.is_empty() {
            parts.push(Part::Class(class.to_owned()));
        }
        loop {
            parts.push(match self.peek() {
                Some('#') => self.id()?,
                Some('[') => self.attribute()?,
                Some(':') => self.pseudo_class()?,
                Some('"' | '\'') => compare(Attribute::Label, Comparison::Equals, self.string()?),
                _ if parts.is_empty() && !is_any => {
                    return Err(self.error(
                        self.at,
                        "expected a class, #id, [attribute], :state or \"label\"",
                    ));
                }
                _ => return Ok(parts),
            });
        }
    }

    fn id(&mut self) -> Result<Part> {
        self.at += 1;
        if self.rest().starts_with(['"', '\'']) {
            return Ok(compare(Attribute::Id, Comparison::Equals, self.string()?));
        }
        let start = self.at;
        loop {
            self.take_while(|c| !c.is_whitespace() && !"#[]:(),\"'".contains(c));
            // A colon belongs to the id, as in `app:id/name`, unless a pseudo-class follows it.
            if self.rest().strip_prefix(':').is_none_or(is_pseudo_class) {
                break;
            }
            self.at += 1;
        }
        match &self.source[start..self.at] {
            "" => Err(self.error(start, "expected an id")),
            id => Ok(compare(Attribute::Id, Comparison::Equals, id.to_owned())),
        }
    }

    fn attribute(&mut self) -> Result<Part> {
        self.at += 1;
        let (start, name) = self.name();
        let Some(&(_, attribute)) = ATTRIBUTES.iter().find(|(known, _)| *known == name) else {
            return Err(self.unknown(
                start,
                "attribute",
                name,
                ATTRIBUTES.iter().map(|(name, _)| *name).collect(),
            ));
        };
        if self.eat("]") {
            return Ok(Part::Attribute(attribute, Test::Present));
        }
        let operators = [
            ("=", Comparison::Equals),
            ("~=", Comparison::Contains),
            ("*=", Comparison::Contains),
            ("^=", Comparison::StartsWith),
            ("$=", Comparison::EndsWith),
        ];
        let Some((_, comparison)) = operators.into_iter().find(|(operator, _)| self.eat(operator))
        else {
            return Err(self.error(self.at, "expected `]`, `=`, `~=`, `^=` or `$=`"));
        };
        let test = match self.peek() {
            Some('/') if comparison == Comparison::Equals => {
                let start = self.at;
                let pattern = self.delimited(|escaped| escaped == '/')?;
                let (_, flags) = self.name();
                self.regex(start, &pattern, flags)?
            }
            Some('"' | '\'') => {
                let value = self.string()?;
                let flags = [("i", Case::Ignored), ("s", Case::Exact)];
                let case = flags.into_iter().find(|(flag, _)| self.eat(flag));
                Test::Compare(comparison, value, case.map_or(Case::Default, |(_, case)| case))
            }
            _ => Test::Compare(
                comparison,
                self.take_while(|c| c != ']').trim().to_owned(),
                Case::Default,
            ),
        };
        self.expect("]")?;
        Ok(Part::Attribute(attribute, test))
    }

    fn pseudo_class(&mut self) -> Result<Part> {
        self.at += 1;
        let (start, name) = self.name();
        if let Some(&(_, flag)) = FLAGS.iter().find(|(known, _)| *known == name) {
            return Ok(Part::Flag(flag));
        }
        if !FUNCTIONS.contains(&name) {
            return Err(self.unknown(start, "pseudo-class", name, pseudo_classes().collect()));
        }
        self.expect("(")?;
        let part = match name {
            "has-text" => compare(Attribute::Label, Comparison::Contains, self.argument()?),
            "text-is" => compare(Attribute::Label, Comparison::Equals, self.argument()?),
            "text-matches" => {
                let start = self.at;
                let pattern = self.argument()?;
                let flags = if self.eat(",") { self.argument()? } else { String::new() };
                Part::Attribute(Attribute::Label, self.regex(start, &pattern, &flags)?)
            }
            _ => self.relation(start, name)?,
        };
        self.expect(")")?;
        Ok(part)
    }

    fn relation(&mut self, start: usize, name: &str) -> Result<Part> {
        if self.depth == MAX_NESTING {
            return Err(self.error(start, format!("nested deeper than {MAX_NESTING} levels")));
        }
        self.depth += 1;
        let inner = self.alternatives(name == "near")?;
        self.depth -= 1;
        Ok(match name {
            "is" => Part::Is(inner),
            "not" => Part::Not(inner),
            "in" => Part::In(inner),
            "has" => Part::Has(inner),
            "above" => Part::Placed(Placement::Above, inner),
            "below" => Part::Placed(Placement::Below, inner),
            "left-of" => Part::Placed(Placement::LeftOf, inner),
            "right-of" => Part::Placed(Placement::RightOf, inner),
            _ if !self.eat(",") => Part::Placed(Placement::Near(DEFAULT_NEAR), inner),
            _ => {
                let (start, digits) = self.name();
                let reach = digits.trim_end_matches("px").parse();
                Part::Placed(
                    Placement::Near(reach.map_err(|_| self.error(start, "expected a distance"))?),
                    inner,
                )
            }
        })
    }

    fn regex(&self, start: usize, pattern: &str, flags: &str) -> Result<Test> {
        if let Some(flag) = flags.chars().find(|flag| !"ims".contains(*flag)) {
            return Err(
                self.error(start, format!("unknown regex flag `{flag}`; there are i, m and s"))
            );
        }
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
        builder.dot_matches_new_line(flags.contains('s')).build().map(Test::Matches).map_err(
            |error| {
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                self.error(start, format!("bad regex: {cause}"))
            },
        )
    }

    fn argument(&mut self) -> Result<String> {
        match self.peek() {
            Some('"' | '\'') => self.string(),
            None | Some(')') => Err(self.error(self.at, "expected a text")),
            _ => Ok(self.take_while(|c| c != ')').trim_end().to_owned()),
        }
    }
}

fn compare(attribute: Attribute, comparison: Comparison, value: String) -> Part {
    Part::Attribute(attribute, Test::Compare(comparison, value, Case::Default))
}
