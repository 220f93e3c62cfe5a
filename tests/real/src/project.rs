//! The sample app as a Gradle project, and the loop that signs in to it.

use std::{fs, path::Path};

use mobiloop_simulator::sample::{self, Bug};
use serde_json::{Value, json};

use crate::Rig;

const GRADLE_FILES: [&str; 4] =
    ["settings.gradle", "gradle.properties", "app/build.gradle", JAVA_SOURCE];
pub const JAVA_SOURCE: &str = "app/src/main/java/dev/mobiloop/sample/Account.java";

impl Rig {
    /// Fills the workspace with a project that real Gradle builds.
    pub fn write_gradle_project(&mut self, bug: Bug) {
        sample::write_project(&self.workspace(), bug).unwrap();
        let template = Path::new(env!("CARGO_MANIFEST_DIR")).join("gradle");
        for file in GRADLE_FILES {
            self.write(file, fs::read(template.join(file)).unwrap());
        }
        // Java takes the home folder from the user's account, not from HOME.
        self.set("GRADLE_USER_HOME", self.home().join(".gradle").display());
    }

    /// Replaces text that must be in a file of the workspace.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{old} is not in {path}");
        self.write(path, text.replace(old, new));
    }
}

pub fn approval() -> Value {
    json!({"approved": true, "approvedBy": "tester", "reason": "a test"})
}

/// The `appium.*` steps that sign in to the sample app.
pub fn sign_in_steps() -> Value {
    let fill = |id: &str, text: &str| json!({"tool": "appium.type_text", "args": {"locator": {"strategy": "id", "value": id}, "text": text}});
    json!([
        fill("email", sample::EMAIL),
        fill("password", sample::PASSWORD),
        {"tool": "appium.tap_by_text", "args": {"text": "Sign in"}},
    ])
}
