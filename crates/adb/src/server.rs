use std::{io, pin::Pin, sync::Arc, time::Duration};

use mobiloop_outcome::{Code, Error, Result};
use tokio::sync::Mutex;

use crate::{Address, Device, DeviceEntry, Stream, wire};

/// The server answers from memory, so a longer silence means that it hangs.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);

/// Starts a local adb server, and returns once it listens.
pub type Starter = Box<dyn Fn() -> Pin<Box<dyn Future<Output = Result<()>> + Send>> + Send + Sync>;

/// An adb server. It holds no connection, so it outlives the server's restarts.
#[derive(Clone)]
pub struct Server(Arc<Inner>);

struct Inner {
    address: Address,
    starter: Option<Mutex<Starter>>,
}

impl Server {
    /// `starter` is called when a local server refuses the connection.
    pub fn new(address: Address, starter: Option<Starter>) -> Self {
        let starter = starter.filter(|_| address.is_ours_to_start()).map(Mutex::new);
        Self(Arc::new(Inner { address, starter }))
    }

    pub fn address(&self) -> &Address {
        &self.0.address
    }

    /// `timeout` bounds each exchange with the device.
    pub fn device(&self, serial: &str, timeout: Duration) -> Device {
        Device::new(self.clone(), serial, timeout)
    }

    pub async fn version(&self) -> Result<u32> {
        let hex = self.ask("host:version").await?;
        u32::from_str_radix(&hex, 16).map_err(|_| wire::not_adb(hex.as_bytes()))
    }

    /// The text that `adb devices -l` prints under its heading.
    pub async fn listing(&self) -> Result<String> {
        self.ask("host:devices-l").await
    }

    pub async fn devices(&self) -> Result<Vec<DeviceEntry>> {
        Ok(DeviceEntry::parse_list(&self.listing().await?))
    }

    pub async fn track_devices(&self) -> Result<Tracker> {
        Ok(Tracker(self.open("host:track-devices").await?))
    }

    async fn ask(&self, request: &str) -> Result<String> {
        let mut stream = self.open(request).await?;
        wire::within(ANSWER_LIMIT, "The adb server", wire::read_text(&mut stream)).await
    }

    async fn open(&self, request: &str) -> Result<Stream> {
        let mut stream = self.connect().await?;
        let answer = wire::request(&mut stream, request);
        wire::within(ANSWER_LIMIT, "The adb server", answer).await?.map_err(|reason| {
            Error::new(Code::EnvironmentMissing, format!("adb refused {request}: {reason}"))
        })?;
        Ok(stream)
    }

    pub(crate) async fn connect(&self) -> Result<Stream> {
        let mut attempt = self.dial().await;
        if let Some(starter) = self.0.starter.as_ref().filter(|_| is_absent(&attempt)) {
            // Calls that waited here find the server that the first of them started.
            let start = starter.lock().await;
            attempt = self.dial().await;
            if is_absent(&attempt) {
                start().await?;
                attempt = self.dial().await;
            }
        }
        attempt.map_err(|cause| {
            let message = format!("No adb server answers at {}: {cause}", self.0.address);
            Error::new(Code::EnvironmentMissing, message)
                .next("Run adb start-server there, or correct ADB_SERVER_SOCKET.")
        })
    }

    async fn dial(&self) -> io::Result<Stream> {
        tokio::time::timeout(ANSWER_LIMIT, self.0.address.connect()).await?
    }
}

fn is_absent(attempt: &io::Result<Stream>) -> bool {
    use io::ErrorKind::{ConnectionRefused, NotFound};
    attempt.as_ref().is_err_and(|error| matches!(error.kind(), ConnectionRefused | NotFound))
}

/// Yields the list of devices at once, and again whenever it changes.
pub struct Tracker(Stream);

impl Tracker {
    /// Waits for a list that `accept` makes something of. `None` if none came within `timeout`.
    pub async fn until<T>(
        mut self,
        timeout: Duration,
        mut accept: impl FnMut(&[DeviceEntry]) -> Option<T>,
    ) -> Result<Option<T>> {
        let watch = async {
            loop {
                let devices = DeviceEntry::parse_list(&wire::read_text(&mut self.0).await?);
                if let Some(found) = accept(&devices) {
                    return Ok(found);
                }
            }
        };
        tokio::time::timeout(timeout, watch).await.ok().transpose()
    }
}
