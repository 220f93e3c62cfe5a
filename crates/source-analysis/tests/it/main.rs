mod android;
mod flutter;
mod input;
mod ios;
mod react_native;
mod scenarios;

use mobiloop_policy::{Config, Env};
use mobiloop_source_analysis::{Analysis, Options, Plan, Request, Scenario};
use tempfile::TempDir;

pub struct App(TempDir);

impl App {
    pub fn new<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, content) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        Self(folder)
    }

    fn with<T>(&self, include_tests: bool, work: impl FnOnce(&Config, &Options) -> T) -> T {
        let config = Config::load(Env::new(self.0.path(), [("LANG", "C")])).unwrap();
        let root = config.workspace.root();
        work(&config, &Options { root, max_files: 1_000, include_tests, is_cancelled: &|| false })
    }

    pub fn analyze(&self) -> Analysis {
        self.with(false, |config, options| {
            mobiloop_source_analysis::analyze(&config.workspace, options).unwrap()
        })
    }

    pub fn plan_for(&self, request: &Request) -> Plan {
        self.with(false, |config, options| {
            mobiloop_source_analysis::generate_scenarios(&config.workspace, options, request)
                .unwrap()
        })
    }

    pub fn plan(&self, goal: &str) -> Plan {
        self.plan_for(&Request {
            goal: Some(goal.to_owned()),
            max_scenarios: 20,
            include_negative_cases: true,
        })
    }
}

fn sorted(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut texts: Vec<_> = texts.collect();
    texts.sort();
    texts
}

pub fn screens(analysis: &Analysis) -> Vec<String> {
    sorted(
        analysis
            .screens
            .iter()
            .map(|screen| screen.name.clone() + if screen.dialog { " (dialog)" } else { "" }),
    )
}

pub fn routes(analysis: &Analysis) -> Vec<String> {
    sorted(
        analysis
            .routes
            .iter()
            .map(|route| format!("{} = {}", route.route, route.target.as_deref().unwrap_or("?"))),
    )
}

pub fn arrows(analysis: &Analysis) -> Vec<String> {
    let name = |screen: &Option<String>| screen.clone().unwrap_or_else(|| "?".to_owned());
    sorted(
        analysis
            .transitions
            .iter()
            .map(|step| format!("{} > {}", name(&step.from), name(&step.target))),
    )
}

/// A template is marked with `~`.
pub fn texts(analysis: &Analysis) -> Vec<String> {
    sorted(
        analysis
            .visible_texts
            .iter()
            .map(|text| format!("{}{}", text.text, if text.template { " ~" } else { "" })),
    )
}

pub fn fields(analysis: &Analysis) -> Vec<String> {
    sorted(analysis.fields.iter().map(|field| {
        let id = field.id.as_ref().map(|id| format!(" #{id}")).unwrap_or_default();
        format!(
            "{}{id}{}",
            field.label.as_deref().unwrap_or("?"),
            if field.secure { " *" } else { "" }
        )
    }))
}

pub fn all(plan: &Plan) -> impl Iterator<Item = &Scenario> {
    plan.scenarios.iter().chain(&plan.scenarios_needing_inputs)
}

/// The steps of a scenario after its `open`, in short.
pub fn steps(plan: &Plan, id: &str) -> String {
    let ids: Vec<_> = all(plan).map(|scenario| &scenario.id).collect();
    let scenario = all(plan)
        .find(|scenario| scenario.id == id)
        .unwrap_or_else(|| panic!("no {id} in {ids:?}"));
    let short = |step: &serde_json::Value| {
        let values = step.as_object().unwrap().values().filter(|value| !value.is_boolean());
        values
            .map(|value| value.as_str().map_or(value.to_string(), str::to_owned))
            .collect::<Vec<_>>()
            .join(" ")
            .trim()
            .to_owned()
    };
    scenario.steps[1..].iter().map(short).collect::<Vec<_>>().join("; ")
}
