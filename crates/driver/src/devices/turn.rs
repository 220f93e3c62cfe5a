use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use mobiloop_artifacts::sha256;
use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_tool::Call;
use tokio::sync::OwnedMutexGuard;

use super::leases;
use crate::wait::Pace;

/// The sole right to change one device: in order of arrival within a process, and under a file
/// lock among processes.
pub struct Turn {
    _among_processes: File,
    _in_process: OwnedMutexGuard<()>,
}

#[derive(Default)]
struct Queues(Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>);

/// Waits for the device, and refuses unless the call is approved for it and holds its lease, if
/// it has one.
pub async fn take_turn(call: &Call, device: &str) -> Result<Turn> {
    call.on_device(device, false);
    call.authorize_device(device)?;
    // Once to refuse without waiting, and again in case it was claimed during the wait.
    leases::check(call.config(), device, call.lease())?;
    let turn = wait(call, device).await?;
    leases::check(call.config(), device, call.lease())?;
    Ok(turn)
}

pub(crate) async fn wait(call: &Call, device: &str) -> Result<Turn> {
    lock(call, device, call.config().command_timeout()).await
}

/// A turn with anything that has a name. Dropping the future gives up the wait.
pub async fn lock(call: &Call, name: &str, patience: Duration) -> Result<Turn> {
    let queue = {
        let queues = call.service::<Queues>();
        let mut queues = queues.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.entry(name.to_owned()).or_default().clone()
    };
    let in_process = queue.lock_owned().await;

    let folder = call.config().state_dir.join("turns");
    let path = folder.join(format!("{}.lock", &sha256(name.as_bytes())[..16]));
    let locking = format!("lock {}", path.display());
    fs::create_dir_all(&folder).cannot(&locking)?;
    let file =
        File::options().create(true).truncate(false).write(true).open(&path).cannot(&locking)?;
    let mut pace = Pace::lasting(patience);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Turn { _among_processes: file, _in_process: in_process }),
            Err(TryLockError::Error(error)) => return Err(error).cannot(&locking),
            Err(TryLockError::WouldBlock) if pace.again().await => {}
            Err(TryLockError::WouldBlock) => {
                let message = format!("Another MobiLoop process is still busy with {name}");
                return Err(Error::new(Code::Timeout, message).next("Nothing was done. Try again."));
            }
        }
    }
}
