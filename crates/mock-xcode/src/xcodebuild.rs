//! `xcodebuild` and `xcresulttool`. The compiler is the simulated phone's packer.

use std::{
    fs,
    path::{Path, PathBuf},
};

use mobiloop_simulator::sample::{self, Bug};
use serde_json::{Value, json};

use crate::{
    Machine,
    process::{Exit, Flags, Process},
    simctl::write_info,
};

const KNOWN: &str = "-project= -workspace= -scheme= -configuration= -sdk= -destination= -derivedDataPath= \
    -resultBundlePath= -testPlan= -only-testing= -skip-testing= -jobs= -quiet -list -showBuildSettings -json -version";

/// Writes the sample app's source beside `container`, whose only scheme has its name.
pub fn write_project(container: &Path, bug: Bug) {
    fs::create_dir_all(container).unwrap();
    sample::write_project(container.parent().unwrap(), bug).unwrap();
}

fn error(code: u8, text: impl std::fmt::Display) -> (u8, String) {
    (code, format!("xcodebuild: error: {text}"))
}

pub fn run(machine: &Machine, process: &mut Process, words: &[&str]) -> Exit {
    let flags = Flags::read(words, KNOWN)
        .map_err(|flag| error(64, format_args!("invalid option '{flag}'")))?;
    if flags.get("-version").is_some() {
        return process.say("Xcode 26.5\nBuild version 17F42");
    }
    let container = match (flags.all("-workspace"), flags.all("-project")) {
        ([one], []) | ([], [one]) if Path::new(one).is_dir() => Path::new(*one),
        _ => return Err(error(66, "Give one project or workspace that exists.")),
    };
    let name = container.file_stem().unwrap().to_str().unwrap();
    if flags.get("-list").is_some() {
        let kind = if flags.get("-workspace").is_some() { "workspace" } else { "project" };
        return process.say(json!({kind: {"name": name, "schemes": ["Widgets", name]}}));
    }
    if flags.get("-scheme") != Some(name) {
        return Err(error(
            65,
            format_args!("The project named \"{name}\" does not contain such a scheme."),
        ));
    }
    let derived = flags.get("-derivedDataPath").unwrap();
    let products = Path::new(derived)
        .join(format!("Build/Products/{}-iphonesimulator", flags.get("-configuration").unwrap()));
    if flags.get("-showBuildSettings").is_some() {
        return process.say(format_args!("{:#}", settings(name, &products)));
    }
    let app = products.join(format!("{name}.app"));
    process.say(format_args!("Command line invocation:\n    xcodebuild {}", words.join(" ")))?;
    let actions: Vec<_> = flags.others.iter().filter(|word| !word.contains('=')).collect();
    match actions[..] {
        [&"clean"] => drop(fs::remove_dir_all(products)),
        [&"build"] => build(machine, process, container, derived, &app)?,
        [&"test"] => {
            build(machine, process, container, derived, &app)?;
            test(machine, &flags)?;
        }
        _ => return Err(error(65, "Unknown build action.")),
    }
    process.say(format_args!("** {} SUCCEEDED **", actions[0].to_uppercase()))
}

/// The extension comes first, as it may.
fn settings(name: &str, products: &Path) -> Value {
    let target = |target: &str, kind: &str, product: String, id: String| {
        json!({"action": "build", "target": target, "buildSettings": {
            "PRODUCT_TYPE": format!("com.apple.product-type.{kind}"), "PLATFORM_NAME": "iphonesimulator",
            "TARGET_BUILD_DIR": products, "FULL_PRODUCT_NAME": product, "PRODUCT_BUNDLE_IDENTIFIER": id,
            "SWIFT_VERSION": "6.0", "PATH": "/usr/bin",
        }})
    };
    json!([
        target(
            "Widgets",
            "app-extension",
            "Widgets.appex".into(),
            format!("{}.widgets", sample::PACKAGE)
        ),
        target(name, "application", format!("{name}.app"), sample::PACKAGE.into()),
    ])
}

fn build(
    machine: &Machine,
    process: &mut Process,
    container: &Path,
    derived: &str,
    app: &Path,
) -> Exit {
    {
        let building = &mut machine.state().building;
        if building.iter().any(|other| other == derived) {
            return Err((
                65,
                "error: unable to attach DB: database is locked\n** BUILD FAILED **".into(),
            ));
        }
        building.push(derived.to_owned());
    }
    machine.wait_while(|state| state.holds_builds);
    fs::create_dir_all(app).unwrap();
    let source = container.parent().unwrap();
    let packed = mobiloop_simulator::pack(source, &app.join("Sample"));
    machine.state().building.retain(|other| other != derived);
    if let Err(failure) = packed {
        process.say(source.join(failure.message.replacen(": error", ":1: error", 1)).display())?;
        return Err((65, "** BUILD FAILED **".into()));
    }
    // A manifest that names another package makes another app.
    let manifest = fs::read_to_string(source.join("app/src/main/AndroidManifest.xml")).unwrap();
    write_info(
        app,
        manifest.split("package=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap(),
    );
    Ok(())
}

fn test(machine: &Machine, flags: &Flags) -> Exit {
    if flags.get("-destination").is_none_or(|destination| destination.starts_with("generic/")) {
        return Err(error(70, "Tests must be run on a concrete device."));
    }
    let bundle = PathBuf::from(flags.get("-resultBundlePath").unwrap());
    fs::create_dir(&bundle).map_err(|_| error(64, "Existing file at -resultBundlePath"))?;
    let only = flags.all("-only-testing");
    let mut tests = machine.state().tests.clone();
    tests.retain(|(test, _)| {
        only.is_empty() || only.iter().any(|part| format!("SampleTests/{test}").starts_with(part))
    });
    let failed = tests.iter().filter(|(_, failure)| failure.is_some()).count();
    let cases = tests.iter().map(|(test, failure)| {
        let messages: Vec<_> = failure.iter().map(|text| json!({"nodeType": "Failure Message", "name": text})).collect();
        let result = if failure.is_some() { "Failed" } else { "Passed" };
        json!({"nodeType": "Test Case", "name": test.rsplit('/').next(), "nodeIdentifier": test, "result": result, "children": messages})
    });
    let nodes = json!({"testNodes": [{"nodeType": "Unit test bundle", "name": "SampleTests", "children": cases.collect::<Vec<_>>()}]});
    let summary = json!({"totalTestCount": tests.len(), "passedTests": tests.len() - failed, "failedTests": failed, "skippedTests": 0, "expectedFailures": 0});
    for (part, content) in [("tests", nodes), ("summary", summary)] {
        fs::write(bundle.join(part), content.to_string()).unwrap();
    }
    if failed == 0 { Ok(()) } else { Err((65, "** TEST FAILED **".into())) }
}

pub fn results(process: &mut Process, words: &[&str]) -> Exit {
    let ["get", "test-results", part @ ("summary" | "tests"), "--path", bundle] = words else {
        return Err((64, "Error: Unexpected arguments".into()));
    };
    let missing = |_| (64, "Error: File or directory doesn't exist at path".to_owned());
    process.say(fs::read_to_string(Path::new(bundle).join(part)).map_err(missing)?)
}
