//! `mobiloop doctor`: what is missing on this machine, and the command that mends it.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use mobiloop_outcome::{Error, Result};
use mobiloop_policy::{
    Config, Env, redact,
    sandbox::{self, Needs},
};
use mobiloop_tool::Lifetime;
use mobiloop_tools_env::Check;
use serde_json::{Value, json};

use crate::session::{Session, say};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(long)]
    workspace: Option<PathBuf>,
    /// What to check for; by default, the kind of project found
    #[arg(long, value_parser = ["all", "android", "ios", "flutter", "react-native", "ci"])]
    target: Option<String>,
    /// Try every capability on an Android device or an iOS simulator, and time it
    #[arg(long, conflicts_with = "target")]
    device: bool,
    #[command(flatten)]
    on: crate::agent::OnDevice,
    /// Print one JSON line
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut env = Env::of_process();
    if let Some(workspace) = &args.workspace {
        env = env.with("MOBILOOP_WORKSPACE_ROOT", workspace.to_string_lossy());
    }
    if args.device {
        return crate::probe::run(env, args.on, args.json).await;
    }
    let session = Session::with_env(env, Lifetime::OneCall)?;
    let examined = examine(&session, args.target).await;
    session.close().await;
    let (target, checks) = examined?;

    let failures: Vec<_> = checks.iter().filter(|check| check.blocks()).collect();
    if args.json {
        say(
            json!({"passed": failures.is_empty(), "target": target, "requiredFailures": failures, "checks": checks}),
        );
    } else {
        checks.iter().for_each(show);
        match failures.len() {
            0 => say(format_args!("\nReady for {target}.")),
            count => say(format_args!(
                "\nNot ready for {target}: {count} of the required checks failed."
            )),
        }
    }
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(session: &Session, target: Option<String>) -> Result<(String, Vec<Check>)> {
    let target = match target {
        Some(target) => target,
        None => {
            let detected =
                session.call("build.detect_project", json!({})).await.result.unwrap_or_default();
            detected["kind"]
                .as_str()
                .filter(|kind| *kind != "unknown")
                .unwrap_or("android")
                .to_owned()
        }
    };
    let mut preflight = session.call("env.preflight", json!({"target": target})).await.result?;
    let mut checks: Vec<Check> =
        serde_json::from_value(preflight["checks"].take()).map_err(Error::internal)?;
    if checks.iter().any(|check| check.name == "command:adb" && !check.blocks()) {
        checks.push(devices(session.call("device.list_devices", json!({})).await.result));
    }
    checks.extend(settings(session.runtime.config()));
    Ok((target, checks))
}

fn devices(listing: Result<Value>) -> Check {
    const CONNECT: &str = "Start an emulator, or plug in a phone with USB debugging on";
    let listing = match listing {
        Ok(listing) => listing,
        Err(error) => {
            return Check::new(
                "device",
                false,
                Err(error.message),
                error.next.as_deref().unwrap_or(CONNECT),
            );
        }
    };
    let devices = listing["devices"].as_array().map_or(&[][..], Vec::as_slice);
    let field = |device: &Value, name: &str| device[name].as_str().unwrap_or_default().to_owned();
    let states: Vec<_> = devices
        .iter()
        .map(|device| format!("{} ({})", field(device, "serial"), field(device, "state")))
        .collect();
    let detail = if states.is_empty() { "none".to_owned() } else { states.join(", ") };
    let found = if devices.iter().any(|device| device["state"] == "device") {
        Ok(detail)
    } else {
        Err(detail)
    };
    Check::new(
        "device",
        false,
        found,
        devices.iter().find_map(|device| device["remedy"].as_str()).unwrap_or(CONNECT),
    )
}

fn settings(config: &Config) -> [Check; 2] {
    let source = config.file.as_deref().unwrap_or(Path::new("defaults")).display();
    let in_force =
        format!("{} mode, {source}", if config.is_secure() { "secure" } else { "trusted" });
    let unread = config.workspace.root().join("mobiloop.config.json");
    let (found, fix) = match config.warnings.as_slice() {
        [] if config.file.is_none() && unread.exists() => (
            Err("mobiloop.config.json is not read".to_owned()),
            format!("export MOBILOOP_CONFIG={}", unread.display()),
        ),
        [] => (Ok(in_force), String::new()),
        warnings => (
            Err(redact::text(&warnings.join("; ")).into_owned()),
            "See docs/configuration.md".to_owned(),
        ),
    };
    let report = sandbox::probe(config, Needs::default());
    let confined = if report.limits_writes { Ok(report.mechanism) } else { Err(report.mechanism) };
    [
        Check::new("configuration", false, found, &fix),
        Check::new(
            "sandbox",
            false,
            confined,
            "mobiloop-code-mcp --sandbox says what a split server can enforce here",
        ),
    ]
}

fn show(check: &Check) {
    let mark = match (check.ok, check.required) {
        (true, _) => "ok",
        (false, true) => "MISSING",
        (false, false) => "optional",
    };
    say(format_args!("{mark:9}{:21}{}", check.name.trim_start_matches("command:"), check.detail));
    if let Some(fix) = &check.fix {
        say(format_args!("{:25}fix: {fix}", ""));
    }
}
