use std::fs::File;
use std::process::Stdio;

use mobiloop_outcome::{IoContext, Result};
use process_wrap::tokio::{ChildWrapper, CommandWrap};

use crate::{Command, unconfined};

/// A process that outlives MobiLoop. Dropping this leaves it running.
pub struct Daemon {
    pub pid: u32,
    child: Box<dyn ChildWrapper>,
}

impl Daemon {
    /// Its exit code once it has ended, or -1 if a signal ended it.
    pub fn exit_code(&mut self) -> Option<i32> {
        let status = self.child.inner_mut().try_wait().ok()??;
        Some(status.code().unwrap_or(-1))
    }
}

impl Command {
    /// Starts the program outside the sandbox and outside any tree that MobiLoop ends.
    pub async fn start_daemon(self, log: Option<File>) -> Result<Daemon> {
        let stream = || match &log {
            Some(file) => file.try_clone().map(Stdio::from).cannot("open the daemon's log"),
            None => Ok(Stdio::null()),
        };
        let mut command = self.to_tokio()?;
        command.stdin(Stdio::null()).stdout(stream()?).stderr(stream()?);
        #[cfg(windows)]
        {
            const DETACHED_PROCESS: u32 = 0x8;
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
        }
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        let child = unconfined::run(move || command.spawn()).await;
        let child = child.map_err(|error| self.cannot_start(&error))?;
        Ok(Daemon { pid: child.id().unwrap_or_default(), child })
    }
}
