//! What `xcodebuild -list` and `-showBuildSettings` say.

use std::{collections::BTreeMap, path::PathBuf};

use mobiloop_outcome::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A workspace lists only its schemes.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Listing {
    pub schemes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub configurations: Vec<String>,
}

impl Listing {
    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Wrapped {
            #[serde(alias = "workspace")]
            project: Listing,
        }
        crate::parse_json(json, "xcodebuild -list").map(|wrapped: Wrapped| wrapped.project)
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    #[serde(default)]
    pub target: String,
    #[serde(default)]
    pub build_settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct App {
    pub target: String,
    pub bundle_id: String,
    pub app_path: PathBuf,
}

impl Target {
    pub fn parse_all(json: &str) -> Result<Vec<Self>> {
        crate::parse_json(json, "xcodebuild -showBuildSettings")
    }

    /// `None` for an extension, a framework, a test bundle or another platform's app.
    pub fn app(&self) -> Option<App> {
        let setting = |name: &str| self.build_settings.get(name);
        if setting("PRODUCT_TYPE")? != "com.apple.product-type.application"
            || !setting("PLATFORM_NAME")?.starts_with("iphone")
        {
            return None;
        }
        Some(App {
            target: self.target.clone(),
            bundle_id: setting("PRODUCT_BUNDLE_IDENTIFIER").cloned().unwrap_or_default(),
            app_path: [setting("TARGET_BUILD_DIR")?, setting("FULL_PRODUCT_NAME")?]
                .iter()
                .collect(),
        })
    }
}

/// The scheme's apps, the one named like it first.
pub fn apps(targets: &[Target], scheme: &str) -> Vec<App> {
    let mut apps: Vec<_> = targets.iter().filter_map(Target::app).collect();
    apps.sort_by_key(|app| (app.target != scheme, app.app_path.clone()));
    apps.dedup();
    apps
}
