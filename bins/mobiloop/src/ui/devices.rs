//! Choosing a device, describing it, and driving several at once.

use futures_util::future::join_all;
use mobiloop_outcome::{Code, Error, Result};
use serde_json::{Value, json};

use super::actions::Action;
use super::options::{Answer, Shared};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Use {
    /// By default the only one that is ready
    serial: Option<String>,
    /// Forget the remembered device
    #[arg(long, conflicts_with = "serial")]
    clear: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub async fn remember(session: &Session, args: Use) -> Result<u8> {
    let (arguments, text) = if args.clear {
        (json!({"clear": ["device"]}), "No device is remembered".to_owned())
    } else {
        let device =
            describe(session, &Shared { device: args.serial, ..Shared::default() }).await?;
        (json!({"device": device["serial"]}), format!("Using {}", plain(&device["serial"])))
    };
    let json = session.call("env.set_defaults", arguments).await.result?;
    Ok(Answer { text, json, exit_code: 0 }.print(args.json))
}

pub async fn info(session: &Session, shared: Shared) -> Result<u8> {
    Ok(info_of(session, &shared).await?.print(shared.json))
}

async fn info_of(session: &Session, shared: &Shared) -> Result<Answer> {
    let json = describe(session, shared).await?;
    let facts = json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let lines: Vec<_> = facts.map(|(name, value)| format!("{name}: {}", plain(value))).collect();
    Ok(Answer { text: lines.join("\n"), json, exit_code: 0 })
}

/// Its line of the device list, with what a look tells. The look also proves that it can be read.
async fn describe(session: &Session, shared: &Shared) -> Result<Value> {
    let look = session.call("ui.look", shared.with(json!({}))).await.result?;
    let is_it = |device: &Value| {
        shared
            .device
            .as_ref()
            .map_or(device["default"] == true, |serial| device["serial"] == **serial)
    };
    let mut facts = match &shared.session {
        Some(id) => json!({ "session": id }),
        None => listed(session)
            .await?
            .into_iter()
            .find(is_it)
            .unwrap_or_else(|| json!({"serial": shared.device})),
    };
    for name in ["driver", "size", "app", "interrupt"] {
        facts[name] = look[name].clone();
    }
    Ok(facts)
}

async fn listed(session: &Session) -> Result<Vec<Value>> {
    let output = session.call_quietly("ui.devices", json!({})).await.result?;
    Ok(output["devices"].as_array().cloned().unwrap_or_default())
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[derive(clap::Args)]
pub struct Fan {
    /// Serials with commas between them, or all
    #[arg(value_delimiter = ',', num_args = 1, required = true)]
    serials: Vec<String>,
    /// Print one line of JSON for each device
    #[arg(long)]
    json: bool,
    /// The verb and its arguments, after --
    #[arg(last = true, required = true)]
    verb: Vec<String>,
}

pub async fn fan(session: &Session, args: Fan) -> Result<u8> {
    let is_info = args.verb[0] == "info";
    let words =
        [&[if is_info { "look".to_owned() } else { args.verb[0].clone() }], &args.verb[1..]]
            .concat();
    let action = Action::from_words(&words)?;
    if action.shared().device.is_some()
        || action.shared().session.is_some()
        || matches!(action, Action::Screenshot { file: Some(_), .. })
    {
        return Err(Error::invalid(
            "The verb runs on each device, so it can name no device, session or output file",
        ));
    }
    let mut serials = args.serials;
    if serials == ["all"] {
        let ready = listed(session).await?.into_iter().filter(|device| device["state"] == "device");
        serials = ready.map(|device| plain(&device["serial"])).collect();
    }
    let mut named = std::collections::HashSet::new();
    serials.retain(|serial| named.insert(serial.clone()));
    if serials.is_empty() {
        return Err(Error::new(Code::DeviceUnavailable, "No device is ready"));
    }
    let on_device = async |serial: &String| {
        let mut action = action.clone();
        action.shared_mut().device = Some(serial.clone());
        let ended = if is_info {
            info_of(session, action.shared()).await
        } else {
            action.perform(session).await
        };
        let mut answer = ended.unwrap_or_else(Answer::from);
        answer.json["device"] = serial.as_str().into();
        answer.text = answer
            .text
            .lines()
            .map(|line| format!("{serial}: {line}"))
            .collect::<Vec<_>>()
            .join("\n");
        answer
    };
    let answers = join_all(serials.iter().map(on_device)).await;
    let codes: Vec<u8> =
        answers.iter().map(|answer| answer.print(args.json || action.shared().json)).collect();
    Ok(codes.into_iter().find(|&code| code != 0).unwrap_or(0))
}
