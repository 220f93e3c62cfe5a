//! Keys, focus and the editing of fields.

use super::{DialogKind, Os, spend, touch::handles};
use crate::view::{
    Shape, View,
    layout::{GLYPH_WIDTH, TEXT_INSET},
};

pub const HOME: u32 = 3;
pub const BACK: u32 = 4;
pub const A: u32 = 29;
pub const ENTER: u32 = 66;
pub const CTRL_LEFT: u32 = 113;
pub const CTRL_RIGHT: u32 = 114;
const DIGIT_0: u32 = 7;
const LEFT: u32 = 21;
const RIGHT: u32 = 22;
const TAB: u32 = 61;
const SPACE: u32 = 62;
const DEL: u32 = 67;
const FORWARD_DEL: u32 = 112;
const MOVE_HOME: u32 = 122;
const MOVE_END: u32 = 123;
const PASTE: u32 = 279;

/// The code of a key given by number or by name; 0, which does nothing, for any other.
pub fn code(key: &str) -> u32 {
    let name = key.strip_prefix("KEYCODE_").unwrap_or(key);
    key.parse().unwrap_or(match (name, name.as_bytes()) {
        (_, [digit @ b'0'..=b'9']) => DIGIT_0 + u32::from(digit - b'0'),
        (_, [letter @ b'A'..=b'Z']) => A + u32::from(letter - b'A'),
        ("HOME", _) => HOME,
        ("BACK", _) => BACK,
        ("DPAD_LEFT", _) => LEFT,
        ("DPAD_RIGHT", _) => RIGHT,
        ("TAB", _) => TAB,
        ("SPACE", _) => SPACE,
        ("ENTER", _) => ENTER,
        ("DEL", _) => DEL,
        ("FORWARD_DEL", _) => FORWARD_DEL,
        ("CTRL_LEFT", _) => CTRL_LEFT,
        ("CTRL_RIGHT", _) => CTRL_RIGHT,
        ("MOVE_HOME", _) => MOVE_HOME,
        ("MOVE_END", _) => MOVE_END,
        ("PASTE", _) => PASTE,
        _ => 0,
    })
}

/// The focused field, and the selected characters in it; a caret selects none.
pub struct Cursor {
    pub key: String,
    start: usize,
    end: usize,
}

impl Os {
    pub fn key(&mut self, code: u32) {
        if spend(&mut self.troubles.lost_inputs) {
            return;
        }
        let character =
            |first: u32, letter: u8| char::from(letter + (code - first) as u8).to_string();
        match code {
            HOME => self.go_home(),
            BACK => self.back(),
            ENTER => self.enter(),
            TAB => _ = self.focus_next(),
            SPACE => self.insert(" "),
            DIGIT_0..17 => self.insert(&character(DIGIT_0, b'0')),
            A..55 => self.insert(&character(A, b'a')),
            PASTE => self.insert(&self.clipboard.clone()),
            LEFT => self.select(|start, _| (start.saturating_sub(1), start.saturating_sub(1))),
            RIGHT => self.select(|_, end| (end + 1, end + 1)),
            MOVE_HOME => self.select(|_, _| (0, 0)),
            MOVE_END => self.select(|_, _| (usize::MAX, usize::MAX)),
            DEL | FORWARD_DEL => {
                self.select(|start, end| match (start == end, code) {
                    (true, DEL) => (start.saturating_sub(1), end),
                    (true, _) => (start, end + 1),
                    (false, _) => (start, end),
                });
                self.insert("");
            }
            _ => {}
        }
    }

    pub fn select_all(&mut self) {
        self.select(|_, _| (0, usize::MAX));
    }

    /// Text sent as key events, in which a line feed is Enter and a tab is Tab.
    pub fn type_keys(&mut self, text: &str) {
        if spend(&mut self.troubles.lost_inputs) {
            return;
        }
        for piece in text.split_inclusive(['\n', '\t']) {
            self.insert(piece.trim_end_matches(['\n', '\t']));
            match piece.chars().last() {
                Some('\n') => self.enter(),
                Some('\t') => _ = self.focus_next(),
                _ => {}
            }
        }
    }

