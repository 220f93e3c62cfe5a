//! `mobiloop init`: adds MobiLoop's servers to a project's host configuration.

mod client;
mod document;
mod files;

use std::{path::PathBuf, process::ExitCode};

use clap::ValueEnum;
use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::{Config, Env, programs};
use serde_json::json;

use self::{
    client::Client,
    document::{Document, Setting},
    files::{Action, Change},
};
use crate::session::say;

const GUIDE: &str = include_str!("guide.md");
const SKILL: &str = include_str!("skill.md");

#[derive(clap::Args)]
pub struct Args {
    /// The hosts to set up; by default, those that the project already uses
    #[arg(long, value_enum, value_delimiter = ',')]
    client: Vec<Client>,
    /// The project's folder
    #[arg(long)]
    workspace: Option<PathBuf>,
    /// One sandboxed server for each group, in place of one server with the `agent` preset
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', num_args = 0.., default_missing_values = ["code", "build", "device", "ui", "verify", "loop"])]
    split: Vec<String>,
    /// The Appium server to use
    #[arg(long)]
    appium_url: Option<String>,
    /// Overwrite MobiLoop's own settings where they differ
    #[arg(long)]
    replace: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Accepted for scripts; nothing is ever asked
    #[arg(long, conflicts_with = "dry_run")]
    yes: bool,
    /// Print one JSON line
    #[arg(long)]
    json: bool,
}

struct Server {
    name: String,
    command: String,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut env = Env::of_process();
    if let Some(workspace) = &args.workspace {
        env = env.with("MOBILOOP_WORKSPACE_ROOT", workspace.to_string_lossy());
    }
    // Loading checks the URL as the server will.
    if let Some(url) = &args.appium_url {
        env = env.with("APPIUM_SERVER_URL", url);
    }
    let config = Config::load(env)?;
    let root = config.workspace.root();
    let servers = servers(&args, &config.env)?;

    // All is planned before anything is written, so a bad file leaves the others alone.
    let mut changes: Vec<Change> = Vec::new();
    for client in clients(&args, &config)? {
        let configured = configure(&args, &config, client, &servers)
            .map_err(|error| error.within(client.file()))?;
        let guide = if root.join("AGENTS.md").exists() { "AGENTS.md" } else { client.guide() };
        for change in [
            configured,
            Change::if_absent(root, guide, GUIDE),
            Change::if_absent(root, client.skill(), SKILL),
        ] {
            if changes.iter().all(|planned| planned.path != change.path) {
                changes.push(change);
            }
        }
    }
    if !args.dry_run {
        changes.iter().try_for_each(|change| change.write(root))?;
    }
    report(&args, &servers, &changes);
    Ok(ExitCode::SUCCESS)
}

fn clients(args: &Args, config: &Config) -> Result<Vec<Client>> {
    let in_use = Client::value_variants()
        .iter()
        .copied()
        .filter(|client| client.is_used_in(config.workspace.root()));
    let clients = if args.client.is_empty() { in_use.collect() } else { args.client.clone() };
    if clients.is_empty() {
        return Err(Error::invalid("This project shows no sign of a host")
            .next("Name one: --client claude, cursor, vscode, codex, gemini or generic."));
    }
    Ok(clients)
}

/// By absolute path, since a desktop host's PATH is not the shell's.
fn servers(args: &Args, env: &Env) -> Result<Vec<Server>> {
    let this = std::env::current_exe().cannot("find this program")?;
    let server = |name: String| {
        let binary = format!("{name}-mcp");
        let path = programs::find(env, this.with_file_name(&binary))
            .or_else(|_| programs::find(env, &binary));
        let path = path.map_err(|_| {
            Error::new(
                Code::EnvironmentMissing,
                format!("{binary} is neither beside mobiloop nor on PATH"),
            )
            .next(format!(
                "In MobiLoop's checkout, run: cargo install --locked --path bins/{binary}"
            ))
        })?;
        Ok(Server { name, command: path.display().to_string() })
    };
    if args.split.is_empty() {
        return Ok(vec![server("mobiloop".to_owned())?]);
    }
    let tools: Vec<_> = mobiloop_tools_all::tools().collect();
    let split = |group: &String| match tools.iter().any(|tool| tool.group() == group) {
        true => server(format!("mobiloop-{group}")),
        false => Err(Error::invalid(format!("There is no group {group}"))
            .next("`mobiloop list-tools` shows them.")),
    };
    args.split.iter().map(split).collect()
}

fn configure(args: &Args, config: &Config, client: Client, servers: &[Server]) -> Result<Change> {
    let root = config.workspace.root();
    let old = files::read(root, client.file())?;
    let mut document = Document::parse(old.as_deref().unwrap_or_default(), client.format())?;
    let folder = root.display().to_string();
    let variables = [
        ("MOBILOOP_WORKSPACE_ROOT", Some(client.workspace_variable().unwrap_or(&folder))),
        ("MOBILOOP_TOOLS", args.split.is_empty().then_some("agent")),
        ("APPIUM_SERVER_URL", args.appium_url.as_deref()),
    ];

    let mut is_changed = false;
    for server in servers {
        let mut settings = vec![
            (vec!["command"], Setting::Text(&server.command)),
            (vec!["args"], Setting::EmptyList),
        ];
        if client.states_transport() {
            settings.insert(0, (vec!["type"], Setting::Text("stdio")));
        }
        settings.extend(
            variables
                .iter()
                .filter_map(|(name, value)| Some((vec!["env", name], Setting::Text((*value)?)))),
        );
        for (field, setting) in settings {
            let path = [&[client.servers_key(), &server.name], field.as_slice()].concat();
            match document.holds(&path, setting)? {
                Some(true) => continue,
                Some(false) if !args.replace => {
                    return Err(Error::new(
                        Code::Precondition,
                        format!("{} has another value", path.join(".")),
                    )
                    .next("Nothing was written. Pass --replace to overwrite it."));
                }
                _ => document.set(&path, setting)?,
            }
            is_changed = true;
        }
    }
    let action = match (is_changed, old) {
        (false, _) => Action::Keep,
        (true, None) => Action::Create,
        (true, Some(_)) => Action::Update,
    };
    Ok(Change { path: client.file(), action, content: document.to_string() })
}

/// A file's content is never shown: other servers' entries hold their keys.
fn report(args: &Args, servers: &[Server], changes: &[Change]) {
    if args.json {
        let servers: Vec<_> = servers
            .iter()
            .map(|server| json!({"name": server.name, "command": server.command}))
            .collect();
        return say(json!({"dryRun": args.dry_run, "servers": servers, "files": changes}));
    }
    for change in changes {
        say(format_args!("{:7} {}", change.action.name(), change.path));
    }
    for server in servers {
        say(format_args!("server  {}: {}", server.name, server.command));
    }
    say(if args.dry_run {
        "Dry run: nothing was written."
    } else {
        "Restart the host, and approve the server when it asks."
    });
}
