//! Parses a `.screen` file: one statement a line, nested by indentation.

use std::{collections::BTreeMap, fmt, iter::Peekable, sync::Arc};

const MAX_DEPTH: usize = 100;
const CONTAINERS: &[&str] = &["column", "row", "scroll", "list", "dialog"];
const LEAVES: &[&str] = &["text", "button", "field", "checkbox", "switch", "image", "progress"];
const EVENTS: &[&str] =
    &["create", "click", "longclick", "change", "enter", "swipe", "drop", "cancel"];
const ATTRIBUTES: &[&str] = &[
    "id",
    "class",
    "desc",
    "hint",
    "bind",
    "width",
    "height",
    "maxlength",
    "password",
    "digits",
    "disabled",
    "selected",
    "checked",
    "large",
];

#[derive(Debug, Default)]
pub struct Line {
    pub number: usize,
    pub verb: String,
    pub args: Vec<String>,
    pub attributes: BTreeMap<String, String>,
    pub body: Vec<Arc<Line>>,
}

impl Line {
    pub fn arg(&self, index: usize) -> &str {
        self.args.get(index).map_or("", String::as_str)
    }

    pub fn handler(&self, event: &str) -> Option<&Arc<Line>> {
        self.body.iter().find(|line| line.verb == "on" && line.arg(0) == event)
    }

    /// This line and every line under it.
    pub fn all(&self) -> Vec<&Line> {
        std::iter::once(self).chain(self.body.iter().flat_map(|line| line.all())).collect()
    }
}

#[derive(Debug, PartialEq)]
pub struct SourceError {
    pub line: usize,
    pub message: String,
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", self.line, self.message)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Views,
    Handlers,
    Actions,
}

struct Row<'a> {
    number: usize,
    indent: usize,
    text: &'a str,
}

/// The result is a column that holds the file's top-level lines.
pub fn parse(source: &str) -> Result<Line, SourceError> {
    let rows = source.lines().enumerate().map(|(index, line)| Row {
        number: index + 1,
        indent: line.len() - line.trim_start().len(),
        text: line.trim(),
    });
    let mut rows = rows.filter(|row| !row.text.is_empty() && !row.text.starts_with('#')).peekable();
    let body = block(&mut rows, 0, Context::Views, 0)?;
    Ok(Line { verb: "column".into(), body, ..Line::default() })
}

fn block<'a>(
    rows: &mut Peekable<impl Iterator<Item = Row<'a>>>,
    least_indent: usize,
    context: Context,
    depth: usize,
) -> Result<Vec<Arc<Line>>, SourceError> {
    let mut lines: Vec<Arc<Line>> = Vec::new();
    while let Some(row) = rows.next_if(|row| row.indent >= least_indent) {
        let error = |message: String| SourceError { line: row.number, message };
        if depth >= MAX_DEPTH {
            return Err(error(format!("nested more than {MAX_DEPTH} deep")));
        }
        let mut line = statement(row.text).map_err(error)?;
        if line.verb == "else" && lines.last().is_none_or(|last| last.verb != "if") {
            return Err(error("'else' without 'if'".into()));
        }
        let inner = check(&line, context).map_err(error)?;
        line.number = row.number;
        line.body = match (inner, rows.peek()) {
            (Some(inner), _) => block(rows, row.indent + 1, inner, depth + 1)?,
            (None, Some(next)) if next.indent > row.indent => {
                return Err(SourceError { line: next.number, message: "unexpected indent".into() });
            }
            (None, _) => Vec::new(),
        };
        lines.push(Arc::new(line));
    }
    Ok(lines)
}

/// What may be nested under the line, if the line is allowed here at all.
fn check(line: &Line, context: Context) -> Result<Option<Context>, String> {
    let args: Vec<&str> = line.args.iter().map(String::as_str).collect();
    let is_number = |text: &str| text.parse::<u32>().is_ok_and(|number| number <= 100_000);
    Ok(match (context, line.verb.as_str(), args.as_slice()) {
        (Context::Views | Context::Actions, "if", _) => {
            let valid = |test: &[&str]| matches!(test, [_] | ["not", _] | [_, "==" | "!=", _]);
            if !args.split(|word| *word == "and").all(valid) {
                return Err("illegal condition".into());
            }
            Some(context)
        }
        (Context::Views | Context::Actions, "else", []) => Some(context),
        (Context::Views | Context::Handlers, "on", [event]) if EVENTS.contains(event) => {
            Some(Context::Actions)
        }
        (Context::Views, "each", [_, "in", _]) => Some(context),
        (Context::Views, verb, [] | [_]) if CONTAINERS.contains(&verb) => Some(context),
        (Context::Views, verb, [] | [_]) if LEAVES.contains(&verb) => Some(Context::Handlers),
        (Context::Actions, "after", [millis]) if is_number(millis) => Some(context),
        (Context::Actions, "range", [_, _, count]) if is_number(count) => None,
        (Context::Actions, "set", [_, ..])
        | (Context::Actions, "add" | "remove" | "throw", [_, _])
        | (Context::Actions, "open" | "log" | "toast" | "request" | "save", [_])
        | (Context::Actions, "finish" | "hang", []) => None,
        (_, verb, _) => {
            return Err(format!("cannot find symbol '{verb}' taking {} arguments", args.len()));
        }
    })
}

fn statement(text: &str) -> Result<Line, String> {
    let mut line = Line::default();
    let mut chars = text.chars().peekable();
    while chars.peek().is_some() {
        let mut bare: String =
            std::iter::from_fn(|| chars.next_if(|c| !c.is_whitespace() && *c != '"')).collect();
        let quoted = chars.next_if_eq(&'"').map(|_| string(&mut chars)).transpose()?;
        let is_view = CONTAINERS.iter().chain(LEAVES).any(|verb| *verb == line.verb);
        if line.verb.is_empty() {
            line.verb = bare;
        } else if is_view && !bare.is_empty() {
            let (name, value) = bare.split_once('=').unwrap_or((&bare, "true"));
            if !ATTRIBUTES.contains(&name) {
                return Err(format!("cannot find attribute '{name}'"));
            }
            line.attributes.insert(name.into(), quoted.unwrap_or_else(|| value.into()));
        } else {
            bare.extend(quoted);
            line.args.push(bare);
        }
        while chars.next_if(|c| c.is_whitespace()).is_some() {}
    }
    Ok(line)
}

fn string(chars: &mut impl Iterator<Item = char>) -> Result<String, String> {
    let mut text = String::new();
    while let Some(c) = chars.next() {
        match c {
            '"' => return Ok(text),
            '\\' => text.extend(chars.next().map(|c| if c == 'n' { '\n' } else { c })),
            c => text.push(c),
        }
    }
    Err("unclosed string literal".into())
}
