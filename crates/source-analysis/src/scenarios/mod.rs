//! Test scenarios from the screens: each starts the app afresh, and asserts only what the source says.

mod app_id;
mod draft;
mod explore;
mod form;
mod goal;
mod start;
mod submit;
mod target;

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use app_id::app_id;

use crate::load::Sources;
use crate::model::{Framework, Source};
use crate::report;
use crate::screens::Map;
use goal::Goal;

pub struct Request {
    pub goal: Option<String>,
    pub max_scenarios: usize,
    pub include_negative_cases: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub framework: Framework,
    /// These run as they are.
    pub scenarios: Vec<Scenario>,
    /// These sign in, so `flow.run_script` must be given their `inputs`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scenarios_needing_inputs: Vec<Scenario>,
    pub limitations: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub enum Priority {
    #[default]
    P0,
    P1,
    P2,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scenario {
    pub id: String,
    pub title: String,
    pub priority: Priority,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    pub steps: Vec<Value>,
    /// What the steps check, and where the source says so.
    pub assertions: Vec<String>,
    /// What the steps rely on that the source does not settle.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// The names that its `textFrom` steps read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<Candidates>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    /// The screen that it leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The screen or control that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// `file:line` of each control that it acts on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// The words by which a goal finds it.
    #[serde(skip)]
    topics: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidates {
    pub form_hints: Vec<String>,
}

pub fn plan(sources: &Sources, map: &Map, app: Option<&str>, request: &Request) -> Plan {
    let mut limitations = report::limitations(sources, map);
    let explored = explore::explore(map, app, request.include_negative_cases);
    let mut scenarios = explored.scenarios;
    if app.is_none() && !scenarios.is_empty() {
        limitations.push("The source does not settle the app's id, so `open` restarts the session's app, the default one or the last installed.".to_owned());
    }
    let goal = Goal::new(request.goal.as_deref().unwrap_or_default());
    limitations.extend(goal.select(&mut scenarios));
    let unreached = (0..map.screens.len())
        .filter(|screen| !explored.reached.contains(screen) && !map.screens[*screen].is_dialog);
    limitations.extend(goal.unreached(unreached.map(|screen| &*map.screens[screen].name)));
    if scenarios.len() > request.max_scenarios {
        limitations.push(format!(
            "{} more scenarios were left out by maxScenarios.",
            scenarios.len() - request.max_scenarios
        ));
        scenarios.truncate(request.max_scenarios);
    }
    let mut uses: HashMap<String, usize> = HashMap::new();
    for scenario in &mut scenarios {
        let count = *uses.entry(scenario.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            scenario.id = format!("{}-{count}", scenario.id);
        }
    }
    if let Some(launch) = scenarios.first_mut() {
        launch.goal.clone_from(&request.goal);
    }
    let (scenarios, scenarios_needing_inputs): (Vec<_>, Vec<_>) =
        scenarios.into_iter().partition(|scenario| scenario.inputs.is_empty());
    if !scenarios_needing_inputs.is_empty() {
        limitations.push("A restart keeps the app's data: if it remembers who signed in, clear it between scenarios.".to_owned());
    }
    Plan {
        framework: report::framework(sources, map),
        scenarios,
        scenarios_needing_inputs,
        limitations,
    }
}
