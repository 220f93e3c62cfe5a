//! The one guard that every path passes.

mod globs;
mod hard_links;
mod protected;
mod resolve;

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
    sync::Arc,
};

use mobiloop_outcome::{Error, IoContext, Result};

use self::{globs::Rules, hard_links::HardLinks};
use crate::{ReadPath, WritePath, config::invalid, names::excerpt};

const MAX_PATH_BYTES: usize = 4096;

pub(crate) enum ArtifactsDir {
    /// From the file or by default: a real folder inside the workspace.
    Inside(PathBuf),
    /// From the host's environment.
    Anywhere(PathBuf),
}

pub(crate) struct Layout {
    pub root: PathBuf,
    pub artifacts: ArtifactsDir,
    /// `None` for the default list.
    pub forbidden: Option<Vec<String>>,
    pub allowed: Vec<String>,
    /// MobiLoop's configuration file and state folder.
    pub own_paths: Vec<PathBuf>,
}

/// The project's folder and the artifacts folder, with the rules for what lies in them.
#[derive(Clone, Debug)]
pub struct Workspace(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    root: PathBuf,
    artifacts: PathBuf,
    moved_git_dir: Option<PathBuf>,
    own_paths: Vec<PathBuf>,
    rules: Rules,
    hard_links: HardLinks,
}

impl Workspace {
    pub(crate) fn open(layout: Layout) -> Result<Self> {
        let root = dunce::canonicalize(&layout.root).ok().filter(|root| root.is_dir()).ok_or_else(
            || invalid(format!("workspaceRoot is not a folder: {}", layout.root.display())),
        )?;
        Ok(Self(Arc::new(Inner {
            artifacts: artifacts_dir(&root, &layout.artifacts)?,
            moved_git_dir: protected::moved_git_dir(&root),
            own_paths: layout.own_paths,
            rules: Rules::new(layout.forbidden, layout.allowed)?,
            hard_links: HardLinks::default(),
            root,
        })))
    }

    /// Absolute, with links resolved.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// Absolute, with links resolved. It may not exist yet.
    pub fn artifacts_dir(&self) -> &Path {
        &self.0.artifacts
    }

