//! The programs on the device.

mod am;
mod capture;
mod dumpsys;
mod files;
mod input;
mod logcat;
mod pm;
mod system;
mod text;

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::{
    Fault, Phone,
    os::{Job, files::User},
    shell::Shell,
};

/// What a program printed, and its status. Where one is optional, none means "not simulated".
#[derive(Default)]
pub struct Exit {
    output: Vec<u8>,
    errors: String,
    status: u8,
}

impl Exit {
    fn ok(output: impl Into<Vec<u8>>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }

    fn line(text: impl std::fmt::Display) -> Self {
        Self::ok(format!("{text}\n"))
    }

    fn lines(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        Self::ok(lines.into_iter().map(|line| format!("{line}\n")).collect::<String>())
    }

    fn fail(status: u8, error: impl std::fmt::Display) -> Self {
        Self { errors: format!("{error}\n"), status, ..Self::default() }
    }

    fn status(status: u8) -> Self {
        Self { status, ..Self::default() }
    }

    /// How a system service reports an exception.
    fn exception(command: &str, exception: &str) -> Self {
        Self::fail(
            255,
            format!("\nException occurred while executing '{command}':\njava.lang.{exception}"),
        )
    }
}

pub async fn run(shell: &mut Shell, args: &[&str]) -> u8 {
    let line = args.join(" ");
    shell.phone.receive(line.clone()).await;
    let exit = dispatch(shell, args).await.unwrap_or_else(|| {
        shell.phone.os().unknown_commands.push(line);
        Exit::fail(127, format!("/system/bin/sh: {}: inaccessible or not found", args[0]))
    });
    shell.streams.errors.write(exit.errors).await;
    shell.streams.output.write(exit.output).await;
    exit.status
}

async fn dispatch(shell: &mut Shell, args: &[&str]) -> Option<Exit> {
    let (program, args) = match args {
        ["cmd", "package", args @ ..] => ("pm", args),
        ["cmd", "activity", args @ ..] => ("am", args),
        ["cmd", "window", args @ ..] => ("wm", args),
        ["cmd", service, args @ ..] if !matches!(*service, "reboot" | "sleep") => (*service, args),
        [program, args @ ..] => (program.trim_start_matches("/system/bin/"), args),
        [] => return None,
    };
    let phone = shell.phone.clone();
    match (program, args) {
        ("am", ["instrument", args @ ..]) => {
            crate::servers::instrument(shell, args).await.map(Exit::status)
        }
        ("app_process", [_folder, _name, crate::agent::CLASS, build, idle]) => {
            crate::agent::start(shell, build, idle).await.map(Exit::status)
        }
        ("app_process", [_folder, class]) => {
            crate::servers::app_process(shell, class).await.map(Exit::status)
        }
        ("am", _) => am::run(&mut phone.os(), args),
        ("monkey", _) => am::monkey(&mut phone.os(), args),
        ("pm", _) => pm::run(shell, args).await,
        ("dumpsys", _) => dumpsys::run(&mut phone.os(), args),
        ("input", _) => input::run(&mut phone.os(), args),
        ("logcat", _) => logcat::run(shell, args).await,
        ("uiautomator", ["dump", args @ ..]) => Some(capture::dump(shell, args)),
        ("screencap", _) => capture::screenshot(shell, args),
        ("screenrecord", _) => capture::record(shell, args).await,
        ("run-as", [package, args @ ..]) => Some(run_as(shell, package, args).await),
        ("sleep", [seconds]) => {
            tokio::time::sleep(Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?).await;
            Some(Exit::default())
        }
        ("reboot", ["-p"]) => {
            phone.inject(Fault::Unplug);
            Some(Exit::default())
        }
        ("reboot", []) => {
            phone.inject(Fault::Reboot(Duration::from_secs(1)));
            Some(Exit::default())
        }
        _ if text::FILTERS.contains(&program) => text::filter(shell, program, args).await,
        _ => {
            let os = &mut *phone.os();
            files::run(&mut os.files, &shell.user, program, args)
                .or_else(|| text::print(program, args))
                .or_else(|| system::run(os, shell.pid, program, args))
        }
    }
}

async fn run_as(shell: &Shell, package: &str, args: &[&str]) -> Exit {
    let debuggable = shell.phone.os().packages.get(package).map(|app| app.manifest.debuggable);
    match debuggable {
        None => Exit::fail(1, format!("run-as: unknown package: {package}")),
        Some(false) => Exit::fail(1, format!("run-as: package not debuggable: {package}")),
        Some(true) => {
            let mut child = shell.clone();
            child.user = User { app: Some(package.to_owned()) };
            Exit::status(child.simple(args).await)
        }
    }
}

/// The argument after `flag`.
pub fn option<'a>(args: &[&'a str], flag: &str) -> Option<&'a str> {
    args.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1])
}

/// The arguments that are neither flags nor the values of the flags in `valued`.
fn operands<'a>(args: &[&'a str], valued: &[&str]) -> Vec<&'a str> {
    let (mut operands, mut args) = (Vec::new(), args.iter());
    while let Some(arg) = args.next() {
        if valued.contains(arg) {
            args.next();
        } else if !arg.starts_with('-') {
            operands.push(*arg);
        }
    }
    operands
}

/// Lists a command among the device's processes until it is dropped.
pub struct Running {
    phone: Phone,
    pid: u32,
    pub stop: CancellationToken,
}

impl Running {
    pub fn new(shell: &Shell, name: &str) -> Self {
        let (mut os, stop) = (shell.phone.os(), CancellationToken::new());
        let pid = if shell.ending { shell.pid } else { os.next_id() };
        os.jobs.insert(pid, Job { name: name.to_owned(), stop: stop.clone() });
        Self { phone: shell.phone.clone(), pid, stop }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop.cancel();
        self.phone.os().jobs.remove(&self.pid);
    }
}
