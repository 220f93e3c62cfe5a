//! The ui tools through official MCP clients, over real Appium, and in a real terminal.

mod appium;
#[path = "../../../../crates/tools/ui/tests/it/behaviour/mod.rs"]
mod behaviour;
mod servers;
mod tui;
