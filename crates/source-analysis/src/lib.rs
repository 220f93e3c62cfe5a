//! Reads an app's source for its screens, routes, fields and texts, and writes test scenarios from them.
//!
//! Files become syntax trees (`syntax`), then outlines that look alike in every language (`outline`).
//! `project` resolves names and strings over those, `screens` and `content` apply each framework's rules.

mod catalog;
mod content;
mod files;
mod load;
mod model;
mod navigation;
mod outline;
mod project;
mod report;
mod scenarios;
mod screens;
mod summary;
pub mod syntax;

use mobiloop_outcome::Result;
use mobiloop_policy::Workspace;

pub use model::{
    Analysis, Confidence, Field, Framework, Options, Route, Screen, Source, TestId, Totals,
    Transition, VisibleText,
};

pub use scenarios::{Candidates, Plan, Priority, Request, Scenario};

use load::Sources;
use project::Project;
use screens::Map;

/// Blocking. Every file is opened through the workspace's guard, and none of the app's code runs.
pub fn analyze(workspace: &Workspace, options: &Options) -> Result<Analysis> {
    with_screens(workspace, options, |sources, project, map| {
        report::analysis(sources, project, map, options)
    })
}

/// Scripts for `flow.run_script`. Blocking, and guarded as [`analyze`] is.
pub fn generate_scenarios(
    workspace: &Workspace,
    options: &Options,
    request: &Request,
) -> Result<Plan> {
    let app = scenarios::app_id(workspace, options.root);
    with_screens(workspace, options, |sources, _, map| {
        Ok(scenarios::plan(sources, map, app.as_deref(), request))
    })
}

fn with_screens<T: Send>(
    workspace: &Workspace,
    options: &Options,
    work: impl for<'a> FnOnce(&Sources, &'a Project<'a>, &Map<'a>) -> Result<T> + Send,
) -> Result<T> {
    let whole = || {
        let sources = load::load(workspace, options)?;
        let project = Project::index(&sources);
        work(&sources, &project, &Map::of(&project))
    };
    std::thread::scope(|scope| load::on_large_stack(scope, whole)())?
}
