//! The phone's views as `axe describe-ui` would give them: in points, and with no focus.

use mobiloop_simulator::Phone;
use serde_json::{Value, json};

use crate::process::Exit;

pub const SCALE: f64 = 3.0;
pub const SPRINGBOARD_PID: u32 = 41;
const SCREEN: [f64; 4] = [0.0, 0.0, 360.0, 800.0];

pub fn describe(phone: &Phone) -> Exit<Value> {
    let Some(window) = phone.views() else {
        return Ok(json!([node("Application", "", [0.0; 4], Vec::new())]));
    };
    let package = window["package"].as_str().unwrap_or_default();
    if package == "android" {
        return Err((1, "Error: The application did not answer the accessibility request.".into()));
    }
    let is_prompt = package.contains("permissioncontroller");
    let mut content = element(&window["root"]);
    if is_prompt || window.to_string().contains("\"alertTitle\"") {
        content["type"] = if is_prompt { "Sheet" } else { "Alert" }.into();
    }
    let mut children = vec![content];
    children.extend(window["keyboard"][1].as_f64().into_iter().flat_map(|top| keys(top / SCALE)));
    let running = phone.running().into_iter().find(|(_, app)| app == package);
    let mut root =
        node("Application", if running.is_some() { "Sample" } else { " " }, SCREEN, children);
    root["pid"] = running.map_or(SPRINGBOARD_PID, |(pid, _)| pid).into();
    Ok(json!([root]))
}

fn element(view: &Value) -> Value {
    let text = |name: &str| view[name].as_str().unwrap_or_default();
    let children: Vec<_> = view["children"].as_array().into_iter().flatten().map(element).collect();
    let [left, top, right, bottom] =
        [0, 1, 2, 3].map(|edge| view["bounds"][edge].as_f64().unwrap() / SCALE);
    let kind = match text("class").rsplit('.').next().unwrap_or_default() {
        "EditText" => "TextField",
        "CheckBox" | "Switch" => "CheckBox",
        _ if view["scrollable"] == true => "ScrollArea",
        _ if view["clickable"] == true && !children.is_empty() => "Cell",
        _ if view["clickable"] == true => "Button",
        "Button" => "Button",
        "TextView" => "StaticText",
        "ImageView" => "Image",
        _ => "Group",
    };
    let is_captioned = kind != "TextField" && text("description").is_empty();
    let label = match text(if is_captioned { "text" } else { "description" }) {
        "While using the app" => "Allow While Using App",
        "Only this time" => "Allow Once",
        "Don’t allow" => "Don’t Allow",
        label => label,
    };
    let mut element = node(kind, label, [left, top, right - left, bottom - top], children);
    element["enabled"] = view["enabled"].clone();
    // The system's dialogs have no identifiers.
    let is_systems = ["permission_", "button1", "button2", "alertTitle"]
        .iter()
        .any(|id| text("id").starts_with(id));
    element["AXUniqueId"] = json!(Some(text("id")).filter(|id| !id.is_empty() && !is_systems));
    match kind {
        "TextField" => element["AXValue"] = text("text").into(),
        "CheckBox" => element["AXValue"] = u8::from(view["checked"] == true).into(),
        _ => {}
    }
    if view["password"] == true {
        element["subrole"] = "AXSecureTextField".into();
    }
    element
}

fn keys(top: f64) -> impl Iterator<Item = Value> {
    "Q W E R T Y U I O P shift space delete".split(' ').zip(0..).map(
        move |(label, place): (_, u8)| {
            let frame =
                [f64::from(place % 10) * 36.0, top + f64::from(place / 10) * 54.0, 36.0, 54.0];
            let mut key = node("Button", label, frame, Vec::new());
            key["AXUniqueId"] = json!(Some(label).filter(|label| label.len() > 1));
            key
        },
    )
}

fn node(kind: &str, label: &str, [x, y, width, height]: [f64; 4], children: Vec<Value>) -> Value {
    json!({
        "AXFrame": format!("{{{{{x}, {y}}}, {{{width}, {height}}}}}"),
        "AXLabel": Some(label).filter(|label| !label.is_empty()), "AXUniqueId": null, "AXValue": null,
        "children": children, "content_required": false, "custom_actions": [], "enabled": true,
        "frame": {"height": height, "width": width, "x": x, "y": y}, "help": null,
        "role": format!("AX{kind}"), "subrole": null, "title": null, "traits": [], "type": kind,
    })
}
