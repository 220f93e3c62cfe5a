use std::{sync::Arc, time::Duration};

use mobiloop_outcome::{Code, Error, Result};
use tokio::io::AsyncReadExt;

use crate::{Command, Server, Stream, listing::remedy, wire};

/// The most that one command's output may take in memory. Larger output is streamed.
pub(crate) const MAX_OUTPUT_BYTES: usize = 128 << 20;

/// One device of a server. It holds no connection, so it works again after a reboot.
#[derive(Clone)]
pub struct Device {
    server: Server,
    serial: Arc<str>,
    timeout: Duration,
}

impl Device {
    pub(crate) fn new(server: Server, serial: &str, timeout: Duration) -> Self {
        Self { server, serial: serial.into(), timeout }
    }

    pub fn serial(&self) -> &str {
        &self.serial
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The same device under another deadline.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// Fails with the reason and its remedy unless the device is ready.
    pub async fn ensure_ready(&self) -> Result<()> {
        self.bounded("adb", self.transport()).await.map(drop)
    }

    /// Opens a raw stream to a service, such as `localabstract:NAME` or `tcp:6790`.
    pub async fn open(&self, service: &str) -> Result<Stream> {
        self.bounded("adb", self.connect(service)).await
    }

    /// The command's bytes, unconverted. There is no exit code, and output that a lost device cut
    /// short looks complete, so check what it holds.
    pub async fn exec(&self, command: &Command) -> Result<Vec<u8>> {
        self.bounded(command.program(), async {
            read_to_end(&mut self.connect(&format!("exec:{}", command.line())).await?).await
        })
        .await
    }

    async fn transport(&self) -> Result<Stream> {
        let mut stream = self.server.connect().await?;
        let request = format!("host:transport:{}", self.serial);
        wire::request(&mut stream, &request).await?.map_err(|reason| {
            let reason = reason.lines().next().unwrap_or_default();
            let message = format!("Device {} is not available: {reason}", self.serial);
            Error::new(Code::DeviceUnavailable, message).next(remedy(reason))
        })?;
        Ok(stream)
    }

    pub(crate) async fn connect(&self, service: &str) -> Result<Stream> {
        let mut stream = self.transport().await?;
        let Err(reason) = wire::request(&mut stream, service).await? else { return Ok(stream) };
        // A device that has just gone gives the same answer as one that refuses.
        self.transport().await?;
        let kind = service.split(':').next().unwrap_or_default();
        let error = Error::new(
            Code::AutomationError,
            format!("Device {} refused the {kind} service: {reason}", self.serial),
        );
        Err(if kind.starts_with("shell") { error.next("Use Android 7 or later.") } else { error })
    }

    pub(crate) async fn bounded<T>(
        &self,
        what: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        wire::within(self.timeout, format!("{what} on {}", self.serial), work).await
    }
}

pub(crate) async fn read_to_end(stream: &mut Stream) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes).await.map_err(wire::broken)?;
    if bytes.len() > MAX_OUTPUT_BYTES { Err(too_much_output()) } else { Ok(bytes) }
}

pub(crate) fn too_much_output() -> Error {
    Error::new(Code::TooLarge, "A device command printed more than 128 MiB")
}
