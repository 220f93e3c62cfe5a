//! The build tools against stand-ins for Gradle, Flutter and npm.
#![cfg(unix)]

mod apks;
mod failures;
mod projects;

use mobiloop_simulator::sample;
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

const BUILD: &str = "build.build_debug_apk";

/// Programs in the workspace's `.bin` come first on the PATH; `$APK` is a ready APK.
fn workspace() -> Harness {
    let first = Harness::new(Vec::new());
    let (project, apk) = (first.outside().join("sample"), first.outside().join("ready.apk"));
    sample::write_project(&project, sample::Bug::None).unwrap();
    mobiloop_simulator::pack(&project, &apk).unwrap();
    let path = format!("{}/.bin:{}", first.root().display(), std::env::var("PATH").unwrap());
    first.sibling(mobiloop_tools_build::tools(), &[("PATH", &path), ("APK", apk.to_str().unwrap())])
}

/// Shell commands that put the ready APK at each path.
fn outputs(paths: &[&str]) -> String {
    paths
        .iter()
        .map(|path| format!("mkdir -p \"$(dirname {path})\" && cp \"$APK\" {path}\n"))
        .collect()
}

fn relative(harness: &Harness, paths: &Value) -> Value {
    let root = format!("{}/", harness.root().display());
    serde_json::from_str(&paths.to_string().replace(&root, "")).unwrap()
}

async fn command(harness: &Harness, tool: &str, arguments: Value) -> Value {
    let ran = harness.ok(tool, arguments).await["command"].take();
    relative(harness, &json!([ran["command"], ran["args"]]))
}
