//! Text that a flow types without holding it: `textFrom` names an input.

use std::collections::BTreeMap;

use mobiloop_flow::Step;
use mobiloop_outcome::{Error, Result};
use mobiloop_policy::Env;
pub use mobiloop_tool::Secrets;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

const VARIABLE_PREFIX: &str = "MOBILOOP_INPUT_";

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Map<String, Value>")]
pub struct Inputs(pub BTreeMap<String, String>);

impl TryFrom<Map<String, Value>> for Inputs {
    type Error = String;

    fn try_from(given: Map<String, Value>) -> Result<Self, String> {
        let text = |(name, value): (String, Value)| match value {
            Value::String(text) => Ok((name, text)),
            Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string())),
            _ => Err(format!("{name} must be a string")),
        };
        given.into_iter().map(text).collect::<Result<_, _>>().map(Self)
    }
}

impl Inputs {
    /// The caller's value, or else the host's `MOBILOOP_INPUT_<NAME>`.
    pub fn get(&self, name: &str, env: &Env) -> Option<String> {
        let from_host = || {
            env.get(&format!("{VARIABLE_PREFIX}{}", input_name(name).to_uppercase()))
                .map(str::to_owned)
        };
        self.0.get(name).cloned().or_else(from_host)
    }
}

/// Replaces the step's `textFrom` by its text, and returns the input's name. An input that has no
/// value is added to `missing`.
pub fn fill_in(
    step: &mut Step,
    value_of: impl Fn(&str) -> Option<String>,
    missing: &mut Vec<String>,
) -> Result<Option<String>> {
    let Some(name) = step.args.shift_remove("textFrom") else { return Ok(None) };
    let name = name.as_str().filter(|name| !name.is_empty() && !step.args.contains_key("text"));
    let name = name.ok_or_else(|| {
        Error::invalid("textFrom is the name of an input, and stands in place of text")
    })?;
    let text = value_of(name).unwrap_or_else(|| {
        if !missing.iter().any(|known| known == name) {
            missing.push(name.to_owned());
        }
        name.to_owned()
    });
    step.args.insert("text".to_owned(), text.into());
    Ok(Some(name.to_owned()))
}

pub fn require_none(missing: &[String]) -> Result<()> {
    match missing {
        [] => Ok(()),
        _ => Err(Error::invalid(format!("Missing inputs: {}", missing.join(", ")))
            .next("Give each in inputs. Nothing was run.")),
    }
}

/// The step's arguments with an input in place of its text.
pub fn refer_to(args: &mut Map<String, Value>, name: &str) {
    args.shift_remove("text");
    args.insert("textFrom".to_owned(), name.into());
}

/// A name for the input of a step that types, from what it aims at.
pub fn name_for(args: &Map<String, Value>) -> String {
    let aim = crate::forms::aim(args);
    let name =
        aim.map(|aim| input_name(aim.rsplit_once(":id/").map_or(aim, |(_, id)| id)).to_lowercase());
    name.filter(|name| (1..=40).contains(&name.len())).unwrap_or_else(|| "text".to_owned())
}

fn input_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// Hides a step's typed text, whatever field it went into.
pub fn hide_typed(args: &mut Map<String, Value>) {
    args.get_mut("text")
        .filter(|text| *text != "")
        .into_iter()
        .for_each(|text| *text = Secrets::MARKER.into());
}
