//! The default Android driver: the on-device agent, with adb alone behind it.

mod driver;
mod keeper;
mod link;
mod path;
mod reading;

use std::sync::Arc;

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_tool::Call;

use crate::{
    Driver, Turn,
    android::{AdbDriver, Phone},
    devices::wait_for_lock,
};
use driver::AgentDriver;
pub(crate) use keeper::Known;
pub use keeper::connect;

const CHOICE: &str = "MOBILOOP_ANDROID_DRIVER";

/// The driver that the user chose. The agent is not started until it is needed.
pub(crate) fn driver(
    call: &Call,
    phone: Phone,
    package: Option<String>,
) -> Result<Arc<dyn Driver>> {
    match call.config().env.get(CHOICE).unwrap_or_default() {
        "" | "agent" => Ok(Arc::new(AgentDriver::new(call.clone(), phone, package))),
        "adb" => Ok(Arc::new(AdbDriver::new(phone, package))),
        other => {
            let message = format!("{CHOICE} must be agent or adb, not {other:?}");
            Err(Error::new(Code::InvalidConfig, message))
        }
    }
}

/// The automation slot, left free for another tool: no MobiLoop process starts the agent until this
/// is dropped.
pub struct FreeSlot {
    pub was_running: bool,
    _starting: Turn,
}

/// Stops the agent. It comes back at the first call that finds the slot free.
pub async fn step_aside(call: &Call, phone: &Phone) -> Result<FreeSlot> {
    // In the keeper's order, or the two could wait for each other.
    let mut known = phone.memory.agent.lock().await;
    let _starting = lock_starting(call, phone).await?;
    *known = Known::Nothing;
    Ok(FreeSlot { was_running: mobiloop_android_agent::stop(&phone.adb).await?, _starting })
}

async fn lock_starting(call: &Call, phone: &Phone) -> Result<Turn> {
    wait_for_lock(call, &format!("the agent of {}", phone.serial())).await
}
