//! A scenario being written. Checks go in only with the line that backs them.

use serde_json::{Value, json};

use super::target::label_target;
use super::{Priority, Scenario};
use crate::content::Control;
use crate::model::Source;

#[derive(Clone)]
pub struct Draft {
    scenario: Scenario,
    /// Taps so far.
    pub depth: usize,
    /// Whether a check follows the last action.
    is_checked: bool,
}

impl Draft {
    pub fn launch(app: Option<&str>) -> Self {
        let mut open = json!({"action": "open", "restart": true});
        app.into_iter().for_each(|app| open["app"] = app.into());
        Self {
            scenario: Scenario { steps: vec![open], ..Scenario::default() },
            depth: 0,
            is_checked: false,
        }
    }

    pub fn assume(&mut self, assumption: String) {
        if !self.scenario.assumptions.contains(&assumption) {
            self.scenario.assumptions.push(assumption);
        }
    }

    fn act(&mut self, step: Value, control: &Control) {
        let (name, source) = (control.name(), control.source());
        if control.is_custom {
            self.assume(format!(
                "The app's own component at {source} shows \"{name}\" as it is given."
            ));
        } else if !control.is_certain
            || control.label.as_ref().is_some_and(|label| !label.is_sure)
                && !control.is_id_on_device
        {
            self.assume(format!("\"{name}\" is shown ({source})."));
        }
        self.scenario.steps.push(step);
        self.scenario.sources.push(source.to_string());
        self.is_checked = false;
    }

    pub fn tap(&mut self, target: &str, button: &Control) {
        if self.scenario.steps.last().is_some_and(|step| step["action"] == "fill") {
            self.scenario.steps.push(json!({"action": "hideKeyboard"}));
        }
        if button.may_be_disabled {
            self.assume(format!("\"{}\" is enabled ({}).", button.name(), button.source()));
        }
        self.act(json!({"action": "tap", "target": target}), button);
        self.depth += 1;
    }

    pub fn fill(&mut self, target: &str, field: &Control, text: &str) {
        self.act(json!({"action": "fill", "target": target, "text": text}), field);
    }

    pub fn fill_from(&mut self, target: &str, field: &Control, input: String) {
        self.act(json!({"action": "fill", "target": target, "textFrom": input}), field);
        self.scenario.inputs.push(input);
    }

    fn check(&mut self, step: Value, claim: String) {
        self.scenario.steps.push(step);
        self.scenario.assertions.push(claim);
        self.is_checked = true;
    }

    pub fn expect(&mut self, (target, control): &(String, &Control), screen: &str) {
        let claim = format!("{screen} shows \"{}\" ({}).", control.name(), control.source());
        self.check(json!({"action": "wait", "target": target}), claim);
    }

    pub fn expect_absent(&mut self, (target, control): &(String, &Control), screen: &str) {
        let claim =
            format!("\"{}\" of {screen} is not shown ({}).", control.name(), control.source());
        self.check(json!({"action": "wait", "target": target, "state": "absent"}), claim);
    }

    /// One of these texts shows.
    pub fn expect_any(&mut self, messages: &[(String, Source)]) {
        let step = match messages {
            [(text, _)] => json!({"action": "wait", "target": label_target(text)}),
            _ => {
                json!({"action": "observe", "waitForAnyText": messages.iter().map(|(text, _)| text).collect::<Vec<_>>()})
            }
        };
        let cited: Vec<_> =
            messages.iter().map(|(text, source)| format!("\"{text}\" ({source})")).collect();
        self.check(step, format!("The app shows {}.", cited.join(" or ")));
    }

    /// Lets the screen come to rest and keeps evidence of it. It asserts nothing.
    pub fn observe(&mut self) {
        self.scenario.steps.push(json!({"action": "observe", "waitForPackageIdle": true}));
    }

    pub fn observe_unless_checked(&mut self) {
        if !self.is_checked
            && self.scenario.steps.last().is_some_and(|step| step["action"] != "observe")
        {
            self.observe();
        }
    }

    pub fn finish(
        mut self,
        id: String,
        title: String,
        priority: Priority,
        topics: String,
        about: Source,
    ) -> Scenario {
        self.observe_unless_checked();
        if !self.is_checked {
            let note = "The outcome is not asserted, since the source does not settle it: read the evidence of the last step.";
            self.scenario.assertions.push(note.to_owned());
        }
        Scenario { id, title, priority, topics, source: Some(about), ..self.scenario }
    }
}

/// Letters of any script stay, so that ids differ.
pub fn slug(text: &str) -> String {
    let words = super::goal::words(text);
    words.iter().take(6).map(String::as_str).collect::<Vec<_>>().join("-")
}
