//! Which files of a project say something about its screens.

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use mobiloop_policy::Workspace;

use crate::catalog;
use crate::syntax::Language;

const OUTPUT_FOLDERS: [&str; 8] =
    ["node_modules", "dist", "build", "Pods", "Carthage", "DerivedData", "vendor", "coverage"];
const TEST_FOLDERS: [&str; 10] = [
    "testing",
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "androidTest",
    "integration_test",
    "test_driver",
    "testFixtures",
    "e2e",
];
const TEST_FILES: [&str; 4] = [".test.", ".spec.", ".stories.", "_test.dart"];
const GENERATED: [&str; 7] =
    [".g.dart", ".freezed.dart", ".gr.dart", ".mocks.dart", ".pb.dart", ".d.ts", ".min.js"];
/// In a Flutter or React Native project these hold the native shell, not the app.
const SHELLS: [&str; 6] = ["android", "ios", "macos", "windows", "linux", "web"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Code(Language),
    ObjectiveC,
    /// Android's, or an `Info.plist`.
    Manifest,
    /// Menus and preference screens too.
    Layout,
    NavigationGraph,
    /// A xib too.
    Storyboard,
    Strings(catalog::Format),
}

pub struct Listed {
    /// From the workspace's root.
    pub path: String,
    pub role: Role,
}

/// Sorted by path. Links are not followed, and no file of the app is opened yet.
pub fn list(workspace: &Workspace, root: &Path, include_tests: bool) -> Vec<Listed> {
    let guard = workspace.clone();
    let is_wanted = move |entry: &DirEntry| {
        let name = entry.file_name().to_str().unwrap_or_default();
        if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
            return include_tests || !TEST_FILES.iter().any(|part| name.contains(part));
        }
        let is_test = TEST_FOLDERS.contains(&name) || name.ends_with("Tests");
        !OUTPUT_FOLDERS.contains(&name)
            && (include_tests || !is_test)
            && entry.path() != guard.artifacts_dir()
            && !(SHELLS.contains(&name)
                && entry.path().parent().is_some_and(|app| is_cross_platform(&guard, app)))
    };
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).parents(false).git_global(false).ignore(false).filter_entry(is_wanted);
    let mut has_react_native = false;
    let mut files = Vec::new();
    for entry in
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
    {
        if !has_react_native && entry.file_name() == "package.json" {
            has_react_native = names_react_native(workspace, entry.path());
        }
        let path = workspace.relative(entry.path());
        files.extend(role(&path).map(|role| Listed { path, role }));
    }
    // Beside a native app, scripts are tools or web pages.
    let is_script =
        |file: &Listed| matches!(file.role, Role::Code(language) if language.is_script());
    if !has_react_native
        && files.iter().any(|file| matches!(file.role, Role::Code(_)) && !is_script(file))
    {
        files.retain(|file| !is_script(file));
    }
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    files
}

fn is_cross_platform(workspace: &Workspace, folder: &Path) -> bool {
    folder.join("pubspec.yaml").is_file()
        || names_react_native(workspace, &folder.join("package.json"))
}

fn names_react_native(workspace: &Workspace, package: &Path) -> bool {
    let text = workspace.readable(package).and_then(|file| file.read_text(1 << 20));
    text.is_ok_and(|text| text.contains("\"react-native\"") || text.contains("\"expo\""))
}

fn role(path: &str) -> Option<Role> {
    let mut names = path.rsplit('/');
    let (name, folder) = (names.next()?, names.next().unwrap_or_default());
    if let Some(format) = catalog::Format::of(path) {
        return Some(Role::Strings(format));
    }
    if GENERATED.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("app_localizations")
    {
        return None;
    }
    match name.rsplit_once('.')?.1 {
        "xml" if name == "AndroidManifest.xml" => Some(Role::Manifest),
        "xml" if matches!(folder, "layout" | "menu" | "xml") => Some(Role::Layout),
        "xml" if folder == "navigation" => Some(Role::NavigationGraph),
        "plist" if name.ends_with("Info.plist") => Some(Role::Manifest),
        "storyboard" | "xib" => Some(Role::Storyboard),
        "h" | "m" | "mm" => Some(Role::ObjectiveC),
        _ => Language::of(path).map(Role::Code),
    }
}

/// The name without its folders and its last extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
