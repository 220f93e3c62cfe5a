//! Screens as values: trees, rows, selectors, refs and diffs. No I/O.
//!
//! A [`Screen`] is the parsed tree. A [`View`] adds its rows and its interrupt, and turns a
//! [`Target`] into a place to touch. A [`Numbered`] view gives each row a ref that follows it
//! from one read to the next.

mod fold;
mod interrupt;
mod parse;
mod private;
mod refs;
mod rows;
mod selector;
mod target;
mod tree;

pub use fold::fold;
pub use interrupt::{Choice, Interrupt, InterruptKind};
pub use parse::{AxeTree, MAX_DEPTH, MAX_NODES, MAX_SOURCE_BYTES};
pub use refs::{Changes, Numbered, Ref};
pub use rows::{Kind, Row, State, View, quoted};
pub use selector::Selector;
pub use target::{Aim, Intent, Miss, Target};
pub use tree::{Node, NodeId, Platform, Point, Rect, Screen};
