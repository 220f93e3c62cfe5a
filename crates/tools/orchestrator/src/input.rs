//! The arguments that both loops take.

use mobiloop_flow::Step;
use mobiloop_policy::{AppiumUrl, ReadPath, Serial};
use mobiloop_tool::{number, yes};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Common {
    /// What should work, in words
    pub goal: String,

    /// The app's folder, if there are several
    pub project_path: Option<ReadPath>,
    /// Without them, steps run with no Appium
    #[serde(default)]
    pub appium_capabilities: Map<String, Value>,
    pub server_url: Option<AppiumUrl>,
    /// Each {tool: "appium.…", args}; sessionId is filled in
    #[serde(default)]
    pub appium_steps: Vec<Step>,
    /// What the app must show after the steps
    #[serde(default)]
    pub expected_texts: Vec<String>,
    #[serde(default = "number::<5000>")]
    pub expected_text_timeout_ms: u64,
    /// Each the arguments of verify.assert_api_response
    #[serde(default)]
    pub api_checks: Vec<Map<String, Value>>,
    #[serde(default)]
    pub install_dependencies: bool,
    /// Default: true on Android, where there is a project
    pub run_lint: Option<bool>,
    /// Default: true on Android, where there is a project
    pub run_unit_tests: Option<bool>,

    #[serde(default = "yes")]
    pub collect_evidence: bool,
    #[schemars(range(min = 1, max = 20))]
    pub max_test_iterations: Option<u32>,
    /// Added to iteration numbers
    #[serde(default)]
    pub iteration_offset: i64,
    /// Go to a recorded checkpoint first; default: true with flowReplayTestName
    flow_replay_before_steps: Option<bool>,
    flow_replay_test_name: Option<String>,
    flow_replay_target_checkpoint_id: Option<String>,
    flow_replay_minimum_score: Option<f64>,
}

impl Common {
    /// The step that comes before `appiumSteps`, if one is asked for.
    pub fn replay(&self) -> Option<Step> {
        let arguments = [
            ("testName", json!(self.flow_replay_test_name)),
            ("targetCheckpointId", json!(self.flow_replay_target_checkpoint_id)),
            ("minimumScore", json!(self.flow_replay_minimum_score)),
        ];
        let given = arguments.into_iter().filter(|(_, value)| !value.is_null());
        let args = given.map(|(name, value)| (name.to_owned(), value)).collect();
        let is_wanted =
            self.flow_replay_before_steps.unwrap_or(self.flow_replay_test_name.is_some());
        is_wanted.then(|| Step { tool: "flow.replay_to_checkpoint".to_owned(), args })
    }

    pub fn uses_appium(&self) -> bool {
        !self.appium_capabilities.is_empty()
    }

    /// A text capability, in whichever of WebDriver's shapes it was given.
    pub fn capability(&self, name: &str) -> Option<&str> {
        let given = &self.appium_capabilities;
        let given = given.get("capabilities").and_then(Value::as_object).unwrap_or(given);
        let in_first_match =
            || given.get("firstMatch")?.as_array()?.iter().find_map(|option| option.get(name));
        let in_options = || given.get("appium:options")?.get(name.strip_prefix("appium:")?);
        let found = given.get(name).or_else(|| given.get("alwaysMatch")?.get(name));
        found.or_else(in_first_match).or_else(in_options)?.as_str()
    }

    /// The capabilities, tied to the device that the app is on, with `usual` for those not given.
    /// The loop itself clears the app's data when asked, so Appium is told not to unless the caller
    /// said otherwise.
    pub fn capabilities_for(&self, serial: &Serial, usual: &[(&str, Value)]) -> Value {
        let mut all = Value::Object(self.appium_capabilities.clone());
        let given = all.to_string();
        let inner =
            if all.get("capabilities").is_some() { &mut all["capabilities"] } else { &mut all };
        let is_flat = inner.get("alwaysMatch").is_none() && inner.get("firstMatch").is_none();
        let always = if is_flat || !inner.is_object() { inner } else { &mut inner["alwaysMatch"] };
        if always.is_object() || always.is_null() {
            let own =
                [("appium:udid", Value::from(serial.as_str())), ("appium:noReset", true.into())];
            for (key, value) in own.iter().chain(usual) {
                let name = key.trim_start_matches("appium:");
                let is_set = given.contains(&format!("{name}\":"))
                    || (name == "noReset" && given.contains("fullReset\":"));
                if !is_set {
                    always[*key] = value.clone();
                }
            }
        }
        all
    }
}
