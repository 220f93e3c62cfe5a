//! An Android device over adb alone: what every Android driver shares, and the driver that needs
//! nothing else.

mod apps;
mod driver;
mod keyboard;
mod logcat;
mod profile;
mod recorder;
mod settings;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use mobiloop_adb::Device;
use mobiloop_outcome::Result;
use tokio::{sync::Mutex, time::Instant};

pub(crate) use driver::AdbDriver;
pub use profile::Profile;
pub use recorder::Recording;

/// Another emulator may take over a serial, and a foldable changes its display.
const PROFILE_LASTS: Duration = Duration::from_secs(20);

/// What a process remembers of one serial.
#[derive(Default)]
pub(crate) struct Memory {
    profile: Mutex<Option<(Instant, Arc<Profile>)>>,
    /// Two `uiautomator dump`s at once make each other fail.
    dumping: Mutex<()>,
    /// Forgotten with the profile, since a reboot undoes it.
    is_log_enlarged: AtomicBool,
    pub agent: Mutex<crate::agent::Known>,
}

impl Memory {
    pub fn has_profile(&self) -> bool {
        self.profile.try_lock().is_ok_and(|profile| profile.is_some())
    }
}

#[derive(Clone)]
pub struct Phone {
    pub adb: Device,
    pub profile: Arc<Profile>,
    pub(crate) memory: Arc<Memory>,
}

impl Phone {
    pub(crate) async fn connect(adb: Device, memory: Arc<Memory>) -> Result<Self> {
        let mut known = memory.profile.lock().await;
        let profile = match &*known {
            Some((since, profile)) if since.elapsed() < PROFILE_LASTS => profile.clone(),
            _ => {
                memory.is_log_enlarged.store(false, Ordering::Relaxed);
                known.insert((Instant::now(), Arc::new(Profile::read(&adb).await?))).1.clone()
            }
        };
        drop(known);
        Ok(Self { adb, profile, memory })
    }

    pub fn serial(&self) -> &str {
        self.adb.serial()
    }
}
