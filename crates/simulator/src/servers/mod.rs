//! Stand-ins for the servers that automation tools start on a phone. None of their code runs.

mod http;
pub mod uiautomator2;

use std::io;

use tokio_util::sync::CancellationToken;

use crate::{Phone, commands::Running, shell::Shell, wire::Duplex};

/// A server that listens on the phone, with the signal that ends it.
pub enum Server {
    UiAutomator2(CancellationToken),
}

impl Server {
    /// The server at a socket such as `tcp:6790`, if one was started.
    pub fn listening(phone: &Phone, socket: &str) -> Option<Self> {
        let os = phone.os();
        let job =
            |name: &str| os.jobs.values().find(|job| job.name == name).map(|job| job.stop.clone());
        match socket {
            uiautomator2::SOCKET => job(uiautomator2::PACKAGE).map(Self::UiAutomator2),
            _ => None,
        }
    }

    pub async fn serve(self, phone: &Phone, stream: impl Duplex) -> io::Result<()> {
        match self {
            Self::UiAutomator2(stop) => uiautomator2::serve(phone, stream, &stop).await,
        }
    }
}

/// `am instrument`: runs until its server is stopped.
pub async fn instrument(shell: &Shell, args: &[&str]) -> Option<u8> {
    let (package, _runner) = args.last()?.split_once('/')?;
    let instrumentation =
        shell.phone.os().packages.get(package).map(|app| app.manifest.instrumentation.clone());
    let Some((_, target)) = instrumentation.flatten() else {
        let error = format!(
            "INSTRUMENTATION_STATUS: Error=Unable to find instrumentation info for: {package}\n"
        );
        shell.streams.output.write(error).await;
        return Some(1);
    };
    if target != uiautomator2::PACKAGE {
        return None;
    }
    shell.phone.os().appium = None;
    let running = Running::new(shell, &target);
    running.stop.cancelled().await;
    shell.streams.output.write("\nOK (1 test)\n\n").await;
    Some(0)
}
