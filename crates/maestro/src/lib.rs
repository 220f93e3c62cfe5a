//! Maestro's YAML flows, as scripts for the step engine.
//!
//! [`compile`] reads a flow and its sub-flows and fills in the variables. Each step that it gives
//! calls [`ACT`], [`ASSERT`] or [`LOOK`] with one [`Action`]. [`Element::find`] has Maestro's rules
//! of matching, which differ from those of MobiLoop's own selectors.

mod action;
mod compile;
mod element;
mod expression;
mod fields;
mod problem;
mod random;
mod suite;
mod text;
mod yaml;

pub use action::{
    ACT, ASSERT, Action, Direction, Extra, LOOK, Launch, Place, Scroll, Sighting, Stroke, Tap,
};
pub use compile::{Flow, Setting, compile, header};
pub use element::Element;
pub use random::Random;
pub use suite::Suite;
pub use text::Text;
