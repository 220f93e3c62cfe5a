//! The kernel, not a guard of ours, refuses what a sandboxed server's child tries.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::TcpListener;

use mobiloop_testkit::{Client, Harness};
use serde_json::json;

#[test]
fn a_read_only_server_cannot_write_the_source_or_connect() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let harness = Harness::new(Vec::new());
    let temporary = harness.outside().join("tmp");
    fs::create_dir(&temporary).unwrap();
    harness.write(".git/HEAD", "ref: refs/heads/main\n");
    let git = format!(
        r#"exec > "$TMPDIR/could"
touch source.kt && echo source
touch ../beside && echo beside
bash -c 'echo > /dev/tcp/127.0.0.1/{port}' && echo connect
exit 1"#
    );
    harness.script("bin/git", &git);
    let server = |sandbox: &str| {
        let mut command = harness.command(env!("CARGO_BIN_EXE_mobiloop-code-mcp"));
        command
            .args(["--tools", "code.git_diff"])
            .env("MOBILOOP_SANDBOX", sandbox)
            .env("TMPDIR", &temporary);
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", harness.root().display()));
        command
    };
    let could = |sandbox| {
        Client::connect(&mut server(sandbox), &json!({})).0.call("code.git_diff", json!({}));
        fs::read_to_string(temporary.join("could")).unwrap()
    };

    // On an older kernel, what `--sandbox` says must be just as true.
    let said = String::from_utf8(server("on").arg("--sandbox").output().unwrap().stdout).unwrap();
    let unless_enforced =
        |what: &str, done| if said.contains(&format!("{what} (enforced)")) { "" } else { done };
    assert_eq!(
        could("on"),
        [
            unless_enforced("Writes", "source\nbeside\n"),
            unless_enforced("Connections", "connect\n")
        ]
        .concat()
    );
    assert_eq!(could("off"), "source\nbeside\nconnect\n");
}
