//! Appium with its XCUITest driver, for one session at a time.  It finds no elements.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Weak,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use mobiloop_screen::{AxeTree, Screen};
use mobiloop_simulator::Input;
use serde_json::{Value, json};

use crate::{Machine, UDID, tree};

const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

/// A failure is WebDriver's name for it.
type Answer<T = Value> = Result<T, &'static str>;

/// Ends at a connection that asks nothing.
pub fn serve(listener: &TcpListener, machine: &Weak<Machine>) {
    for mut stream in listener.incoming().flatten() {
        let Some(((line, body), machine)) = request(&stream).zip(machine.upgrade()) else { return };
        machine.state().calls.push(format!("appium {line} {body}"));
        let words: Vec<_> = line.split([' ', '/']).filter(|word| !word.is_empty()).collect();
        let (status, value) = match answer(&machine, &words, &body) {
            Ok(value) => (200, value),
            Err(error) => (404, json!({"error": error, "message": error})),
        };
        let body = json!({ "value": value }).to_string();
        let _ = write!(
            stream,
            "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
    }
}

fn request(stream: &TcpStream) -> Option<(String, Value)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    Some((head.first()?.rsplit_once(' ')?.0.to_owned(), body))
}

fn source(machine: &Machine) -> Answer<String> {
    let described = tree::describe(machine.phone()).map_err(|_| "unknown error")?;
    let tree = AxeTree::parse(&described.to_string()).unwrap();
    let running = machine.phone().running().into_iter().find(|(pid, _)| Some(*pid) == tree.pid());
    Ok(tree.to_xml(Some(&running.map_or("com.apple.springboard".into(), |(_, app)| app))))
}

fn answer(machine: &Machine, words: &[&str], body: &Value) -> Answer {
    let phone = machine.phone();
    let screen = || source(machine).map(|xml| Screen::parse(&xml).unwrap());
    let pixel = |x: &Value, y: &Value| {
        [x, y].map(|points| (points.as_f64().unwrap() * tree::SCALE) as i32).into()
    };
    let (method, route) = match words {
        ["POST", "session"] => return create(machine, &body["capabilities"]["alwaysMatch"]),
        [method, "session", "ios-1", route @ ..] => (*method, route),
        _ => return Err("invalid session id"),
    };
    match (method, route) {
        ("DELETE", []) | ("GET", ["timeouts"]) => {}
        ("GET", ["source"]) => return Ok(source(machine)?.into()),
        ("GET", ["screenshot"]) => return Ok(BASE64_STANDARD.encode(phone.screenshot()).into()),
        ("GET", ["element", "active"]) if phone.is_keyboard_shown() => {
            return Ok(json!({ELEMENT_KEY: "active"}));
        }
        ("GET", ["element", "active"]) => return Err("no such element"),
        ("POST", ["element", "active", "value"]) => {
            phone.send(Input::Text(body["text"].as_str().unwrap().into()))
        }
        ("POST", ["element", "active", "clear"]) => {
            phone.send(Input::SelectAll);
            phone.send(Input::Key("DEL"));
        }
        ("POST", ["actions"]) => {
            let steps = body["actions"][0]["actions"].as_array().unwrap();
            let mut moves = steps
                .iter()
                .filter(|step| step["type"] == "pointerMove")
                .map(|step| pixel(&step["x"], &step["y"]));
            let time = Duration::from_millis(
                steps.iter().filter_map(|step| step["duration"].as_u64()).sum(),
            );
            let from = moves.next().unwrap();
            phone.send(Input::Stroke { from, to: moves.next().unwrap_or(from), time });
        }
        ("POST", ["rotation"]) => {
            drop(machine.state().settings.insert("rotation".into(), body["z"].to_string()))
        }
        ("POST", ["execute", "sync"]) => {
            match (body["script"].as_str().unwrap(), body["args"][0]["bundleId"].as_str()) {
                ("mobile: isKeyboardShown", _) => return Ok(screen()?.keyboard.is_some().into()),
                ("mobile: hideKeyboard", _) => phone.send(Input::HideKeyboard),
                ("mobile: activateApp", Some(app)) => {
                    phone.launch(app).map_err(|_| "unknown error")?
                }
                ("mobile: terminateApp", Some(app)) => phone.stop(app),
                _ => return Err("unknown method"),
            }
        }
        _ => return Err("unknown command"),
    }
    Ok(Value::Null)
}

fn create(machine: &Machine, wanted: &Value) -> Answer {
    if wanted["platformName"] != "iOS"
        || wanted["appium:automationName"] != "XCUITest"
        || wanted["appium:udid"] != UDID
    {
        return Err("session not created");
    }
    if let Some(app) = wanted["appium:bundleId"].as_str() {
        machine.phone().launch(app).map_err(|_| "session not created")?;
    }
    let granted =
        json!({"platformName": "iOS", "udid": UDID, "bundleId": wanted["appium:bundleId"]});
    Ok(json!({"sessionId": "ios-1", "capabilities": granted}))
}
