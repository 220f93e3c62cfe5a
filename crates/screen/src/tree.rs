//! The one tree that every driver yields.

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
    /// Android's `text`, or the `value` on iOS.
    pub text: String,
    /// Android's `content-desc`, or the `label` on iOS.
    pub description: String,
    pub hint: String,
    pub bounds: Rect,
    pub visible: bool,
    pub enabled: bool,
    pub clickable: bool,
    pub long_clickable: bool,
    pub editable: bool,
    pub checkable: bool,
    pub checked: bool,
    pub selected: bool,
    pub focused: bool,
    pub scrollable: bool,
    pub password: bool,
    pub heading: bool,
}

/// Nodes in document order, so that no walk needs recursion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    pub platform: Platform,
    pub nodes: Vec<Node>,
}
