use mobiloop_flow::Step;
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{AppiumUrl, AvdName, PackageName, ReadPath, Serial};
use mobiloop_tool::{number, yes};
use mobiloop_tools_build::{Flavor, Kind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// What should work, in words
    pub goal: String,
    pub kind: Option<Kind>,
    /// The app's folder, if there are several
    pub project_path: Option<ReadPath>,
    pub flavor: Option<Flavor>,
    /// Default: read from the APK
    pub package_name: Option<PackageName>,
    /// Install this and build nothing
    pub apk_path: Option<ReadPath>,
    pub serial: Option<Serial>,
    /// An emulator to start
    pub avd_name: Option<AvdName>,
    /// Without them, steps run through adb alone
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
    /// Default: true where there is a project
    pub run_lint: Option<bool>,
    /// Default: true where there is a project
    pub run_unit_tests: Option<bool>,
    #[serde(default = "yes")]
    pub build_debug_apk: bool,
    #[serde(default = "yes")]
    pub clear_app_data: bool,
    #[serde(default = "yes")]
    pub collect_evidence: bool,
    #[schemars(range(min = 1, max = 20))]
    pub max_test_iterations: Option<u32>,
    /// Added to iteration numbers
    #[serde(default)]
    pub iteration_offset: i64,
    /// Flow replay is not available yet
    flow_replay_before_steps: Option<bool>,
    flow_replay_test_name: Option<String>,
    #[serde(rename = "flowReplayTargetCheckpointId")]
    _flow_replay_target_checkpoint_id: Option<String>,
    #[serde(rename = "flowReplayMinimumScore")]
    _flow_replay_minimum_score: Option<f64>,
}

impl Input {
    /// Running the steps without the replay would check the wrong screen.
    pub fn refuse_replay(&self) -> Result<()> {
        if self.flow_replay_before_steps.unwrap_or(self.flow_replay_test_name.is_some()) {
            return Err(Error::new(Code::Unsupported, "This version has no flow memory to replay")
                .next("Put the steps in appiumSteps."));
        }
        Ok(())
    }

    pub fn uses_appium(&self) -> bool {
        !self.appium_capabilities.is_empty()
    }

    /// The phone that `serial` and the capabilities agree on, if either names one.
    pub fn named_serial(&self) -> Result<Option<Serial>> {
        let udid = self.capability("appium:udid").map(Serial::parse).transpose()?;
        match (&self.serial, udid) {
            (Some(serial), Some(udid)) if *serial != udid => Err(Error::invalid(format!(
                "serial is {} and appium:udid is {}: the app would be installed on one and checked on the other",
                serial.as_str(),
                udid.as_str()
            ))),
            (serial, udid) => Ok(serial.clone().or(udid)),
        }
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

    /// The capabilities, tied to the phone that the app is on. The loop itself clears the app's
    /// data when asked, so Appium is told not to unless the caller said otherwise.
    pub fn capabilities_for(&self, serial: &Serial) -> Value {
        let mut all = Value::Object(self.appium_capabilities.clone());
        let given = all.to_string();
        let inner =
            if all.get("capabilities").is_some() { &mut all["capabilities"] } else { &mut all };
        let is_flat = inner.get("alwaysMatch").is_none() && inner.get("firstMatch").is_none();
        let always = if is_flat || !inner.is_object() { inner } else { &mut inner["alwaysMatch"] };
        if always.is_object() || always.is_null() {
            for (name, value) in [("udid", Value::from(serial.as_str())), ("noReset", true.into())]
            {
                let is_set = given.contains(&format!("{name}\":"))
                    || (name == "noReset" && given.contains("fullReset\":"));
                if !is_set {
                    always[format!("appium:{name}")] = value;
                }
            }
        }
        all
    }
}
