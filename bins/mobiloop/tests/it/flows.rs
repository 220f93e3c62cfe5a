use std::process::{Command, Stdio};

use mobiloop_simulator::{Options, Simulator};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

const MEMORY: &str = ".mobiloop/flow/memory.json";

fn mobiloop(harness: &Harness, arguments: &[&str]) -> Command {
    let mut command = harness.command(env!("CARGO_BIN_EXE_mobiloop"));
    command.args(arguments);
    command
}

/// The exit code, and all that was printed.
fn ended(harness: &Harness, arguments: &[&str]) -> (i32, String) {
    let output = mobiloop(harness, arguments).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn record(harness: &Harness, name: &str) -> Command {
    let source = r#"<hierarchy><node text="Home" bounds="[0,0][9,9]"/></hierarchy>"#;
    let mut command = mobiloop(
        harness,
        &[
            "call",
            "flow.record_checkpoint",
            &json!({"testName": "t", "name": name, "source": source}).to_string(),
        ],
    );
    command.stdout(Stdio::null());
    command
}

fn recorded(harness: &Harness) -> usize {
    serde_json::from_str::<Value>(&harness.read(MEMORY)).unwrap()["checkpoints"]
        .as_array()
        .unwrap()
        .len()
}

#[test]
fn a_check_needs_no_device_and_reads_a_file_from_anywhere() {
    let harness = Harness::new(Vec::new());
    let outside = harness.outside().join("login.yaml");
    std::fs::write(
        &outside,
        "\u{feff}appId: a.b\r\n---\r\n- inputText: ${PASSWORD}\r\n- assertVisible: Home\r\n",
    )
    .unwrap();
    let (code, said) = ended(&harness, &["flow", "check", outside.to_str().unwrap()]);
    assert!(code == 0 && said.ends_with("(2 steps, 1 assertions, needs PASSWORD)\n"), "{said}");

    harness.write("script.yaml", "appId: a.b\n---\n- runScript: a.js");
    harness.write("typo.json", r#"[{"action": "tpa"}]"#);
    let (code, said) = ended(&harness, &["flow", "check", "script.yaml"]);
    assert!(code == 5 && said.starts_with("script.yaml:3: runScript is JavaScript"), "{said}");
    assert_eq!(
        [
            ended(&harness, &["flow", "check", "typo.json"]).0,
            ended(&harness, &["flow", "check", "none.yaml"]).0
        ],
        [64, 2]
    );
    assert!(harness.ledger().iter().all(|entry| entry.kind == mobiloop_artifacts::Kind::Action));
}

#[test]
fn a_folder_runs_the_flows_with_the_wanted_tags() {
    let simulator = Simulator::new(Options::default()).unwrap();
    let harness =
        Harness::with_env(Vec::new(), &[("ADB_SERVER_SOCKET", &simulator.adb_server_socket())]);
    let flow = |tag: &str, text: &str| {
        format!(
            "appId: dev.mobiloop.sample\ntags: [{tag}]\n---\n- extendedWaitUntil: {{visible: '{text}', timeout: 0}}"
        )
    };
    harness.write("flows/good.yaml", flow("smoke", "${TITLE}"));
    harness.write("flows/bad.yaml", flow("slow", "Home"));
    harness.write("flows/parts/ignored.yaml", "not a flow");

    let (code, said) =
        ended(&harness, &["flow", "run", "flows", "-e", "TITLE=Sample", "--include-tags", "smoke"]);
    assert!(
        code == 0 && said.starts_with("PASSED [simulated]") && said.ends_with("1 of 1 flows ok\n"),
        "{said}"
    );
    let (code, said) = ended(&harness, &["flow", "run", "flows", "-e", "TITLE=Sample", "--json"]);
    let flows = serde_json::from_str::<Value>(&said).unwrap()["flows"].take();
    assert_eq!(
        (code, &flows[0]["result"]["passed"], &flows[1]["result"]["passed"]),
        (1, &json!(false), &json!(true))
    );
    assert_eq!(ended(&harness, &["flow", "run", "flows", "--include-tags", "none"]).0, 2);
}

#[test]
fn two_processes_lose_none_of_each_others_checkpoints() {
    let harness = Harness::new(Vec::new());
    std::thread::scope(|scope| {
        for writer in ["a", "b"] {
            let harness = &harness;
            scope.spawn(move || {
                (0..25).for_each(|n| {
                    assert!(record(harness, &format!("{writer}{n}")).status().unwrap().success())
                })
            });
        }
    });
    assert_eq!(recorded(&harness), 50);
}

#[test]
fn a_killed_writer_leaves_the_memory_whole_and_unlocked() {
    let harness = Harness::new(Vec::new());
    // Large enough for some of the kills to land within the write.
    harness.write(MEMORY, json!({"version": 1, "analyses": ["x".repeat(1 << 20)]}).to_string());
    let started = std::time::Instant::now();
    assert!(record(&harness, "first").status().unwrap().success());
    let (usual, mut kept) = (started.elapsed(), 1);
    for share in 1..=20 {
        let mut writer = record(&harness, "killed").spawn().unwrap();
        std::thread::sleep(usual * share / 20);
        writer.kill().and_then(|()| writer.wait()).unwrap();
        assert!((kept..=kept + 1).contains(&recorded(&harness)));
        kept = recorded(&harness);
    }
    assert!(record(&harness, "last").status().unwrap().success());
    assert_eq!(recorded(&harness), kept + 1);
}
