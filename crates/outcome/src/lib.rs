//! The words every crate shares for how something ended: errors, outcomes and statuses.

mod error;
mod nearest;
mod status;

pub use error::{Code, Error, IoContext, Result};
pub use nearest::nearest;
pub use status::{Outcome, Status};
