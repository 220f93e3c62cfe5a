//! A kernel sandbox that takes from a server the powers that its tools do not declare.
//!
//! It limits writes and connections. Reads are left to the path guard: the kernel's rules can only
//! allow, so they could not hide a `.env` in a folder that must be readable.

#[cfg(target_os = "linux")]
mod landlock;
mod plan;
mod seatbelt;

use std::{
    fmt::Write,
    sync::atomic::{AtomicBool, Ordering},
};

pub use plan::{Network, Plan};
pub use seatbelt::profile as seatbelt_profile;

use crate::Config;

static IS_CONFINED: AtomicBool = AtomicBool::new(false);

/// `MOBILOOP_SANDBOX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    On,
    Off,
    /// The host has confined the process, as `sandbox-exec` does.
    External,
}

/// What a server's tools do, taken together. With nothing set, it writes only artifacts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Writes reports, which may go to the CI job's summary file.
    pub writes_workspace: bool,
    /// Changes the project's own files.
    pub writes_source: bool,
    pub writes_git: bool,
    /// Runs build scripts, which write in the project and in the toolchains' caches.
    pub runs_project_code: bool,
    /// Runs toolchains on no project: they write only their caches.
    pub runs_toolchains: bool,
    /// Runs other programs, which expect a folder for temporary files.
    pub spawns: bool,
    /// Talks to the adb server or Appium, and shares device leases.
    pub devices: bool,
    pub network: bool,
}

/// What the kernel enforces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Such as `Landlock ABI 6`, or why nothing is enforced.
    pub mechanism: String,
    pub limits_writes: bool,
    pub limits_tcp: bool,
    /// Parts of the plan that this kernel is too old for.
    pub gaps: Vec<&'static str>,
}

impl Report {
    fn unconfined(why: impl Into<String>) -> Self {
        Self { mechanism: why.into(), ..Self::default() }
    }
}

/// Confines the calling thread, and every thread and process that it later creates, for good.
///
/// A rule can name only a folder that exists, so this creates those that the tools will need.
pub fn enter(config: &Config, needs: Needs) -> Report {
    let report = confine(config, &Plan::new(config, needs), Plan::create_folders);
    IS_CONFINED
        .fetch_or(report.limits_writes || config.sandbox == Mode::External, Ordering::Relaxed);
    report
}

/// Whether children inherit a sandbox, and so must not leave a daemon behind.
pub fn is_confined() -> bool {
    IS_CONFINED.load(Ordering::Relaxed)
}

fn confine(config: &Config, plan: &Plan, prepare: fn(&Plan)) -> Report {
    match config.sandbox {
        Mode::Off => Report::unconfined("MOBILOOP_SANDBOX is off"),
        Mode::External => {
            prepare(plan);
            Report::unconfined("left to the host, as MOBILOOP_SANDBOX is external")
        }
        #[cfg(target_os = "linux")]
        Mode::On => {
            prepare(plan);
            landlock::restrict(plan)
                .unwrap_or_else(|error| Report::unconfined(format!("Landlock failed: {error}")))
        }
        #[cfg(not(target_os = "linux"))]
        Mode::On => Report::unconfined("a process cannot confine itself on this system"),
    }
}

/// What [`enter`] would enforce here, found by confining a thread of its own. It changes nothing.
pub fn probe(config: &Config, needs: Needs) -> Report {
    let plan = Plan::new(config, needs);
    std::thread::scope(|scope| scope.spawn(|| confine(config, &plan, |_| {})).join())
        .unwrap_or_else(|_| Report::unconfined("the probe failed"))
}

/// The answer to `--sandbox`. On macOS it is a Seatbelt profile, with the rest as its comments.
pub fn describe(config: &Config, needs: Needs) -> String {
    let (plan, report) = (Plan::new(config, needs), probe(config, needs));
    let state = |is_enforced| if is_enforced { "enforced" } else { "NOT enforced" };
    let mut text = format!("Sandbox: {}\n", report.mechanism);
    let _ = writeln!(text, "Writes ({}): only in", state(report.limits_writes));
    for path in
        plan.writable().filter(|path| path.exists() || plan.essential.iter().any(|own| own == path))
    {
        let _ = writeln!(text, "  {}", path.display());
    }
    let _ = match &plan.network {
        Network::None => writeln!(text, "Connections ({}): none", state(report.limits_tcp)),
        Network::Ports(ports) => {
            writeln!(
                text,
                "Connections ({}): only to TCP ports {ports:?}",
                state(report.limits_tcp)
            )
        }
        Network::Connect => writeln!(
            text,
            "Connections: any. Listening on TCP ({}): none",
            state(report.limits_tcp)
        ),
        Network::Any => writeln!(text, "Connections: not limited"),
    };
    text.push_str("Reads: limited by the path guard, not by the kernel\n");
    if !report.gaps.is_empty() {
        let _ = writeln!(text, "This kernel cannot limit: {}", report.gaps.join(", "));
    }
    if !cfg!(target_os = "macos") {
        return text;
    }
    text.push_str("To enforce this, save it as FILE and have the host run:\n");
    text.push_str("  env MOBILOOP_SANDBOX=external sandbox-exec -f FILE SERVER\n");
    text.lines().map(|line| format!("; {line}\n")).chain([seatbelt_profile(&plan)]).collect()
}
