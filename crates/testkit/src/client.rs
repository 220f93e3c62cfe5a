//! A bare MCP client of a server binary, which sees every byte that the server writes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Harness;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Client {
    pub server: Child,
    lines: Receiver<String>,
    last_id: u64,
}

impl Harness {
    /// A program that runs in this workspace, with this environment and no other.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env_clear().envs(self.variables());
        command
    }
}

impl Client {
    /// Starts the server and says nothing yet.
    pub fn spawn(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { server, lines, last_id: 0 }
    }

    /// Starts the server and makes the handshake of 2025-11-25. Also gives the server's answer.
    pub fn connect(command: &mut Command, capabilities: &Value) -> (Self, Value) {
        let mut client = Self::spawn(command);
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}});
        let answer = client.request("initialize", hello);
        client.send(json!({"method": "notifications/initialized"}));
        (client, answer)
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends a request and gives its id.
    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The next message. Anything else on stdout fails the test.
    pub fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(PATIENCE).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON-RPC: {line}"))
    }

    /// The result of a request, or its error. Notifications are passed over.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        let mut response = std::iter::repeat_with(|| self.receive())
            .find(|message| message.get("id").is_some())
            .unwrap();
        assert_eq!((&response["id"], response.get("method")), (&json!(id), None), "{response}");
        let part = if response.get("error").is_some() { "error" } else { "result" };
        response[part].take()
    }

    /// The text of a tool's reply.
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{result}")).to_owned()
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(status) = self.server.try_wait().unwrap() {
                return status;
            }
            assert!(Instant::now() < deadline, "the server did not exit");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Closing stdin lets it end what it started.
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}
