//! Reads and writes a project's files, never through a link.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use mobiloop_outcome::{Error, IoContext, Result};
use mobiloop_policy::text;
use serde::Serialize;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Keep,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Keep => "keep",
        }
    }
}

#[derive(Serialize)]
pub struct Change {
    pub path: &'static str,
    pub action: Action,
    #[serde(skip)]
    pub content: String,
}

impl Change {
    pub fn if_absent(root: &Path, path: &'static str, content: &str) -> Self {
        let is_taken = root.join(path).exists() || has_link(root, path);
        Self {
            path,
            action: if is_taken { Action::Keep } else { Action::Create },
            content: content.to_owned(),
        }
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        let path = root.join(self.path);
        let doing = format!("write {}", self.path);
        match self.action {
            Action::Keep => Ok(()),
            Action::Create => fs::create_dir_all(path.parent().unwrap_or(root))
                .and_then(|()| File::create_new(&path)?.write_all(self.content.as_bytes()))
                .cannot(doing),
            Action::Update => {
                let permissions = path.metadata().cannot(&doing)?.permissions();
                mobiloop_artifacts::write_atomically(&path, self.content.as_bytes())?;
                fs::set_permissions(path, permissions).cannot(doing)
            }
        }
    }
}

/// A checkout could ship one that leads to a file in the user's home.
fn has_link(root: &Path, path: &str) -> bool {
    Path::new(path).ancestors().any(|part| root.join(part).is_symlink())
}

/// `None` if there is no such file.
pub fn read(root: &Path, path: &str) -> Result<Option<String>> {
    if has_link(root, path) {
        return Err(Error::refused("it is a link, or lies in one")
            .next("Nothing was written. Edit its target by hand."));
    }
    let path = root.join(path);
    if !path.try_exists().cannot("read it")? {
        return Ok(None);
    }
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES) {
        return Err(Error::invalid("it is not a file of at most 16 MiB"));
    }
    let content = text::decode(&fs::read(path).cannot("read it")?);
    if content.contains('\u{fffd}') {
        return Err(Error::invalid("it is not valid UTF-8, so rewriting it would lose characters")
            .next("Save it as UTF-8."));
    }
    Ok(Some(content))
}
