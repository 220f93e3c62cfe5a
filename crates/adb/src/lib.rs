//! An async client of the adb server's protocol. It spawns nothing, and every exchange has a
//! deadline.

mod address;
mod command;
mod device;
mod install;
mod listing;
mod server;
mod shell;
mod sync;
mod wire;

pub use address::Address;
pub use command::Command;
pub use device::Device;
pub use install::InstallOptions;
pub use listing::DeviceEntry;
pub use server::{Server, Starter, Tracker};
pub use shell::{Event, Output, Process};
pub use sync::FileInfo;
pub use wire::Stream;
