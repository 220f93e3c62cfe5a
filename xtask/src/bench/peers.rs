//! The servers that are compared, and how each signs in to the sample app.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    client::{Client, Reply},
    phones::Phones,
};
use crate::install::Tool;

pub const PEERS: Tool =
    Tool::Npm("peers", &["@mobilenext/mobile-mcp@1.0.4", "agent-device@0.21.36"]);
const APP: &str = "dev.mobiloop.sample";
const FIELDS: [(&str, &str); 2] = [("email", "ada@example.com"), ("password", "correct horse")];

#[derive(Clone, Copy, PartialEq)]
pub enum Contender {
    /// One of our binaries.
    MobiLoop(&'static str),
    MobileMcp,
    /// With `uiautomator dump` in place of its on-device server.
    MobileMcpLegacy,
    AgentDevice,
}

impl Contender {
    pub const PEERS: [Self; 3] = [Self::MobileMcp, Self::MobileMcpLegacy, Self::AgentDevice];

    pub fn name(self) -> &'static str {
        match self {
            Self::MobiLoop(binary) => binary,
            Self::MobileMcp => "mobile-mcp",
            Self::MobileMcpLegacy => "mobile-mcp, legacy mode",
            Self::AgentDevice => "agent-device",
        }
    }

    pub fn command(self, phones: &Phones) -> Command {
        if let Self::MobiLoop(binary) = self {
            return phones.server(binary);
        }
        let mut node = phones.command("node");
        match self {
            Self::AgentDevice => node.arg(PEERS.program("agent-device")).arg("mcp"),
            _ => node.arg(PEERS.program("mcp-server-mobile")),
        };
        node.envs((self == Self::MobileMcpLegacy).then_some(("MOBILEMCP_LEGACY_ROBOT", "1")));
        node
    }

    /// Starts the server and does what it needs before its first look.
    pub fn start(self, phones: &Phones) -> Result<Client> {
        let mut client = Client::start(&mut self.command(phones))?;
        client.request("tools/list", json!({}))?;
        if self == Self::AgentDevice {
            client.call(
                "open",
                json!({"app": APP, "platform": "android", "serial": phones.serials[0]}),
            )?;
        }
        Ok(client)
    }

    pub fn look(self, client: &mut Client, phones: &Phones) -> Result<Reply> {
        match self {
            Self::MobiLoop(_) => client.call("ui_look", json!({})),
            Self::AgentDevice => client.call("snapshot", json!({"forceFull": true})),
            _ => {
                client.call("mobile_list_elements_on_screen", json!({"device": phones.serials[0]}))
            }
        }
    }

    /// A look, then one batch that fills both fields, taps and shows the result. It counts only if
    /// the reply shows Home and the phone agrees.
    pub fn sign_in(self, client: &mut Client, phones: &mut Phones) -> Result<[Reply; 2]> {
        phones.order("launch")?;
        let look = self.look(client, phones)?;
        let batch = match self {
            Self::MobiLoop(_) => {
                let fills = FIELDS.map(|(id, text)| json!({"action": "fill", "target": format!("#{id}"), "text": text}));
                let tap = json!({"action": "tap", "target": "Sign in", "waitFor": "Home"});
                client.call("ui_batch", json!({"steps": [fills[0], fills[1], tap]}))?
            }
            Self::AgentDevice => client.call("batch", json!({"steps": agent_device_steps()}))?,
            _ => client.call(
                "mobile_batch_commands",
                mobile_mcp_batch(look.text(), &phones.serials[0])?,
            )?,
        };
        ensure!(
            batch.result.to_string().contains("Home"),
            "{} did not show Home: {}",
            self.name(),
            batch.text()
        );
        let state = phones.order("state")?;
        ensure!(
            state["phones"][0]["screen"] == "HomeActivity",
            "{} did not sign in: {state}",
            self.name()
        );
        Ok([look, batch])
    }
}

fn agent_device_steps() -> Vec<Value> {
    Vec::new()
}

fn mobile_mcp_batch(look: &str, device: &str) -> Result<Value> {
    None.context(format!("{look} {device}"))
}
