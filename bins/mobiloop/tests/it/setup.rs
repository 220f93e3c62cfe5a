//! `mobiloop init` and `mobiloop doctor`.
#![cfg(unix)]

use std::{fs, process::Output};

use mobiloop_testkit::Harness;
use serde_json::{Value, json};

/// A project on a machine whose PATH holds only these programs.
fn project(programs: &[&str]) -> Harness {
    let project = Harness::new(Vec::new());
    for program in programs {
        project.script(&format!("../bin/{program}"), "echo version 1");
    }
    project.sibling(Vec::new(), &[("PATH", project.outside().join("bin").to_str().unwrap())])
}

fn mobiloop(project: &Harness, words: &str) -> Output {
    project.command(env!("CARGO_BIN_EXE_mobiloop")).args(words.split(' ')).output().unwrap()
}

fn succeeds(project: &Harness, words: &str) -> String {
    let output = mobiloop(project, words);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn file_count(project: &Harness) -> usize {
    fs::read_dir(project.root()).unwrap().count()
}

#[test]
fn init_sets_up_every_host_once() {
    let project = project(&["mobiloop-mcp"]);
    let command = "init --client claude-code,cursor,vscode,codex,gemini";
    succeeds(&project, &format!("{command} --dry-run"));
    assert_eq!(file_count(&project), 0);

    succeeds(&project, command);
    for (file, key) in [
        (".mcp.json", "mcpServers"),
        (".cursor/mcp.json", "mcpServers"),
        (".vscode/mcp.json", "servers"),
        (".gemini/settings.json", "mcpServers"),
    ] {
        let server = &serde_json::from_str::<Value>(&project.read(file)).unwrap()[key]["mobiloop"];
        assert!(server["command"].as_str().unwrap().ends_with("/mobiloop-mcp"), "{file}");
        assert_eq!(server["env"]["MOBILOOP_TOOLS"], "agent");
    }
    assert!(project.read(".codex/config.toml").starts_with("[mcp_servers.mobiloop]\ncommand = "));
    assert!(project.read(".claude/skills/mobiloop/SKILL.md").starts_with("---\nname: mobiloop\n"));

    let again: Value = serde_json::from_str(&succeeds(&project, "init --json")).unwrap();
    assert!(
        again["files"].as_array().unwrap().iter().all(|file| file["action"] == "keep"),
        "{again}"
    );
}

#[test]
fn init_keeps_comments_other_servers_and_an_existing_guide() {
    let project = project(&["mobiloop-code-mcp", "mobiloop-ui-mcp"]);
    let json = "{\r\n\t// mine\r\n\t\"servers\": {\r\n\t\t\"other\": {\"command\": \"x\"},\r\n";
    let toml = "# mine\r\nmodel = 'a'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x' # why\r\n";
    project.write(".vscode/mcp.json", format!("\u{feff}{json}\t}},\r\n}}\r\n"));
    project.write(".codex/config.toml", toml);
    project.write("AGENTS.md", "mine");
    succeeds(&project, "setup --yes --split code,ui");
    for (file, kept) in [(".vscode/mcp.json", json), (".codex/config.toml", toml)] {
        let written = project.read(file);
        assert!(written.starts_with(kept) && written.contains("mobiloop-ui-mcp"), "{written}");
        assert_eq!(written.matches('\n').count(), written.matches("\r\n").count());
    }
    assert_eq!(project.read("AGENTS.md"), "mine");
}

#[test]
fn init_overwrites_its_own_settings_only_when_told_to() {
    let project = project(&["mobiloop-mcp"]);
    let old = json!({"mcpServers": {"mobiloop": {"command": "npx", "args": ["x"], "env": {"MOBILOOP_GRANT": "build"}}}});
    project.write(".mcp.json", old.to_string());
    assert_eq!(mobiloop(&project, "init").status.code(), Some(1));
    succeeds(&project, "init --replace");
    let server = &serde_json::from_str::<Value>(&project.read(".mcp.json")).unwrap()["mcpServers"]
        ["mobiloop"];
    assert_eq!((&server["args"], &server["env"]["MOBILOOP_GRANT"]), (&json!([]), &json!("build")));
}

#[test]
fn init_writes_nothing_when_any_file_is_invalid_or_a_link() {
    for content in ["{\"mcpServers\": ", "[]", "{\"mcpServers\": 3}", "{\"a\": 1 \"b\": 2}"] {
        let project = project(&["mobiloop-mcp"]);
        project.write(".cursor/mcp.json", content);
        let output = mobiloop(&project, "init --client claude,cursor");
        assert!(
            String::from_utf8_lossy(&output.stderr).starts_with(".cursor/mcp.json: "),
            "{output:?}"
        );
        assert_eq!(
            (file_count(&project), project.read(".cursor/mcp.json")),
            (1, content.to_owned())
        );
    }
    let project = project(&["mobiloop-mcp"]);
    std::os::unix::fs::symlink("../home", project.root().join(".codex")).unwrap();
    assert_eq!(mobiloop(&project, "init").status.code(), Some(6));
    assert!(!project.outside().join("home/config.toml").exists());
}

#[test]
fn doctor_fails_only_for_what_the_project_needs_and_says_how_to_get_it() {
    let project = project(&["git", "java", "adb"]);
    project.write("mobiloop.config.json", "{}");
    let ready = succeeds(&project, "doctor --target ci");
    assert!(
        ready.contains("mobiloop.config.json is not read") && ready.ends_with("Ready for ci.\n"),
        "{ready}"
    );

    project.write("pubspec.yaml", "name: app\ndependencies:\n  flutter:\n    sdk: flutter\n");
    let output = mobiloop(&project, "doctor --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["target"]), (Some(1), &json!("flutter")));
    let missing = &report["requiredFailures"][0];
    assert!(missing["name"] == "command:flutter" && missing["fix"].is_string(), "{report}");
}
