use std::time::Duration;

use mobiloop_driver::{
    Gesture, Key,
    locate::{self, Entry, Locator, MatchMode, ReadBack, Strategy, TextMatch},
};
use mobiloop_outcome::{Error, Result};
use mobiloop_screen::Point;
use mobiloop_tool::{Call, Effects, Tool, number, yes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FromSession, OnSession, drives};

const TAPS: Effects = drives("Taps in an app, which may change its data.");

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("appium.tap_by_text", "Waits for a text, and taps it.", TAPS, tap_by_text)
            .about(&["text"]),
        Tool::new(
            "appium.tap_by_accessibility_id",
            "Taps by accessibility id.",
            TAPS,
            tap_by_accessibility_id,
        )
        .about(&["accessibilityId"]),
        Tool::new("appium.tap_by_resource_id", "Taps by resource id.", TAPS, tap_by_resource_id)
            .about(&["resourceId"]),
        Tool::new(
            "appium.tap_coordinates",
            "Taps a point.",
            TAPS.interactive_only(),
            tap_coordinates,
        )
        .about(&["x", "y"]),
        Tool::new(
            "appium.type_text",
            "Types into a field and reads it back. An empty text clears it.",
            drives("Types into an app."),
            type_text,
        )
        .about(&["locator"]),
        Tool::new(
            "appium.hide_keyboard",
            "Hides the keyboard.",
            drives("Hides the keyboard."),
            hide_keyboard,
        ),
        Tool::new("appium.swipe", "Swipes between two points.", drives("Swipes in an app."), swipe),
        Tool::new("appium.go_back", "Presses Back.", drives("Navigates in an app."), go_back),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct With<T> {
    #[serde(flatten)]
    on: OnSession,
    #[serde(flatten)]
    what: T,
}

#[derive(Serialize, JsonSchema)]
struct Tapped<T> {
    tapped: bool,
    #[serde(flatten)]
    what: T,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ByText {
    text: String,
    #[serde(default)]
    match_mode: MatchMode,
    #[serde(default = "number::<10_000>")]
    #[schemars(range(min = 0, max = 600_000))]
    timeout_ms: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TextTarget {
    text: String,
    match_mode: MatchMode,
    target: TextMatch,
}

async fn tap_by_text(
    call: Call,
    With { on, what }: With<ByText>,
) -> Result<FromSession<Tapped<TextTarget>>> {
    let ByText { text, match_mode, timeout_ms } = what;
    if text.trim().is_empty() {
        return Err(Error::invalid("Missing required string: text"));
    }
    let device = on.control(&call).await?;
    let target =
        locate::tap_text(&device, &text, match_mode, Duration::from_millis(timeout_ms)).await?;
    on.reply(&call, Tapped { tapped: true, what: TextTarget { text, match_mode, target } })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ByAccessibilityId {
    accessibility_id: String,
}

async fn tap_by_accessibility_id(
    call: Call,
    With { on, what }: With<ByAccessibilityId>,
) -> Result<FromSession<Tapped<ByAccessibilityId>>> {
    let locator =
        Locator { strategy: Strategy::AccessibilityId, value: what.accessibility_id.clone() };
    locate::tap(&on.control(&call).await?, &locator).await?;
    on.reply(&call, Tapped { tapped: true, what })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ByResourceId {
    resource_id: String,
}

async fn tap_by_resource_id(
    call: Call,
    With { on, what }: With<ByResourceId>,
) -> Result<FromSession<Tapped<ByResourceId>>> {
    let locator = Locator { strategy: Strategy::Id, value: what.resource_id.clone() };
    locate::tap(&on.control(&call).await?, &locator).await?;
    on.reply(&call, Tapped { tapped: true, what })
}

async fn tap_coordinates(
    call: Call,
    With { on, what }: With<Point>,
) -> Result<FromSession<Tapped<Point>>> {
    on.control(&call).await?.touch(Gesture::Tap(what)).await?;
    on.reply(&call, Tapped { tapped: true, what })
}

/// All three deliver the text exactly, in the same way.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum TypingMode {
    #[default]
    SendKeys,
    SetValue,
    AdbKeyboard,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Typing {
    locator: Locator,
    #[serde(default = "yes")]
    clear_first: bool,
    #[serde(default)]
    mode: TypingMode,
}

#[derive(Deserialize, JsonSchema)]
struct TypeInput {
    #[schemars(length(min = 0))]
    text: String,
    #[serde(flatten)]
    typing: Typing,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Typed {
    typed: bool,
    read_back: ReadBack,
    #[serde(flatten)]
    typing: Typing,
}

async fn type_text(call: Call, With { on, what }: With<TypeInput>) -> Result<FromSession<Typed>> {
    let TypeInput { text, typing } = what;
    let entry = if typing.clear_first { Entry::Replace } else { Entry::Append };
    let read_back = locate::fill(&on.control(&call).await?, &typing.locator, &text, entry).await?;
    on.reply(&call, Typed { typed: true, read_back, typing })
}

#[derive(Serialize, JsonSchema)]
struct Hidden {
    hidden: bool,
    changed: bool,
}

async fn hide_keyboard(call: Call, on: OnSession) -> Result<FromSession<Hidden>> {
    let changed = on.control(&call).await?.hide_keyboard().await?;
    on.reply(&call, Hidden { hidden: true, changed })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Stroke {
    start_x: i32,
    start_y: i32,
    end_x: i32,
    end_y: i32,
    #[serde(default = "number::<500>")]
    #[schemars(range(min = 1, max = 60_000))]
    duration_ms: u64,
}

#[derive(Serialize, JsonSchema)]
struct Swiped {
    swiped: bool,
    #[serde(flatten)]
    stroke: Stroke,
}

async fn swipe(call: Call, With { on, what: stroke }: With<Stroke>) -> Result<FromSession<Swiped>> {
    let gesture = Gesture::Swipe {
        from: Point { x: stroke.start_x, y: stroke.start_y },
        to: Point { x: stroke.end_x, y: stroke.end_y },
        duration: Duration::from_millis(stroke.duration_ms),
    };
    on.control(&call).await?.touch(gesture).await?;
    on.reply(&call, Swiped { swiped: true, stroke })
}

#[derive(Serialize, JsonSchema)]
struct WentBack {
    back: bool,
}

async fn go_back(call: Call, on: OnSession) -> Result<FromSession<WentBack>> {
    on.control(&call).await?.press(Key::Back).await?;
    on.reply(&call, WentBack { back: true })
}
