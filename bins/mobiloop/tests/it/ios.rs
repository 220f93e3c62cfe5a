//! The command line in front of a stand-in for a Mac.

use std::process::Command;

use mobiloop_mock_xcode::{Mac, write_project};
use mobiloop_simulator::{Apk, sample::Bug};
use mobiloop_testkit::Harness;

fn run(mac: &Mac, harness: &Harness, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mobiloop"));
    command.env_clear().envs(harness.variables()).envs(mac.variables()).current_dir(harness.root());
    let output = command.args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn doctor_tries_each_capability_of_a_simulator() {
    let (mac, harness) = (Mac::start(), Harness::new(Vec::new()));
    let (code, said) = run(&mac, &harness, &["doctor", "--device"]);
    assert!(code == Some(1) && said.contains("Settings did not open"), "{said}");

    let settings = "field id=search\nlist\n  each row in rows\n    text \"{row}\"\non create\n  range rows \"Row \" 90";
    mac.phone().install(&Apk::new("com.apple.Preferences", settings)).unwrap();
    let (code, said) = run(&mac, &harness, &["doctor", "--device"]);
    assert_eq!((code, said.matches("\nok ").count()), (Some(0), 8), "{said}");
}

#[test]
fn a_loop_file_with_a_scheme_runs_the_ios_loop() {
    let (mac, harness) = (Mac::start(), Harness::new(Vec::new()));
    write_project(&harness.root().join("Sample.xcodeproj"), Bug::None);
    harness.write(
        "loop.json",
        r#"{"goal": "It starts", "scheme": "Sample", "expectedTexts": ["Sign in"]}"#,
    );
    let (code, said) = run(&mac, &harness, &["run", "loop.json"]);
    assert!(code == Some(0) && said.starts_with("PASSED: It starts"), "{said}");
}
