//! Screens as values: trees, rows, selectors and diffs. No I/O.

mod tree;

pub use tree::{Node, NodeId, Platform, Point, Rect, Screen};
