//! Drives a server through one of the official MCP clients, by way of the scripts in `clients/`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use crate::{Rig, binary, tool};

/// Each SDK in both eras of the protocol: with discovery, and with the `initialize` handshake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sdk {
    TypeScript,
    TypeScriptHandshake,
    Python,
    PythonHandshake,
}

impl Sdk {
    pub const ALL: [Self; 4] =
        [Self::TypeScript, Self::TypeScriptHandshake, Self::Python, Self::PythonHandshake];

    pub fn is_modern(self) -> bool {
        matches!(self, Self::TypeScript | Self::Python)
    }
}

#[derive(Debug)]
pub struct Reply {
    pub is_error: bool,
    pub text: String,
    /// The text as JSON, or null where it is not.
    pub json: Value,
}

pub struct Client {
    script: Child,
    output: BufReader<ChildStdout>,
    /// What the server has asked the user so far.
    pub questions: Vec<Value>,
    /// The protocol version, where the SDK tells it.
    pub protocol: Option<String>,
}

impl Client {
    /// `answer` is the user's reply to every question, such as `{"action": "decline"}`.
    pub fn start(rig: &Rig, sdk: Sdk, server: &str, answer: Option<Value>) -> Self {
        let (program, script) = match sdk {
            Sdk::TypeScript | Sdk::TypeScriptHandshake => ("node/bin/node", "client.mjs"),
            Sdk::Python | Sdk::PythonHandshake => ("mcp-python/bin/python", "client.py"),
        };
        let options = json!({
            "packages": tool("mcp-typescript"),
            "modern": sdk.is_modern(),
            "answer": answer,
            "server": {"command": binary(server), "args": [], "cwd": rig.workspace(), "env": rig.env},
        });
        let mut command = rig.command(tool(program));
        command
            .arg(format!("{}/clients/{script}", env!("CARGO_MANIFEST_DIR")))
            .arg(options.to_string());
        let mut script = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self {
            output: BufReader::new(script.stdout.take().unwrap()),
            script,
            questions: Vec::new(),
            protocol: None,
        }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request(&Value::Null)["tools"].as_array().unwrap().clone()
    }

    /// Follows a long call through `job_wait` to its end, as an agent would.
    pub fn call(&mut self, name: &str, arguments: Value) -> Reply {
        let result = self.request(&json!({"name": name, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap_or_default().to_owned();
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        if json["status"] == "running" {
            return self.call("job_wait", json!({"callId": json["callId"]}));
        }
        Reply { is_error: result["isError"] == true, text, json }
    }

    /// The JSON of a call that must not be an error.
    #[track_caller]
    pub fn ok(&mut self, name: &str, arguments: Value) -> Value {
        let reply = self.call(name, arguments);
        assert!(!reply.is_error, "{name}: {}", reply.text);
        reply.json
    }

    fn request(&mut self, request: &Value) -> Value {
        writeln!(self.script.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        assert!(self.output.read_line(&mut line).unwrap() > 0, "the client gave up on {request}");
        let mut reply: Value = serde_json::from_str(&line).unwrap();
        self.questions = reply["questions"].as_array().unwrap().clone();
        self.protocol = reply["protocol"].as_str().map(String::from);
        reply["result"].take()
    }
}

/// Closes as a host does, and waits until the server is gone.
impl Drop for Client {
    fn drop(&mut self) {
        _ = self.script.wait();
    }
}
