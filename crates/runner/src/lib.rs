//! Child processes: deadlines, bounded output, and an end to the whole tree.
//!
//! There is no shell, and a child inherits neither stdin nor stdout. Dropping the future of a run
//! ends its processes, which is how a call is cancelled.

mod capture;
mod command;
mod daemon;
mod piped;
mod signals;
mod tree;
mod unconfined;

pub use capture::{Captured, Keep};
pub use command::{Command, CommandLine, Output};
pub use daemon::Daemon;
pub use piped::{Life, Piped};
pub use signals::stop_signal;
pub use tree::wait_for_ended_trees;
pub use unconfined::keep_unconfined_thread;
