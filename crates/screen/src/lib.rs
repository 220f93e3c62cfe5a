//! Screens as values: trees, rows, selectors and diffs. No I/O.

mod parse;
mod tree;

pub use parse::{MAX_DEPTH, MAX_NODES, MAX_SOURCE_BYTES};
pub use tree::{Node, NodeId, Platform, Point, Rect, Screen};
