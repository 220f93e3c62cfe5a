//! The three sources of approval.

use std::{fs, os::unix::fs::PermissionsExt};

use mobiloop_real_tests::{Client, Rig, Sdk, approval, output};
use serde_json::{Value, json};

const SERVER: &str = "mobiloop-code-mcp";
const BRANCH: &str = "feature/ai-change";

fn accept() -> Option<Value> {
    Some(json!({"action": "accept", "content": {"approve": true}}))
}

/// Asks for a new file, and tells whether it was made.
fn creates(rig: &Rig, client: &mut Client, name: &str, approval: Value) -> bool {
    let reply = client
        .call("code_edit_file", json!({"path": name, "newText": "text", "approval": approval}));
    let exists = rig.workspace().join(name).exists();
    assert_eq!(reply.is_error, !exists, "{}", reply.text);
    assert!(exists || reply.text.contains("approval_required"), "{}", reply.text);
    exists
}

#[test]
fn an_argument_or_a_grant_approves_and_nothing_else_does() {
    for sdk in Sdk::ALL {
        let mut rig = Rig::simulated();
        rig.set("MOBILOOP_GRANT", "build.*");
        let mut client = rig.connect(sdk, SERVER);
        assert!(!creates(&rig, &mut client, "unapproved", Value::Null), "{sdk:?}");
        assert!(creates(&rig, &mut client, "declared", approval()), "{sdk:?}");
        rig.set("MOBILOOP_GRANT", "code.*");
        assert!(creates(&rig, &mut rig.connect(sdk, SERVER), "granted", Value::Null), "{sdk:?}");
    }
}

#[test]
fn a_person_is_asked_and_only_a_yes_approves() {
    for sdk in Sdk::ALL {
        let rig = Rig::simulated();
        for (name, answer) in
            [("declined", Some(json!({"action": "decline"}))), ("accepted", accept())]
        {
            let mut client = Client::start(&rig, sdk, SERVER, answer);
            assert_eq!(
                creates(&rig, &mut client, name, Value::Null),
                name == "accepted",
                "{sdk:?}"
            );
            let [question] = &client.questions[..] else {
                panic!("{sdk:?}: {:?}", client.questions)
            };
            assert!(question["message"].as_str().unwrap().contains("edit_file"), "{question}");
        }
    }
}

/// A branch with a remote in a folder, and a `gh` that only prints an address.
fn repository() -> Rig {
    let mut rig = Rig::simulated();
    let (remote, gh) = (rig.workspace().join("remote.git"), rig.path("gh"));
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for args in [
        &["init", "--bare", remote.to_str().unwrap()][..],
        &["init", "--initial-branch", BRANCH],
        &["commit", "--allow-empty", "--message", "Start"],
        &["remote", "add", "origin", remote.to_str().unwrap()],
    ] {
        output(rig.command("git").args(identity).args(args));
    }
    fs::write(&gh, "#!/bin/sh\ncat >/dev/null\necho https://example.com/pull/1\n").unwrap();
    fs::set_permissions(&gh, fs::Permissions::from_mode(0o755)).unwrap();
    rig.set("PATH", format!("{}:{}", rig.path("").display(), rig.env["PATH"]));
    rig
}

#[test]
fn a_self_declared_approval_cannot_open_a_pull_request() {
    for sdk in Sdk::ALL {
        let rig = repository();
        let request = json!({"title": "Change", "body": "Why", "approval": approval()});
        let pushed = || output(rig.command("git").args(["ls-remote", "origin"])).contains(BRANCH);

        let refused = rig.connect(sdk, SERVER).call("code_open_pr", request.clone());
        assert!(refused.is_error && refused.text.contains("approval_required"), "{}", refused.text);
        assert!(!pushed());
        let opened = Client::start(&rig, sdk, SERVER, accept()).ok("code_open_pr", request);
        assert!(pushed() && opened["stdout"].as_str().unwrap().contains("/pull/1"), "{opened}");
    }
}
