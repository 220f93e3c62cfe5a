//! JavaScript modules: from an import to the declaration behind it.

use super::{DeclId, Place};
use crate::outline::Kind;

/// Barrels may export each other in a circle.
const MAX_MODULES: usize = 400;

/// The path as an import would write it.
pub(super) fn module_path(path: &str) -> &str {
    let path = path.rsplit_once('.').map_or(path, |(start, _)| start);
    let path =
        [".ios", ".android", ".native"].iter().fold(path, |path, end| path.trim_end_matches(end));
    path.strip_suffix("/index").unwrap_or(path)
}

impl<'a> Place<'a> {
    /// What an import stands for.
    pub(super) fn imported(&self) -> Option<Self> {
        self.project.place(self.project.decls[self.decl].file).export(&self.node.name)
    }

    /// What this file calls `name`, through any number of re-exports.
    pub fn export(&self, name: &'a str) -> Option<Self> {
        let mut waiting = vec![(self.clone(), name)];
        for _ in 0..MAX_MODULES {
            let (file, name) = waiting.pop()?;
            let follow = |import: &Self| import.module(&import.node.children.first()?.name);
            match file.member(file.decl, name) {
                Some(import) if import.kind == Kind::Import => {
                    match &*import.node.children.last()?.name {
                        "*" => return follow(&import),
                        original => {
                            waiting.extend(follow(&import).map(|module| (module, original)))
                        }
                    }
                }
                Some(declared) => return Some(declared),
                None => {
                    let barrels = file
                        .children()
                        .filter(|item| item.kind == Kind::Import && &*item.name == "*");
                    waiting.extend(barrels.filter_map(|import| Some((follow(&import)?, name))));
                }
            }
        }
        None
    }

    /// The file that a specifier means. An alias such as `@/` or `~` is matched by what follows it.
    pub fn module(&self, specifier: &str) -> Option<Self> {
        let project = self.project;
        let specifier = [".js", ".jsx", ".ts", ".tsx", "/index"]
            .iter()
            .fold(specifier, |text, end| text.trim_end_matches(end));
        let from = project.decls[self.decl].file;
        let find = |wanted: &str, is_whole: bool| {
            let matches = |file: &&DeclId| {
                let start = module_path(&project.files[**file].path).strip_suffix(wanted);
                **file != from
                    && start
                        .is_some_and(|start| start.is_empty() || !is_whole && start.ends_with('/'))
            };
            let files = project.by_stem.get(wanted.rsplit('/').next()?)?.iter().filter(matches);
            files
                .min_by_key(|&&file| project.files[file].path.len())
                .map(|&file| project.place(file))
        };
        if !specifier.starts_with('.') {
            let bare = specifier.trim_start_matches(['@', '~', '#', '/']);
            let after_alias = || bare.split_once('/').filter(|_| bare != specifier);
            return find(bare, false).or_else(|| find(after_alias()?.1, false));
        }
        let mut names: Vec<_> = self.file().path.split('/').collect();
        names.pop();
        for name in specifier.split('/') {
            match name {
                ".." => drop(names.pop()),
                "." | "" => {}
                _ => names.push(name),
            }
        }
        find(&names.join("/"), true)
    }
}
