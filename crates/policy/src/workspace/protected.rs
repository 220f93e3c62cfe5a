//! Places that decide what an agent may do, and that it therefore may not write.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::resolve;
use crate::config::FILE_NAMES;

/// Besides servers, these hold hooks, permissions and agents that a host runs without asking.
const HOST_FOLDERS: [&str; 8] =
    [".claude", ".codex", ".cursor", ".gemini", ".kiro", ".roo", ".windsurf", ".zed"];
const HOST_FILES: [&str; 7] = [
    ".mcp.json",
    "mcp.json",
    "mcp_config.json",
    ".claude.json",
    "claude_desktop_config.json",
    "opencode.json",
    ".vscode/settings.json",
];
/// Where hosts look in a project. Any of these can be a link to an innocent-looking file.
const HOST_PATHS: [&str; 6] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".vscode/mcp.json",
];

pub(super) const GIT: &str = "git's own data";
pub(super) const OWN: &str = "MobiLoop's configuration or state";
const HOST: &str = "an MCP host's configuration";

/// `git~1` is the short name that Windows gives `.git`.
pub(super) fn is_in_git(folded: &str) -> bool {
    folded.split('/').any(|name| matches!(name, ".git" | "git~1"))
}

/// What a folded path is, if its name alone protects it.
pub(super) fn by_name(folded: &str) -> Option<&'static str> {
    let ends_with = |tail: &&str| {
        folded.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
    };
    if is_in_git(folded) || ends_with(&".gitconfig") {
        Some(GIT)
    } else if FILE_NAMES.iter().any(ends_with) {
        Some(OWN)
    } else {
        let is_host = HOST_FILES.iter().any(ends_with)
            || folded.ends_with(".code-workspace")
            || folded.split('/').any(|name| HOST_FOLDERS.contains(&name));
        is_host.then_some(HOST)
    }
}

/// What a resolved path is, if a protected name in `root` is a link that leads to it.
pub(super) fn by_link(root: &Path, real: &Path) -> Option<&'static str> {
    let leads_here = |name: &&str| {
        resolve::real(&root.join(name))
            .is_ok_and(|target| !root.starts_with(&target) && resolve::is_within(real, &target))
    };
    if FILE_NAMES.iter().any(leads_here) {
        return Some(OWN);
    }
    HOST_FOLDERS.iter().chain(&HOST_FILES).chain(&HOST_PATHS).any(leads_here).then_some(HOST)
}

/// The repository's folder, when `.git` is a link or a `gitdir:` file that puts it elsewhere.
pub(super) fn moved_git_dir(root: &Path) -> Option<PathBuf> {
    let entry = root.join(".git");
    if entry.symlink_metadata().ok()?.is_dir() {
        return None;
    }
    if !entry.is_file() {
        return resolve::real(&entry).ok();
    }
    let pointer = fs::read_to_string(entry).ok()?;
    resolve::real(&root.join(pointer.strip_prefix("gitdir:")?.trim())).ok()
}
