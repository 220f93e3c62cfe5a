//! Taps, swipes and drags.

use std::time::Duration;

use super::{Dialog, DialogKind, Os, Tap, spend, windows::LAUNCHER};
use crate::view::{Shape, View};

type Point = (i32, i32);

/// A finger that moves less than this has not moved.
const TOUCH_SLOP: i32 = 21;
const LONG_PRESS: Duration = Duration::from_millis(400);
/// A quicker swipe flings: the content goes on for as far again.
const FLING: Duration = Duration::from_millis(200);

impl Os {
    pub fn tap(&mut self, point: Point) {
        self.press(point, false);
    }

    /// One finger going down at `from` and up at `to`.
    pub fn stroke(&mut self, from: Point, to: Point, time: Duration) {
        let (across, down) = (to.0.saturating_sub(from.0), to.1.saturating_sub(from.1));
        if across.saturating_abs().max(down.saturating_abs()) < TOUCH_SLOP {
            return self.press(from, time >= LONG_PRESS);
        }
        if spend(&mut self.troubles.lost_inputs) || self.is_on_keyboard(from) {
            return;
        }
        let root = self.window().root;
        if across.saturating_abs() > down.saturating_abs() {
            root.hit(from, &|view| handles(view, "swipe")).map(|view| self.fire(view, "swipe"));
        } else if let Some((view, top)) =
            root.hit(from, &|view| view.scrollable).zip(self.top_mut())
        {
            let distance = if time < FLING { down.saturating_mul(2) } else { down };
            let (offset, range) = view.scroll;
            top.offsets.insert(view.key.clone(), offset.saturating_sub(distance).clamp(0, range));
        }
    }

    /// The handler of the view dropped on reads the other's label as `{dragged}`.
    pub fn drag(&mut self, from: Point, to: Point) {
        let root = self.window().root;
        let dragged = root.hit(from, &|_| true).map(View::label).unwrap_or_default();
        if let Some(mut target) = root.hit(to, &|view| handles(view, "drop")).cloned() {
            target
                .origin
                .iter_mut()
                .for_each(|o| o.locals.push(("dragged".into(), dragged.clone())));
            self.fire(&target, "drop");
        }
    }

    fn is_on_keyboard(&self, point: Point) -> bool {
        self.keyboard().is_some_and(|keyboard| keyboard.contains(point))
    }

    fn press(&mut self, point: Point, long: bool) {
        if spend(&mut self.troubles.lost_inputs) {
            return;
        }
        let (x, y) = point;
        if self.is_on_keyboard(point) {
            self.taps.push(Tap { x, y, id: "keyboard".into(), label: "g".into(), long });
            return self.insert("g");
        }
        let window = self.window();
        let view = window.root.hit(point, &|view| view.clickable || view.long_clickable);
        let (id, label) =
            view.map(|view| (view.short_id().into(), view.label())).unwrap_or_default();
        self.taps.push(Tap { x, y, id, label, long });
        let Some(view) = view.filter(|view| view.enabled) else { return };
        if let Some(dialog) = self.dialog.take() {
            self.answer(dialog, view.short_id());
        } else if window.package == LAUNCHER {
            let app =
                self.packages.values().map(|app| &app.manifest).find(|app| app.label == view.text);
            let target =
                app.and_then(|app| Some((app.package.clone(), app.launcher()?.class.clone())));
            target.map(|(package, class)| self.start(&package, &class, None));
        } else if !(long && self.fire(view, "longclick")) {
            if view.shape == Shape::Field {
                self.focus_at(view, x);
            } else if view.checkable {
                self.store(view, (!view.checked).to_string());
            }
            self.fire(view, "click");
        }
    }

    fn answer(&mut self, Dialog { package, kind }: Dialog, button: &str) {
        match kind {
            DialogKind::Anr if button == "aerr_close" => {
                self.force_stop(&package, "user request after error")
            }
            DialogKind::Permission(permission) if button.starts_with("permission_allow") => {
                self.packages.get_mut(&package).map(|app| app.granted.insert(permission));
            }
            _ => {}
        }
    }
}

pub(super) fn handles(view: &View, event: &str) -> bool {
    view.origin.as_ref().is_some_and(|origin| origin.line.handler(event).is_some())
}
