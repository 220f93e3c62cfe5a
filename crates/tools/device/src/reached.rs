//! A phone or a simulator, for the tools that serve both without reading the screen.

use std::io::Write;

use mobiloop_driver::{
    Log, LogMark, android, android::Phone, booted_simulator, choose_device, ios, ios::Simulator,
    is_udid, phone,
};
use mobiloop_outcome::{Error, Result};
use mobiloop_policy::Serial;
use mobiloop_tool::Call;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub enum Reached {
    Phone(Phone),
    Simulator(Box<Simulator>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recording {
    Android(android::Recording),
    Ios(ios::Recording),
}

impl Reached {
    pub async fn find(call: &Call, serial: Option<&Serial>) -> Result<Self> {
        let name = choose_device(call, serial).await?;
        Ok(match is_udid(&name) {
            true => Self::Simulator(booted_simulator(call, Some(&name)).await?.into()),
            false => Self::Phone(phone(call, Some(&Serial::parse(&name)?)).await?),
        })
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Phone(phone) => phone.serial(),
            Self::Simulator(simulator) => &simulator.udid,
        }
    }

    pub async fn mark_log(&self) -> Result<LogMark> {
        match self {
            Self::Phone(phone) => phone.mark_log().await,
            Self::Simulator(simulator) => Ok(simulator.mark_log()),
        }
    }

    /// With the ids of the app's running processes, which a simulator's log needs none of.
    pub async fn read_log(&self, since: &LogMark, app: Option<&str>) -> Result<(Log, Vec<u32>)> {
        Ok(match self {
            Self::Phone(phone) => {
                (phone.read_log(Some(since)).await?, crate::evidence::pids(phone, app).await?)
            }
            Self::Simulator(simulator) => (simulator.read_log(Some(since)).await?, Vec::new()),
        })
    }

    /// With the seconds after which it ends by itself, if it does.
    pub async fn start_recording(&self) -> Result<(Recording, Option<u32>)> {
        Ok(match self {
            Self::Phone(phone) => (
                Recording::Android(phone.start_recording().await?),
                Some(phone.longest_recording()),
            ),
            Self::Simulator(simulator) => {
                (Recording::Ios(simulator.start_recording().await?), None)
            }
        })
    }

    pub async fn stop_recording(&self, recording: &Recording) -> Result<bool> {
        match (self, recording) {
            (Self::Phone(phone), Recording::Android(video)) => phone.stop_recording(video).await,
            (Self::Simulator(simulator), Recording::Ios(video)) => {
                simulator.stop_recording(video).await
            }
            _ => Err(of_another_platform()),
        }
    }

    pub async fn take_recording(
        &self,
        recording: &Recording,
        sink: &mut impl Write,
    ) -> Result<u64> {
        match (self, recording) {
            (Self::Phone(phone), Recording::Android(video)) => {
                phone.take_recording(video, sink).await
            }
            (Self::Simulator(simulator), Recording::Ios(video)) => {
                simulator.take_recording(video, sink)
            }
            _ => Err(of_another_platform()),
        }
    }
}

fn of_another_platform() -> Error {
    Error::invalid("The ticket's recording was not made on this device")
}
