//! The ways to write a step, each turned into a call of a tool.

use mobiloop_flow::Step;
use mobiloop_outcome::{Error, Result, nearest};
use mobiloop_tool::Registry;
use serde_json::{Map, Value, json};

pub const CHECKPOINT: &str = "flow.checkpoint";
/// The arguments in which a step can name a ref.
pub const TARGETS: [&str; 4] = ["target", "to", "until", "waitFor"];
const ASSERT_TEXT_MS: u64 = 5000;

/// Each tool with its other names. The first is what a result calls it.
const NAMES: [(&str, &[&str]); 14] = [
    ("appium.wait_for_visible", &["waitText", "wait_text", "wait_visible"]),
    ("appium.tap_by_text", &["tapText", "tap_text", "tapByText"]),
    ("appium.tap_by_accessibility_id", &["tap_accessibility_id"]),
    ("appium.tap_by_resource_id", &["tap_resource_id"]),
    ("appium.tap_coordinates", &["tap_coordinates"]),
    ("appium.type_text", &["type", "type_text"]),
    ("appium.swipe", &["swipe"]),
    ("appium.go_back", &["back"]),
    ("appium.hide_keyboard", &["hideKeyboard"]),
    (
        "appium.observe_screen",
        &["collectEvidence", "observe", "collect_evidence", "verify.collect_evidence"],
    ),
    ("verify.assert_screen_contains_text", &["assertText", "assert_text"]),
    ("ui.press", &["press", "button"]),
    ("ui.open", &["open", "launch"]),
    (CHECKPOINT, &["checkpoint"]),
];

pub fn action_name(tool: &str) -> &str {
    let named = NAMES.iter().find(|(name, _)| *name == tool).map(|(_, names)| names[0]);
    named.unwrap_or(tool.trim_start_matches("ui."))
}

/// Whether the step's text is typed, and so may be a secret.
pub fn types(tool: &str) -> bool {
    matches!(tool, "appium.type_text" | "ui.fill" | "ui.type")
}

/// The locator's value or the target that a step names.
pub fn aim(args: &Map<String, Value>) -> Option<&str> {
    args.get("locator").map(|locator| &locator["value"]).or(args.get("target"))?.as_str()
}

/// What the step expects of the app, if it is an assertion or waits for something.
pub fn expectation(Step { tool, args }: &Step) -> Option<String> {
    let is_check =
        tool.contains(".assert") || matches!(&**tool, "appium.wait_for_visible" | "ui.wait");
    let keys: &[&str] = match is_check {
        true => &["text", "expectedText", "locator", "target", "state"],
        false if tool == "ui.watch" || tool == "ui.swipe" => &["until", "waitFor"],
        false => &["waitFor", "waitForAnyText"],
    };
    let values = keys.iter().filter_map(|key| args.get(*key)).filter(|value| !is_blank(value));
    let words: Vec<String> =
        values.map(|value| value.get("value").unwrap_or(value).to_string()).collect();
    (is_check || !words.is_empty())
        .then(|| format!("{} {}", action_name(tool), words.join(" ")).trim_end().to_owned())
}

/// An empty text is on every screen.
fn is_blank(value: &Value) -> bool {
    value == "" || value.as_array().is_some_and(|texts| texts.iter().all(is_blank))
}

