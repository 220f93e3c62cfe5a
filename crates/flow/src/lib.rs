//! The one step engine, under loops, batches and flows.
//!
//! A script is tool calls, perhaps under conditions and loops. It is checked whole before anything
//! runs, each step takes the call path, and no step is repeated unless the script says so.

mod command;
mod run;
mod script;
mod step;
mod trace;

pub use command::{Body, Command};
pub use run::{OnFailure, Performer};
pub use script::Script;
pub use step::Step;
pub use trace::{Standing, StepResult, Trace};
