//! The one step engine, under loops, batches and flows.
//!
//! A script is a list of tool calls. It is checked whole before anything runs, each step takes the
//! call path, and no step is ever repeated.

mod script;
mod step;

pub use script::{Script, StepResult, Trace};
pub use step::Step;
