//! `screenrecord`, left running on the device so that no connection has to stay open.

use std::{io::Write, time::Duration};

use mobiloop_adb::Command;
use mobiloop_outcome::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use super::Phone;
use crate::wait::Pace;

const START_LIMIT: Duration = Duration::from_secs(5);
const STOP_LIMIT: Duration = Duration::from_secs(15);
const FETCH_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recording {
    pid: u32,
    /// A number and not a path, so that a stored recording can name no other file.
    file: u32,
}

impl Recording {
    fn path(self) -> String {
        format!("/data/local/tmp/mobiloop-{:08x}.mp4", self.file)
    }
}

impl Phone {
    /// In seconds. Before Android 14, `screenrecord` refuses more than three minutes.
    pub fn longest_recording(&self) -> u32 {
        if self.profile.api_level >= 34 { 1800 } else { 180 }
    }

    pub async fn start_recording(&self) -> Result<Recording> {
        let mut recording = Recording { pid: 0, file: fastrand::u32(..) };
        let record = Command::new("screenrecord --time-limit").arg(self.longest_recording());
        let pid = self.adb.run(&record.arg(recording.path()).detached()).await?;
        recording.pid = pid.trim().parse().unwrap_or_default();
        let mut pace = Pace::lasting(START_LIMIT);
        while self.adb.stat(&recording.path()).await?.is_none()
            || !self.is_recording(&recording).await?
        {
            if !pace.again().await {
                return Err(Error::new(
                    Code::Unsupported,
                    "screenrecord did not start on this device",
                ));
            }
        }
        Ok(recording)
    }

    /// Returns once the file is finished, with whether it was still recording.
    pub async fn stop_recording(&self, recording: &Recording) -> Result<bool> {
        if !self.is_recording(recording).await? {
            return Ok(false);
        }
        self.adb.shell(&Command::new("kill -2").arg(recording.pid)).await?;
        let mut pace = Pace::lasting(STOP_LIMIT);
        while self.is_recording(recording).await? {
            if !pace.again().await {
                return Err(Error::new(
                    Code::Timeout,
                    "screenrecord did not finish its file in 15 s",
                ));
            }
        }
        Ok(true)
    }

    /// Moves the video off the device, and returns its size.
    pub async fn take_recording(
        &self,
        recording: &Recording,
        sink: &mut impl Write,
    ) -> Result<u64> {
        let bytes = self.adb.with_timeout(FETCH_LIMIT).pull(&recording.path(), sink).await?;
        self.adb.shell(&Command::new("rm -f").arg(recording.path())).await?;
        if bytes == 0 {
            return Err(Error::new(Code::AutomationError, "screenrecord left an empty file"));
        }
        Ok(bytes)
    }

    /// Its process id may be another program's by now.
    async fn is_recording(&self, recording: &Recording) -> Result<bool> {
        Ok(self.pids("screenrecord").await?.contains(&recording.pid))
    }
}
