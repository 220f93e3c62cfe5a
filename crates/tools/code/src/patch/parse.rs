//! From a diff's text to the changes it makes to each file.

use std::borrow::Cow;

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::text;

use super::{
    header,
    hunk::{self, Hunk},
};

#[derive(Debug, PartialEq, Eq)]
pub enum Change {
    Modify,
    Create,
    Delete,
    Rename(String),
    Copy(String),
}

pub struct FilePatch<'a> {
    pub path: String,
    pub change: Change,
    /// Every name in the headers, used or not. The guard must admit them all.
    pub names: Vec<String>,
    pub is_executable: Option<bool>,
    pub hunks: Vec<Hunk<'a>>,
}

/// Undoes what saving or pasting did to the patch as a whole: a byte order mark, colours, CRLF.
pub fn normalize(patch: &str) -> Cow<'_, str> {
    let patch = patch.trim_start_matches('\u{feff}');
    // Escapes anywhere else are the file's own content.
    let is_coloured = patch.lines().any(|line| line.starts_with('\x1b'));
    let patch = if is_coloured { text::strip_ansi(patch) } else { Cow::Borrowed(patch) };
    let first_header =
        patch.split('\n').find(|line| line.starts_with("diff ") || line.starts_with("--- "));
    if first_header.is_some_and(|line| line.ends_with('\r')) {
        patch.replace("\r\n", "\n").into()
    } else {
        patch
    }
}

pub fn parse(patch: &str) -> Result<Vec<FilePatch<'_>>> {
    let lines: Vec<_> = patch.split_terminator('\n').collect();
    let mut files: Vec<FilePatch> = Vec::new();
    // Prose may stand around a diff, but not among its hunks, where it would hide lines.
    let mut follows_hunk = false;
    let (mut at, mut is_git_format) = (0, false);
    while let Some(line) = lines.get(at) {
        let rest = &lines[at..];
        let fault = |what: &str| Error::invalid(format!("Line {} of the patch {what}", at + 1));
        if line.starts_with("diff --git ") || hunk::starts_file(rest) {
            let (file, length) = read_header(rest)
                .map_err(|error| error.within(format_args!("Line {} of the patch", at + 1)))?;
            files.push(file);
            is_git_format = line.starts_with("diff --git ");
            (at, follows_hunk) = (at + length, true);
        } else if line.starts_with("@@") {
            let file = files
                .last_mut()
                .ok_or_else(|| fault("starts a hunk, but no file was named").next(FORMAT))?;
            let (hunk, length) = Hunk::read(rest, is_git_format);
            if hunk.lines.is_empty() {
                return Err(fault("starts a hunk with no lines").next(FORMAT));
            }
            file.hunks.push(hunk);
            (at, follows_hunk) = (at + length, true);
        } else if line.starts_with("GIT binary patch") || line.starts_with("Binary files ") {
            return Err(Error::new(Code::Unsupported, "A patch cannot change a binary file"));
        } else if hunk::is_signature(rest) || line.starts_with("```") || line.starts_with("From ") {
            (at, follows_hunk) = (at + 1, false);
        } else if follows_hunk && line.starts_with(['+', '-']) {
            return Err(fault("is a change outside any hunk")
                .next("Start every line of a hunk with a space, + or -."));
        } else {
            at += 1;
        }
    }
    let does_nothing = |file: &&FilePatch| {
        file.change == Change::Modify && file.hunks.is_empty() && file.is_executable.is_none()
    };
    match files.iter().find(does_nothing) {
        Some(file) => {
            Err(Error::invalid(format!("The patch names {} but has no hunk for it", file.path))
                .next(FORMAT))
        }
        None if files.is_empty() => {
            Err(Error::invalid("The patch is not a unified diff").next(FORMAT))
        }
        None => Ok(files),
    }
}

const FORMAT: &str = "Give `--- a/PATH`, `+++ b/PATH` and `@@` hunks, or use code.edit_file.";

/// Reads the header that starts at `lines[0]`, and says how many lines it took.
fn read_header<'a>(lines: &[&str]) -> Result<(FilePatch<'a>, usize)> {
    let mut file = FilePatch {
        path: String::new(),
        change: Change::Modify,
        names: Vec::new(),
        is_executable: None,
        hunks: Vec::new(),
    };
    let (mut at, mut destination) = (0, None);
    if let Some(names) = lines[0].strip_prefix("diff --git ") {
        if let Some((old, new)) = header::git_names(names) {
            let (old, new) = header::without_prefixes(Some(old), Some(new));
            file.path = new.clone().unwrap_or_default();
            file.names.extend(old.into_iter().chain(new));
        }
        at = 1;
        while let Some(line) = lines.get(at)
            && read_extended(line, &mut file, &mut destination)?
        {
            at += 1;
        }
    }
    if let [old, new, ..] = &lines[at..]
        && let (Some(old), Some(new)) = (old.strip_prefix("--- "), new.strip_prefix("+++ "))
    {
        let (old, new) = header::without_prefixes(header::name(old), header::name(new));
        match (&old, &new) {
            (None, _) => file.change = Change::Create,
            (_, None) => file.change = Change::Delete,
            _ => {}
        }
        file.path = new.clone().or(old.clone()).unwrap_or_default();
        file.names.extend(old.into_iter().chain(new));
        at += 2;
    }
    file.path = destination.unwrap_or(file.path);
    if file.path.is_empty() {
        return Err(Error::invalid("the header names no file").next(FORMAT));
    }
    Ok((file, at))
}

/// Takes one of git's extended header lines. Returns whether it was one.
fn read_extended(
    line: &str,
    file: &mut FilePatch,
    destination: &mut Option<String>,
) -> Result<bool> {
    let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
    let mut named = |field| {
        let name = header::name(field).unwrap_or_default();
        file.names.push(name.clone());
        name
    };
    if let Some(field) = after(&["rename from ", "rename old "]) {
        file.change = Change::Rename(named(field));
    } else if let Some(field) = after(&["copy from "]) {
        file.change = Change::Copy(named(field));
    } else if let Some(field) = after(&["rename to ", "rename new ", "copy to "]) {
        *destination = Some(named(field));
    } else if let Some(mode) = after(&["new mode "]) {
        file.is_executable = Some(is_executable(mode)?);
    } else if let Some(mode) = after(&["new file mode "]) {
        (file.change, file.is_executable) = (Change::Create, Some(is_executable(mode)?));
    } else if let Some(mode) = after(&["deleted file mode "]) {
        is_executable(mode)?;
        file.change = Change::Delete;
    } else if let Some(mode) =
        after(&["old mode "]).or_else(|| after(&["index "])?.split_whitespace().nth(1))
    {
        is_executable(mode)?;
    } else {
        return Ok(after(&["index ", "similarity index ", "dissimilarity index "]).is_some());
    }
    Ok(true)
}

fn is_executable(mode: &str) -> Result<bool> {
    match u32::from_str_radix(mode.trim(), 8) {
        Ok(mode) if mode & !0o777 == 0o100_000 => Ok(mode & 0o100 != 0),
        _ => Err(Error::refused("a patch can change only regular files, not links or submodules")),
    }
}
