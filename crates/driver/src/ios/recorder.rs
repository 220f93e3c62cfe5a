//! `simctl io recordVideo`, left running so that another process can end it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_runner::Command;
use serde::{Deserialize, Serialize};

use super::Simulator;
use crate::wait::Pace;

const START_LIMIT: Duration = Duration::from_secs(20);
const STOP_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recording {
    pid: u32,
    /// A number and not a path, so that a stored recording can name no other file.
    file: u32,
}

impl Simulator {
    /// Returns once frames are being recorded.
    pub async fn start_recording(&self) -> Result<Recording> {
        let mut recording = Recording { pid: 0, file: fastrand::u32(..) };
        let video = self.video(&recording);
        let log = video.with_extension("log");
        let created =
            fs::create_dir_all(video.with_file_name("")).and_then(|()| File::create(&log));
        let record = self.simctl.command(["io", &self.udid, "recordVideo", "--codec", "h264"]);
        let log_file = created.cannot("create the recorder's log")?;
        let mut recorder = record.arg(&video).start_daemon(Some(log_file)).await?;
        recording.pid = recorder.pid;
        let mut pace = Pace::lasting(START_LIMIT);
        let started = loop {
            let has_ended = recorder.exit_code().is_some();
            let said = fs::read_to_string(&log).unwrap_or_default();
            if said.contains("Recording started") {
                break Ok(recording);
            } else if has_ended || !pace.again().await {
                self.stop_recording(&recording).await?;
                let message = format!("The recording did not start: {}", said.trim());
                break Err(Error::new(Code::AutomationError, message));
            }
        };
        let _ = fs::remove_file(log);
        started
    }

    /// Returns once the file is finished, with whether it was still recording. Any signal but
    /// SIGINT would leave the simulator unable to record until its next boot.
    pub async fn stop_recording(&self, recording: &Recording) -> Result<bool> {
        if !self.is_recording(recording).await? {
            return Ok(false);
        }
        let interrupt = Command::new(&self.config, "/bin/sh").args(["-c", "kill -INT \"$0\""]);
        // A sandbox may not signal what runs outside it.
        interrupt.arg(recording.pid.to_string()).start_daemon(None).await?;
        let mut pace = Pace::lasting(STOP_LIMIT);
        while self.is_recording(recording).await? {
            if !pace.again().await {
                return Err(Error::new(Code::Timeout, "simctl did not finish the video in 30 s"));
            }
        }
        Ok(true)
    }

    /// Moves the video into `sink`, and returns its size.
    pub fn take_recording(&self, recording: &Recording, sink: &mut impl Write) -> Result<u64> {
        let video = self.video(recording);
        if !video.metadata().is_ok_and(|found| found.len() > 0) {
            return Err(Error::new(Code::AutomationError, "simctl left no video"));
        }
        let bytes = File::open(&video).and_then(|mut file| io::copy(&mut file, sink));
        bytes.and_then(|bytes| fs::remove_file(video).map(|()| bytes)).cannot("save the video")
    }

    fn video(&self, recording: &Recording) -> PathBuf {
        self.config.state_dir.join("recordings").join(format!("{:08x}.mp4", recording.file))
    }

    /// Its process id may be another program's by now.
    async fn is_recording(&self, recording: &Recording) -> Result<bool> {
        let ps = Command::new(&self.config, "ps").args(["-ww", "-o", "command=", "-p"]);
        let line = ps.arg(recording.pid.to_string()).run().await?.stdout.text();
        Ok(line.contains("recordVideo") && line.contains(&format!("{:08x}.mp4", recording.file)))
    }
}