    /// Accessibility's set-text action: any characters, and no keyboard.
    pub fn set_text(&mut self, field: &View, text: &str) {
        if !spend(&mut self.troubles.lost_inputs) {
            self.store(field, text.to_owned());
            if field.focused {
                self.select(|_, _| (usize::MAX, usize::MAX));
            }
        }
    }

    pub fn value(&self, view: &View) -> Option<String> {
        let process = self.processes.get(self.front.as_ref()?)?;
        Some(process.variables.get(&view.origin.as_ref()?.variable)?.concat())
    }

    pub fn focused(&mut self) -> Option<View> {
        self.window().root.all().into_iter().find(|view| view.focused).cloned()
    }

    /// Keeps what a field or toggle now holds, after the field's own filters.
    pub(super) fn store(&mut self, view: &View, mut value: String) {
        let process = self.front.as_ref().and_then(|package| self.processes.get_mut(package));
        let Some((origin, process)) = view.origin.as_ref().zip(process) else { return };
        let attributes = &origin.line.attributes;
        value.retain(|c| c.is_ascii_digit() || !attributes.contains_key("digits"));
        let limit = attributes.get("maxlength").and_then(|limit| limit.parse().ok());
        let value = value.chars().take(limit.unwrap_or(usize::MAX)).collect();
        process.variables.insert(origin.variable.clone(), vec![value]);
        self.fire(view, "change");
    }

    /// A tap puts the caret under the finger, not at the end.
    pub(super) fn focus_at(&mut self, field: &View, x: i32) {
        let at = (x.saturating_sub(field.bounds.left + TEXT_INSET) / GLYPH_WIDTH).max(0) as usize;
        let Some(top) = self.top_mut().filter(|_| field.origin.is_some()) else { return };
        top.cursor = Some(Cursor { key: field.key.clone(), start: at, end: at });
        self.keyboard_shown = true;
    }

    pub fn insert(&mut self, text: &str) {
        let Some(field) = self.focused() else { return };
        let mut chars: Vec<char> = self.value(&field).unwrap_or_default().chars().collect();
        let Some(cursor) = self.top_mut().and_then(|top| top.cursor.as_mut()) else { return };
        let (start, end) = (cursor.start.min(chars.len()), cursor.end.min(chars.len()));
        chars.splice(start..end, text.chars());
        cursor.start = start + text.chars().count();
        cursor.end = cursor.start;
        self.store(&field, String::from_iter(chars));
    }

    fn select(&mut self, change: impl FnOnce(usize, usize) -> (usize, usize)) {
        let Some(value) = self.focused().and_then(|field| self.value(&field)) else { return };
        let length = value.chars().count();
        if let Some(cursor) = self.top_mut().and_then(|top| top.cursor.as_mut()) {
            (cursor.start, cursor.end) = change(cursor.start.min(length), cursor.end.min(length));
        }
    }

    fn enter(&mut self) {
        let Some(field) = self.focused() else { return };
        if !self.fire(&field, "enter") && !self.focus_next() {
            self.keyboard_shown = false;
        }
    }

    fn focus_next(&mut self) -> bool {
        let root = self.window().root;
        let mut later = root.all().into_iter().skip_while(|view| !view.focused).skip(1);
        let next = later.find(|view| view.shape == Shape::Field && view.enabled);
        next.map(|field| self.focus_at(field, i32::MAX)).is_some()
    }

    fn back(&mut self) {
        if std::mem::take(&mut self.keyboard_shown) {
            return;
        }
        if self.dialog.is_some() {
            self.dialog.take_if(|dialog| !matches!(dialog.kind, DialogKind::Anr));
            return;
        }
        let root = self.window().root;
        let is_dialog =
            |view: &&View| view.origin.as_ref().is_some_and(|o| o.line.verb == "dialog");
        if let Some(view) =
            root.all().into_iter().find(|view| is_dialog(view) || handles(view, "cancel"))
        {
            self.fire(view, "cancel");
        } else if let Some((package, top)) = self.top() {
            let (package, instance) = (package.to_owned(), top.instance);
            self.finish(&package, instance);
        }
    }
}
