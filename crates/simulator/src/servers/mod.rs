//! Stand-ins for the servers that automation tools start on a phone. None of their code runs.

mod http;
mod peers;
pub mod uiautomator2;

use std::io;

use tokio_util::sync::CancellationToken;

use crate::{
    Phone, agent,
    commands::{Running, option},
    shell::Shell,
    wire::Duplex,
};

/// A server that listens on the phone, with the signal that ends it.
pub enum Server {
    UiAutomator2(CancellationToken),
    Agent(CancellationToken),
    MobileCli,
    AgentDevice(CancellationToken),
}

impl Server {
    /// The server at a socket such as `tcp:6790`, if one was started.
    pub fn listening(phone: &Phone, socket: &str) -> Option<Self> {
        let os = phone.os();
        let job =
            |name: &str| os.jobs.values().find(|job| job.name == name).map(|job| job.stop.clone());
        match socket {
            uiautomator2::SOCKET => job(uiautomator2::PACKAGE).map(Self::UiAutomator2),
            agent::SOCKET => os.running_agent().map(Self::Agent),
            peers::MOBILECLI_SOCKET => job(peers::MOBILECLI).map(|_| Self::MobileCli),
            _ if socket == os.helper_socket => job(peers::AGENT_DEVICE).map(Self::AgentDevice),
            _ => None,
        }
    }

    pub async fn serve(self, phone: &Phone, stream: impl Duplex) -> io::Result<()> {
        match self {
            Self::UiAutomator2(stop) => uiautomator2::serve(phone, stream, &stop).await,
            Self::Agent(stop) => agent::serve(phone, stream, &stop).await,
            Self::MobileCli => peers::mobilecli(phone, stream).await,
            Self::AgentDevice(stop) => peers::agent_device(phone, stream, &stop).await,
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
    if shell.phone.is_agent_running() {
        let crash = "INSTRUMENTATION_RESULT: shortMsg=UiAutomationService already registered!\n";
        shell.streams.output.write(crash).await;
        return Some(0);
    }
    let greeting = match target.as_str() {
        uiautomator2::PACKAGE => {
            shell.phone.os().appium = None;
            String::new()
        }
        peers::AGENT_DEVICE => {
            shell.phone.os().helper_socket = format!("tcp:{}", option(args, "sessionPort")?);
            peers::agent_device_greeting()
        }
        _ => return None,
    };
    let running = Running::new(shell, &target);
    shell.streams.output.write(greeting).await;
    running.stop.cancelled().await;
    shell.streams.output.write("\nOK (1 test)\n\n").await;
    Some(0)
}

/// `app_process`: runs until its server is stopped.
pub async fn app_process(shell: &Shell, class: &str) -> Option<u8> {
    let running = (class == peers::MOBILECLI).then(|| Running::new(shell, class))?;
    running.stop.cancelled().await;
    Some(0)
}
