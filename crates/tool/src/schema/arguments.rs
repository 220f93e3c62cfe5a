//! Making arguments, as hosts and models really send them, fit a tool's schema.

use mobiloop_outcome::{Error, Result, nearest};
use serde_json::{Map, Value};

/// Coerces and clamps values in place, and refuses unknown or missing arguments.
pub fn normalize(value: &mut Value, schema: &Value, place: &str) -> Result<()> {
    coerce(value, schema);
    match value {
        Value::Object(fields) => normalize_fields(fields, schema, place),
        Value::Array(items) => (items.iter_mut().enumerate())
            .try_for_each(|(i, item)| normalize(item, &schema["items"], &format!("{place}[{i}]"))),
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default();
            if schema["minimum"].as_f64().is_some_and(|least| number < least) {
                value.clone_from(&schema["minimum"]);
            } else if schema["maximum"].as_f64().is_some_and(|most| number > most) {
                value.clone_from(&schema["maximum"]);
            } else if schema["type"] == "integer" && value.is_f64() {
                *value = (number.round() as i64).into();
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn coerce(value: &mut Value, schema: &Value) {
    match (schema["type"].as_str(), &*value) {
        (Some("string"), Value::Number(_) | Value::Bool(_)) => *value = value.to_string().into(),
        (Some(wanted), Value::String(text)) if wanted != "string" => {
            // What does not parse stays, so that the error shows what was sent.
            if let Ok(parsed) = serde_json::from_str(text) {
                *value = parsed;
            }
        }
        _ => {}
    }
}

fn normalize_fields(fields: &mut Map<String, Value>, schema: &Value, place: &str) -> Result<()> {
    // With no `properties` it is a map of the caller's own keys, such as capabilities.
    let Some(known) = schema["properties"].as_object() else { return Ok(()) };
    let path =
        |name: &str| if place.is_empty() { name.to_owned() } else { format!("{place}.{name}") };
    fields.retain(|_, value| !value.is_null());
    for (name, value) in fields.iter_mut() {
        match known.get(name) {
            Some(schema) => normalize(value, schema, &path(name))?,
            None => return Err(unknown_argument(&path(name), name, known)),
        }
    }
    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let field = &schema["properties"][name];
        let is_missing =
            fields.get(name).is_none_or(|value| value == "" && field["minLength"] != 0);
        if is_missing {
            let kind = field["type"].as_str().unwrap_or("argument");
            return Err(Error::invalid(format!("Missing required {kind}: {}", path(name))));
        }
    }
    Ok(())
}

fn unknown_argument(path: &str, name: &str, known: &Map<String, Value>) -> Error {
    let names: Vec<_> = known.keys().map(String::as_str).collect();
    let next = match nearest(name, names.iter().copied()) {
        Some(similar) => format!("Did you mean {similar}?"),
        None if names.is_empty() => "This tool takes no arguments.".to_owned(),
        None => format!("The arguments are: {}.", names.join(", ")),
    };
    Error::invalid(format!("Unknown argument: {path}")).next(next)
}
