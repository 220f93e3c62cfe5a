//! Paths that the workspace has admitted.

use std::{
    fmt,
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use mobiloop_outcome::{Code, Error, IoContext, Result};

use crate::{
    Workspace,
    scope::{self, guarded_string},
    text,
};

/// A path in the workspace or the artifacts folder that is not forbidden. It need not exist.
#[derive(Clone)]
pub struct ReadPath {
    workspace: Workspace,
    path: PathBuf,
    text: String,
}

impl ReadPath {
    pub(crate) fn new(workspace: Workspace, path: PathBuf) -> Self {
        Self { workspace, text: path.display().to_string(), path }
    }

    /// Absolute, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The absolute path.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The path from the workspace's root.
    pub fn relative(&self) -> String {
        self.workspace.relative(&self.path)
    }

    /// Opens a regular file. The guard runs again: a build may have put a link there meanwhile.
    pub fn open(&self) -> Result<File> {
        let path = self.workspace.readable(&self.path)?.path;
        let doing = format!("read {}", self.relative());
        // Opening a named pipe would wait for ever.
        let meta = path.metadata().cannot(&doing)?;
        if !meta.is_file() {
            let kind = if meta.is_dir() { "a folder" } else { "not a regular file" };
            return Err(Error::invalid(format!("Cannot {doing}: it is {kind}")));
        }
        File::open(path).cannot(&doing)
    }

    /// The whole file, or an error if it has more than `limit` bytes.
    pub fn read(&self, limit: u64) -> Result<Vec<u8>> {
        let file = self.open()?;
        let name = self.relative();
        let size = file.metadata().cannot(format_args!("read {name}"))?.len();
        let mut bytes = Vec::new();
        if size <= limit {
            bytes.reserve_exact(usize::try_from(size).unwrap_or_default());
            file.take(limit.saturating_add(1))
                .read_to_end(&mut bytes)
                .cannot(format_args!("read {name}"))?;
        }
        match size.max(bytes.len() as u64) {
            size if size > limit => Err(Error::new(
                Code::TooLarge,
                format!("{name} has {size} bytes; the limit is {limit}"),
            )),
            _ => Ok(bytes),
        }
    }

    pub fn read_text(&self, limit: u64) -> Result<String> {
        self.read(limit).map(|bytes| text::decode(&bytes))
    }
}

guarded_string!(ReadPath, |text| scope::config()?.workspace.readable(text));

impl fmt::Debug for ReadPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

impl AsRef<Path> for ReadPath {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

/// A path in the project that a tool may change. Whatever may be written may also be read.
#[derive(Clone, Debug)]
pub struct WritePath(ReadPath);

impl WritePath {
    pub(crate) fn new(path: ReadPath) -> Self {
        Self(path)
    }

    /// Replaces the file in one step and keeps its permissions, or creates it and its folders.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let path = self.0.workspace.writable(&self.0.path)?.0.path;
        let replace = || {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder)?;
            // `File::create_new` gives the usual permissions, where tempfile's own are private.
            let mut draft =
                tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
            if let Ok(old) = path.metadata() {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.write_all(bytes)?;
            draft.as_file().sync_data()?;
            draft.persist(&path).map(drop).map_err(|failure| failure.error)
        };
        replace().cannot(format_args!("write {}", self.relative()))
    }
}

impl std::ops::Deref for WritePath {
    type Target = ReadPath;

    fn deref(&self) -> &ReadPath {
        &self.0
    }
}

guarded_string!(WritePath, |text| scope::config()?.workspace.writable(text));
