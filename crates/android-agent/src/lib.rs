//! The on-device agent, and its client. The agent is a small Java program that the shell user runs;
//! its source is in `java/`, and `docs/agent.md` describes its protocol.

mod client;
mod connection;
mod failure;
mod holder;
mod launch;
mod look;
mod source;

pub use client::{Agent, Field, PathPoint};
pub use failure::{Failure, Reason};
pub use launch::{CannotStart, OLDEST_API_LEVEL, attach, start, stop};
pub use look::{Bounds, Look};
