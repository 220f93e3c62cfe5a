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
            Self::MobiLoop(_) => client.call("ui_look", json!({"device": phones.serials[0]})),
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
    let step = |command: &str, input: Value| json!({"command": command, "input": input});
    let by = |selector: String| json!({"kind": "selector", "selector": selector});
    let fill = |(id, text)| {
        step("fill", json!({"target": by(format!("id=\"{APP}:id/{id}\"")), "text": text}))
    };
    let press = step("press", json!({"target": by("text=\"Sign in\"".into())}));
    FIELDS
        .into_iter()
        .map(fill)
        .chain([press, step("snapshot", json!({"forceFull": true}))])
        .collect()
}

/// It has no selectors, so the clicks go by the coordinates in its look.
fn mobile_mcp_batch(look: &str, device: &str) -> Result<Value> {
    let mut steps = Vec::new();
    for (id, text) in FIELDS {
        steps.push(mobile_mcp_click(look, id)?);
        steps.push(
            json!({"name": "mobile_type_keys", "arguments": {"text": text, "submit": false}}),
        );
    }
    steps.push(mobile_mcp_click(look, "sign_in")?);
    Ok(json!({"device": device, "steps": steps, "listElementsAtEnd": true}))
}

/// A step of a batch.
pub fn mobile_mcp_click(look: &str, id: &str) -> Result<Value> {
    let (x, y) = mobile_mcp_center(look, id)?;
    Ok(json!({"name": "mobile_click_on_screen_at_coordinates", "arguments": {"x": x, "y": y}}))
}

pub fn mobile_mcp_center(look: &str, id: &str) -> Result<(u32, u32)> {
    let line = look.lines().find(|line| line.contains(&format!(":id/{id}\"")));
    let place = line.and_then(|line| line.split_once(" at=")).map_or("", |(_, place)| place);
    let numbers: Vec<u32> =
        place.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
    let [x, y, width, height] =
        numbers.first_chunk().with_context(|| format!("no {id} in {look}"))?;
    Ok((x + width / 2, y + height / 2))
}
