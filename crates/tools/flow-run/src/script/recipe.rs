//! What is kept of a run so that it can be done again: no refs, and no secrets.

use std::collections::BTreeMap;

use mobiloop_flow::{Step, StepResult};
use mobiloop_policy::redact;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::performer::Seen;
use crate::forms;
use crate::inputs::{name_for, refer_to};

/// The folder of the artifacts that holds a [`TraceFile`] for each run.
pub const TRACES: &str = "flow/traces";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TraceFile {
    pub version: u32,
    pub name: String,
    pub passed: bool,
    pub verified: bool,
    /// The steps as a workflow would hold them; none for a Maestro flow.
    pub replay: Vec<Step>,
    /// Each step that ran, with the screen that it left.
    pub steps: Vec<Value>,
}

#[derive(Default)]
pub struct Recipe {
    /// One for each step that ran, with its tool's full name.
    pub steps: Vec<Step>,
    /// The text that each input stood for.
    pub inputs: BTreeMap<String, String>,
}

impl Recipe {
    pub fn add(&mut self, ran: &StepResult, input: Option<&str>, seen: &Seen) {
        let (mut step, lasting) = (ran.step.clone(), &ran.returned.entry.data["replay"]);
        for (key, target) in
            step.args.iter_mut().filter(|(key, _)| forms::TARGETS.contains(&key.as_str()))
        {
            let is_ref = target
                .as_str()
                .is_some_and(|target| target.trim_start_matches('!').starts_with('@'));
            if let Some(stable) = lasting.get(key).filter(|_| is_ref) {
                target.clone_from(stable);
            }
        }
        step.args.retain(|key, _| !matches!(&**key, "sessionId" | "serverUrl"));
        let text = step.args.get("text").and_then(Value::as_str).unwrap_or_default().to_owned();
        let own_name =
            || lasting["textFrom"].as_str().map_or_else(|| name_for(&step.args), str::to_owned);
        let typed_before = self
            .inputs
            .iter()
            .find(|(_, known)| **known == text && !text.is_empty() && !forms::types(&step.tool));
        // An address that is tapped or waited for is as private as one that is typed.
        let is_secret = seen.typed_a_secret || redact::is_sensitive(&text);
        let known = input.or(typed_before.map(|(name, _)| name.as_str())).map(str::to_owned);
        if let Some(name) = known.or_else(|| is_secret.then(|| self.free_name(&own_name(), &text)))
        {
            refer_to(&mut step.args, &name);
            self.inputs.insert(name, text);
        }
        if let Some(Value::Object(action)) = step.args.get_mut("actionToNext") {
            // As the checkpoint has it, without a secret.
            let stored = ran
                .returned
                .result
                .as_ref()
                .ok()
                .and_then(|output| output["checkpoint"]["actionToNext"].as_object());
            *action = stored.cloned().unwrap_or_else(Map::new);
        }
        self.steps.push(step);
    }

    /// Two fields of one name may have taken different secrets.
    fn free_name(&self, name: &str, text: &str) -> String {
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
        names
            .find(|name| self.inputs.get(name).is_none_or(|known| known == text))
            .unwrap_or_default()
    }

    /// The steps that change the device, or wait for it, between each checkpoint and the next.
    pub fn legs(&self) -> impl Iterator<Item = Vec<&Step>> {
        let is_needed = |step: &&Step| match &*step.tool {
            "appium.observe_screen" | "ui.look" | "ui.find" | "ui.logs" | "ui.screenshot" => false,
            tool => !tool.ends_with("_capture") && !tool.starts_with("appium.get_"),
        };
        self.steps
            .split(|step| step.tool == forms::CHECKPOINT)
            .skip(1)
            .map(move |leg| leg.iter().filter(is_needed).collect())
    }
}
