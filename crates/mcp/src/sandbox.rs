//! The sandbox that follows from a server's tools.

use mobiloop_policy::Config;
use mobiloop_policy::sandbox::{self, Needs};
use mobiloop_tool::{Effects, Registry};

pub fn enter(config: &Config, registry: &Registry) {
    let effects = all_effects(registry);
    if effects.iter().any(|effects| effects.starts_daemons) {
        mobiloop_runner::keep_unconfined_thread();
    }
    sandbox::enter(config, needs(&effects));
}

pub fn describe(config: &Config, registry: &Registry) -> String {
    sandbox::describe(config, needs(&all_effects(registry)))
}

fn all_effects(registry: &Registry) -> Vec<Effects> {
    registry.tools().iter().flat_map(|tool| tool.all_effects()).collect()
}

fn needs(effects: &[Effects]) -> Needs {
    let any = |has: fn(&Effects) -> bool| effects.iter().any(has);
    Needs {
        writes_workspace: any(|effects| effects.writes_workspace),
        writes_source: any(|effects| effects.writes_source),
        writes_git: any(|effects| effects.writes_git),
        runs_project_code: any(|effects| effects.runs_project_code),
        runs_toolchains: any(|effects| effects.runs_toolchains),
        spawns: any(|effects| effects.spawns),
        devices: any(|effects| effects.reads_device),
        network: any(|effects| effects.network || effects.publishes),
    }
}
