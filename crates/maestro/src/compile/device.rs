//! Commands for the app and the device.

use super::{Context, Names};
use crate::fields::Fields;
use crate::problem::{Checked, Problem};
use crate::yaml::{Content, Node};
use crate::{Action, Extra, Launch};

pub const NAMES: Names = &[
    ("launchApp", Some("appId")),
    ("stopApp", Some("appId")),
    ("killApp", Some("appId")),
    ("clearState", Some("appId")),
    ("clearKeychain", None),
    ("setPermissions", None),
    ("openLink", Some("link")),
    ("setLocation", None),
    ("travel", None),
    ("setOrientation", Some("orientation")),
    ("setAirplaneMode", Some("value")),
    ("toggleAirplaneMode", None),
    ("setDarkMode", Some("value")),
    ("toggleDarkMode", None),
    ("assertDarkMode", None),
    ("assertLightMode", None),
    ("addMedia", Some("files")),
    ("startRecording", Some("path")),
    ("stopRecording", None),
];

/// Each with its name in `device.configure`.
const ORIENTATIONS: [(&str, &str); 4] = [
    ("PORTRAIT", "portrait"),
    ("LANDSCAPE_LEFT", "landscape"),
    ("LANDSCAPE_RIGHT", "reverse_landscape"),
    ("UPSIDE_DOWN", "reverse_portrait"),
];

/// Maestro's names for groups of Android's permissions.
const PERMISSIONS: [(&str, &[&str]); 11] = [
    ("bluetooth", &["BLUETOOTH_CONNECT", "BLUETOOTH_SCAN"]),
    ("calendar", &["READ_CALENDAR", "WRITE_CALENDAR"]),
    ("camera", &["CAMERA"]),
    ("contacts", &["READ_CONTACTS", "WRITE_CONTACTS"]),
    ("location", &["ACCESS_COARSE_LOCATION", "ACCESS_FINE_LOCATION"]),
    (
        "medialibrary",
        &[
            "READ_EXTERNAL_STORAGE",
            "READ_MEDIA_AUDIO",
            "READ_MEDIA_IMAGES",
            "READ_MEDIA_VIDEO",
            "WRITE_EXTERNAL_STORAGE",
        ],
    ),
    ("microphone", &["RECORD_AUDIO"]),
    ("notifications", &["POST_NOTIFICATIONS"]),
    ("phone", &["ANSWER_PHONE_CALLS", "CALL_PHONE"]),
    ("sms", &["READ_SMS", "RECEIVE_SMS", "SEND_SMS"]),
    ("storage", &["READ_EXTERNAL_STORAGE", "WRITE_EXTERNAL_STORAGE"]),
];

const WALKING_SPEED: f64 = 4.0;

pub fn action(fields: &mut Fields, context: &Context) -> Checked<Action> {
    Ok(match fields.name {
        "launchApp" => Action::Launch(launch(fields, context)?),
        "stopApp" => Action::Stop(app(fields, context)?),
        "killApp" => Action::Kill(app(fields, context)?),
        "clearState" => Action::ClearState(app(fields, context)?),
        "clearKeychain" => Action::ClearKeychain,
        "setPermissions" => {
            let named = fields.required("permissions")?;
            Action::Permit { permissions: permissions(named, context)?, app: app(fields, context)? }
        }
        "openLink" => {
            fields.ignore(&["autoVerify"]);
            Action::OpenLink {
                link: fields.required_text("link")?,
                in_browser: fields.flag("browser")?.unwrap_or(false),
            }
        }
        "setLocation" => {
            let mut degrees = |key, most| {
                fields.required(key)?;
                Ok(fields
                    .parsed(key, &format!("degrees within ±{most}"), |text| degrees(text, most))?
                    .unwrap_or(0.0))
            };
            Action::Travel {
                points: vec![(degrees("latitude", 90.0)?, degrees("longitude", 180.0)?)],
                speed: WALKING_SPEED,
            }
        }
        "travel" => travel(fields)?,
        "setOrientation" => {
            fields.required("orientation")?;
            Action::Orient(
                fields.choice("orientation", &ORIENTATIONS)?.unwrap_or_default().to_owned(),
            )
        }
        "setAirplaneMode" => Action::AirplaneMode(switch(fields)?),
        "toggleAirplaneMode" => Action::AirplaneMode(None),
        "setDarkMode" => Action::DarkMode(switch(fields)?),
        "toggleDarkMode" => Action::DarkMode(None),
        "assertDarkMode" => Action::ExpectDarkMode(true),
        "assertLightMode" => Action::ExpectDarkMode(false),
        "addMedia" => {
            let path = |file| {
                context.scope.parsed(file, "Each file", "a path", |name| Some(context.beside(name)))
            };
            let files =
                fields.required("files")?.items().iter().filter_map(|file| path(file).transpose());
            Action::AddMedia(files.collect::<Checked<_>>()?)
        }
        "startRecording" => fields.required_text("path").map(|_| Action::StartRecording)?,
        _ => Action::StopRecording,
    })
}

