//! Finding, starting and stopping the agent.

use std::{sync::LazyLock, time::Duration};

use mobiloop_adb::{Command, Device, Event};
use mobiloop_outcome::{Code, Error, Result};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use crate::{Agent, Failure, connection::Connection, holder};

pub const OLDEST_API_LEVEL: u32 = 26;

const DEX: &[u8] = include_bytes!("../agent.dex");
const DEX_PATH: &str = "/data/local/tmp/mobiloop-agent.dex";
const TOKEN_PATH: &str = "/data/local/tmp/mobiloop-agent.token";
const PROCESS: &str = "mobiloop-agent";
const START_LIMIT: Duration = Duration::from_secs(15);
const QUIT_LIMIT: Duration = Duration::from_secs(3);
const LONGEST_COMPLAINT: usize = 300;

static BUILD: LazyLock<String> = LazyLock::new(|| hex::encode(Sha256::digest(DEX)));

/// The device answers, but the agent does not run on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CannotStart {
    pub reason: String,
    /// Another tool holds the automation slot, and may soon let go.
    pub is_slot_taken: bool,
}

impl CannotStart {
    pub fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), is_slot_taken: false }
    }
}

/// The agent of this very build, if it is running.
pub async fn attach(adb: &Device) -> Result<Option<Agent>> {
    let greeted = async {
        let mut connection = Connection::open(adb).await?;
        Ok((connection.hello().await?, connection))
    };
    let (hello, connection) = match greeted.await {
        Ok(greeted) => greeted,
        Err(Failure::Other(error)) if is_about_adb(&error) => return Err(error),
        Err(_) => return Ok(None),
    };
    // Any app could listen on the socket's name, but none can read this file.
    let token = adb.shell(&Command::new("cat").arg(TOKEN_PATH)).await?.stdout;
    let is_ours = hello.build == *BUILD && !token.is_empty() && hello.token == token;
    Ok(is_ours.then(|| Agent::new(adb.clone(), token, connection)))
}

/// Starts this build in place of any other. It exits when it has had no request for `idle`.
pub async fn start(adb: &Device, idle: Duration) -> Result<Result<Agent, CannotStart>> {
    match try_start(adb, idle).await {
        Err(error) if !is_about_adb(&error) => Ok(Err(CannotStart::because(error.message))),
        started => started,
    }
}

async fn try_start(adb: &Device, idle: Duration) -> Result<Result<Agent, CannotStart>> {
    stop(adb).await?;
    let on_device = adb.shell(&Command::new("sha256sum").arg(DEX_PATH)).await?.stdout;
    if !on_device.starts_with(BUILD.as_str()) {
        // Android 14 loads no code from a writable file.
        adb.push(DEX, DEX_PATH, 0o444).await?;
    }
    let said = timeout(START_LIMIT, run(adb, idle)).await;
    let said = said.unwrap_or_else(|_| Ok(format!("it was not ready after {START_LIMIT:?}")))?;
    if said.starts_with("failed slot_taken") {
        let reason = format!("{} holds the device's one automation slot", holder::name(adb).await?);
        return Ok(Err(CannotStart { reason, is_slot_taken: true }));
    }
    // Whatever this one said, another host may have started one at the same moment.
    let reason = match attach(adb).await? {
        Some(agent) => match agent.look().await {
            Ok(_) => return Ok(Ok(agent)),
            Err(failure) => Error::from(failure).message,
        },
        None if said == "ready" => "it started but does not answer".to_owned(),
        None if said.starts_with("failed socket_taken") => {
            "another program listens on its socket".to_owned()
        }
        None => said.trim_start_matches("failed failed: ").to_owned(),
    };
    // One that cannot read must not keep the slot from `uiautomator`.
    stop(adb).await?;
    Ok(Err(CannotStart::because(reason)))
}

/// Gives the line in which the agent says how its start went, or else how it ended.
async fn run(adb: &Device, idle: Duration) -> Result<String> {
    let command = Command::new("env")
        .arg(format_args!("CLASSPATH={DEX_PATH}"))
        .args(["nohup", "app_process", "/system/bin", &format!("--nice-name={PROCESS}")])
        .args(["dev.mobiloop.agent.Main", &BUILD, &idle.as_millis().to_string()]);
    let mut process = adb.spawn(&command).await?;
    let (mut printed, mut complaint) = (String::new(), String::new());
    loop {
        match process.next().await? {
            Event::Stdout(bytes) => printed += &String::from_utf8_lossy(&bytes),
            Event::Stderr(bytes) => complaint += &String::from_utf8_lossy(&bytes),
            Event::Exit(code) => {
                let last = complaint.lines().rfind(|line| !line.trim().is_empty());
                return Ok(cut(&format!(
                    "app_process exited with {code}: {}",
                    last.unwrap_or("no output")
                )));
            }
        }
        // Some vendors' libraries print lines of their own first.
        let whole = &printed[..printed.rfind('\n').unwrap_or(0)];
        let mut lines = whole.lines().map(str::trim_end);
        if let Some(line) = lines.find(|line| *line == "ready" || line.starts_with("failed ")) {
            return Ok(cut(line));
        }
    }
}

fn cut(text: &str) -> String {
    text.chars().take(LONGEST_COMPLAINT).collect()
}

/// Stops the agent of any build, and tells whether one ran. The automation slot is then free.
pub async fn stop(adb: &Device) -> Result<bool> {
    let quit = async { Connection::open(adb).await?.ask(&json!({"op": "quit"}), QUIT_LIMIT).await };
    match quit.await {
        Err(Failure::Gone) => Ok(false),
        // Its end is its answer.
        Err(Failure::Broke) => Ok(true),
        Err(Failure::Other(error)) if is_about_adb(&error) => Err(error),
        _ => {
            let pids = adb.shell(&Command::new("pidof").arg(PROCESS)).await?.stdout;
            for pid in pids.split_whitespace() {
                adb.shell(&Command::new("kill -9").arg(pid)).await?;
            }
            Ok(!pids.trim().is_empty())
        }
    }
}

fn is_about_adb(error: &Error) -> bool {
    matches!(error.code, Code::DeviceUnavailable | Code::EnvironmentMissing)
}
