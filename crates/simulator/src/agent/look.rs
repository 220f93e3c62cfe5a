//! The windows and their nodes, and the count of events that tells when they changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::{
    os::{Os, spend},
    view::{Rect, Shape, View, Window},
};

const APP: u32 = 1;
const KEYBOARD: u32 = 2;
const SYSTEM: u32 = 3;
const STATUS_BAR_HEIGHT: i32 = 63;

pub fn look(os: &mut Os, types: u32) -> Vec<u8> {
    let (window, display) = (os.window(), os.display());
    let mut nodes = nodes(&window);
    let events = count(os, &nodes);
    if types != 0 && spend(&mut os.troubles.rootless_dumps) {
        nodes = "[]".into();
    }
    let head = |kind: u32, focused: bool, area: Rect| {
        format!(r#"{{"type":{kind},"focused":{focused},"bounds":{:?}"#, edges(area))
    };
    let mut windows = head(SYSTEM, false, Rect { bottom: STATUS_BAR_HEIGHT, ..display }) + "},";
    if let Some(keyboard) = os.keyboard() {
        windows += &(head(KEYBOARD, false, keyboard) + "},");
    }
    // Every window here is modal, and Android lists none behind one that is.
    windows +=
        &head(if window.package == "android" { SYSTEM } else { APP }, true, window.root.bounds);
    if types != 0 {
        windows.extend([r#","nodes":"#, &nodes]);
    }
    let toast = os.toast.as_ref().map_or(Value::Null, |(text, shown)| {
        json!({"text": text, "package": window.package, "ageMs": shown.elapsed().as_millis()})
    });
    let (width, height, rotation) = (display.width(), display.height(), os.rotation());
    format!(
        r#"{{"events":{events},"width":{width},"height":{height},"rotation":{rotation},"windows":[{windows}}}],"torn":false,"toast":{toast}}}"#
    )
    .into()
}

/// The screen is worked out on demand and sends nothing, so a difference counts as an event.
pub fn events(os: &mut Os) -> u64 {
    let nodes = nodes(&os.window());
    count(os, &nodes)
}

fn count(os: &mut Os, nodes: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (nodes, os.keyboard_shown, &os.toast).hash(&mut hasher);
    let now = hasher.finish();
    os.agent.events += u64::from(std::mem::replace(&mut os.agent.counted, now) != now);
    os.agent.events
}

fn nodes(window: &Window) -> String {
    let mut rows = Vec::new();
    let mut pending = vec![(0, &window.root)];
    while let Some((depth, view)) = pending.pop() {
        let View { class, id, text, description, hint, .. } = view;
        let package = &window.package;
        rows.push((
            depth,
            flags(view),
            edges(view.bounds),
            class,
            package,
            id,
            text,
            description,
            hint,
            "",
        ));
        pending.extend(view.children.iter().rev().map(|child| (depth + 1, child)));
    }
    serde_json::to_string(&rows).expect("tuples always serialize")
}

fn flags(view: &View) -> u32 {
    let flags = [
        view.checkable,
        view.checked,
        view.clickable,
        view.enabled,
        view.focusable,
        view.focused,
        view.scrollable,
        view.long_clickable,
        view.password,
        view.selected,
        true,
        view.shape == Shape::Field,
        view.showing_hint
            || !view.hint.is_empty() && view.origin.is_none() && view.text == view.hint,
    ];
    flags.iter().enumerate().map(|(bit, is_set)| u32::from(*is_set) << bit).sum()
}

fn edges(area: Rect) -> [i32; 4] {
    [area.left, area.top, area.right, area.bottom]
}