/// The step with its tool's full name and that tool's own arguments.
pub fn plain(Step { tool: name, mut args }: Step, declared: &Registry) -> Result<Step> {
    let tool = match &*name {
        "type" | "type_text" if !args.contains_key("locator") => "ui.type",
        "swipe" if !args.contains_key("startX") => "ui.swipe",
        name => tool_named(name, declared)?,
    };
    if let Some(own) = ["device", "serial"].into_iter().find(|key| args.contains_key(*key)) {
        return Err(Error::invalid(format!(
            "A flow runs on one device; name it beside the steps, not as a step's {own}"
        )));
    }
    // Notes for the reader.
    args.shift_remove("description");
    match tool {
        "appium.wait_for_visible" if !args.contains_key("locator") => {
            let text = args.shift_remove("text").filter(|text| text != "");
            let text = text.ok_or_else(|| Error::invalid("Missing required string: text"))?;
            args.insert("locator".to_owned(), json!({"strategy": "text", "value": text}));
        }
        "appium.observe_screen" => rename(&mut args, "label", "prefix"),
        "verify.assert_screen_contains_text" => {
            _ = args.entry("timeoutMs").or_insert(ASSERT_TEXT_MS.into())
        }
        "ui.open" => rename(&mut args, "bundleId", "app"),
        "ui.press" if name == "button" => {
            rename(&mut args, "button", "key");
            args.get_mut("key")
                .filter(|key| *key == "lock")
                .into_iter()
                .for_each(|key| *key = "sleep".into());
        }
        // These do not wait, but any recorded action may carry a timeout.
        "appium.tap_by_accessibility_id"
        | "appium.tap_by_resource_id"
        | "appium.tap_coordinates"
        | "appium.type_text"
        | "appium.swipe"
        | "appium.go_back" => _ = args.shift_remove("timeoutMs"),
        _ => {}
    }
    if tool.starts_with("ui.") {
        spell_targets(&mut args)?;
    }
    Ok(Step { tool: tool.to_owned(), args })
}

fn tool_named<'a>(name: &str, declared: &'a Registry) -> Result<&'a str> {
    let aliased = NAMES.iter().find(|(_, names)| names.contains(&name)).map(|(tool, _)| *tool);
    let tool =
        declared.get(aliased.unwrap_or(name)).or_else(|| declared.get(&format!("ui.{name}")));
    let offered = || {
        declared.tools().iter().map(|tool| tool.name).filter(|tool| !tool.starts_with("maestro."))
    };
    tool.map(|tool| tool.name).filter(|tool| offered().any(|name| name == *tool)).ok_or_else(|| {
        let error = Error::invalid(format!("Unknown action: {name}"));
        match nearest(name, offered().chain(offered().map(action_name))) {
            Some(similar) => error.next(format!("Did you mean {similar}?")),
            None => error,
        }
    })
}

fn rename(args: &mut Map<String, Value>, old: &str, new: &str) {
    if let Some(value) = args.shift_remove(old) {
        args.entry(new).or_insert(value);
    }
}

/// Takes `selector` for `target`, and the forms `{by, query}` and `{selector, state}`.
fn spell_targets(args: &mut Map<String, Value>) -> Result<()> {
    rename(args, "selector", "target");
    if let Some(target) = args.get_mut("target") {
        *target = selector(target)?;
    }
    if let Some(expected) = args.get_mut("waitFor").filter(|expected| expected.is_object()) {
        let target = selector(&expected["selector"])?;
        let target = target.as_str().ok_or_else(|| Error::invalid("waitFor needs a selector"))?;
        *expected = match expected["state"].as_str().unwrap_or("present") {
            "present" => target.into(),
            "absent" => format!("!{target}").into(),
            "enabled" => {
                let selector =
                    mobiloop_screen::Target::parse(target)?.as_selector().unwrap_or_default();
                format!(":is({selector}):enabled").into()
            }
            other => {
                return Err(Error::invalid(format!(
                    "waitFor.state is present, absent or enabled, not {other}"
                )));
            }
        };
    }
    Ok(())
}

fn selector(written: &Value) -> Result<Value> {
    let Some(fields) = written.as_object() else { return Ok(written.clone()) };
    let field = |name: &str| fields.get(name).and_then(Value::as_str);
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let query =
        quoted(field("query").ok_or_else(|| Error::invalid("A selector needs by and query"))?);
    let test = if field("match") == Some("contains") { "~=" } else { "=" };
    let own = match field("by").unwrap_or_default() {
        // On Android an accessibility id is the description.
        "accessibilityId" => format!(":is([id{test}{query}], [desc{test}{query}])"),
        "label" | "text" => format!("[label{test}{query}]"),
        "value" => format!("[value{test}{query}]"),
        "role" => format!("[role={query}]"),
        _ => {
            return Err(Error::invalid(
                "A selector's by is accessibilityId, label, value, text or role",
            ));
        }
    };
    Ok(field("role").map_or(own.clone(), |role| format!("{own}[role={}]", quoted(role))).into())
}
