//! The verbs that look at and drive a device. Most are one call of a `ui` tool.

mod actions;
mod devices;
mod options;
mod perform;
mod saved;
mod script;
mod tui;
mod watch;

use std::process::ExitCode;

use mobiloop_outcome::Result;
use mobiloop_tool::Lifetime;

use crate::session::Session;
use actions::Action;
use options::Shared;

#[derive(clap::Subcommand)]
pub enum Verb {
    #[command(flatten)]
    Action(Action),
    /// Print each change of the screen, until Ctrl-C
    Watch(watch::Args),
    /// Remember a device for this workspace
    Use(devices::Use),
    /// Describe the device and what it shows
    Info(Shared),
    /// Run one verb on several devices at once
    Fan(devices::Fan),
    /// Run verbs from a file, one a line, over one connection
    Script(script::Args),
    /// Browse and drive the screen's rows in the terminal
    Tui(Shared),
}

pub async fn run(verb: Verb) -> Result<ExitCode> {
    // Refs live as long as the process, so only the verbs that go on running show them.
    let goes_on = matches!(verb, Verb::Watch(_) | Verb::Script(_) | Verb::Tui(_));
    let session = Session::open(if goes_on { Lifetime::Server } else { Lifetime::OneCall })?;
    let ended = match verb {
        Verb::Action(action) => {
            action.perform(&session).await.map(|answer| answer.print(action.shared().json))
        }
        Verb::Watch(args) => watch::run(&session, args).await,
        Verb::Use(args) => devices::remember(&session, args).await,
        Verb::Info(shared) => devices::info(&session, shared).await,
        Verb::Fan(args) => devices::fan(&session, args).await,
        Verb::Script(args) => script::run(&session, args).await,
        Verb::Tui(shared) => tui::run(&session, shared).await,
    };
    session.close().await;
    ended.map(ExitCode::from)
}
