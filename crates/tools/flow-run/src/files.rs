use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::{Config, text};

const LARGEST_FLOW: u64 = 5 << 20;

/// Where a flow's files may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Files {
    Workspace,
    /// For a person at the command line, who may name any file of theirs.
    Anywhere,
}

impl Files {
    pub(crate) fn admit(self, config: &Config, path: &Path) -> Result<PathBuf> {
        match self {
            Self::Workspace => Ok(config.workspace.readable(path)?.path().to_owned()),
            Self::Anywhere => Ok(config.workspace.root().join(path)),
        }
    }

    pub fn read_text(self, config: &Config, path: &Path) -> Result<String> {
        if self == Self::Workspace {
            return config.workspace.readable(path)?.read_text(LARGEST_FLOW);
        }
        let (path, mut bytes) = (self.admit(config, path)?, Vec::new());
        let read =
            File::open(&path).and_then(|file| file.take(LARGEST_FLOW + 1).read_to_end(&mut bytes));
        match read.cannot(format_args!("read {}", path.display()))? as u64 {
            ..=LARGEST_FLOW => Ok(text::decode(&bytes)),
            _ => Err(Error::new(
                Code::TooLarge,
                format!("{} has more than {LARGEST_FLOW} bytes", path.display()),
            )),
        }
    }
}
