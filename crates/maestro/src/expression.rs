//! What may stand in `${…}`: variables, constants, defaults (`||`, `??`) and comparisons, with the
//! meaning that JavaScript gives them. Anything more is a script.

use std::collections::HashMap;

use crate::Text;
use crate::problem::{Checked, Problem};

const LONGEST_EXPRESSION: usize = 1000;
const LONGEST_VALUE: usize = 100_000;
/// Loosest first; within a level, longest first.
const OPERATORS: [&[&str]; 3] = [&["||", "??"], &["&&"], &["===", "!==", "==", "!="]];

pub type Variables = HashMap<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(Text),
    Number(f64),
    Flag(bool),
    Null,
    /// The variable of this name was given no value.
    Missing(String),
}

impl Value {
    fn is_truthy(&self) -> Option<bool> {
        Some(match self {
            Self::Text(text) => !text.fixed()?.is_empty(),
            Self::Number(number) => *number != 0.0,
            Self::Flag(flag) => *flag,
            Self::Null | Self::Missing(_) => false,
        })
    }

    fn is_nothing(&self) -> bool {
        matches!(self, Self::Null | Self::Missing(_))
    }

    fn as_number(&self) -> Option<f64> {
        Some(match self {
            Self::Text(text) if text.fixed()?.trim().is_empty() => 0.0,
            Self::Text(text) => text.fixed()?.trim().parse().unwrap_or(f64::NAN),
            Self::Number(number) => *number,
            Self::Flag(flag) => u8::from(*flag).into(),
            Self::Null | Self::Missing(_) => f64::NAN,
        })
    }

    fn equals(&self, other: &Self, strictly: bool) -> Option<bool> {
        let is_same_type = std::mem::discriminant(self) == std::mem::discriminant(other);
        Some(match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.fixed()? == b.fixed()?,
            _ if strictly && !is_same_type => false,
            _ if self.is_nothing() && other.is_nothing() => true,
            _ => self.as_number()? == other.as_number()?,
        })
    }
}

/// The text with each `${…}` filled in, or the first variable that is missing from it.
pub fn expand(mut source: &str, variables: &Variables, line: usize) -> Checked<Value> {
    let (mut text, mut missing) = (Text::from(""), None);
    while let Some((before, after)) = source.split_once("${") {
        let Some((expression, rest)) = after.split_once('}') else { break };
        source = rest;
        if let Some(before) = before.strip_suffix('\\') {
            text.append(format!("{before}${{{expression}}}").as_str().into());
            continue;
        }
        text.append(before.into());
        let script = || Problem::refused(line, &format!("${{{expression:.60}}}"), "JavaScript");
        match evaluate(expression, variables).ok_or_else(script)? {
            Value::Text(value) => text.append(value),
            Value::Number(number) => text.append(number.to_string().as_str().into()),
            Value::Flag(flag) => text.append(flag.to_string().as_str().into()),
            Value::Null => text.append("null".into()),
            Value::Missing(name) => missing = missing.or(Some(name)),
        }
        if text.len() > LONGEST_VALUE {
            return Err(Problem::invalid(
                line,
                format!("A value may grow to at most {LONGEST_VALUE} bytes"),
            ));
        }
    }
    text.append(source.into());
    Ok(missing.map_or(Value::Text(text), Value::Missing))
}

fn evaluate(expression: &str, variables: &Variables) -> Option<Value> {
    if expression.trim().is_empty() {
        return Some(Value::Text("".into()));
    }
    let mut reader = Reader { rest: expression, variables };
    (expression.len() <= LONGEST_EXPRESSION)
        .then(|| reader.level(0))?
        .filter(|_| reader.rest.trim().is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    variables: &'a Variables,
}

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn level(&mut self, level: usize) -> Option<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.level(level + 1)?;
        while let Some(&operator) = operators.iter().find(|operator| self.take(operator)) {
            let right = self.level(level + 1)?;
            left = match operator {
                "||" if left.is_truthy()? => left,
                "&&" if !left.is_truthy()? => left,
                "??" if !left.is_nothing() => left,
                "||" | "&&" | "??" => right,
                _ => Value::Flag(
                    left.equals(&right, operator.len() == 3)? == operator.starts_with('='),
                ),
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Value> {
        if self.take("!") {
            return Some(Value::Flag(!self.operand()?.is_truthy()?));
        }
        if self.take("(") {
            return self.level(0).filter(|_| self.take(")"));
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            let (text, rest) = self.rest.split_once(quote)?;
            self.rest = rest;
            return (!text.contains('\\')).then(|| Value::Text(text.into()));
        }
        let start = self.rest.trim_start();
        self.rest =
            start.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'));
        match &start[..start.len() - self.rest.len()] {
            "" => None,
            word @ ("true" | "false") => Some(Value::Flag(word == "true")),
            "null" => Some(Value::Null),
            "maestro.copiedText" => Some(Value::Text(Text::copied())),
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                word.parse().ok().map(Value::Number)
            }
            word => match self.variables.get(word) {
                None if word.contains('.') => None,
                value => Some(value.cloned().unwrap_or_else(|| Value::Missing(word.to_owned()))),
            },
        }
    }
}
