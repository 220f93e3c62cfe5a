//! From a path as a caller wrote it to the place it really names.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Component, Path, PathBuf},
};

const MAX_LINKS: usize = 40;

/// Removes `.` and `..` without looking at the disk.
pub(super) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// Follows every link in an absolute path, dangling ones too. The path need not exist.
pub(super) fn real(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let (existing, rest) = path
            .ancestors()
            .find(|ancestor| ancestor.symlink_metadata().is_ok())
            .and_then(|ancestor| Some((ancestor, path.strip_prefix(ancestor).ok()?)))
            .ok_or(io::ErrorKind::NotFound)?;
        path = match dunce::canonicalize(existing) {
            // A `..` after a missing folder could step back into a link that was not followed.
            Ok(base) if rest.components().any(|part| part == Component::ParentDir) => {
                normalize(&base.join(rest))
            }
            Ok(base) => return Ok(normalize(&base.join(rest))),
            Err(error) => {
                let target = fs::read_link(existing).map_err(|_| error)?;
                let mut followed = existing.parent().unwrap_or(existing).join(target);
                followed.extend(rest);
                followed
            }
        };
    }
    Err(io::Error::other("too many levels of links"))
}

/// A relative path as the most forgiving file system would compare it, joined by `/`.
pub(super) fn fold(relative: &Path) -> String {
    relative.iter().map(fold_name).collect::<Vec<_>>().join("/")
}

/// Windows and macOS ignore case; Windows also trailing dots, spaces and `:stream`; HFS+ some
/// invisible characters.
fn fold_name(name: &OsStr) -> String {
    let name = name.to_string_lossy();
    let name = if cfg!(windows) || name.contains(":$") {
        name.split(':').next().unwrap_or_default()
    } else {
        &name
    };
    let is_invisible = |c: char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    fold_case(name.replace(is_invisible, "").trim_end_matches(['.', ' ']))
}

/// By way of upper case, so that `ſ` meets `s`.
pub(super) fn fold_case(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_uppercase().to_lowercase() }
}

/// Whether `path` is `folder` or lies in it, on a file system that may ignore case.
pub(super) fn is_within(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|name| {
        names.next().is_some_and(|own| own == name || fold_name(own) == fold_name(name))
    })
}
