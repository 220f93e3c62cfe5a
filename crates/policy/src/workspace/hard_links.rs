//! A hard link is a second name for a file, which no amount of resolving reveals.

use std::{fs::Metadata, path::Path};

/// Folders of dependencies and build output: large, and full of hard links into caches.
#[cfg(unix)]
const SKIPPED: [&str; 6] = ["node_modules", "Pods", "build", ".gradle", ".dart_tool", "objects"];

/// The forbidden files of a workspace that have more than one name.
///
/// Finding them takes a walk of the workspace. That happens only when a file with several names is
/// met, and once for all the files that one search meets.
#[derive(Debug, Default)]
pub(super) struct HardLinks {
    #[cfg(unix)]
    last_walk: std::sync::Mutex<Option<Walk>>,
}

#[cfg(unix)]
#[derive(Debug)]
struct Walk {
    /// In seconds since the epoch, like a file's change time.
    started: i64,
    forbidden: std::collections::HashSet<(u64, u64)>,
}

impl HardLinks {
    #[cfg(unix)]
    pub fn is_alias(
        &self,
        file: &Metadata,
        root: &Path,
        is_forbidden: impl Fn(&Path) -> bool,
    ) -> bool {
        use std::{os::unix::fs::MetadataExt, sync::PoisonError};

        if !file.is_file() || file.nlink() < 2 {
            return false;
        }
        let mut last_walk = self.last_walk.lock().unwrap_or_else(PoisonError::into_inner);
        // Linking or renaming a file moves its change time, so an older walk still speaks for it.
        let current = last_walk.take().filter(|walk| file.ctime() < walk.started);
        let walk = last_walk.insert(current.unwrap_or_else(|| {
            Walk {
                started: jiff::Timestamp::now().as_second(),
                forbidden: walkdir::WalkDir::new(root)
                    .into_iter()
                    .filter_entry(|entry| {
                        entry.depth() == 0 || !SKIPPED.iter().any(|name| entry.file_name() == *name)
                    })
                    .flatten()
                    .filter(|entry| entry.file_type().is_file() && is_forbidden(entry.path()))
                    .filter_map(|entry| entry.metadata().ok())
                    .map(|meta| (meta.dev(), meta.ino()))
                    .collect(),
            }
        }));
        walk.forbidden.contains(&(file.dev(), file.ino()))
    }

    /// The standard library does not expose a file's identity here.
    #[cfg(not(unix))]
    pub fn is_alias(&self, _: &Metadata, _: &Path, _: impl Fn(&Path) -> bool) -> bool {
        false
    }
}
