//! Appium's UiAutomator2 server: sessions and the routes that concern the whole device.

mod elements;
mod find;
mod gestures;

use std::io;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use super::http::{Connection, Request};
use crate::{
    Phone,
    os::{Os, keys, spend},
    view::{layout, xml},
    wire::Duplex,
};

pub const PACKAGE: &str = "io.appium.uiautomator2.server";
pub const SOCKET: &str = "tcp:6790";

#[derive(Default)]
pub struct Session {
    id: String,
    settings: Map<String, Value>,
    /// The keys of the views that were found; an element's id holds its index.
    found: Vec<String>,
}

/// A W3C error and its message.
struct Failure(&'static str, String);

type Reply = Result<Value, Failure>;

impl Failure {
    fn status(&self) -> u16 {
        match self.0 {
            "invalid argument" | "invalid selector" | "invalid element state" => 400,
            "unknown error" => 500,
            _ => 404,
        }
    }
}

pub async fn serve(phone: &Phone, stream: impl Duplex, stop: &CancellationToken) -> io::Result<()> {
    let mut connection = Connection::new(stream);
    while let Some(request) = stop.run_until_cancelled(connection.request()).await {
        let request = request?;
        phone.lag().await;
        let path: Vec<&str> = request.path.split('/').skip(1).collect();
        let route = path.get(2..).filter(|route| !route.is_empty()).unwrap_or(&path).join("/");
        phone.receive(format!("{} {route} {}", request.method, request.body)).await;
        let reply = respond(&mut phone.os(), &request, &path);
        let (status, value) = match reply {
            Ok(value) => (200, value),
            Err(failure) => (
                failure.status(),
                json!({"error": failure.0, "message": failure.1, "stacktrace": ""}),
            ),
        };
        let id = phone.os().appium.as_ref().map(|session| session.id.clone());
        connection.reply(status, &json!({"sessionId": id, "value": value})).await?;
        if request.method == "DELETE" && status == 200 {
            stop.cancel();
        }
    }
    Ok(())
}

fn respond(os: &mut Os, request: &Request, path: &[&str]) -> Reply {
    match (request.method.as_str(), path) {
        ("GET", ["status"]) => {
            Ok(json!({"ready": true, "message": "UiAutomator2 Server is ready to accept commands"}))
        }
        ("GET", ["sessions"]) => {
            Ok(os.appium.iter().map(|session| json!({"id": session.id})).collect())
        }
        ("POST", ["session"]) => {
            let id = uuid(fastrand::u64(..1 << 48));
            os.appium = Some(Session { id: id.clone(), ..Session::default() });
            Ok(json!({"sessionId": id, "capabilities": request.body["capabilities"]}))
        }
        (method, ["session", id, route @ ..]) => {
            let Some(mut session) = os.appium.take_if(|session| session.id == *id) else {
                return Err(Failure(
                    "invalid session id",
                    format!("The session identified by {id} is not known"),
                ));
            };
            if method == "DELETE" {
                return Ok(Value::Null);
            }
            let reply = session.route(os, method, route, &request.body);
            os.appium = Some(session);
            reply.unwrap_or_else(|| Err(unknown(os, request)))
        }
        _ => Err(unknown(os, request)),
    }
}

fn unknown(os: &mut Os, Request { method, path, .. }: &Request) -> Failure {
    os.unknown_commands.push(format!("{method} {path}"));
    Failure("unknown command", "The requested resource could not be found".into())
}

fn uuid(number: u64) -> String {
    format!("00000000-0000-4000-8000-{number:012x}")
}

impl Session {
    fn route(&mut self, os: &mut Os, method: &str, route: &[&str], body: &Value) -> Option<Reply> {
        let display = os.display();
        let orientation =
            |os: &Os| json!(if os.rotation() % 2 == 1 { "LANDSCAPE" } else { "PORTRAIT" });
        Some(Ok(match (method, route) {
            (_, ["element" | "elements", ..] | ["keys"]) => {
                return self.elements(os, method, route, body);
            }
            ("POST", ["actions"]) => return Some(self.actions(os, body)),
            ("POST", ["appium", "gestures", name]) => return self.gesture(os, name, body),
            ("GET", ["source"]) => return Some(source(os).map(Value::from)),
            ("GET", ["screenshot"]) => BASE64_STANDARD.encode(os.scene().png()).into(),
            ("GET", ["window", .., "size" | "rect"]) => {
                json!({"width": display.width(), "height": display.height()})
            }
            ("GET", ["appium", "device", "pixel_ratio"]) => json!(2.625),
            ("GET", ["appium", "device", "system_bars"]) => {
                json!({"statusBar": layout::STATUS_BAR})
            }
            ("GET", ["appium", "device", "info"]) => json!({
                "apiVersion": os.property("ro.build.version.sdk"),
                "platformVersion": os.property("ro.build.version.release"),
                "manufacturer": os.property("ro.product.manufacturer"),
                "brand": os.property("ro.product.brand"),
                "model": os.property("ro.product.model"),
                "realDisplaySize": os.physical_size(),
                "displayDensity": 420,
            }),
            ("GET", ["appium", "settings"]) => self.settings.clone().into(),
            ("POST", ["appium", "settings"]) => {
                self.settings.extend(body["settings"].as_object()?.clone());
                Value::Null
            }
            ("GET", ["orientation"]) => orientation(os),
            ("POST", ["orientation"]) => {
                let turns =
                    u8::from(body["orientation"].as_str()?.eq_ignore_ascii_case("landscape"));
                os.lock_rotation(turns);
                orientation(os)
            }
            ("POST", ["appium", "device", "get_clipboard"]) => {
                BASE64_STANDARD.encode(&os.clipboard).into()
            }
            ("POST", ["appium", "device", "set_clipboard"]) => {
                os.clipboard =
                    String::from_utf8(BASE64_STANDARD.decode(body["content"].as_str()?).ok()?)
                        .ok()?;
                Value::Null
            }
            ("POST", ["back"]) => press(os, keys::BACK),
            ("POST", ["appium", "device", "perform_editor_action"]) => press(os, keys::ENTER),
            ("POST", ["appium", "device", "press_keycode" | "long_press_keycode"]) => {
                press(os, body["keycode"].as_u64()? as u32)
            }
            _ => return None,
        }))
    }
}

fn press(os: &mut Os, code: u32) -> Value {
    os.key(code);
    Value::Null
}

fn source(os: &mut Os) -> Result<String, Failure> {
    if spend(&mut os.troubles.restless_dumps) || spend(&mut os.troubles.rootless_dumps) {
        let message = "Timed out after 10000ms waiting for the root AccessibilityNodeInfo in the active window";
        return Err(Failure("unknown error", message.into()));
    }
    Ok(xml::page_source(&os.window(), os.toast_view().as_ref(), os.rotation(), os.display()))
}
