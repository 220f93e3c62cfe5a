use std::{
    collections::HashSet,
    fs::File,
    io::{Read, Seek, SeekFrom},
    time::Duration,
};

use mobiloop_adb::{Command, Server};
use mobiloop_driver::{adb_server, android::Profile, phone_to_change, serial_of_avd, wait::Pace};
use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::{
    AvdName, Serial,
    programs::{self, AndroidProgram},
};
use mobiloop_runner::{CommandLine, Daemon};
use mobiloop_tool::{Call, Tool, no, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Ended, changes};

/// An emulator that cannot start says so within this time.
const APPEAR_LIMIT: Duration = Duration::from_secs(5);
const ANSWER_LIMIT: Duration = Duration::from_secs(10);
const STOP_LIMIT: Duration = Duration::from_secs(30);
const LOG_TAIL_BYTES: u64 = 800;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "device.start_emulator",
            "Starts an Android emulator, unless it runs already.",
            changes("Starts an emulator that stays running.").long(),
            start,
        )
        .about(&["avdName"]),
        Tool::new(
            "device.stop_emulator",
            "Powers an emulator off.",
            changes("Powers an emulator off."),
            stop,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StartInput {
    avd_name: AvdName,
    #[serde(default)]
    wait_for_boot: bool,
    #[serde(default = "number::<120_000>")]
    #[schemars(range(min = 0, max = 1_800_000))]
    timeout_ms: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Started {
    /// Absent if it was not awaited and adb does not see it yet.
    serial: Option<String>,
    #[serde(skip_serializing_if = "no")]
    already_running: bool,
    avd_name: AvdName,
    wait_for_boot: bool,
    launch: Option<Launch>,
}

#[derive(Serialize, JsonSchema)]
struct Launch {
    #[serde(flatten)]
    line: CommandLine,
    pid: u32,
}

struct Emulator {
    daemon: Daemon,
    log: File,
}

impl Emulator {
    /// On Windows the launcher may end well and leave the emulator running.
    fn ensure_alive(&mut self) -> Result<()> {
        let Some(code) = self.daemon.exit_code().filter(|code| *code != 0) else { return Ok(()) };
        let mut tail = Vec::new();
        let start = self.log.metadata().map_or(0, |log| log.len().saturating_sub(LOG_TAIL_BYTES));
        let read =
            self.log.seek(SeekFrom::Start(start)).and_then(|_| self.log.read_to_end(&mut tail));
        read.cannot("read the emulator's log")?;
        let message =
            format!("The emulator exited with {code}: {}", String::from_utf8_lossy(&tail).trim());
        Err(Error::new(Code::EnvironmentMissing, message)
            .next("See the names with emulator -list-avds."))
    }
}

async fn start(call: Call, input: StartInput) -> Result<Started> {
    let (server, avd) = (adb_server(&call)?, input.avd_name.as_str());
    let running = serial_of_avd(&call, avd).await?;
    let mut others: HashSet<String> =
        server.devices().await?.into_iter().map(|d| d.serial).collect();
    others.retain(|serial| Some(serial) != running.as_ref());
    let (mut emulator, launch) = match running {
        Some(_) => None,
        None => Some(launch(&call, avd).await?),
    }
    .unzip();

    call.progress(format!("Waiting for {avd}"));
    let limit =
        if input.wait_for_boot { Duration::from_millis(input.timeout_ms) } else { APPEAR_LIMIT };
    let mut pace = Pace::lasting(limit);
    let serial = loop {
        emulator.as_mut().map_or(Ok(()), Emulator::ensure_alive)?;
        let found = match (input.wait_for_boot, &running) {
            (true, _) => booted(&server, &others, avd).await?,
            (false, Some(serial)) => Some(serial.clone()),
            (false, None) => appeared(&server, &others).await?,
        };
        if found.is_some() || !pace.again().await {
            break found;
        }
    };
    if input.wait_for_boot && serial.is_none() {
        return Err(Error::new(
            Code::Timeout,
            format!("{avd} did not boot within {} ms", input.timeout_ms),
        )
        .next("It is still starting. Watch for it with device.list_devices."));
    }
    let StartInput { avd_name, wait_for_boot, .. } = input;
    Ok(Started { serial, already_running: launch.is_none(), avd_name, wait_for_boot, launch })
}

async fn launch(call: &Call, avd: &str) -> Result<(Emulator, Launch)> {
    let program = programs::android(call.config(), AndroidProgram::Emulator)?;
    let command = mobiloop_runner::Command::new(call.config(), program).args([
        "-avd",
        avd,
        "-no-snapshot-save",
    ]);
    let line = command.line();
    let log = tempfile::tempfile().cannot("create the emulator's log")?;
    let daemon =
        command.start_daemon(Some(log.try_clone().cannot("open the emulator's log")?)).await?;
    let launch = Launch { line, pid: daemon.pid };
    Ok((Emulator { daemon, log }, launch))
}

/// The one new emulator, which cannot be asked for its name yet.
async fn appeared(server: &Server, others: &HashSet<String>) -> Result<Option<String>> {
    let serials = server.devices().await?.into_iter().map(|device| device.serial);
    let mut new =
        serials.filter(|serial| serial.starts_with("emulator-") && !others.contains(serial));
    Ok(new.next().filter(|_| new.next().is_none()))
}

/// A device that has booted and runs this AVD; an old image that has no name must be a new device.
async fn booted(server: &Server, others: &HashSet<String>, avd: &str) -> Result<Option<String>> {
    for entry in server.devices().await?.into_iter().filter(|entry| entry.is_ready()) {
        let device = server.device(&entry.serial, ANSWER_LIMIT);
        let Ok(profile) = Profile::read(&device).await else { continue };
        let is_ours = match &profile.avd {
            Some(name) => name == avd,
            None => !profile.physical && !others.contains(&entry.serial),
        };
        if is_ours && profile.booted {
            return Ok(Some(entry.serial));
        }
    }
    Ok(None)
}

#[derive(Deserialize, JsonSchema)]
struct StopInput {
    serial: Option<Serial>,
}

async fn stop(call: Call, input: StopInput) -> Result<Ended> {
    let (phone, _turn) = phone_to_change(&call, input.serial.as_ref()).await?;
    let serial = phone.serial();
    if phone.profile.physical {
        return Err(Error::refused(format!("{serial} is a physical phone, not an emulator")));
    }
    let tracker = phone.adb.server().track_devices().await?;
    match phone.adb.shell(&Command::new("reboot -p")).await {
        Ok(output) if output.exit_code != 0 => {
            return Err(Error::new(Code::CommandFailed, format!("reboot: {}", output.complaint())));
        }
        // It may be gone before it can answer.
        Err(error) if error.code != Code::DeviceUnavailable => return Err(error),
        _ => {}
    }
    let gone = tracker.until(STOP_LIMIT, |devices| {
        devices.iter().all(|device| device.serial != serial || !device.is_ready()).then_some(())
    });
    gone.await?.ok_or_else(|| {
        Error::new(Code::Timeout, format!("{serial} is still running after 30 s"))
    })?;
    Ok(Ended { exit_code: 0, stdout: format!("{serial} is off"), stderr: String::new() })
}
