//! Reads a command's options, with their variables filled in.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::str::FromStr;

use mobiloop_outcome::nearest;

use crate::Text;
use crate::expression::{Value, Variables, expand};
use crate::problem::{Checked, Problem};
use crate::yaml::{Content, Node};

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Rc<Variables>,
    /// The variables that were needed and had no value. A flow with any is checked but not run.
    pub missing: Rc<RefCell<BTreeSet<String>>>,
}

impl Scope {
    /// This scope with the variables of an `env`.
    pub fn with(&self, env: Option<&Node>) -> Checked<Self> {
        let mut scope = self.clone();
        for (name, node) in env.map_or(Ok(&[][..]), |env| env.entries("env"))? {
            let value = expand(node.scalar(name)?, &scope.variables, node.line)?;
            Rc::make_mut(&mut scope.variables).insert(name.to_string(), value);
        }
        Ok(scope)
    }

    /// `None` where a variable is missing.
    pub fn text(&self, node: &Node, name: &str) -> Checked<Option<Text>> {
        match expand(node.scalar(name)?, &self.variables, node.line)? {
            Value::Text(text) => return Ok(Some(text)),
            Value::Missing(variable) => _ = self.missing.borrow_mut().insert(variable),
            _ => {}
        }
        Ok(None)
    }

    /// `expected` reads after "takes".
    pub fn parsed<T>(
        &self,
        node: &Node,
        name: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Checked<Option<T>> {
        let Some(text) = self.text(node, name)? else { return Ok(None) };
        // As written, since a variable may hold a secret.
        let wrong = format!("{name} takes {expected}, not {:?}", node.scalar(name)?);
        text.fixed()
            .and_then(|text| parse(text.trim()))
            .map(Some)
            .ok_or(Problem::invalid(node.line, wrong))
    }
}

pub struct Fields<'a> {
    pub scope: &'a Scope,
    pub name: &'a str,
    pub line: usize,
    entries: Vec<(&'a str, &'a Node)>,
    /// Every option that was looked for, so that any other is unknown.
    asked: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// `short` is the option that a lone value stands for, as in `tapOn: Sign in`.
    pub fn of(
        scope: &'a Scope,
        name: &'a str,
        node: &'a Node,
        short: Option<&'static str>,
    ) -> Checked<Self> {
        let entries = match (&node.content, short) {
            (Content::Scalar { .. } | Content::List(_), Some(short)) => vec![(short, node)],
            _ => node.entries(name)?.iter().map(|(key, value)| (&**key, value)).collect(),
        };
        Ok(Self { scope, name, line: node.line, entries, asked: Vec::new() })
    }

    pub fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        self.asked.push(key);
        self.entries
            .iter()
            .rfind(|(name, node)| *name == key && !node.is_null())
            .map(|(_, node)| *node)
    }

    pub fn required(&mut self, key: &'static str) -> Checked<&'a Node> {
        self.node(key).ok_or_else(|| self.invalid(format!("needs {key}")))
    }

    pub fn invalid(&self, what: impl std::fmt::Display) -> Problem {
        Problem::invalid(self.line, format!("{} {what}", self.name))
    }

    pub fn text(&mut self, key: &'static str) -> Checked<Option<Text>> {
        let text = self.node(key).map(|node| self.scope.text(node, key)).transpose()?;
        Ok(text.map(|text| text.unwrap_or_else(|| "".into())))
    }

    pub fn required_text(&mut self, key: &'static str) -> Checked<Text> {
        self.text(key)?.ok_or_else(|| self.invalid(format!("needs {key}")))
    }

    pub fn parsed<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Checked<Option<T>> {
        self.node(key).map_or(Ok(None), |node| self.scope.parsed(node, key, expected, parse))
    }

    pub fn string(&mut self, key: &'static str) -> Checked<Option<String>> {
        self.parsed(key, "a fixed text", |text| Some(text.to_owned()))
    }

    pub fn number<T: FromStr>(&mut self, key: &'static str) -> Checked<Option<T>> {
        self.parsed(key, "a number", |text| {
            text.replace('_', "").trim_end_matches(".0").parse().ok()
        })
    }

    pub fn flag(&mut self, key: &'static str) -> Checked<Option<bool>> {
        self.parsed(key, "true or false", |text| match &*text.to_lowercase() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    /// Case, spaces and underscores in the value do not count.
    pub fn choice<T: Copy>(
        &mut self,
        key: &'static str,
        choices: &[(&str, T)],
    ) -> Checked<Option<T>> {
        let plain = |name: &str| name.to_lowercase().replace([' ', '_'], "");
        let names = choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        self.parsed(key, &format!("one of {names}"), |text| {
            choices.iter().find(|(name, _)| plain(name) == plain(text)).map(|(_, value)| *value)
        })
    }

    /// Options that are valid, and change nothing here.
    pub fn ignore(&mut self, keys: &[&'static str]) {
        self.asked.extend(keys);
    }

    pub fn finish(&self) -> Checked<()> {
        let Some((key, node)) = self.entries.iter().find(|(key, _)| !self.asked.contains(key))
        else {
            return Ok(());
        };
        let hint = nearest(key, self.asked.iter().copied())
            .map_or_else(String::new, |near| format!("; did you mean {near}?"));
        Err(Problem::invalid(node.line, format!("{} has no option {key}{hint}", self.name)))
    }
}
