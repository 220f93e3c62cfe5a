//! Gets a database to where it can be read without touching the original.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use mobiloop_adb::{Command, Device};
use mobiloop_artifacts::sha256_of_file;
use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::{Config, PackageName, ReadPath};
use tempfile::TempDir;

const MAGIC: &[u8] = b"SQLite format 3\0";
/// The header's byte that is 2 in write-ahead mode.
const WRITE_VERSION: usize = 18;
/// The newest rows of a database in write-ahead mode are only in this file beside it.
const WAL: &str = "-wal";
const PULLS: usize = 3;

pub struct Database {
    path: PathBuf,
    /// Holds a copy, which is not redacted and so must not outlive the call.
    _scratch: Option<TempDir>,
}

impl Database {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Even a reader creates files beside a database in write-ahead mode, so that one is copied.
    pub fn local(config: &Config, original: &ReadPath) -> Result<Self> {
        let wal = config.workspace.readable(format!("{original}{WAL}"))?;
        if !is_write_ahead(original.open()?, &original.relative())? && !wal.path().exists() {
            return Ok(Self { path: original.path().to_owned(), _scratch: None });
        }
        let copy = Self::scratch()?;
        for (from, suffix) in
            [(original, ""), (&wal, WAL)].into_iter().filter(|(from, _)| from.path().exists())
        {
            io::copy(&mut from.open()?, &mut copy.create(suffix)?)
                .cannot(format_args!("copy {}", from.relative()))?;
        }
        Ok(copy)
    }

    /// Copies a debuggable app's database, again if the app wrote to it meanwhile.
    pub async fn pull(device: &Device, package: &PackageName, name: &str) -> Result<Self> {
        let remote = remote_path(package, name)?;
        let as_app = |program: &str| Command::new("run-as").arg(package).arg(program);
        let copy = Self::scratch()?;
        for _ in 0..PULLS {
            let mut hashes = Vec::new();
            for suffix in ["", WAL] {
                let cat = as_app("cat").arg(format!("{remote}{suffix}"));
                let output = device.shell_into(&cat, &mut copy.create(suffix)?).await?;
                if output.exit_code == 0 {
                    hashes.push(sha256_of_file(&copy.file(suffix))?);
                } else if suffix == WAL {
                    fs::remove_file(copy.file(suffix)).cannot("remove a temporary file")?;
                } else {
                    let listing = device.shell(&as_app("ls").arg("databases")).await?;
                    return Err(not_pulled(package, &output.complaint(), &listing));
                }
            }
            let hash = |suffix| as_app("sha256sum").arg(format!("{remote}{suffix}"));
            let now = device.shell(&hash("").then(hash(WAL))).await?.stdout;
            // Before Android 8 there is no sha256sum, and the first copy has to do.
            if now.is_empty() || now.lines().filter_map(|line| line.split(' ').next()).eq(&hashes) {
                is_write_ahead(File::open(&copy.path).cannot("read the copy")?, name)?;
                return Ok(copy);
            }
        }
        Err(Error::new(
            Code::AutomationError,
            format!("{name} changed each of the {PULLS} times that it was copied"),
        )
        .next("Wait until the app is idle, or stop it."))
    }

    fn scratch() -> Result<Self> {
        let scratch = tempfile::tempdir().cannot("create a temporary folder")?;
        Ok(Self { path: scratch.path().join("copy.db"), _scratch: Some(scratch) })
    }

    fn file(&self, suffix: &str) -> PathBuf {
        self.path.with_file_name(format!("copy.db{suffix}"))
    }

    fn create(&self, suffix: &str) -> Result<File> {
        File::create(self.file(suffix)).cannot("create a temporary file")
    }
}

/// An error if it is no database. SQLite itself would take an empty file for one with no tables.
fn is_write_ahead(mut file: File, name: &str) -> Result<bool> {
    let mut header = [0; WRITE_VERSION + 1];
    if file.read_exact(&mut header).is_err() || !header.starts_with(MAGIC) {
        return Err(Error::invalid(format!("{name} is not an SQLite database, or is encrypted")));
    }
    Ok(header[WRITE_VERSION] == 2)
}

/// From the app's data folder, where `run-as` starts. A bare name lies in `databases`.
fn remote_path(package: &PackageName, name: &str) -> Result<String> {
    let homes = [format!("/data/data/{package}/"), format!("/data/user/0/{package}/")];
    let inside = homes.iter().find_map(|home| name.strip_prefix(home));
    let path = inside.unwrap_or(name);
    if path.starts_with(['/', '-'])
        || path.split('/').any(|part| part == "..")
        || path.contains(char::is_control)
    {
        return Err(Error::refused(format!(
            "{name:?} is not a path in the data folder of {package}"
        )));
    }
    Ok(if inside.is_some() || path.contains('/') {
        path.to_owned()
    } else {
        format!("databases/{path}")
    })
}

fn not_pulled(package: &PackageName, complaint: &str, listing: &mobiloop_adb::Output) -> Error {
    let message = format!("Cannot pull the database of {package}: {complaint}");
    if complaint.starts_with("run-as:") {
        return Error::new(Code::EnvironmentMissing, message)
            .next("Install a debug build of the app.");
    }
    let is_database =
        |name: &&str| ![WAL, "-shm", "-journal"].iter().any(|suffix| name.ends_with(suffix));
    let databases: Vec<_> = listing.stdout.lines().filter(is_database).take(20).collect();
    Error::new(Code::NotFound, message).with("databases", databases)
}
