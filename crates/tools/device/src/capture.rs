//! Video and log captures. A ticket is a note in the workspace's state, so any server or a later
//! CLI call can end what another began.

use std::{collections::BTreeMap, path::PathBuf};

use mobiloop_artifacts::{StateFile, Store};
use mobiloop_driver::LogMark;
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{PackageName, Serial};
use mobiloop_tool::{Call, Effects, Lifetime, Risk, Tool, no};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    READS,
    evidence::{self, SavedLog},
    reached::{Reached, Recording},
};

const UNMASKED: &str = "A video is not masked: it shows whatever the screen showed";

pub fn tools() -> Vec<Tool> {
    let records =
        Effects::new(Risk::Device).approval("Records a device's screen or log.").reads_device();
    vec![
        Tool::new(
            "device.start_capture",
            "Starts capturing video or the log; returns a ticket.",
            records,
            start,
        )
        .about(&["kind"]),
        Tool::new("device.stop_capture", "Ends a capture and saves it.", READS.long(), stop),
    ]
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Video,
    #[serde(alias = "log")]
    Logs,
}

#[derive(Clone, Serialize, Deserialize)]
struct Ticket {
    serial: String,
    capture: Capture,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Capture {
    Video(Recording),
    Logs { mark: LogMark, package: Option<String> },
}

fn tickets(store: &Store) -> StateFile<BTreeMap<String, Ticket>> {
    store.state("captures")
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StartInput {
    kind: Kind,
    /// For logs: keeps only this app's lines.
    package_name: Option<PackageName>,
    serial: Option<Serial>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Started {
    ticket: String,
    /// A video ends by itself after this long.
    limit_seconds: Option<u32>,
    serial: String,
}

async fn start(call: Call, input: StartInput) -> Result<Started> {
    let device = Reached::find(&call, input.serial.as_ref()).await?;
    let ticket: String = std::iter::repeat_with(fastrand::lowercase).take(10).collect();
    let (capture, limit_seconds) = match input.kind {
        Kind::Logs => {
            let package = input.package_name.map(|name| name.to_string());
            (Capture::Logs { mark: device.mark_log().await?, package }, None)
        }
        Kind::Video => {
            let (recording, limit) = device.start_recording().await?;
            if call.lifetime() == Lifetime::Server {
                call.on_shutdown(abandon(call.store().clone(), device.clone(), ticket.clone()));
            }
            (Capture::Video(recording), limit)
        }
    };
    let serial = device.name().to_owned();
    let note = Ticket { serial: serial.clone(), capture };
    tickets(call.store()).update(|open| Ok(open.insert(ticket.clone(), note)))?;
    Ok(Started { ticket, limit_seconds, serial })
}

/// Stops the recorder. Its ticket stays, so that what it recorded can still be fetched.
async fn abandon(store: Store, device: Reached, ticket: String) {
    let open = tickets(&store).read().unwrap_or_default();
    if let Some(Ticket { capture: Capture::Video(recording), .. }) = open.get(&ticket) {
        let _ = device.stop_recording(recording).await;
    }
}

#[derive(Deserialize, JsonSchema)]
struct StopInput {
    ticket: String,
}

#[derive(Serialize, JsonSchema)]
struct Stopped {
    #[serde(flatten)]
    video: Option<Video>,
    #[serde(flatten)]
    log: Option<SavedLog>,
    serial: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Video {
    video_path: PathBuf,
    bytes: u64,
    /// The recorder had stopped before this call.
    #[serde(skip_serializing_if = "no")]
    ended_early: bool,
    unmasked: &'static str,
}

async fn stop(call: Call, StopInput { ticket }: StopInput) -> Result<Stopped> {
    let mut open = tickets(call.store()).read()?;
    let Ticket { serial, capture } = open.remove(&ticket).ok_or_else(|| {
        Error::new(Code::NotFound, "No capture is open under this ticket")
            .with("candidates", open.keys().take(10).collect::<Vec<_>>())
    })?;
    let device = Reached::find(&call, Some(&Serial::parse(&serial)?)).await?;
    let mut stopped = Stopped { video: None, log: None, serial };
    match capture {
        Capture::Video(recording) => {
            stopped.video = Some(fetch_video(&call, &device, &recording).await?)
        }
        Capture::Logs { mark, package } => {
            let (log, pids) = device.read_log(&mark, package.as_deref()).await?;
            stopped.log =
                Some(evidence::save(&call, log, package.map(|name| (name, pids)), None).await?);
        }
    }
    tickets(call.store()).update(|open| Ok(open.remove(&ticket)))?;
    Ok(stopped)
}

async fn fetch_video(call: &Call, device: &Reached, recording: &Recording) -> Result<Video> {
    let ended_early = !device.stop_recording(recording).await?;
    let (video_path, mut file) = call.store().create("videos", "screen", "mp4")?;
    let bytes = device.take_recording(recording, &mut file).await.inspect_err(|_| {
        // Half a video does not play, and the ticket stays good for another try.
        let _ = std::fs::remove_file(&video_path);
    })?;
    call.attach(&video_path, Some(UNMASKED.to_owned()));
    Ok(Video { video_path, bytes, ended_early, unmasked: UNMASKED })
}