    /// The nearest folder at or above `folder` that holds a `.git`.
    pub fn repository_around(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| folder.join(".git").exists())
    }

    /// Where git keeps the data of the workspace's repository. A linked work tree has two places.
    pub(crate) fn git_dirs(&self) -> Vec<PathBuf> {
        let Some(top) = Self::repository_around(self.root()) else { return Vec::new() };
        let own = protected::moved_git_dir(top).unwrap_or_else(|| top.join(".git"));
        let common =
            std::fs::read_to_string(own.join("commondir")).map(|common| own.join(common.trim()));
        // These pointers lie in the project, so they count only if they lead to a repository.
        common.into_iter().chain([own]).filter(|dir| dir.join("HEAD").is_file()).collect()
    }

    /// Admits a path in the workspace or the artifacts folder that is not forbidden.
    pub fn readable(&self, path: impl AsRef<Path>) -> Result<ReadPath> {
        let (_, real) = self.admit(path.as_ref())?;
        Ok(ReadPath::new(self.clone(), real))
    }

    /// Admits a readable path that is not evidence, and not part of git's, MobiLoop's or an MCP
    /// host's configuration.
    pub fn writable(&self, path: impl AsRef<Path>) -> Result<WritePath> {
        let given = path.as_ref();
        let (named, real) = self.admit(given)?;
        let kind = self.protection(&named).or_else(|| self.protection(&real));
        match kind.or_else(|| protected::by_link(self.root(), &real)) {
            Some(kind) => {
                Err(Error::refused(format!("Path is protected ({kind}): {}", given.display()))
                    .next("No tool writes there. Ask the user to make this change."))
            }
            None => Ok(WritePath::new(ReadPath::new(self.clone(), real))),
        }
    }

    /// Whether [`Self::readable`] would refuse the path. This resolves links.
    pub fn is_forbidden(&self, path: &Path) -> bool {
        self.admit(path).is_err()
    }

    /// Whether the path's name alone forbids it. This touches no disk, so it suits git's listings
    /// and walks that follow no link.
    pub fn is_forbidden_name(&self, path: &Path) -> bool {
        self.check_name(&resolve::normalize(&self.root().join(path)), path).is_err()
    }

    /// Whether a file is a hard link to a forbidden one.
    fn is_forbidden_alias(&self, file: &Metadata) -> bool {
        self.0.hard_links.is_alias(file, self.root(), |path| self.is_forbidden_name(path))
    }

    /// The path from the root, with `/`. A path outside the workspace stays absolute.
    pub fn relative(&self, path: &Path) -> String {
        match path.strip_prefix(self.root()) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
            Ok(inside) => {
                inside.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
            }
            Err(_) => path.display().to_string(),
        }
    }

    /// The path as named and as resolved, both absolute. Both must pass.
    fn admit(&self, given: &Path) -> Result<(PathBuf, PathBuf)> {
        let named = resolve::normalize(&self.root().join(portable(given)?));
        // Windows would contact the server of a UNC path just to resolve it.
        if named.components().next() != self.root().components().next()
            && !named.starts_with(self.artifacts_dir())
        {
            return Err(escapes(given));
        }
        self.check_name(&named, given)?;
        let real = resolve::real(&named).cannot(format_args!("resolve {}", given.display()))?;
        if !real.starts_with(self.root()) && !real.starts_with(self.artifacts_dir()) {
            return Err(escapes(given));
        }
        if real != named {
            self.check_name(&real, given)?;
        }
        if real.metadata().is_ok_and(|file| self.is_forbidden_alias(&file)) {
            return Err(blocked("a hard link to a forbidden file", given));
        }
        Ok((named, real))
    }

    fn check_name(&self, path: &Path, given: &Path) -> Result<()> {
        let evidence = path.strip_prefix(self.artifacts_dir());
        let is_evidence = evidence.is_ok();
        let Ok(inside) = evidence.or_else(|_| path.strip_prefix(self.root())) else {
            return Ok(());
        };
        let folded = resolve::fold(inside);
        let moved_git_dir = self.0.moved_git_dir.as_deref();
        if protected::is_in_git(&folded)
            || moved_git_dir.is_some_and(|dir| resolve::is_within(path, dir))
        {
            return Err(blocked("**/.git", given));
        }
        match self.0.rules.blocking(&folded, is_evidence) {
            None => Ok(()),
            Some(glob) if globs::is_by_word(glob) => Err(blocked(glob, given).next(format!(
                "Only its name blocks it. If it holds no secret, the host can allow it by starting \
                 the server with MOBILOOP_ALLOW_PATHS={}",
                self.relative(path)
            ))),
            Some(glob) => Err(blocked(glob, given)),
        }
    }

    fn protection(&self, path: &Path) -> Option<&'static str> {
        let is_own = |own: &PathBuf| {
            resolve::real(own)
                .is_ok_and(|own| !self.root().starts_with(&own) && resolve::is_within(path, &own))
        };
        if resolve::is_within(path, self.artifacts_dir()) {
            Some("the artifacts folder")
        } else if self.0.own_paths.iter().any(is_own) {
            Some(protected::OWN)
        } else {
            protected::by_name(&resolve::fold(path.strip_prefix(self.root()).ok()?))
        }
    }
}

/// Reads `\` as a separator everywhere, so that a path means the same on every system.
fn portable(given: &Path) -> Result<PathBuf> {
    let Some(text) = given.to_str() else { return Ok(given.to_owned()) };
    if text.is_empty() || text.len() > MAX_PATH_BYTES || text.contains('\0') {
        return Err(Error::invalid(format!("Not a path: {:?}", excerpt(text))));
    }
    if cfg!(windows) {
        return Ok(dunce::simplified(given).to_owned());
    }
    let text = text.replace('\\', "/");
    if matches!(text.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic()) {
        return Err(escapes(given));
    }
    Ok(text.into())
}

fn artifacts_dir(root: &Path, dir: &ArtifactsDir) -> Result<PathBuf> {
    let (ArtifactsDir::Inside(given) | ArtifactsDir::Anywhere(given)) = dir;
    let fault = |why: &str| invalid(format!("artifactsDir {why}: {}", given.display()));
    let named = resolve::normalize(&root.join(given));
    let real = resolve::real(&named).map_err(|error| fault(&format!("is unusable ({error})")))?;
    if root.starts_with(&real) {
        return Err(fault("must not be the workspace or hold it"));
    }
    // A checkout could otherwise ship a link that turns any folder into evidence.
    let is_link = named.starts_with(root) && !resolve::is_within(&real, &named);
    if matches!(dir, ArtifactsDir::Inside(_)) && (is_link || !real.starts_with(root)) {
        return Err(fault("must be a real folder inside the workspace")
            .next("To keep evidence elsewhere, set MOBILOOP_ARTIFACTS_DIR."));
    }
    Ok(real)
}

fn escapes(given: &Path) -> Error {
    Error::refused(format!("Path escapes workspaceRoot: {}", given.display()))
}

fn blocked(why: &str, given: &Path) -> Error {
    Error::refused(format!("Path is blocked by forbiddenPathGlobs ({why}): {}", given.display()))
}
