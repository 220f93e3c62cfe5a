//! The app's id, when the build files leave no doubt of it.

use std::collections::BTreeSet;
use std::path::Path;

use mobiloop_policy::{PackageName, Workspace};

const MAX_BYTES: u64 = 16 << 20;
const MODULES: [&str; 2] = ["app", "android/app"];

/// `None` when flavours, a debug suffix or the two platforms give several.
pub fn app_id(workspace: &Workspace, root: &Path) -> Option<String> {
    let read = |path: &Path| {
        workspace
            .readable(root.join(path))
            .and_then(|file| file.read_text(MAX_BYTES))
            .unwrap_or_default()
    };
    let mut ids = BTreeSet::new();
    for module in MODULES.map(Path::new) {
        let gradle = read(&module.join("build.gradle")) + &read(&module.join("build.gradle.kts"));
        if settings(&gradle, "applicationIdSuffix").next().is_some() {
            return None;
        }
        let manifest = read(&module.join("src/main/AndroidManifest.xml"));
        let package =
            manifest.split_once("package=\"").and_then(|(_, rest)| rest.split('"').next());
        let given: Vec<_> = settings(&gradle, "applicationId").collect();
        let fallback =
            settings(&gradle, "namespace").next().or(package).filter(|_| given.is_empty());
        ids.extend(given.into_iter().chain(fallback).map(str::to_owned));
    }
    let folders =
        [root.to_owned(), root.join("ios")].into_iter().filter_map(|folder| folder.read_dir().ok());
    for project in folders
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "xcodeproj"))
    {
        let text = read(&project.join("project.pbxproj"));
        ids.extend(
            settings(&text, "PRODUCT_BUNDLE_IDENTIFIER")
                .filter(|id| !id.ends_with("Tests"))
                .map(str::to_owned),
        );
    }
    ids.pop_first()
        .filter(|id| ids.is_empty() && id.contains('.') && PackageName::parse(id).is_ok())
}

/// The values of `name = "value"` and `name 'value'` lines. One that is computed comes back unfit for an id.
fn settings<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| {
        let value =
            line.trim().strip_prefix(name).filter(|rest| rest.starts_with([' ', '=', '(']))?;
        let value = value.trim_matches([' ', '=', ';', '(', ')']);
        let is_literal = value.starts_with(['"', '\'']) || line.ends_with(';');
        Some(if is_literal { value.trim_matches(['"', '\'']) } else { "" })
    })
}
