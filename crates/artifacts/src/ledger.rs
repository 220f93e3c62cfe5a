//! The hash-chained record of a run.
//!
//! `ledger/<run>.jsonl` holds one entry a line. Each line ends in the SHA-256 of all that comes
//! before it on the line, which includes the hash of the line above. `<run>.head` repeats the last
//! hash, so that lines cut from the end are missed, and `current` names the run that is open.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::redact;
use serde::{Deserialize, Serialize};

use crate::{Entry, Store, files, now, sha256, store::stamp};

const VERSION: u32 = 1;
const HASH_KEY: &str = r#","hash":""#;
/// The head is rewritten in place by one write of this size, which a kill cannot tear.
const HEAD_BYTES: usize = 160;

#[derive(Default, Serialize, Deserialize)]
struct Head {
    seq: u64,
    hash: String,
    bytes: u64,
    closed: bool,
}

/// A ledger as read back.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub id: String,
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    /// The hash of the last line, which commits to all the others.
    pub head: String,
    /// Its final report was written.
    pub closed: bool,
    /// Signs that the ledger was edited. With any, no verdict of it can be trusted.
    pub alterations: Vec<String>,
    /// Unfinished lines, as a killed process leaves them.
    pub warnings: Vec<String>,
}

pub struct Ledger<'a> {
    pub(crate) store: &'a Store,
}

impl Ledger<'_> {
    /// Adds an entry to the open run, or opens one. Returns the run's id.
    pub fn append(&self, mut entry: Entry) -> Result<String> {
        let folder = self.store.folder("ledger")?;
        let mut current = files::lock(&folder.join("current"))?;
        let (id, mut head) = self.open_run(&folder, &mut current)?;
        let path = folder.join(format!("{id}.jsonl"));
        let cannot_write = format!("write {}", path.display());
        let mut file = files::open_in_place(&path).cannot(&cannot_write)?;
        if file.metadata().cannot(&cannot_write)?.len() > head.bytes {
            // A writer was killed between its line and the head.
            let run = read_run(&id, &path, &head)?;
            if let Some(last) = run.entries.last().filter(|last| last.seq > head.seq) {
                (head.seq, head.hash) = (last.seq, run.head);
            }
        }

        (entry.version, entry.seq, entry.time) = (VERSION, head.seq + 1, now());
        entry.prev = head.hash;
        let line = self.redacted(entry)?;
        let covered = line.strip_suffix('}').unwrap_or(&line);
        let hash = sha256(covered.as_bytes());
        let line = format!("{covered}{HASH_KEY}{hash}\"}}");
        let bytes = files::append_to(&mut file, &line).cannot(&cannot_write)?;
        write_head(&folder, &id, &Head { seq: head.seq + 1, hash, bytes, closed: false })?;
        Ok(id)
    }

    /// The open run, else the one that was closed last; nothing if no step was ever recorded.
    pub fn latest(&self) -> Result<Option<Run>> {
        let folder = self.store.root().join("ledger");
        if !folder.is_dir() {
            return Ok(None);
        }
        let mut current = files::lock(&self.store.folder("ledger")?.join("current"))?;
        let id = read_run_id(&mut current)?;
        id.map(|id| read_at(&folder, &id)).transpose()
    }

    /// Any run of this workspace, by its id.
    pub fn run(&self, id: &str) -> Result<Run> {
        let artifacts = self.store.dir();
        let folders = [artifacts.join("ledger"), artifacts.join("runs").join(id).join("ledger")];
        let folder = folders
            .iter()
            .find(|folder| is_run_id(id) && folder.join(format!("{id}.jsonl")).is_file())
            .ok_or_else(|| Error::new(Code::NotFound, format!("No run is named {id}")))?;
        // Read without the lock where the folder is read-only, as a downloaded one may be.
        let _lock = files::lock(&folder.join("current")).ok();
        read_at(folder, id)
    }

    /// Ends the open run, so that the next step opens a new one. A run that the host named with
    /// `runId` stays open.
    pub fn close(&self) -> Result<()> {
        let folder = self.store.folder("ledger")?;
        let mut current = files::lock(&folder.join("current"))?;
        match read_run_id(&mut current)? {
            Some(id) if self.store.config.run_id.is_none() => {
                write_head(&folder, &id, &Head { closed: true, ..read_head(&folder, &id)? })
            }
            _ => Ok(()),
        }
    }

    fn open_run(&self, folder: &Path, current: &mut File) -> Result<(String, Head)> {
        let last = read_run_id(current)?;
        if let Some(id) = &last {
            let head = read_head(folder, id)?;
            if !head.closed {
                return Ok((id.clone(), head));
            }
        }
        let id = match &self.store.config.run_id {
            Some(named) => named.as_str().to_owned(),
            None => std::iter::repeat_with(stamp)
                .find(|id| Some(id) != last.as_ref())
                .unwrap_or_default(),
        };
        current
            .rewind()
            .and_then(|()| current.write_all(id.as_bytes()))
            .and_then(|()| current.set_len(id.len() as u64))
            .cannot("open a run")?;
        let head = read_head(folder, &id)?;
        Ok((id, head))
    }

    /// Only free text is redacted: ids and hashes must stay comparable.
    fn redacted(&self, mut entry: Entry) -> Result<String> {
        if self.store.config.redact_artifacts {
            let cause = entry
                .cause
                .iter_mut()
                .flat_map(|cause| [&mut cause.likely_root_cause, &mut cause.next_suggested_action]);
            for text in cause.chain([&mut entry.about]).chain(&mut entry.approved_by) {
                *text = redact::text(text).into_owned();
            }
            redact::json(&mut entry.data);
        }
        serde_json::to_string(&entry).map_err(Error::internal)
    }
}

