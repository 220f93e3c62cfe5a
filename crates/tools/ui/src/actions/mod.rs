//! The tools that send input.

pub mod apps;
pub mod dismiss;
pub mod swipe;
pub mod text;
pub mod touch;
