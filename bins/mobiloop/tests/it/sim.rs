use std::{
    io::Write,
    process::{Output, Stdio},
};

use mobiloop_simulator::{
    DEBUG_APK,
    sample::{self, Bug, FIX},
};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

fn sim(harness: &Harness, arguments: &[&str], input: &str) -> Output {
    let mut command = harness.command(env!("CARGO_BIN_EXE_mobiloop"));
    command
        .arg("sim")
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn lines(output: &Output) -> Vec<Value> {
    assert!(output.status.success(), "{output:?}");
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn it_names_its_sockets_answers_each_line_and_ends_with_its_input() {
    let output =
        sim(&Harness::new(Vec::new()), &["--phones", "2"], "sim-2 crash\r\n\nexplode\nstate\n");
    let [first, crash, unknown, state] = &lines(&output)[..] else { panic!("{output:?}") };
    assert!(first["adbServerSocket"].as_str().unwrap().starts_with("tcp:127.0.0.1:"));
    assert!(first["phones"][1]["adbd"].as_str().unwrap().starts_with("127.0.0.1:"));
    assert_eq!(
        json!([first["phones"][1]["serial"], crash["ok"], unknown["ok"]]),
        json!(["sim-2", true, false])
    );
    assert_eq!(
        json!([state["phones"][0]["screen"], state["phones"][1]["screen"]]),
        json!(["LoginActivity", "Launcher"])
    );
}

#[test]
fn it_shows_a_dump_saved_by_powershell() {
    let harness = Harness::new(Vec::new());
    let dump = "\u{feff}<hierarchy><node text=\"Giriş\" bounds=\"[0,0][9,9]\"/></hierarchy>\r\n";
    harness.write("dump.xml", dump.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let replies = lines(&sim(&harness, &["--screen", "dump.xml"], "state\n"));
    assert_eq!(replies[1]["phones"][0]["texts"], json!(["Giriş"]));
    assert_eq!(sim(&harness, &["--screen", "missing.xml"], "").status.code(), Some(2));
}

#[test]
fn pack_builds_a_project_or_fails_like_a_compiler() {
    let harness = Harness::new(Vec::new());
    sample::write_project(harness.root(), Bug::None).unwrap();
    assert!(sim(&harness, &["pack", "."], "").status.success());
    assert!(harness.root().join(DEBUG_APK).is_file());

    harness.write(FIX.path, "text \"Title\"\nbutton \"Sign in\n");
    let output = sim(&harness, &["pack", "."], "");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(errors.contains("LoginActivity.screen:2: error: unclosed string"), "{errors}");
    assert_eq!(output.status.code(), Some(1));
}
