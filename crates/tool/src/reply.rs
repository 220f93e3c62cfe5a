//! The last two stages of a call: redact and render.

use std::fmt::Write;

use mobiloop_outcome::{Error, Outcome, Result};
use mobiloop_policy::{Config, redact};
use serde_json::{Value, json};

use crate::{Question, Tool};

#[derive(Clone, Debug)]
pub struct Image {
    pub bytes: Vec<u8>,
    pub mime_type: &'static str,
}

/// How a call ended, safe to show.
#[derive(Clone, Debug)]
pub struct Reply {
    pub result: Result<Value>,
    /// Present when the tool concluded a check.
    pub outcome: Option<Outcome>,
    pub image: Option<Image>,
    /// Present when the call was refused before it did anything, and a person could allow it.
    pub question: Option<Question>,
    render: Option<fn(&Value) -> String>,
}

impl Reply {
    pub(crate) fn new(config: &Config, tool: Option<&Tool>, mut result: Result<Value>) -> Self {
        let render = tool.and_then(|tool| tool.render);
        match &mut result {
            Ok(value) => {
                // A tool that answers in text has JSON for scripts, which keeps a fixed shape.
                if render.is_none() {
                    drop_nulls(value);
                }
                if config.redact_artifacts {
                    redact_output(value, tool.map_or(&[], |tool| tool.verbatim));
                }
            }
            Err(error) if config.redact_artifacts => redact_error(error),
            Err(_) => {}
        }
        Self { result, outcome: None, image: None, question: None, render }
    }

    /// For a model or a person: rows, compact JSON, or an error's message and fields.
    pub fn text(&self) -> String {
        match (&self.result, self.render) {
            (Ok(value), Some(render)) => match value["note"].as_str() {
                Some(note) => format!("{}\nnote: {note}", render(value)),
                None => render(value),
            },
            (Ok(value), None) => value.to_string(),
            (Err(error), _) => {
                let mut text = format!("{error}\nCode: {}", error.code);
                for (name, value) in error.details.iter() {
                    let _ = match value.as_str() {
                        Some(lines) if lines.contains('\n') => write!(text, "\n{name}:\n{lines}"),
                        Some(line) => write!(text, "\n{name}: {line}"),
                        None => write!(text, "\n{name}: {value}"),
                    };
                }
                text
            }
        }
    }

    /// For a program: the output, or `{"error": {…}}`.
    pub fn json(&self) -> Value {
        self.result.clone().unwrap_or_else(|error| json!({ "error": error }))
    }

    pub fn exit_code(&self) -> u8 {
        match &self.result {
            Ok(_) => self.outcome.map_or(0, Outcome::exit_code),
            Err(error) => error.code.exit_code(),
        }
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn redact_output(output: &mut Value, verbatim: &[&str]) {
    let kept: Vec<_> =
        verbatim.iter().filter_map(|&name| Some((name, output.get_mut(name)?.take()))).collect();
    redact::json(output);
    for (name, value) in kept {
        output[name] = value;
    }
}

fn redact_error(error: &mut Error) {
    for text in [&mut error.message].into_iter().chain(&mut error.next) {
        *text = redact::text(text).into_owned();
    }
    error.details.values_mut().for_each(redact::json);
}
