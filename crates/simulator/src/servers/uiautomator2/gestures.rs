//! W3C actions and the server's own gestures.

use std::time::Duration;

use serde_json::Value;

use super::{Failure, Reply, Session, elements::ELEMENT};
use crate::{
    os::{Os, keys},
    view::Rect,
};

/// Held this long before it moves, a finger drags rather than swipes.
const HOLD: Duration = Duration::from_millis(500);

fn number(value: &Value) -> i32 {
    value.as_f64().unwrap_or_default() as i32
}

fn point(value: &Value) -> (i32, i32) {
    (number(&value["x"]), number(&value["y"]))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Session {
    fn origin(&self, os: &mut Os, origin: &Value) -> Result<Option<Rect>, Failure> {
        let id = origin[ELEMENT].as_str().or(origin["ELEMENT"].as_str());
        id.map(|id| self.view(os, id).map(|view| view.bounds)).transpose()
    }

    pub(super) fn actions(&self, os: &mut Os, body: &Value) -> Reply {
        for source in items(&body["actions"]) {
            let (mut at, mut down, mut time, mut held) =
                ((0, 0), None, Duration::ZERO, Duration::ZERO);
            for action in items(&source["actions"]) {
                time += Duration::from_millis(number(&action["duration"]).unsigned_abs().into());
                match action["type"].as_str().unwrap_or_default() {
                    "pointerMove" => {
                        let base = if action["origin"] == "pointer" { at } else { (0, 0) };
                        let base = self.origin(os, &action["origin"])?.map_or(base, Rect::center);
                        let (x, y) = point(action);
                        at = (x.saturating_add(base.0), y.saturating_add(base.1));
                    }
                    "pointerDown" => {
                        (down, time, held) = (Some(at), Duration::ZERO, Duration::ZERO)
                    }
                    "pause" if down == Some(at) => held = time,
                    "pointerUp" => match down.take() {
                        Some(from) if from != at && held >= HOLD => os.drag(from, at),
                        Some(from) => os.stroke(from, at, time),
                        None => {}
                    },
                    "keyDown" => match action["value"].as_str().unwrap_or_default() {
                        "\u{e006}" | "\u{e007}" => os.key(keys::ENTER),
                        text if text.is_ascii() => os.type_keys(text),
                        text => {
                            return Err(Failure(
                                "invalid argument",
                                format!("No key types '{text}'"),
                            ));
                        }
                    },
                    _ => {}
                }
            }
        }
        Ok(Value::Null)
    }

    pub(super) fn gesture(&self, os: &mut Os, name: &str, body: &Value) -> Option<Reply> {
        let element = match self.origin(os, &body["origin"]) {
            Ok(element) => element,
            Err(failure) => return Some(Err(failure)),
        };
        let given =
            [&body["offset"], &body["start"]].into_iter().find(|at| at.is_object()).map(point);
        let at = match (element, given) {
            (Some(bounds), Some((x, y))) => Some((bounds.left + x, bounds.top + y)),
            _ => given.or(element.map(Rect::center)),
        };
        match name {
            "click" => os.tap(at?),
            "double_click" => [at?; 2].into_iter().for_each(|at| os.tap(at)),
            "long_click" => os.stroke(at?, at?, HOLD),
            "drag" => os.drag(at?, point(&body["end"])),
            "swipe" | "scroll" => {
                let [left, top, width, height] =
                    ["left", "top", "width", "height"].map(|edge| number(&body["area"][edge]));
                let area = element.unwrap_or(Rect::new(left, top, left + width, top + height));
                // A scroll is named for where the content comes from, a swipe for where the finger goes.
                let share =
                    body["percent"].as_f64()?.min(0.9) * if name == "scroll" { -0.5 } else { 0.5 };
                let (across, down) = (
                    (f64::from(area.width()) * share) as i32,
                    (f64::from(area.height()) * share) as i32,
                );
                let (dx, dy) = match body["direction"].as_str()?.to_lowercase().as_str() {
                    "up" => (0, -down),
                    "down" => (0, down),
                    "left" => (-across, 0),
                    _ => (across, 0),
                };
                let (x, y) = area.center();
                os.stroke((x - dx, y - dy), (x + dx, y + dy), Duration::from_millis(300));
                let scroll =
                    os.window().root.hit((x, y), &|view| view.scrollable).map(|view| view.scroll);
                let has_more = scroll.is_some_and(
                    |(offset, range)| if dy < 0 { offset < range } else { offset > 0 },
                );
                return Some(Ok((name == "scroll").then_some(has_more).into()));
            }
            _ => return None,
        }
        Some(Ok(Value::Null))
    }
}
