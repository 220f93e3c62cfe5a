//! The shell v2 protocol, which keeps stdout, stderr and the exit code apart.

use std::io;

use mobiloop_outcome::{Code, Error, IoContext, Result};
use tokio::io::AsyncReadExt;

use crate::{
    Command, Device, Stream,
    device::{MAX_OUTPUT_BYTES, too_much_output},
    wire,
};

const HEADER_BYTES: usize = 5;
const READ_BYTES: usize = 32 << 10;
/// Four times adb's largest packet.
const MAX_FRAME_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub exit_code: u8,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// What the command said of its failure, without the Java stack trace that follows.
    pub fn complaint(&self) -> String {
        let said = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let lines = said.lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("at ")).take(3);
        lines.collect::<Vec<_>>().join(" ").chars().take(500).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

/// A running command. Dropping it hangs the command up.
pub struct Process {
    stream: Stream,
    buffer: Vec<u8>,
}

impl Process {
    /// Waits for as long as it takes, and loses nothing if it is dropped meanwhile.
    pub async fn next(&mut self) -> Result<Event> {
        loop {
            while let Some((kind, data)) = self.take_frame()? {
                match (kind, data.first()) {
                    (1, _) => return Ok(Event::Stdout(data)),
                    (2, _) => return Ok(Event::Stderr(data)),
                    (3, Some(code)) => return Ok(Event::Exit(*code)),
                    _ => {}
                }
            }
            self.buffer.reserve(READ_BYTES);
            if self.stream.read_buf(&mut self.buffer).await.map_err(wire::broken)? == 0 {
                return Err(wire::broken(io::ErrorKind::UnexpectedEof.into()));
            }
        }
    }

    fn take_frame(&mut self) -> Result<Option<(u8, Vec<u8>)>> {
        let Some(&[kind, a, b, c, d]) = self.buffer.first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if length > MAX_FRAME_BYTES {
            return Err(wire::not_adb(&self.buffer[..HEADER_BYTES]));
        }
        let end = HEADER_BYTES + length;
        let Some(data) = self.buffer.get(HEADER_BYTES..end) else { return Ok(None) };
        let frame = (kind, data.to_vec());
        self.buffer.drain(..end);
        Ok(Some(frame))
    }

    /// Hands stdout to `sink` until the command ends. The result's own `stdout` stays empty.
    async fn drain(mut self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<Output> {
        let mut stderr = Vec::new();
        loop {
            match self.next().await? {
                Event::Stdout(bytes) => sink(&bytes)?,
                Event::Stderr(bytes) => append(&mut stderr, &bytes)?,
                Event::Exit(exit_code) => {
                    let stderr = String::from_utf8_lossy(&stderr).into_owned();
                    return Ok(Output { exit_code, stdout: String::new(), stderr });
                }
            }
        }
    }
}

fn append(kept: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    kept.extend_from_slice(bytes);
    if kept.len() > MAX_OUTPUT_BYTES { Err(too_much_output()) } else { Ok(()) }
}

impl Device {
    /// Starts a command that may run without end, such as `logcat`.
    pub async fn spawn(&self, command: &Command) -> Result<Process> {
        let stream = self.open(&format!("shell,v2,raw:{}", command.line())).await?;
        Ok(Process { stream, buffer: Vec::new() })
    }

    /// Runs a command to its end, whatever its exit code.
    pub async fn shell(&self, command: &Command) -> Result<Output> {
        let mut stdout = Vec::new();
        let run = async { self.spawn(command).await?.drain(|b| append(&mut stdout, b)).await };
        let output = self.bounded(command.program(), run).await?;
        Ok(Output { stdout: String::from_utf8_lossy(&stdout).into_owned(), ..output })
    }

    /// Like [`Self::shell`], but streams stdout into `sink`.
    pub async fn shell_into(&self, command: &Command, sink: &mut impl io::Write) -> Result<Output> {
        let write = |bytes: &[u8]| sink.write_all(bytes).cannot("store the device's output");
        self.bounded(command.program(), async { self.spawn(command).await?.drain(write).await })
            .await
    }

    /// The stdout of a command that must succeed.
    pub async fn run(&self, command: &Command) -> Result<String> {
        let output = self.shell(command).await?;
        if output.exit_code == 0 {
            return Ok(output.stdout);
        }
        let (program, code) = (command.program(), output.exit_code);
        let message = format!("Command failed ({code}): {program}: {}", output.complaint());
        Err(Error::new(Code::AutomationError, message))
    }
}
