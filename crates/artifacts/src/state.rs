use std::fs;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Store, files};

const VERSION: u32 = 1;

/// A versioned JSON file that several processes read and change. A missing file is the default
/// value; a damaged one is an error and is never overwritten.
pub struct StateFile<T> {
    path: PathBuf,
    store: Option<Store>,
    value: PhantomData<fn() -> T>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    state: T,
}

impl<T: Default + Serialize + DeserializeOwned> StateFile<T> {
    pub fn at(path: PathBuf) -> Self {
        Self { path, store: None, value: PhantomData }
    }

    pub(crate) fn in_store(store: Store, path: PathBuf) -> Self {
        Self { store: Some(store), ..Self::at(path) }
    }

    /// Needs no lock, as the file is only ever replaced whole.
    pub fn read(&self) -> Result<T> {
        self.parse(files::read_if_present(&self.path)?.as_deref())
    }

    /// Changes the value under the lock. Nothing is written if `change` fails or changes nothing.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        match &self.store {
            Some(store) => drop(store.make(folder.to_owned())?),
            None => {
                fs::create_dir_all(folder).cannot(format_args!("create {}", folder.display()))?
            }
        }
        // A side file, because replacing the data file would drop a lock held on it.
        let _lock = files::lock(&self.path.with_extension("lock"))?;
        let before = files::read_if_present(&self.path)?;
        let mut state = self.parse(before.as_deref())?;
        let result = change(&mut state)?;
        let after =
            serde_json::to_vec(&Versioned { version: VERSION, state }).map_err(Error::internal)?;
        if before.as_ref() != Some(&after) {
            files::write_atomically(&self.path, &after)?;
        }
        Ok(result)
    }

    fn parse(&self, bytes: Option<&[u8]>) -> Result<T> {
        let Some(bytes) = bytes else { return Ok(T::default()) };
        let path = self.path.display();
        match serde_json::from_slice::<Versioned<T>>(bytes) {
            Ok(Versioned { version: VERSION, state }) => Ok(state),
            Ok(Versioned { version, .. }) => {
                Err(Error::new(Code::Unsupported, format!("{path} has format version {version}"))
                    .next("Upgrade MobiLoop."))
            }
            Err(error) => Err(Error::new(Code::Io, format!("{path} is damaged: {error}"))
                .next("Move the file away to start afresh.")),
        }
    }
}
