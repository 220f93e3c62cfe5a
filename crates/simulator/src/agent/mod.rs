//! A stand-in for MobiLoop's own on-device agent: its life and its protocol. No dex runs.

mod look;
mod requests;

use std::{io, net::SocketAddr, time::Duration};

use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use crate::{Phone, commands::Running, os::Os, shell::Shell, wire::Duplex};

pub const CLASS: &str = "dev.mobiloop.agent.Main";
pub const PROCESS: &str = "mobiloop-agent";
pub const SOCKET: &str = "localabstract:mobiloop-agent";
const DEX: &str = "/data/local/tmp/mobiloop-agent.dex";
const TOKEN: &str = "/data/local/tmp/mobiloop-agent.token";
const MAX_REQUEST_BYTES: u32 = 1 << 20;

#[derive(Default)]
pub struct State {
    /// What the next starts fail with.
    pub start_failure: Option<String>,
    /// The process of another tool that holds the automation slot.
    pub rival: Option<String>,
    /// Where the real agent listens, and its token.
    relay: Option<(SocketAddr, String)>,
    build: String,
    token: String,
    requests_running: u32,
    last_request: Option<Instant>,
    events: u64,
    /// The hash of the screen when events were last counted.
    counted: u64,
}

impl Os {
    /// A device has one UiAutomation: an instrumentation, the agent or a rival may hold it.
    pub fn is_slot_taken(&self) -> bool {
        let holds = |name: &String| name == PROCESS || self.packages.contains_key(name);
        self.agent.rival.is_some()
            || self.jobs.values().any(|job| holds(&job.name) && !job.stop.is_cancelled())
    }

    /// What ends the agent, if it runs.
    pub fn running_agent(&self) -> Option<CancellationToken> {
        let is_live = |stop: &CancellationToken| !stop.is_cancelled();
        let agents = self.jobs.values().filter(|job| job.name == PROCESS);
        agents.map(|job| job.stop.clone()).find(is_live)
    }
}

impl Phone {
    pub fn is_agent_running(&self) -> bool {
        self.os().running_agent().is_some()
    }

    /// From now on the agent's connections go to the real one, which runs on a JVM at `address`.
    pub fn relay_agent(&self, address: SocketAddr, token: &str) {
        self.os().agent.relay = Some((address, token.to_owned()));
    }

    /// The app in front dies of this exception, given with its frames.
    pub fn crash_with(&self, trace: &str) {
        let mut os = self.os();
        let front = os.front.clone().unwrap_or_default();
        os.crash(&front, trace);
    }
}

/// `app_process`. As under `nohup`, the agent outlives the stream that started it.
pub async fn start(shell: &Shell, build: &str, idle_millis: &str) -> Option<u8> {
    let (phone, idle) = (shell.phone.clone(), Duration::from_millis(idle_millis.parse().ok()?));
    if !phone.os().files.get(DEX).is_some_and(|dex| dex.starts_with(b"dex\n")) {
        shell.streams.errors.write("Aborted \n").await;
        return Some(134);
    }
    let failure = claim(&mut phone.os(), build).err();
    if let Some(failure) = failure {
        shell.streams.output.write(format!("failed {failure}\n")).await;
        return Some(1);
    }
    let running = Running::new(shell, PROCESS);
    let stop = running.stop.clone();
    tokio::spawn(async move { running.stop.run_until_cancelled(until_idle(&phone, idle)).await });
    shell.streams.output.write("ready\n").await;
    stop.cancelled().await;
    Some(0)
}

fn claim(os: &mut Os, build: &str) -> Result<(), String> {
    if let Some(failure) = &os.agent.start_failure {
        return Err(format!("failed: {failure}"));
    } else if os.running_agent().is_some() {
        return Err("socket_taken: java.io.IOException: Address already in use".into());
    } else if os.is_slot_taken() {
        return Err("slot_taken: UiAutomationService already registered!".into());
    }
    let fresh = || format!("{:032x}", fastrand::u128(..));
    let token = os.agent.relay.as_ref().map_or_else(fresh, |(_, token)| token.clone());
    os.files.put(TOKEN, token.clone().into_bytes());
    let agent = &mut os.agent;
    (agent.build, agent.token, agent.events) = (build.to_owned(), token, 0);
    agent.last_request = Some(Instant::now());
    Ok(())
}

async fn until_idle(phone: &Phone, idle: Duration) {
    loop {
        let busy_until = {
            let agent = &phone.os().agent;
            agent.last_request.filter(|_| agent.requests_running == 0).unwrap_or_else(Instant::now)
        };
        if busy_until.elapsed() >= idle {
            return;
        }
        sleep_until(busy_until + idle).await;
    }
}

pub async fn serve(phone: &Phone, stream: impl Duplex, stop: &CancellationToken) -> io::Result<()> {
    let relay = phone.os().agent.relay.as_ref().map(|(address, _)| *address);
    let work = async {
        let mut stream = BufReader::new(stream);
        let Some(address) = relay else { return converse(phone, stream, stop).await };
        let mut real = TcpStream::connect(address).await?;
        real.set_nodelay(true)?;
        tokio::io::copy_bidirectional(&mut stream, &mut real).await.map(drop)
    };
    tokio::select! {
        biased;
        () = stop.cancelled() => Ok(()),
        ended = work => ended,
    }
}

async fn converse(
    phone: &Phone,
    mut stream: impl Duplex,
    stop: &CancellationToken,
) -> io::Result<()> {
    while let length @ ..=MAX_REQUEST_BYTES = stream.read_u32().await? {
        let mut text = vec![0; length as usize];
        stream.read_exact(&mut text).await?;
        let _busy = Busy::new(phone);
        phone.lag().await;
        let request: serde_json::Value = serde_json::from_slice(&text).unwrap_or_default();
        let op = request["op"].as_str().unwrap_or_default();
        phone.receive(format!("agent {op} {request}")).await;
        if op == "quit" || stop.is_cancelled() {
            stop.cancel();
            break;
        }
        let (status, body) = match requests::answer(phone, request).await {
            Ok(body) => (0, body),
            Err((code, message)) => {
                (1, json!({"code": code, "message": message}).to_string().into())
            }
        };
        let length = (body.len() as u32 + 1).to_be_bytes();
        stream.write_all(&[&length[..], &[status], &body].concat()).await?;
    }
    Ok(())
}

/// Keeps the agent from going idle.
struct Busy<'a>(&'a Phone);

impl<'a> Busy<'a> {
    fn new(phone: &'a Phone) -> Self {
        phone.os().agent.requests_running += 1;
        Self(phone)
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let agent = &mut self.0.os().agent;
        agent.requests_running -= 1;
        agent.last_request = Some(Instant::now());
    }
}
