//! Opens an APK as the package manager does.

use std::{
    collections::BTreeSet,
    io::{Cursor, Read},
    sync::Arc,
};

use apk_info_axml::AXML;
use zip::ZipArchive;

use super::{MANIFEST, Manifest, screen_name};
use crate::{app, markup};

const MAX_ENTRY: u64 = 16 << 20;

#[derive(Clone)]
pub struct Archive {
    pub bytes: Arc<Vec<u8>>,
    pub manifest: Manifest,
    pub screens: app::Screens,
    pub abis: BTreeSet<String>,
}

impl Archive {
    /// The error is what `pm` prints between the brackets of `Failure [...]`.
    pub fn open(bytes: Arc<Vec<u8>>) -> Result<Self, String> {
        let not_apk = || "INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk".to_owned();
        let mut zip = ZipArchive::new(Cursor::new(bytes.as_slice())).map_err(|_| not_apk())?;
        let names: Vec<String> = zip.file_names().flatten().map(String::from).collect();
        let mut entry = |name: &str| {
            let mut content = Vec::new();
            zip.by_name(name).ok()?.take(MAX_ENTRY).read_to_end(&mut content).ok()?;
            Some(content)
        };
        let manifest = manifest(&entry(MANIFEST).ok_or_else(not_apk)?)
            .ok_or("INSTALL_PARSE_FAILED_BAD_MANIFEST: Failed to read AndroidManifest.xml")?;
        let sources: Vec<(&str, String)> = names
            .iter()
            .filter_map(|path| Some((screen_name(path)?, super::text(&entry(path)?))))
            .collect();
        let screens = app::compile(sources.iter().map(|(name, source)| (*name, source.as_str())))
            .map_err(|(name, error)| {
            format!("INSTALL_FAILED_INVALID_APK: {name}.screen:{error}")
        })?;
        let abi = |path: &String| Some(path.strip_prefix("lib/")?.split_once('/')?.0.to_owned());
        let abis = names.iter().filter_map(abi).collect();
        Ok(Self { bytes, manifest, screens, abis })
    }
}

fn manifest(mut binary: &[u8]) -> Option<Manifest> {
    let xml = AXML::new(&mut binary, None).ok()?.get_xml_string();
    Manifest::read(markup::root(&markup::parse(&xml).ok()?)?)
}
