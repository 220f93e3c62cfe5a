//! The `verify` group: checks of a device, of data, and of the evidence itself.

mod data;
mod device;
mod evidence;

use mobiloop_tool::Tool;

pub fn tools() -> Vec<Tool> {
    [device::tools(), data::tools(), evidence::tools()].into_iter().flatten().collect()
}
