//! `flow/memory.json`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use mobiloop_artifacts::{Store, lock, now, write_atomically};
use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::{redact, text};
use serde::Deserialize;
use serde_json::Value;

use crate::Memory;
use crate::memory::VERSION;

const GROUP: &str = "flow";
const KEPT_ANALYSES: usize = 20;

/// The file is changed under a lock and replaced whole. A damaged one is an error, and only
/// [`clear`](Self::clear) overwrites it. Every method blocks.
#[derive(Clone)]
pub struct MemoryFile {
    store: Store,
    path: PathBuf,
}

impl MemoryFile {
    pub fn of(store: &Store) -> Self {
        Self { store: store.clone(), path: store.root().join(GROUP).join("memory.json") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self) -> Result<Memory> {
        // A checkout could ship a link that leads out of the artifacts folder.
        if self.path.is_symlink() {
            return Err(Error::refused(format!("{} is a symbolic link", self.path.display())));
        }
        match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Memory::default()),
            read => self.parse(&text::decode(&read.cannot("read the flow memory")?)),
        }
    }

    /// Nothing is written if `change` fails.
    pub fn update<R>(&self, change: impl FnOnce(&mut Memory) -> Result<R>) -> Result<R> {
        let _lock = self.lock()?;
        let mut memory = self.read()?;
        let result = change(&mut memory)?;
        self.write(memory).map(|()| result)
    }

    pub fn clear(&self) -> Result<()> {
        let _lock = self.lock()?;
        self.write(Memory::default())
    }

    pub fn add_analysis(&self, mut analysis: Value) -> Result<()> {
        redact::json(&mut analysis);
        self.update(|Memory { analyses, .. }| {
            analyses.push(analysis);
            analyses.drain(..analyses.len().saturating_sub(KEPT_ANALYSES));
            Ok(())
        })
    }

    fn lock(&self) -> Result<fs::File> {
        lock(&self.store.folder(GROUP)?.join("memory.lock"))
    }

    fn write(&self, mut memory: Memory) -> Result<()> {
        memory.updated_at = now();
        let json = serde_json::to_string_pretty(&memory).map_err(Error::internal)? + "\n";
        write_atomically(&self.path, json.as_bytes())
    }

    fn parse(&self, json: &str) -> Result<Memory> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = self.path.display();
        let damaged = |cause: String| {
            Error::new(Code::Io, format!("{path} is damaged: {cause}"))
                .next("Mend the file, or start afresh with flow.clear_memory.")
        };
        match serde_json::from_str(json).map_err(|error| damaged(error.to_string()))? {
            Versioned { version: VERSION } => {
                serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
                    .map_err(|error| damaged(error.to_string()))
            }
            Versioned { version } => {
                Err(Error::new(Code::Unsupported, format!("{path} has format version {version}"))
                    .next("Upgrade MobiLoop."))
            }
        }
    }
}
