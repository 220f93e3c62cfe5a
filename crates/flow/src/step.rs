use std::borrow::Cow;

use mobiloop_outcome::{Error, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The keys that can name a step's tool; the first one present counts.
const NAMING_KEYS: [&str; 4] = ["action", "type", "tool", "name"];

/// `{"tool": "appium.go_back", "args": {…}}`, or `{"action": "tap", …}` with its arguments inline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Step {
    pub tool: String,
    pub args: Map<String, Value>,
}

impl TryFrom<Map<String, Value>> for Step {
    type Error = Error;

    fn try_from(mut fields: Map<String, Value>) -> Result<Self> {
        fields.retain(|_, value| !value.is_null());
        let Some(Value::String(tool)) =
            NAMING_KEYS.iter().find_map(|key| fields.shift_remove(*key))
        else {
            return Err(Error::invalid("a step needs an action or tool, as a string"));
        };
        if let Some(args) = fields.shift_remove("args") {
            let args = match args {
                Value::String(text) => serde_json::from_str::<Map<_, _>>(&text),
                other => serde_json::from_value(other),
            };
            fields.extend(args.map_err(|_| Error::invalid("a step's args must be an object"))?);
        }
        Ok(Self { tool, args: fields })
    }
}

/// A bare object: the tool that a step names says what else it holds.
impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}
