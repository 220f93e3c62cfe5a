//! Installing, clearing and removing apps.

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use base64::{Engine, prelude::BASE64_URL_SAFE};
use jiff::Timestamp;

use super::Os;
use crate::{
    apk::{Archive, Manifest},
    app::{Screens, Variables},
};

#[derive(Clone, Copy, Default)]
pub struct InstallFlags {
    pub grant_all: bool,
    pub allow_test: bool,
    pub allow_downgrade: bool,
}

pub struct Package {
    pub manifest: Manifest,
    pub screens: Screens,
    pub uid: u32,
    pub folder: String,
    pub apks: Vec<String>,
    pub updated: Timestamp,
    pub granted: BTreeSet<String>,
    /// The variables that outlive the process.
    pub saved: Variables,
    pub last_crash: Option<Instant>,
}

impl Os {
    /// Gives the package's name, or what `pm` prints between the brackets of `Failure [...]`.
    pub fn install(&mut self, apks: Vec<Vec<u8>>, flags: InstallFlags) -> Result<String, String> {
        if let Some(failure) = self.troubles.install_failure.take() {
            return Err(failure);
        }
        let open = |bytes| Archive::open(Arc::new(bytes));
        let mut archives = apks.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
        archives.sort_by_key(|archive| archive.manifest.split.clone());
        let manifest = self.admit(&archives, flags)?.clone();
        let name = manifest.package.clone();

        self.force_stop(&name, "installPackageLI");
        let random = || BASE64_URL_SAFE.encode(fastrand::u128(..).to_le_bytes());
        let folder = format!("/data/app/~~{}/{name}-{}", random(), random());
        let mut apks = Vec::new();
        for archive in &archives {
            let file =
                archive.manifest.split.as_ref().map_or("base".into(), |s| format!("split_{s}"));
            apks.push(format!("{folder}/{file}.apk"));
            self.files.put(&apks[apks.len() - 1], archive.bytes.clone());
        }
        let (uid, mut granted, saved) = match self.packages.remove(&name) {
            Some(old) => {
                self.files.erase(&old.folder);
                (old.uid, old.granted, old.saved)
            }
            None => {
                let last = self.packages.values().map(|package| package.uid).max();
                (last.unwrap_or(10_190) + 1, BTreeSet::new(), Variables::new())
            }
        };
        if flags.grant_all {
            granted.extend(manifest.permissions.clone());
        }
        let screens = archives.into_iter().flat_map(|archive| archive.screens).collect();
        let (updated, last_crash) = (self.log.now(), None);
        let package =
            Package { manifest, screens, uid, folder, apks, updated, granted, saved, last_crash };
        self.packages.insert(name.clone(), package);
        Ok(name)
    }

    fn admit<'a>(&self, apks: &'a [Archive], flags: InstallFlags) -> Result<&'a Manifest, String> {
        let Some(base) = apks.first().map(|apk| &apk.manifest).filter(|base| base.split.is_none())
        else {
            return Err(
                "INSTALL_FAILED_INVALID_APK: Full install must include a base package".into()
            );
        };
        let installed = self.packages.get(&base.package).map(|old| old.manifest.version_code);
        let abis: Vec<&String> = apks.iter().flat_map(|apk| &apk.abis).collect();
        let runs =
            |abi: &&String| self.property("ro.product.cpu.abilist").split(',').any(|a| a == *abi);
        Err(if apks.windows(2).any(|pair| pair[0].manifest.split == pair[1].manifest.split) {
            "INSTALL_FAILED_INVALID_APK: Split null was defined multiple times".into()
        } else if apks.iter().any(|apk| apk.manifest.package != base.package) {
            format!("INSTALL_FAILED_INVALID_APK: a split is inconsistent with {}", base.package)
        } else if base.test_only && !flags.allow_test {
            "INSTALL_FAILED_TEST_ONLY: Failed to install test-only apk. Did you forget to add -t?"
                .into()
        } else if base.min_sdk > self.api_level() {
            let (wanted, level) = (base.min_sdk, self.api_level());
            format!(
                "INSTALL_FAILED_OLDER_SDK: Requires newer sdk version #{wanted} (current version is #{level})"
            )
        } else if !abis.is_empty() && !abis.iter().any(runs) {
            "INSTALL_FAILED_NO_MATCHING_ABIS: Failed to extract native libraries, res=-113".into()
        } else if let Some(newer) = installed.filter(|code| *code > base.version_code)
            && !flags.allow_downgrade
        {
            format!(
                "INSTALL_FAILED_VERSION_DOWNGRADE: Downgrade detected: Update version code {} is older than current {newer}",
                base.version_code
            )
        } else {
            return Ok(base);
        })
    }

    /// False when the package is not installed.
    pub fn clear(&mut self, name: &str) -> bool {
        self.force_stop(name, "clear data");
        let Some(package) = self.packages.get_mut(name) else { return false };
        package.saved.clear();
        package.granted.clear();
        self.files.erase(&format!("/data/data/{name}"));
        true
    }

    pub fn uninstall(&mut self, name: &str) -> bool {
        self.clear(name);
        self.packages.remove(name).map(|package| self.files.erase(&package.folder)).is_some()
    }
}
