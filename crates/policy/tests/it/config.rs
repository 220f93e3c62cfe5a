use std::{fs, time::Duration};

use mobiloop_outcome::Code;
use mobiloop_policy::{Approvals, config};
use serde_json::json;

use crate::Project;

#[test]
fn defaults_are_secure_and_loading_creates_nothing() {
    let project = Project::new();
    let config = project.config();
    assert!(config.is_secure() && config.require_approval && config.redact_artifacts);
    assert_eq!(config.appium_server_url.as_str(), "http://127.0.0.1:4723/");
    assert_eq!(config.command_timeout(), Duration::from_secs(120));
    assert_eq!(config.call_budget, Duration::from_secs(50));
    assert_eq!(config.workspace.artifacts_dir(), config.workspace.root().join(".mobiloop"));
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 0);
}

#[test]
fn a_checkout_configures_nothing_unless_the_host_trusts_it() {
    let project = Project::new();
    project.write("mobiloop.config.json", r#"{"securityMode": "trusted", "adbPath": "./adb"}"#);
    assert!(project.config().is_secure());
    assert_eq!(project.config().adb_path, "adb");

    let trusted = project.load(&[("MOBILOOP_SECURITY_MODE", "Trusted")]).unwrap();
    assert_eq!(trusted.adb_path, "./adb");
    assert!(!trusted.require_approval);
}

#[test]
fn secure_mode_ignores_trusted_fields_and_says_so() {
    let file = json!({
        "forbiddenPathGlobs": [], "allowedBranchPattern": ".*", "maxFixAttempts": 0,
        "toolPolicies": {"code.apply_patch": {"requiresApproval": false}},
    });
    let config = Project::new().load_file(file.to_string()).unwrap();
    assert!(config.workspace.readable(".env").is_err());
    assert!(!config.allows_branch("main"));
    assert!(config.tool_policies.is_empty());
    assert_eq!(config.max_fix_attempts, 0);
    assert_eq!(config.warnings.len(), 3, "{:?}", config.warnings);
}

#[test]
fn trusted_mode_takes_them() {
    let file = json!({
        "securityMode": "trusted", "forbiddenPathGlobs": ["private/"], "allowedBranchPattern": "^bot/",
        "toolPolicies": {"code_apply_patch": {"requiresApproval": true}},
        "appiumServerUrl": "https://grid.test/wd/hub", "appiumAllowlist": ["https://grid.test"],
    });
    let config = Project::new().load_file(file.to_string()).unwrap();
    assert!(config.workspace.readable(".env").is_ok());
    assert!(config.workspace.readable("a/Private/b.txt").is_err());
    assert!(config.workspace.readable(".git/config").is_err());
    assert!(config.allows_branch("bot/x"));
    assert_eq!(config.tool_policies["code.apply_patch"].requires_approval, Some(true));
}

#[test]
fn variables_win_over_the_file() {
    let project = Project::new();
    project.write(
        "../host.json",
        r#"{"runId": "file", "securityMode": "trusted", "artifactsDir": "out"}"#,
    );
    let config = project
        .load(&[
            ("AGENTIC_MOBILE_MCP_CONFIG", "../host.json"),
            ("MOBILOOP_SECURITY_MODE", "secure"),
            ("MOBILOOP_RUN_ID", "ci-7"),
            ("MOBILOOP_ARTIFACTS_DIR", "../evidence"),
            ("MOBILOOP_APPROVALS", "host"),
            ("MOBILOOP_TOOL_NAMES", "dotted"),
            ("MOBILOOP_CALL_BUDGET_MS", "250"),
        ])
        .unwrap();
    assert!(config.is_secure() && config.dotted_names);
    assert_eq!((config.run_id.as_deref(), config.approvals), (Some("ci-7"), Approvals::Host));
    assert_eq!(config.call_budget, Duration::from_millis(250));
    assert!(config.workspace.readable("../evidence/logs/a.log").is_ok());
}

#[test]
fn a_bad_file_stops_start_up_and_names_the_cause() {
    for (file, cause) in [
        (r#"{"maxComandMs": 5000}"#, "did you mean `maxCommandMs`"),
        (r#"{"maxCommandMs": 10}"#, "at least 1000"),
        (r#"{"maxCommandMs": "soon"}"#, "maxCommandMs: invalid type"),
        ("{\n\"runId\": 'a'}", "line 2"),
        ("[]", "JSON object"),
        (r#"{"runId": ".."}"#, "runId"),
        (r#"{"apiAllowlist": []}"#, "cannot be empty"),
        (r#"{"apiAllowlist": ["api.example.com"]}"#, "no origin"),
        (r#"{"requireApproval": false}"#, "secure mode"),
        (r#"{"redactArtifacts": false}"#, "secure mode"),
        (r#"{"artifactsDir": "../out"}"#, "inside the workspace"),
        (r#"{"artifactsDir": "."}"#, "must not be the workspace"),
        (r#"{"workspaceRoot": "nowhere"}"#, "not a folder"),
        (r#"{"allowedPathGlobs": ["a["]}"#, "allowedPathGlobs"),
        (r#"{"securityMode": "trusted", "allowedBranchPattern": "("}"#, "allowedBranchPattern"),
        (r#"{"toolPolicies": {"a.b": {"approval": true}}}"#, "toolPolicies.a.b"),
    ] {
        let error = Project::new().load_file(file).unwrap_err();
        assert_eq!(error.code, Code::InvalidConfig);
        assert!(error.message.contains(cause), "{file}: {error}");
    }
}

#[test]
fn a_bad_variable_stops_start_up() {
    for variable in [
        ("MOBILOOP_REQUIRE_APPROVAL", "maybe"),
        ("MOBILOOP_REDACT_ARTIFACTS", "OFF"),
        ("MOBILOOP_SECURITY_MODE", "open"),
        ("MOBILOOP_CALL_BUDGET_MS", "1s"),
        ("MOBILOOP_RUN_ID", "a/b"),
        ("APPIUM_SERVER_URL", "http://grid.test:4723"),
    ] {
        assert_eq!(
            Project::new().load(&[variable]).unwrap_err().code,
            Code::InvalidConfig,
            "{variable:?}"
        );
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = "\u{feff}{\r\n  \"$schema\": \"x\",\r\n  \"maxFixAttempts\": 9\r\n}\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(Project::new().load_file(bytes).unwrap().max_fix_attempts, 9);
    }
}

#[test]
fn a_missing_file_counts_as_empty_with_a_warning() {
    let config = Project::new().load(&[("MOBILOOP_CONFIG", "gone.json")]).unwrap();
    assert!(config.file.is_none() && config.warnings[0].contains("gone.json"));
}

#[cfg(unix)]
#[test]
fn a_checkout_cannot_link_the_artifacts_folder_elsewhere() {
    for target in ["..", "secrets"] {
        let project = Project::new();
        project.write("secrets/prod.json", "{}");
        project.link(".mobiloop", target);
        assert_eq!(project.load(&[]).unwrap_err().code, Code::InvalidConfig);
    }
}

#[test]
fn a_grant_names_tools_groups_or_patterns() {
    let config =
        Project::new().load(&[("MOBILOOP_GRANT", "build.*, device ,code_edit_file")]).unwrap();
    for tool in ["build.run_lint", "build_run_lint", "device.install_app", "code.edit_file"] {
        assert!(config.is_granted(tool), "{tool}");
    }
    for tool in ["code.open_pr", "builder.run", "ci.comment_pr"] {
        assert!(!config.is_granted(tool), "{tool}");
    }
}

#[test]
fn the_schema_is_closed_and_describes_its_fields() {
    let schema = config::schema();
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["properties"]["maxCommandMs"]["minimum"], 1000);
}
