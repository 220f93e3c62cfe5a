#![cfg(unix)]

use mobiloop_testkit::{Client, Harness};
use serde_json::{Value, json};

#[test]
fn only_a_confined_build_gives_up_gradles_daemon() {
    let harness =
        Harness::with_env(Vec::new(), &[("MOBILOOP_GRANT", "build.*"), ("GRADLE_OPTS", "-Xmx1g")]);
    harness.script("gradlew", "echo \"$GRADLE_OPTS\"");
    let options = |sandbox: &str| {
        let mut server = harness.command(env!("CARGO_BIN_EXE_mobiloop-build-mcp"));
        let (mut client, _) = Client::connect(server.env("MOBILOOP_SANDBOX", sandbox), &json!({}));
        let reply: Value = serde_json::from_str(&client.call("build.run_lint", json!({}))).unwrap();
        harness.read(reply["logPath"].as_str().unwrap())
    };
    assert!(options("external").starts_with("-Xmx1g -Dorg.gradle.daemon=false "));
    assert_eq!(options("off"), "-Xmx1g\n");
}
