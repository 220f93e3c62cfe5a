//! File operations that survive parallel processes and a kill at any point.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use mobiloop_outcome::{IoContext, Result};
use serde::de::DeserializeOwned;

/// Opens or creates a file that is changed in place. A link is refused: a checkout could ship one
/// that leads out of the artifacts folder.
pub(crate) fn open_in_place(path: &Path) -> io::Result<File> {
    if path.is_symlink() {
        return Err(io::Error::other("it is a symbolic link"));
    }
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Opens a file and holds its lock until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    open_in_place(path)
        .and_then(|file| file.lock().map(|()| file))
        .cannot(format_args!("lock {}", path.display()))
}

/// Replaces a file so that a reader sees all of the old bytes or all of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().cannot(format_args!("write {}", path.display()))
}

/// Appends one line under the file's lock.
pub fn append_line(path: &Path, line: &str) -> Result<()> {
    append_to(&mut lock(path)?, line).map(drop).cannot(format_args!("write {}", path.display()))
}

/// Returns the file's new length. A line that a killed writer left unfinished is ended first, so
/// that it cannot spoil this one.
pub(crate) fn append_to(file: &mut File, line: &str) -> io::Result<u64> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut last = [b'\n'];
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let bytes = format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" });
    file.write_all(bytes.as_bytes())?;
    Ok(length + bytes.len() as u64)
}

/// Reads JSON lines; a missing file is empty. Also returns the numbers of the lines that could not
/// be read.
pub fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<(Vec<T>, Vec<usize>)> {
    let (mut records, mut damaged) = (Vec::new(), Vec::new());
    for_each_line(path, |number, line| match serde_json::from_str(line) {
        Ok(record) => records.push(record),
        Err(_) => damaged.push(number),
    })?;
    Ok((records, damaged))
}

/// Visits each line that is not blank, with its number from 1.
pub(crate) fn for_each_line(path: &Path, mut visit: impl FnMut(usize, &str)) -> Result<()> {
    let mut read = || {
        let Some(file) = if_present(File::open(path))? else { return Ok(()) };
        let lines = BufReader::new(mobiloop_policy::text::reader(file)).split(b'\n');
        for (index, line) in lines.enumerate() {
            match String::from_utf8_lossy(&line?).trim() {
                "" => {}
                line => visit(index + 1, line),
            }
        }
        io::Result::Ok(())
    };
    read().cannot(format_args!("read {}", path.display()))
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(path)).cannot(format_args!("read {}", path.display()))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
