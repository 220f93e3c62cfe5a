//! The on-device servers of mobile-mcp and agent-device, as far as the benchmark's login needs them.

use std::io;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio_util::sync::CancellationToken;

use super::http::Connection;
use crate::{
    Phone,
    os::Os,
    view::{View, xml},
    wire::Duplex,
};

pub const MOBILECLI: &str = "com.mobilenext.mobilecli.DeviceServer";
pub const MOBILECLI_SOCKET: &str = "localabstract:mobilecli-server";
pub const AGENT_DEVICE: &str = "com.callstack.agentdevice.snapshothelper";
const PROTOCOL: &str = "agentDeviceProtocol=android-snapshot-helper-v1";

pub async fn mobilecli(phone: &Phone, stream: impl Duplex) -> io::Result<()> {
    let mut connection = Connection::new(stream);
    loop {
        let call = connection.request().await?.body;
        phone.lag().await;
        phone.receive(format!("mobilecli {}", call["method"])).await;
        let reply = match call["method"].as_str() {
            Some("device.dump.ui") => {
                json!({"id": call["id"], "result": {"hierarchy": [node(&phone.os().window().root)]}})
            }
            _ => {
                json!({"id": call["id"], "error": {"code": -32601, "message": "Method not found"}})
            }
        };
        connection.reply(200, &reply).await?;
    }
}

fn node(view: &View) -> Value {
    let bounds = view.bounds;
    json!({
        "class": view.class,
        "text": view.text,
        "hint": view.hint,
        "content-desc": view.description,
        "resource-id": view.id,
        "enabled": view.enabled,
        "visible": true,
        "rect": {"x": bounds.left, "y": bounds.top, "width": bounds.width(), "height": bounds.height()},
        "children": view.children.iter().map(node).collect::<Vec<_>>(),
    })
}

/// What agent-device's instrumentation prints once it listens.
pub fn agent_device_greeting() -> String {
    let commands = "sessionCommands=input,focus,snapshot-immediate,snapshot-short-idle";
    let status = [PROTOCOL, "sessionReady=true", commands]
        .map(|line| format!("INSTRUMENTATION_STATUS: {line}\n"));
    status.concat() + "INSTRUMENTATION_STATUS_CODE: 2\n"
}

/// One request a connection: `VERB ID [base64 JSON]`.
pub async fn agent_device(
    phone: &Phone,
    stream: impl Duplex,
    stop: &CancellationToken,
) -> io::Result<()> {
    let (mut stream, mut line) = (BufReader::new(stream), String::new());
    stream.read_line(&mut line).await?;
    phone.receive(format!("agent-device {}", line.trim())).await;
    let mut words = line.split_whitespace();
    let [verb, id, payload] = [(); 3].map(|()| words.next().unwrap_or_default());
    let reply = answer(&mut phone.os(), verb, payload);
    let reply = reply.map_or("ok=false\n\n".to_owned(), |rest| format!("ok=true\n{rest}"));
    stream.write_all(format!("{PROTOCOL}\nrequestId={id}\n{reply}").as_bytes()).await?;
    if verb == "quit" {
        stop.cancel();
    }
    Ok(())
}

/// The further header lines, a blank line, and the body.
fn answer(os: &mut Os, verb: &str, payload: &str) -> Option<String> {
    let window = os.window();
    Some(match verb {
        "quit" => "\n".into(),
        "focus" => format!("focusedPackage={}\nwindowType=1\n\n", window.package),
        "input" => {
            let input: Value =
                serde_json::from_slice(&BASE64_STANDARD.decode(payload).ok()?).ok()?;
            os.tap((input["x"].as_f64()? as i32, input["y"].as_f64()? as i32));
            if input["kind"] == "fill" {
                let field = os.focused()?;
                os.set_text(&field, input["text"].as_str()?);
            }
            "\n".into()
        }
        _ if verb.starts_with("snapshot") => {
            let xml = xml::dump(&window, os.rotation(), &|view, _| {
                vec![("hint", view.hint.clone()), ("hint-showing", view.showing_hint.to_string())]
            });
            format!("outputFormat=uiautomator-xml\nbyteLength={}\n\n{xml}", xml.len())
        }
        _ => return None,
    })
}
