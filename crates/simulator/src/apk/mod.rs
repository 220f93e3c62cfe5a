//! Builds and reads APKs whose screens are data.

mod axml;
mod manifest;
mod read;

use std::{
    collections::BTreeMap,
    fs,
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

pub use manifest::{ActivityInfo, Manifest};
use mobiloop_outcome::{Code, Error, IoContext, Result};
pub use read::Archive;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{app, markup};

const MANIFEST: &str = "AndroidManifest.xml";
/// Where a project keeps its manifest and assets.
pub const SOURCE_FOLDER: &str = "app/src/main";
/// Where Gradle would leave a project's debug APK.
pub const DEBUG_APK: &str = "app/build/outputs/apk/debug/app-debug.apk";

/// An app's source files, from which an APK is built.
#[derive(Clone, Debug, Default)]
pub struct Apk {
    files: BTreeMap<String, Vec<u8>>,
    /// The folder that errors name.
    folder: PathBuf,
}

impl Apk {
    /// A debuggable app with one screen, `MainActivity`, which also opens `<package>://` links.
    pub fn new(package: &str, main_screen: &str) -> Self {
        let manifest = include_str!("../../system/AndroidManifest.xml").replace("PACKAGE", package);
        Self::default().file(MANIFEST, manifest).screen("MainActivity", main_screen)
    }

    #[must_use]
    pub fn screen(self, activity: &str, source: &str) -> Self {
        self.file(&format!("assets/screens/{activity}.screen"), source)
    }

    /// Adds or replaces any entry. `AndroidManifest.xml` is given as text.
    #[must_use]
    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.to_owned(), content.into());
        self
    }

    /// Replaces text in the manifest, such as `android:versionCode="1"`.
    #[must_use]
    pub fn edit_manifest(self, old: &str, new: &str) -> Self {
        let edited = self.manifest_text().replace(old, new);
        self.file(MANIFEST, edited)
    }

    /// The same sources always give the same bytes. An error reads `file:line: error: …`.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let failed = |path: &str, error: &str| {
            let file = self.folder.join(path);
            Error::new(Code::CommandFailed, format!("{}:{error}", file.display()))
        };
        let sources: Vec<(&String, &str, String)> = (self.files.iter())
            .filter_map(|(path, content)| Some((path, screen_name(path)?, text(content))))
            .collect();
        app::compile(sources.iter().map(|(_, name, source)| (*name, source.as_str()))).map_err(
            |(screen, error)| {
                let source = sources.iter().find(|(_, name, _)| *name == screen);
                failed(source.map_or(&screen, |(path, ..)| path), &error.to_string())
            },
        )?;
        let package = markup::parse(&self.manifest_text()).map_err(|e| failed(MANIFEST, &e))?;
        let manifest = markup::root(&package)
            .filter(|root| Manifest::read(*root).is_some())
            .map(axml::encode)
            .ok_or_else(|| failed(MANIFEST, "1: error: <manifest> has no package"))?;

        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Deflated);
        for (path, content) in &self.files {
            zip.start_file(path, options).map_err(Error::internal)?;
            zip.write_all(if path == MANIFEST { &manifest } else { content })
                .cannot("pack an APK")?;
        }
        Ok(zip.finish().map_err(Error::internal)?.into_inner())
    }

    /// Builds the APK and saves it, making its folder.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_file(path, &self.bytes()?)
    }

    fn manifest_text(&self) -> String {
        self.files.get(MANIFEST).map(|content| text(content)).unwrap_or_default()
    }

    fn load(&mut self, entry: &str) -> Result<()> {
        let path = self.folder.join(entry);
        let doing = format!("read {}", path.display());
        if !path.is_dir() {
            self.files.insert(entry.to_owned(), fs::read(&path).cannot(doing)?);
            return Ok(());
        }
        for child in fs::read_dir(&path).cannot(&doing)? {
            self.load(&format!("{entry}/{}", child.cannot(&doing)?.file_name().display()))?;
        }
        Ok(())
    }
}

/// Builds the project's manifest and assets, under `app/src/main`, into an APK.
pub fn pack(project: &Path, out: &Path) -> Result<()> {
    let folder = std::path::absolute(project.join(SOURCE_FOLDER)).cannot("find the project")?;
    let mut apk = Apk { folder, ..Apk::default() };
    apk.load(MANIFEST)?;
    apk.load("assets")?;
    apk.write(out)
}

pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, content)).cannot(format!("write {}", path.display()))
}

fn screen_name(path: &str) -> Option<&str> {
    path.strip_prefix("assets/")?.rsplit('/').next()?.strip_suffix(".screen")
}

fn text(content: &[u8]) -> String {
    mobiloop_policy::text::decode(content)
}
