//! The device's files, in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

const MISSING: &str = "No such file or directory";
const DENIED: &str = "Permission denied";
const SHARED: [&str; 2] = ["/sdcard", "/data/local/tmp"];

/// An error is the text of an errno.
pub type FileResult<T> = Result<T, &'static str>;

/// Who asks: the shell user, or an app through `run-as`.
#[derive(Clone, Default)]
pub struct User {
    pub app: Option<String>,
}

impl User {
    pub fn home(&self) -> String {
        self.app.as_ref().map_or_else(String::new, |package| format!("/data/data/{package}"))
    }

    fn readable(&self, path: &str) -> FileResult<String> {
        let absolute =
            if path.starts_with('/') { path.to_owned() } else { format!("{}/{path}", self.home()) };
        let mut parts = Vec::new();
        for part in absolute.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                parts.pop();
            } else {
                parts.push(part);
            }
        }
        let path = format!("/{}", parts.join("/"))
            .replacen("/storage/emulated/0", "/sdcard", 1)
            .replacen("/data/user/0", "/data/data", 1);
        if is_within(&path, "/data/data") && !self.owns(&path) { Err(DENIED) } else { Ok(path) }
    }

    fn writable(&self, path: &str) -> FileResult<String> {
        let path = self.readable(path)?;
        let shared = self.app.is_none() && SHARED.iter().any(|folder| is_within(&path, folder));
        match shared || self.owns(&path) {
            true => Ok(path),
            false if is_within(&path, "/data") || is_within(&path, "/sdcard") => Err(DENIED),
            false => Err("Read-only file system"),
        }
    }

    fn owns(&self, path: &str) -> bool {
        self.app.is_some() && is_within(path, &self.home())
    }
}

/// Folders are implied by the files in them; an empty one is kept as `path/`.
#[derive(Default)]
pub struct Files(BTreeMap<String, Arc<Vec<u8>>>);

impl Files {
    /// Writes as the system does, anywhere.
    pub fn put(&mut self, path: &str, content: impl Into<Arc<Vec<u8>>>) {
        self.0.insert(path.to_owned(), content.into());
    }

    pub fn get(&self, path: &str) -> Option<&Arc<Vec<u8>>> {
        self.0.get(path)
    }

    pub fn erase(&mut self, path: &str) {
        self.0.retain(|known, _| !is_within(known, path));
    }

    pub fn read(&self, user: &User, path: &str) -> FileResult<Arc<Vec<u8>>> {
        let missing = || if self.list(user, path).is_ok() { "Is a directory" } else { MISSING };
        self.0.get(&user.readable(path)?).cloned().ok_or_else(missing)
    }

    pub fn write(&mut self, user: &User, path: &str, content: Vec<u8>) -> FileResult<()> {
        self.put(&user.writable(path)?, content);
        Ok(())
    }

    pub fn append(&mut self, user: &User, path: &str, content: &[u8]) -> FileResult<()> {
        Arc::make_mut(self.0.entry(user.writable(path)?).or_default()).extend(content);
        Ok(())
    }

    pub fn make_folder(&mut self, user: &User, path: &str) -> FileResult<()> {
        self.put(&(user.writable(path)? + "/"), Vec::new());
        Ok(())
    }

    pub fn exists(&self, user: &User, path: &str) -> bool {
        self.read(user, path).is_ok() || self.list(user, path).is_ok()
    }

    pub fn remove(&mut self, user: &User, path: &str) -> FileResult<()> {
        if !self.exists(user, path) {
            return Err(MISSING);
        }
        self.erase(&user.writable(path)?);
        Ok(())
    }

    pub fn list(&self, user: &User, path: &str) -> FileResult<BTreeSet<String>> {
        let folder = user.readable(path)?.trim_end_matches('/').to_owned() + "/";
        let standard = SHARED.map(String::from).into_iter().chain([user.home()]).map(|f| f + "/");
        let all = self.0.keys().cloned().chain(standard);
        let name = |path: String| Some(path.strip_prefix(&folder)?.split('/').next()?.to_owned());
        let mut names: BTreeSet<String> = all.filter_map(name).collect();
        if names.is_empty() {
            return Err(MISSING);
        }
        names.remove("");
        Ok(names)
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
