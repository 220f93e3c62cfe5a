//! `xcrun simctl`. Its messages may be translated, so failures are told apart by their codes.

use std::{
    collections::HashMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::Config;
use mobiloop_runner::{Command, Keep, Output};

use crate::{Devices, LARGEST_ANSWER, programs};

const NO_SUCH_FILE: i32 = 2;
const NO_SUCH_PROCESS: i32 = 3;
const INVALID_DEVICE: i32 = 148;
const WRONG_STATE: i32 = 149;
const INSTALL_LIMIT: Duration = Duration::from_mins(10);

#[derive(Clone)]
pub struct Simctl(Command);

impl Simctl {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self(programs::xcrun(config)?.arg("simctl").keep(Keep::Head, LARGEST_ANSWER)))
    }

    pub fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        self.0.clone().args(arguments)
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<Output> {
        failure(self.command(arguments).run().await?)
    }

    pub async fn devices(&self) -> Result<Devices> {
        Devices::parse(&self.run(&["list", "devices", "-j"]).await?.stdout.text())
    }

    /// `boot` or `shutdown`. Being in that state already is no error.
    pub async fn change_state(&self, verb: &str, udid: &str) -> Result<Output> {
        let output = self.command([verb, udid]).run().await?;
        if output.exit_code == WRONG_STATE { Ok(output) } else { failure(output) }
    }

    pub async fn wait_for_boot(&self, udid: &str, limit: Duration) -> Result<Output> {
        failure(self.command(["bootstatus", udid, "-b"]).timeout(limit).run().await?)
    }

    pub async fn install(&self, udid: &str, app: &Path) -> Result<Output> {
        failure(self.command(["install", udid]).arg(app).timeout(INSTALL_LIMIT).run().await?)
    }

    /// Starts the app, or brings it to the front.
    pub async fn launch(&self, udid: &str, app: &str) -> Result<Output> {
        match self.run(&["launch", udid, app]).await {
            Err(error) if error.code == Code::CommandFailed => {
                match self.container(udid, app).await? {
                    Some(_) => Err(error),
                    None => Err(Error::new(Code::NotFound, format!("{app} is not installed"))),
                }
            }
            launched => launched,
        }
    }

    /// An app that does not run is stopped already.
    pub async fn terminate(&self, udid: &str, app: &str) -> Result<()> {
        let output = self.command(["terminate", udid, app]).run().await?;
        if output.exit_code == NO_SUCH_PROCESS { Ok(()) } else { failure(output).map(drop) }
    }

    pub async fn open_url(&self, udid: &str, url: &str) -> Result<()> {
        let output = self.command(["openurl", udid, url]).run().await?;
        // Launch Services' "application not found", in its old and its new numbering.
        if ["code=-10814", "code=115"].iter().any(|code| output.stderr.text().contains(code)) {
            return Err(Error::new(Code::NotFound, "No app on the simulator opens this URL"));
        }
        failure(output).map(drop)
    }

    /// Where the installed app is. Each install puts it in a new folder.
    pub async fn container(&self, udid: &str, app: &str) -> Result<Option<PathBuf>> {
        let output = self.command(["get_app_container", udid, app, "app"]).run().await?;
        if output.exit_code == NO_SUCH_FILE {
            return Ok(None);
        }
        Ok(Some(failure(output)?.stdout.text().trim().into()))
    }

    /// A PNG file, in pixels.
    pub async fn screenshot(&self, udid: &str) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().cannot("create a temporary folder")?;
        let file = folder.path().join("screen.png");
        failure(self.command(["io", udid, "screenshot", "--type=png"]).arg(&file).run().await?)?;
        let unread = |error: Error| Error { code: Code::AutomationError, ..error };
        std::fs::read(file).cannot("read the screenshot").map_err(unread)
    }

    pub async fn copy_to_pasteboard(&self, udid: &str, text: &str) -> Result<()> {
        // It decodes by the locale, and hosts start their servers with none.
        let copy = self.command(["pbcopy", udid]).env("LC_ALL", "en_US.UTF-8").stdin(text);
        failure(copy.run().await?).map(drop)
    }

    /// The bundle id of each running app, by its process id.
    pub async fn running_apps(&self, udid: &str) -> Result<HashMap<u32, String>> {
        let jobs = self.run(&["spawn", udid, "launchctl", "list"]).await?.stdout.text();
        Ok(jobs.lines().filter_map(running_app).collect())
    }
}

/// From `4242 0 UIKitApplication:com.example.app[1a2b][rb-legacy]`.
fn running_app(job: &str) -> Option<(u32, String)> {
    let mut columns = job.split_whitespace();
    let (pid, label) = (columns.next()?.parse().ok()?, columns.nth(1)?);
    let app = match label {
        "com.apple.SpringBoard" => "com.apple.springboard",
        _ => label.strip_prefix("UIKitApplication:")?.split('[').next()?,
    };
    Some((pid, app.to_owned()))
}

/// Turns a failed run of simctl into the error that says whose fault it is.
pub fn failure(output: Output) -> Result<Output> {
    let (exit_code, missing) = (output.exit_code, programs::missing_xcode(&output.stderr.text()));
    output.success().map_err(|error| match (missing, exit_code) {
        (Some(missing), _) => missing,
        (None, INVALID_DEVICE | WRONG_STATE) => Error { code: Code::DeviceUnavailable, ..error }
            .next("Boot it with ios.boot_simulator."),
        (None, _) => error,
    })
}
