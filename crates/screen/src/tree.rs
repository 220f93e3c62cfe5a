//! The one tree that every driver yields.

use std::{fmt, iter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    #[default]
    Android,
    Ios,
}

/// A place in tap space: pixels on Android, points on iOS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// In tap space; `right` and `bottom` are exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn width(self) -> i32 {
        self.right.saturating_sub(self.left).max(0)
    }

    pub fn height(self) -> i32 {
        self.bottom.saturating_sub(self.top).max(0)
    }

    pub fn area(self) -> i64 {
        i64::from(self.width()) * i64::from(self.height())
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn center(self) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.top.midpoint(self.bottom) }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    /// The smallest that holds both.
    #[must_use]
    pub fn around(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The part that lies in both; empty when they do not meet.
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

/// An index into [`Screen::nodes`].
pub type NodeId = usize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub parent: Option<NodeId>,
    /// One past this node's last descendant, so that its subtree is a range.
    pub end: NodeId,
    pub class: String,
    pub package: String,
    /// Android's `resource-id`, or the `name` on iOS.
    pub id: String,
    /// Android's `text`, or the `value` on iOS. Empty while a field shows its hint.
    pub text: String,
    /// Android's `content-desc`, or the `label` on iOS.
    pub description: String,
    pub hint: String,
    /// The validation message that a field shows.
    pub error: String,
    pub bounds: Rect,
    /// Displayed, with some area on the screen.
    pub visible: bool,
    pub enabled: bool,
    pub clickable: bool,
    pub long_clickable: bool,
    pub editable: bool,
    pub checkable: bool,
    pub checked: bool,
    pub selected: bool,
    pub focusable: bool,
    pub focused: bool,
    pub scrollable: bool,
    pub password: bool,
    pub heading: bool,
}

impl Node {
    /// The class without its package or `XCUIElementType` prefix.
    pub fn simple_class(&self) -> &str {
        let name = self.class.rsplit('.').next().unwrap_or_default();
        name.strip_prefix("XCUIElementType").unwrap_or(name)
    }

    /// The id without its `package:id/` prefix.
    pub fn short_id(&self) -> &str {
        self.id.split_once(":id/").map_or(&self.id, |(_, name)| name)
    }

    /// What a person reads or hears on this node itself. A password's text is never among them.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let text = if self.password { "" } else { self.text.as_str() };
        [text, &self.description, &self.hint, &self.error]
            .into_iter()
            .filter(|label| !label.trim().is_empty())
    }
}

/// Nodes in document order, so that no walk needs recursion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    pub platform: Platform,
    pub nodes: Vec<Node>,
    /// The whole display, where the dump or the driver tells it. A dialog's dump does not.
    pub display: Option<Rect>,
    /// What the on-screen keyboard covers, where the dump or the driver tells it.
    pub keyboard: Option<Rect>,
}

impl Screen {
    /// Parent first, root last.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(self.nodes[id].parent, |&node| self.nodes[node].parent)
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.siblings(id + 1, self.nodes[id].end)
    }

    /// The nodes with no parent: one for each window in the dump.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.siblings(0, self.nodes.len())
    }

    fn siblings(&self, first: NodeId, end: NodeId) -> impl Iterator<Item = NodeId> {
        let before_end = move |id: NodeId| (id < end).then_some(id);
        iter::successors(before_end(first), move |&id| before_end(self.nodes[id].end))
    }

    /// Whether `id` is `ancestor` or lies below it.
    pub fn is_under(&self, id: NodeId, ancestor: NodeId) -> bool {
        (ancestor..self.nodes[ancestor].end).contains(&id)
    }

    /// The text, description and hint of every visible node, in document order.
    pub fn shown_texts(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| node.visible).flat_map(Node::labels)
    }

    /// Whether a visible node's text, description or hint contains `text`, in this very case.
    pub fn shows(&self, text: &str) -> bool {
        self.shown_texts().any(|shown| shown.contains(text))
    }

    /// The package or bundle id that owns most of the screen's elements.
    pub fn foreground_package(&self) -> Option<&str> {
        let windows = self.roots().map(|id| (id, &self.nodes[id]));
        windows
            .filter(|(_, root)| !root.package.is_empty())
            .min_by_key(|&(id, root)| {
                let is_keyboard = self.keyboard.is_some() && root.package.contains("inputmethod");
                let is_bar = root.package == "com.android.systemui";
                (is_keyboard, is_bar, std::cmp::Reverse(root.end - id))
            })
            .map(|(_, root)| root.package.as_str())
    }

    /// Width and height in tap space. Without [`Self::display`] this is as far as any window reaches.
    pub fn size(&self) -> (i32, i32) {
        let windows = self.roots().map(|id| self.nodes[id].bounds).chain(self.display);
        windows
            .fold((0, 0), |(width, height), area| (width.max(area.right), height.max(area.bottom)))
    }
}
