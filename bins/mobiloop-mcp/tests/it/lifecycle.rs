use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use mobiloop_testkit::{Client, Harness};
use serde_json::{Value, json};

use crate::{connect, server};

/// Reads stdin and writes stdout, which must be neither of the server's.
const ENDLESS_BUILD: &str = "cat; sleep 600 & echo $! > child.log; echo compiling; wait";

fn project(gradlew: &str) -> Harness {
    let harness = Harness::with_env(Vec::new(), &[("MOBILOOP_GRANT", "build.*")]);
    harness.script("gradlew", gradlew);
    harness
}

/// Starts the build, and gives the request's id once progress shows that it runs.
fn start_build(client: &mut Client) -> u64 {
    let id = client.start(
        "tools/call",
        json!({"name": "build_build_debug_apk", "_meta": {"progressToken": "p"}}),
    );
    std::iter::repeat_with(|| client.receive())
        .find(|message| message["params"]["message"] == "compiling");
    id
}

fn assert_build_ends_and_keeps_its_log(harness: &Harness) {
    let is_running = || {
        let ps = Command::new("ps")
            .args(["-o", "stat=", "-p", harness.read("child.log").trim()])
            .output()
            .unwrap();
        ps.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
    };
    let deadline = Instant::now() + Duration::from_secs(20);
    while is_running() || harness.ledger().is_empty() {
        assert!(Instant::now() < deadline, "the build goes on");
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(
        harness.read(harness.runtime.store().path_of(&harness.ledger()[0].evidence[0])),
        "compiling\n"
    );
}

fn signal(name: &str, pid: u32) {
    assert!(Command::new("kill").args([name, &pid.to_string()]).status().unwrap().success());
}

#[test]
fn a_cancelled_build_stops_and_the_server_goes_on() {
    let harness = project(ENDLESS_BUILD);
    let mut client = connect(&mut server(&harness));
    let id = start_build(&mut client);
    assert_eq!(client.request("ping", json!({})), json!({}));
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    assert_build_ends_and_keeps_its_log(&harness);
    assert_eq!(client.request("ping", json!({})), json!({}));
}

#[test]
fn a_closed_stdin_or_sigterm_ends_the_server_and_its_build() {
    let close_stdin = |client: &mut Client| drop(client.server.stdin.take());
    let terminate = |client: &mut Client| signal("-TERM", client.server.id());
    for stop in [close_stdin, terminate] {
        let harness = project(ENDLESS_BUILD);
        let mut client = connect(&mut server(&harness));
        start_build(&mut client);
        stop(&mut client);
        assert!(client.exit_status().success());
        assert_build_ends_and_keeps_its_log(&harness);
    }
}

#[test]
fn the_death_of_the_parent_ends_the_build_though_stdin_stays_open() {
    let harness = project(ENDLESS_BUILD);
    let mut host = harness.command("sh");
    let mut client = connect(host.args(["-c", "\"$0\"; exit", env!("CARGO_BIN_EXE_mobiloop-mcp")]));
    start_build(&mut client);
    signal("-KILL", client.server.id());
    assert_build_ends_and_keeps_its_log(&harness);
}

#[test]
fn a_build_that_outlasts_the_budget_becomes_a_job() {
    let harness = project("while [ ! -e go.log ]; do sleep 0.02; done");
    let mut client = connect(server(&harness).env("MOBILOOP_CALL_BUDGET_MS", "1000"));
    let mut call =
        |tool, arguments| serde_json::from_str::<Value>(&client.call(tool, arguments)).unwrap();
    let running = call("build.run_lint", json!({}));
    assert_eq!(running["status"], "running");
    harness.write("go.log", "");
    let waits = std::iter::repeat_with(|| call("job.wait", json!({"callId": running["callId"]})));
    assert_eq!(waits.take(20).find(|reply| reply["status"] != "running").unwrap()["exitCode"], 0);
}

#[test]
fn a_server_with_no_client_exits_quietly() {
    let harness = Harness::new(Vec::new());
    let output = server(&harness).stdin(Stdio::null()).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len(), output.stderr.len()), (Some(0), 0, 0));
    assert_eq!(std::fs::read_dir(harness.root()).unwrap().count(), 0);
}
