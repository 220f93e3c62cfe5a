//! Variables, `{name}` templates and conditions.

use std::{collections::BTreeMap, sync::Arc};

use super::Line;

/// Every variable is a list of strings; most hold one.
pub type Variables = BTreeMap<String, Vec<String>>;

/// The items of the enclosing `each` lines, outermost first.
pub type Locals = Vec<(String, String)>;

/// An exception that the app does not catch.
#[derive(Debug)]
pub struct Thrown {
    pub exception: String,
    pub line: usize,
}

pub struct Scope<'a> {
    pub variables: &'a Variables,
    pub locals: &'a Locals,
}

impl Scope<'_> {
    fn get(&self, name: &str) -> Option<String> {
        let local = self.locals.iter().rev().find(|(local, _)| local == name);
        local.map(|(_, item)| item.clone()).or_else(|| Some(self.variables.get(name)?.join(", ")))
    }

    /// Reading a variable that was never set throws, as reading a null field does.
    pub fn expand(&self, template: &str, line: &Line) -> Result<String, Thrown> {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once('{') {
            text.push_str(before);
            rest = after;
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            };
            let Some((name, tail)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
                text.push('{');
                continue;
            };
            text += &self.get(name).ok_or_else(|| Thrown {
                exception: format!(
                    "java.lang.NullPointerException: Attempt to read '{name}', which is null"
                ),
                line: line.number,
            })?;
            rest = tail;
        }
        Ok(text + rest)
    }

    /// Whether an `if` or `else` line is taken. `taken` carries the last `if` to its `else`.
    pub fn takes(&self, line: &Arc<Line>, taken: &mut bool) -> Result<bool, Thrown> {
        if line.verb == "else" {
            return Ok(!*taken);
        }
        *taken = false;
        for test in line.args.split(|word| word == "and") {
            let is_set = |name: &str| -> Result<bool, Thrown> {
                Ok(self.get(&self.expand(name, line)?).is_some_and(|value| is_true(&value)))
            };
            let holds = match test {
                [name] => is_set(name)?,
                [_not, name] => !is_set(name)?,
                [left, operator, right] => {
                    (self.expand(left, line)? == self.expand(right, line)?) == (operator == "==")
                }
                _ => false,
            };
            if !holds {
                return Ok(false);
            }
        }
        *taken = true;
        Ok(true)
    }
}

pub fn is_true(value: &str) -> bool {
    !value.is_empty() && value != "false"
}
