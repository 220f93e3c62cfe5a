use std::process::Stdio;

use mobiloop_outcome::{Error, Result};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use crate::{Command, tree::Tree};

/// A program that is talked to while it runs.
pub struct Piped {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    /// It must be read, or the program stops when the pipe is full.
    pub stderr: ChildStderr,
    pub life: Life,
}

/// Dropping it ends the program and all that it started.
pub struct Life {
    _tree: Tree,
}

impl Command {
    /// No deadline and no output limit apply.
    pub fn start_piped(self) -> Result<Piped> {
        let mut command = self.to_tokio()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tree = Tree::spawn(command).map_err(|error| self.cannot_start(&error))?;
        let child = &mut tree.child;
        match (child.stdin().take(), child.stdout().take(), child.stderr().take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => {
                Ok(Piped { stdin, stdout, stderr, life: Life { _tree: tree } })
            }
            _ => Err(Error::internal("the child has no pipe")),
        }
    }
}