fn app(fields: &mut Fields, context: &Context) -> Checked<String> {
    if let Some(url) = fields.node("url") {
        return Err(Problem::refused(url.line, "url", "for a web flow"));
    }
    let id = |id: &str| {
        (!id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)))
            .then(|| id.to_owned())
    };
    let named = fields.node("appId").unwrap_or(context.app);
    Ok(context.scope.parsed(named, "appId", "an application id", id)?.unwrap_or_default())
}

fn launch(fields: &mut Fields, context: &Context) -> Checked<Launch> {
    let named = fields.node("permissions").map(|named| permissions(named, context)).transpose()?;
    let mut extras = Vec::new();
    for (name, node) in
        fields.node("arguments").map_or(Ok(&[][..]), |node| node.entries("arguments"))?
    {
        let text = context
            .scope
            .parsed(node, name, "a fixed text", |text| Some(text.to_owned()))?
            .unwrap_or_default();
        let is_bare = matches!(&node.content, Content::Scalar { text: written, is_quoted: false } if **written == text);
        let decimal =
            || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Extra::Decimal);
        let typed = text
            .parse()
            .map(Extra::Flag)
            .ok()
            .or(text.parse().map(Extra::Whole).ok())
            .or_else(decimal);
        extras.push((name.to_string(), typed.filter(|_| is_bare).unwrap_or(Extra::Text(text))));
    }
    Ok(Launch {
        app: app(fields, context)?,
        stop_first: fields.flag("stopApp")?.unwrap_or(true),
        clear_state: fields.flag("clearState")?.unwrap_or(false),
        clear_keychain: fields.flag("clearKeychain")?.unwrap_or(false),
        permissions: named.unwrap_or_else(|| vec![("all".to_owned(), true)]),
        extras,
    })
}

fn permissions(named: &Node, context: &Context) -> Checked<Vec<(String, bool)>> {
    let mut permissions = Vec::new();
    for (name, node) in named.entries("permissions")? {
        // iOS has further values, all of which deny on Android.
        let allowed = context
            .scope
            .parsed(node, name, "allow, deny or unset", |value| Some(value == "allow"))?;
        let names = match PERMISSIONS.iter().find(|(group, _)| *group == &**name) {
            Some((_, names)) => {
                names.iter().map(|name| format!("android.permission.{name}")).collect()
            }
            None => vec![name.to_string()],
        };
        permissions.extend(names.into_iter().map(|name| (name, allowed.unwrap_or(false))));
    }
    permissions.sort_by_key(|(name, _)| name != "all");
    Ok(permissions)
}

fn switch(fields: &mut Fields) -> Checked<Option<bool>> {
    fields.required("value")?;
    fields.choice("value", &[("enabled", true), ("disabled", false)])
}

fn degrees(text: &str, most: f64) -> Option<f64> {
    text.trim().parse().ok().filter(|degrees: &f64| degrees.abs() <= most)
}

fn travel(fields: &mut Fields) -> Checked<Action> {
    let point = |text: &str| {
        text.split_once(',')
            .and_then(|(north, east)| degrees(north, 90.0).zip(degrees(east, 180.0)))
    };
    let points = fields.required("points")?.items().iter();
    let points = points.filter_map(|node| {
        fields.scope.parsed(node, "Each point", "latitude,longitude", point).transpose()
    });
    let points = points.collect::<Checked<_>>()?;
    let positive =
        |text: &str| text.parse().ok().filter(|speed: &f64| speed.is_normal() && *speed > 0.0);
    Ok(Action::Travel {
        points,
        speed: fields.parsed("speed", "metres a second", positive)?.unwrap_or(WALKING_SPEED),
    })
}
