//! Makes sure that an Appium server answers.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::PathBuf,
    time::{Duration, Instant},
};

use mobiloop_appium_client::Client;
use mobiloop_outcome::{Error, IoContext, Result, Status};
use mobiloop_policy::{AppiumUrl, Config, Url, text};
use mobiloop_runner::{Command, CommandLine, Keep};
use mobiloop_tool::{Call, Cause, Conclusion, Verdict, no, number, yes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const STATUS_PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);
const INSTALL_PATIENCE: Duration = Duration::from_secs(600);
const QUOTED_BYTES: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// This and the next five need trusted mode.
    server_url: Option<AppiumUrl>,
    address: Option<String>,
    port: Option<u16>,
    appium_command: Option<String>,
    use_npx: Option<bool>,
    appium_home: Option<String>,
    #[serde(default = "uiautomator2")]
    driver_name: String,
    #[serde(default)]
    install_driver: bool,
    #[serde(default = "yes")]
    start_server: bool,
    #[serde(default = "number::<20_000>")]
    #[schemars(range(min = 2000, max = 120_000))]
    timeout_ms: u64,
}

fn uiautomator2() -> String {
    "uiautomator2".to_owned()
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    verdict: Verdict,
    server_url: String,
    #[serde(skip_serializing_if = "no")]
    already_running: bool,
    detail: String,
    next_suggested_action: Option<&'static str>,
    actions: Vec<Action>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Action {
    DriverList {
        command: String,
        exit_code: i32,
        installed: bool,
    },
    DriverInstall {
        driver_name: String,
        command: String,
        exit_code: i32,
        output: String,
    },
    StartServer {
        #[serde(flatten)]
        command: CommandLine,
        pid: u32,
    },
}

/// Why no server answers, and the next step.
type Obstacle = (String, &'static str);

pub async fn ensure(call: Call, input: Input) -> Result<Output> {
    let config = call.config();
    input.check(config)?;
    let url = input.url(config)?;
    let client = Client::new(url.clone(), STATUS_PATIENCE);
    let mut actions = Vec::new();
    let status = client.status().await;
    let already_running = status.is_ok();
    let obstacle = match status {
        Ok(_) => None,
        Err(error) if !client.is_local() => Some((error.message, "Start Appium on that machine.")),
        Err(error) => {
            let failed_install = if input.install_driver {
                install_driver(&call, &input, &mut actions).await?
            } else {
                None
            };
            match failed_install {
                None if input.start_server => start(&call, &input, &url, &mut actions).await?,
                None => Some((error.message, "Start Appium, or call again with startServer.")),
                failed => failed,
            }
        }
    };

    let conclusion = match &obstacle {
        None => Conclusion::of(true),
        Some((why, next)) => {
            Conclusion::of(false).because(Cause::new(Status::EnvironmentMissing, why, *next))
        }
    };
    let (detail, next_suggested_action) = obstacle.unzip();
    Ok(Output {
        verdict: call.conclude(conclusion).await?,
        server_url: client.shown_url(),
        already_running,
        detail: detail.unwrap_or_else(|| "Appium answers".to_owned()),
        next_suggested_action,
        actions,
    })
}

impl Input {
    fn check(&self, config: &Config) -> Result<()> {
        let chosen = [
            ("address", self.address.is_some()),
            ("port", self.port.is_some()),
            ("appiumCommand", self.appium_command.is_some()),
            ("useNpx", self.use_npx == Some(true)),
            ("appiumHome", self.appium_home.is_some()),
            ("That driverName", !matches!(self.driver_name.as_str(), "uiautomator2" | "xcuitest")),
        ];
        if let Some((name, _)) = chosen.iter().find(|(_, is_given)| *is_given && config.is_secure())
        {
            return Err(Error::refused(format!("{name} cannot be given in secure mode"))
                .next("Leave it out."));
        }
        if self.driver_name.is_empty() || self.driver_name.starts_with('-') {
            return Err(Error::invalid(format!("Not a driver's name: {:?}", self.driver_name)));
        }
        Ok(())
    }

    /// The server's URL, with `address` and `port` in it.
    fn url(&self, config: &Config) -> Result<Url> {
        let mut url = config.appium_url(self.server_url.as_ref());
        if self.address.is_none() && self.port.is_none() {
            return Ok(url);
        }
        if let Some(address) = &self.address {
            url.set_host(Some(address))
                .map_err(|error| Error::invalid(format!("address: {error}")))?;
        }
        let _ = url.set_port(self.port.or(url.port()));
        Ok(AppiumUrl::parse(config, url.as_str())?.url().clone())
    }

    fn appium(&self, config: &Config) -> Command {
        let program = self.appium_command.as_deref().unwrap_or("appium");
        let mut command = match self.use_npx {
            Some(true) => Command::new(config, "npx").arg(program),
            _ => Command::new(config, program),
        };
        if let Some(home) = &self.appium_home {
            command = command.env("APPIUM_HOME", config.workspace.root().join(home));
        }
        if config.is_secure() { command.cwd(neutral_folder(config)) } else { command }
    }
}

/// A folder that is not the project's. Appium would load a configuration script from there, and it
/// runs outside the sandbox.
pub fn neutral_folder(config: &Config) -> PathBuf {
    let top =
        || config.workspace.root().ancestors().last().unwrap_or(config.workspace.root()).to_owned();
    config
        .env
        .home()
        .filter(|home| home.is_dir() && !home.starts_with(config.workspace.root()))
        .unwrap_or_else(top)
}

async fn install_driver(
    call: &Call,
    input: &Input,
    actions: &mut Vec<Action>,
) -> Result<Option<Obstacle>> {
    let name = &input.driver_name;
    let list = input.appium(call.config()).args(["driver", "list", "--installed"]);
    let (command, listed) = (list.line().to_string(), list.run().await?);
    let listing = listed.stdout.text() + &listed.stderr.text();
    let installed = listed.exit_code == 0
        && listing.split(|c: char| c.is_whitespace() || c == '@').any(|word| word == name);
    actions.push(Action::DriverList { command, exit_code: listed.exit_code, installed });
    if installed {
        return Ok(None);
    }

    call.progress(format!("Installing the {name} driver"));
    let install = input.appium(call.config()).args(["driver", "install", name]);
    let command = install.line().to_string();
    let ran = install.timeout(INSTALL_PATIENCE).keep(Keep::Tail, QUOTED_BYTES).run().await?;
    let (exit_code, output) = (ran.exit_code, ran.stdout.text() + &ran.stderr.text());
    actions.push(Action::DriverInstall { driver_name: name.clone(), command, exit_code, output });
    Ok((exit_code != 0)
        .then(|| (format!("Installing {name} failed"), "Read the install action's output.")))
}

async fn start(
    call: &Call,
    input: &Input,
    url: &Url,
    actions: &mut Vec<Action>,
) -> Result<Option<Obstacle>> {
    let address = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let port = url.port_or_known_default().unwrap_or_default().to_string();
    let base_path = Some(url.path().trim_end_matches('/')).filter(|path| !path.is_empty());
    // Below this level Appium logs every request, typed passwords included.
    let command = (input.appium(call.config()))
        .args(["--address", address, "--port", &port, "--log-level", "error"])
        .args(base_path.into_iter().flat_map(|path| ["--base-path", path]));
    let mut log = tempfile::tempfile().cannot("create Appium's log")?;
    let line = command.line();
    let mut daemon =
        command.start_daemon(Some(log.try_clone().cannot("create Appium's log")?)).await?;
    actions.push(Action::StartServer { command: line, pid: daemon.pid });

    call.progress("Waiting for Appium");
    let (client, limit) =
        (Client::new(url.clone(), STATUS_PATIENCE), Duration::from_millis(input.timeout_ms));
    let started = Instant::now();
    while client.status().await.is_err() {
        if let Some(code) = daemon.exit_code() {
            let why = format!("Appium exited with code {code}: {}", last_words(&mut log));
            return Ok(Some((why, "Mend what it reports, and call again.")));
        }
        if started.elapsed() > limit {
            let why = format!("Appium (pid {}) did not answer within {limit:?}", daemon.pid);
            return Ok(Some((
                why,
                "It is still starting, or hung. Call again with startServer false.",
            )));
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(None)
}

fn last_words(log: &mut File) -> String {
    let start = log.metadata().map_or(0, |file| file.len().saturating_sub(QUOTED_BYTES as u64));
    let mut bytes = Vec::new();
    // With no log to quote, the exit code still says enough.
    let _ = log.seek(SeekFrom::Start(start)).and_then(|_| log.read_to_end(&mut bytes));
    text::strip_ansi(text::decode(&bytes).trim()).into_owned()
}
