//! The view tree: its layout, its XML forms and its picture.

pub mod draw;
pub mod layout;
pub mod xml;

use std::{fmt, sync::Arc};

use crate::app::{Line, Locals};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn center(self) -> (i32, i32) {
        ((self.left + self.right) / 2, (self.top + self.bottom) / 2)
    }

    pub fn contains(self, (x, y): (i32, i32)) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let common = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (common.width() > 0 && common.height() > 0).then_some(common)
    }

    pub fn inset(self, x: i32, y: i32) -> Self {
        Self::new(self.left + x, self.top + y, self.right - x, self.bottom - y)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{},{}][{},{}]", self.left, self.top, self.right, self.bottom)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    Column,
    Row,
    Scroll,
    #[default]
    Text,
    Button,
    Field,
    Toggle,
    Picture,
}

/// The line that a view came from, which holds its handlers.
#[derive(Clone, Debug)]
pub struct Origin {
    pub line: Arc<Line>,
    pub locals: Locals,
    /// Where a field or toggle keeps its value.
    pub variable: String,
}

#[derive(Clone, Debug, Default)]
pub struct View {
    pub class: String,
    pub id: String,
    /// As accessibility reports it: the hint of an empty field, bullets for a password.
    pub text: String,
    pub description: String,
    pub hint: String,
    pub showing_hint: bool,
    pub checkable: bool,
    pub checked: bool,
    pub clickable: bool,
    pub enabled: bool,
    pub focusable: bool,
    pub focused: bool,
    pub scrollable: bool,
    pub long_clickable: bool,
    pub password: bool,
    pub selected: bool,
    pub bounds: Rect,
    pub children: Vec<View>,

    /// Names the view for as long as its activity lives.
    pub key: String,
    pub shape: Shape,
    pub large: bool,
    pub width: Option<i32>,
    pub height: Option<i32>,
    /// How far the content is scrolled, and how far it can be.
    pub scroll: (i32, i32),
    pub origin: Option<Origin>,
}

impl View {
    pub fn of(class: &str, id: &str) -> Self {
        Self { class: class.into(), id: id.into(), enabled: true, ..Self::default() }
    }

    pub fn show_value(&mut self, value: &str) {
        self.showing_hint = value.is_empty() && !self.hint.is_empty();
        self.text = match (value.is_empty(), self.password) {
            (true, _) => self.hint.clone(),
            (false, true) => "•".repeat(value.encode_utf16().count()),
            (false, false) => value.to_owned(),
        };
    }

    /// This view and all under it, in document order.
    pub fn all(&self) -> Vec<&View> {
        let (mut views, mut pending) = (Vec::new(), vec![self]);
        while let Some(view) = pending.pop() {
            views.push(view);
            pending.extend(view.children.iter().rev());
        }
        views
    }

    pub fn find(&self, key: &str) -> Option<&View> {
        self.all().into_iter().find(|view| view.key == key)
    }

    pub fn focus(&mut self, key: &str) {
        self.focused = self.key == key;
        self.children.iter_mut().for_each(|child| child.focus(key));
    }

    /// The innermost view at `point` that `accepts` the touch.
    pub fn hit(&self, point: (i32, i32), accepts: &dyn Fn(&View) -> bool) -> Option<&View> {
        if !self.bounds.contains(point) {
            return None;
        }
        let inner = self.children.iter().rev().find_map(|child| child.hit(point, accepts));
        inner.or_else(|| accepts(self).then_some(self))
    }

    /// The first text or description in or under the view.
    pub fn label(&self) -> String {
        let mut texts = self.all().into_iter().flat_map(|view| [&view.text, &view.description]);
        texts.find(|text| !text.is_empty()).cloned().unwrap_or_default()
    }

    pub fn short_id(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Window {
    pub package: String,
    /// As `dumpsys window` names it.
    pub title: String,
    pub root: View,
}
