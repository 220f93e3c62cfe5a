//! Simulated phones behind a real adb server, which all contenders share.

use std::{
    ffi::OsStr,
    net::{Ipv4Addr, TcpListener, TcpStream},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Bench, client::Lines};

pub struct Phones<'a> {
    bench: &'a Bench,
    simulator: Lines,
    _adb_server: Lines,
    port: u16,
    /// As the real adb names them.
    pub serials: Vec<String>,
}

impl<'a> Phones<'a> {
    /// Needs the binary `mobiloop` and the tool `ADB`.
    pub fn start(bench: &'a Bench, count: usize) -> Result<Self> {
        let mut simulator = Lines::spawn(bench.command(bench.binary("mobiloop")).args([
            "sim",
            "--phones",
            &count.to_string(),
        ]))?;
        let announced: Value = serde_json::from_str(&simulator.read()?)?;
        let phones = announced["phones"].as_array().context("the simulator named no phones")?;
        let serials =
            phones.iter().flat_map(|phone| phone["adbd"].as_str()).map(String::from).collect();

        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let mut adb = bench.command("adb");
        adb.env("ADB_MDNS", "0").env("ADB_LOCAL_TRANSPORT_MAX_PORT", "0");
        let server = Lines::spawn(adb.args(["-P", &port.to_string(), "nodaemon", "server"]))?;
        let start = Instant::now();
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            ensure!(start.elapsed() < Duration::from_secs(30), "the adb server did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        let phones = Self { bench, simulator, _adb_server: server, port, serials };
        for serial in &phones.serials {
            let connected = phones.command("adb").args(["connect", serial]).output()?;
            ensure!(connected.stdout.starts_with(b"connected"), "adb cannot connect to {serial}");
        }
        Ok(phones)
    }

    /// Like [`Bench::command`], and pointed at these phones.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.bench.command(program);
        command.env("ANDROID_ADB_SERVER_PORT", self.port.to_string());
        command
    }

    /// One of our servers, allowed to act on these phones.
    pub fn server(&self, binary: &str) -> Command {
        let mut command = self.command(self.bench.binary(binary));
        command.env("MOBILOOP_GRANT", "ui.*");
        command
    }

    /// Sends a line such as `launch`, `latency 50` or `state` to the simulator.
    pub fn order(&mut self, line: &str) -> Result<Value> {
        self.simulator.write(line)?;
        let reply: Value = serde_json::from_str(&self.simulator.read()?)?;
        ensure!(reply["ok"] == true, "the simulator refused `{line}`: {reply}");
        Ok(reply)
    }
}
