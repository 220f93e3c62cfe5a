//! Which files under `build/` are this build's APKs. Those folders keep older ones too.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use crate::commands::{BuildType, Flavor};
use crate::project::{Kind, Project, subfolders};

const DEEPEST_MODULE: usize = 3;
/// File times come from a coarser clock than ours.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
const ABIS: &[&str] = &["armeabi-v7a", "arm64-v8a", "x86_64", "x86"];

/// What is known of a build from watching it.
pub struct Built {
    pub build_type: BuildType,
    pub started: SystemTime,
    /// The variants that Gradle packaged or found up to date, in lower case.
    pub packaged: Vec<String>,
}

impl Built {
    /// Notes lines such as `> Task :app:packageFreeDebug UP-TO-DATE`.
    pub fn read(&mut self, line: &str) {
        let task = line
            .strip_prefix("> Task ")
            .and_then(|rest| rest.split(' ').next()?.rsplit(':').next());
        let variant = task.and_then(|task| task.strip_prefix("package")).map(str::to_lowercase);
        self.packaged.extend(variant.filter(|variant| variant.ends_with(self.build_type.name())));
    }
}

/// The Android Gradle plugin's list of a variant's outputs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    variant_name: String,
    elements: Vec<Element>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Element {
    output_file: String,
}

pub fn find(project: &Project, flavor: Option<&Flavor>, built: &Built) -> Vec<PathBuf> {
    let flavor = flavor.map(|flavor| flavor.as_str().to_lowercase());
    let (mut listed, mut unlisted) = (Vec::new(), Vec::new());
    if project.kind == Kind::Flutter {
        unlisted = files_under(&project.dir.join("build/app/outputs/flutter-apk"), "apk");
        unlisted.retain(|apk| is_flutter_output(apk, flavor.as_deref(), built.build_type));
    } else {
        for outputs in
            modules(&project.gradle_dir()).iter().map(|module| module.join("build/outputs/apk"))
        {
            for apk in files_under(&outputs, "apk") {
                let folder = apk
                    .parent()
                    .and_then(|folder| folder.strip_prefix(&outputs).ok())
                    .unwrap_or(Path::new(""));
                if !is_variant(folder, flavor.as_deref(), built.build_type) {
                    continue;
                }
                match is_listed(&apk, built) {
                    Some(true) => listed.push(apk),
                    Some(false) => {}
                    None => unlisted.push(apk),
                }
            }
        }
    }
    // With no list to go by, a build that wrote any APK has disowned those that it did not write.
    let is_fresh = |apk: &PathBuf| was_written_since(apk, built.started);
    if !listed.is_empty() || unlisted.iter().any(is_fresh) {
        unlisted.retain(is_fresh);
    }
    [listed, unlisted].concat()
}

/// `folder` is `debug`, or `<flavors>/debug`.
fn is_variant(folder: &Path, flavor: Option<&str>, build_type: BuildType) -> bool {
    let names: Vec<_> = folder.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
    match names.as_slice() {
        [only] => only == build_type.name() && flavor.is_none(),
        [flavors, last] => {
            last == build_type.name()
                && flavors != "androidtest"
                && flavor.is_none_or(|wanted| wanted == flavors)
        }
        _ => false,
    }
}

/// Nothing if the folder has no metadata.
fn is_listed(apk: &Path, built: &Built) -> Option<bool> {
    let metadata = std::fs::read(apk.with_file_name("output-metadata.json")).ok()?;
    let metadata: Metadata = serde_json::from_slice(&metadata).ok()?;
    let was_built =
        built.packaged.is_empty() || built.packaged.contains(&metadata.variant_name.to_lowercase());
    Some(was_built && metadata.elements.iter().any(|element| apk.ends_with(&element.output_file)))
}

/// Flutter names them `app[-<abi>][-<flavor>]-<build type>.apk`.
fn is_flutter_output(apk: &Path, flavor: Option<&str>, build_type: BuildType) -> bool {
    let name = apk.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = ABIS.iter().fold(name, |name, abi| name.replace(&format!("-{abi}"), ""));
    match flavor {
        Some(flavor) => name == format!("app-{flavor}-{}", build_type.name()),
        // pubspec.yaml can name a default flavor.
        None => name.ends_with(&format!("-{}", build_type.name())),
    }
}

pub fn was_written_since(file: &Path, time: SystemTime) -> bool {
    file.metadata()
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|written| written + CLOCK_SLACK >= time)
}

/// A Gradle root and the folders below it that may be modules.
pub fn modules(root: &Path) -> Vec<PathBuf> {
    let (mut all, mut level) = (Vec::new(), vec![root.to_owned()]);
    for _ in 0..=DEEPEST_MODULE {
        let below = level
            .iter()
            .flat_map(|dir| subfolders(dir))
            .filter(|dir| !dir.ends_with("src") && !is_own_build(dir));
        let below = below.collect();
        all.extend(std::mem::replace(&mut level, below));
    }
    all
}

/// A sample or a second checkout inside this one, which this build does not touch.
fn is_own_build(dir: &Path) -> bool {
    ["settings.gradle", "settings.gradle.kts", "gradlew"]
        .iter()
        .any(|file| dir.join(file).is_file())
}

/// At any depth, in order of path.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if path.extension().is_some_and(|found| found == extension) {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
