//! The actions that checkpoints hold, on their way in and out of the file.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use mobiloop_driver::locate::{self, Locator};
use mobiloop_flow::Step;
use mobiloop_flow_memory::{Action, is_secret_field, names_a_secret};
use mobiloop_outcome::Result;
use mobiloop_policy::redact;
use mobiloop_screen::{Intent, NodeId, Target, View};
use mobiloop_tool::Call;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::device::Device;
use crate::forms;
use crate::inputs::{fill_in, hide_typed, name_for, refer_to};

/// Secrets that were left out of the file, by checkpoint and input. The process that recorded them
/// can replay them without being told again.
#[derive(Default)]
pub struct Vault(Mutex<HashMap<(String, String), String>>);

impl Vault {
    pub fn keep(&self, checkpoint: &str, input: &str, secret: &str) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert((checkpoint.to_owned(), input.to_owned()), secret.to_owned());
    }

    pub fn get(&self, checkpoint: &str, input: &str) -> Option<String> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&(checkpoint.to_owned(), input.to_owned()))
            .cloned()
    }
}

pub fn step_of(call: &Call, action: &Action) -> Result<Step> {
    forms::plain(Step { tool: action.tool.clone(), args: action.args.clone() }, call.tool().steps())
}

/// Refuses an action that could not be replayed, and gives it as a plain step.
pub fn check(call: &Call, action: &Step) -> Result<Step> {
    let check = || {
        let step = forms::plain(action.clone(), call.tool().steps())?;
        let is_ref = |key: &&str| {
            step.args
                .get(*key)
                .and_then(Value::as_str)
                .and_then(|target| {
                    Target::parse(target.trim_start_matches('!')).ok()?.as_ref_number()
                })
                .is_some()
        };
        if forms::TARGETS.iter().any(is_ref) || step.tool == forms::CHECKPOINT {
            return Err(mobiloop_outcome::Error::invalid(
                "It must be an action that names its target by label or selector; a ref does not last",
            ));
        }
        let mut filled = step.clone();
        fill_in(&mut filled, |_| None, &mut Vec::new())?;
        if call.tool().steps().find(&step.tool)?.takes("sessionId") {
            filled.args.insert("sessionId".to_owned(), Device::stand_in()["sessionId"].take());
        }
        call.validate(&step.tool, filled.args.into()).map(|()| step)
    };
    check().map_err(|error| error.within("actionToNext"))
}

/// For a script's checkpoint step, before the script starts.
pub fn check_action_to_next(call: &Call, checkpoint: &Step) -> Result<()> {
    match checkpoint.args.get("actionToNext").map(Step::deserialize) {
        Some(Ok(action)) => check(call, &action).map(drop),
        // The step's own arguments are checked next, with a better message.
        _ => Ok(()),
    }
}

/// The action as it may be stored, and the input that stands for its secret, with that secret.
/// `view` is the screen that it starts from.
pub fn for_storage(
    call: &Call,
    action: &Step,
    view: &View,
) -> Result<(Action, Option<(String, String)>)> {
    let plain = check(call, action)?;
    let mut args = action.args.clone();
    args.retain(|key, _| !matches!(&**key, "sessionId" | "serverUrl"));
    let description = args
        .shift_remove("description")
        .and_then(|text| Some(redact::text(text.as_str()?).into_owned()));
    let is_typed = forms::types(&plain.tool);
    // An address that is tapped or waited for is as private as one that is typed.
    let text = args.get("text").and_then(Value::as_str).filter(|text| !text.is_empty());
    let text = text.filter(|text| {
        redact::is_sensitive(text) || is_typed && !aims_at_plain_field(&plain, view)
    });
    let secret = text.map(|text| (name_for(&plain.args), text.to_owned()));
    if let Some((name, _)) = &secret {
        refer_to(&mut args, name);
    }
    let mut stored = json!(args);
    redact::json(&mut stored);
    let args = serde_json::from_value(stored).unwrap_or_default();
    let description = description.map(|text| {
        secret.as_ref().map_or(text.clone(), |(name, secret)| text.replace(secret, name))
    });
    Ok((Action { tool: action.tool.clone(), args, description }, secret))
}

fn aims_at_plain_field(step: &Step, view: &View) -> bool {
    let aim = || -> Option<(String, NodeId)> {
        if let Some(locator) = step.args.get("locator") {
            let locator = Locator::deserialize(locator).ok()?;
            let found = locate::find(&view.screen, &locator).ok()?;
            let node =
                found.iter().find(|&&node| view.screen.nodes[node].editable).or(found.first())?;
            return Some((locator.value, view.aim_at(*node, Intent::Fill).ok()?.node?));
        }
        let target = step.args.get("target")?.as_str()?;
        Some((
            target.to_owned(),
            view.resolve(&Target::parse(target).ok()?, Intent::Fill).ok()?.node?,
        ))
    };
    aim().is_some_and(|(name, field)| {
        !names_a_secret(&name) && !is_secret_field(&view.screen.nodes[field])
    })
}

fn is_typing(action: &Action) -> bool {
    ["type", "type_text", "fill"].iter().any(|name| action.tool.ends_with(name))
}

/// For a reply. A file that another program wrote may hold a password.
pub fn hide_named_secret(action: &mut Action) {
    let aim = forms::aim(&action.args);
    if is_typing(action) && aim.is_some_and(names_a_secret) {
        hide_typed(&mut action.args);
    }
}

/// For a plan, which has no need of the text.
pub fn without_typed_text(action: &Action) -> Action {
    let mut action = action.clone();
    if is_typing(&action) {
        hide_typed(&mut action.args);
    }
    action
}