fn is_run_id(id: &str) -> bool {
    id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && id.chars().any(|c| c != '.')
}

fn read_run_id(current: &mut File) -> Result<Option<String>> {
    let mut id = String::new();
    current.read_to_string(&mut id).cannot("read the name of the open run")?;
    Ok(Some(id).filter(|id| is_run_id(id)))
}

fn read_head(folder: &Path, id: &str) -> Result<Head> {
    let bytes = files::read_if_present(&folder.join(format!("{id}.head")))?;
    // A lost head is rebuilt by the next append, and reported by a read before that.
    Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
}

fn write_head(folder: &Path, id: &str, head: &Head) -> Result<()> {
    let path = folder.join(format!("{id}.head"));
    let write = || -> io::Result<()> {
        let text = format!("{:HEAD_BYTES$}", serde_json::to_string(head)?);
        files::open_in_place(&path)?.write_all(text.as_bytes())
    };
    write().cannot(format_args!("write {}", path.display()))
}

fn read_at(folder: &Path, id: &str) -> Result<Run> {
    read_run(id, &folder.join(format!("{id}.jsonl")), &read_head(folder, id)?)
}

fn read_run(id: &str, path: &Path, head: &Head) -> Result<Run> {
    let mut run =
        Run { id: id.to_owned(), path: path.to_owned(), closed: head.closed, ..Run::default() };
    let mut reached_head = head.seq == 0;
    files::for_each_line(path, |number, line| {
        let Ok(entry) = serde_json::from_str::<Entry>(line) else {
            // Were it a spoilt entry rather than an unfinished one, the chain or the head breaks.
            run.warnings.push(format!("Ledger line {number} is unfinished and was skipped"));
            return;
        };
        let (covered, stated) = line.rsplit_once(HASH_KEY).unwrap_or((line, ""));
        let stated = stated.strip_suffix("\"}").unwrap_or_default();
        if sha256(covered.as_bytes()) != stated {
            run.alterations.push(format!("Ledger line {number} was edited"));
        } else if entry.prev != run.head {
            run.alterations.push(format!("Ledger line {number} does not follow the line above"));
        }
        stated.clone_into(&mut run.head);
        reached_head |= run.head == head.hash;
        run.entries.push(entry);
    })?;
    if let Some(newer) = run.entries.iter().find(|entry| entry.version > VERSION) {
        let message = format!("{} has format version {}", path.display(), newer.version);
        return Err(Error::new(Code::Unsupported, message).next("Upgrade MobiLoop."));
    }
    if !reached_head {
        run.alterations.push(format!("The ledger no longer holds its last entry, {}", head.seq));
    } else if run.entries.last().is_some_and(|last| last.seq > head.seq + 1) {
        run.alterations.push("The ledger goes on past its recorded head".to_owned());
    }
    Ok(run)
}
