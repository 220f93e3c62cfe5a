use mobiloop_outcome::Code;

use crate::Project;

#[test]
fn paths_that_leave_the_workspace_are_refused() {
    let project = Project::new();
    let workspace = project.config().workspace;
    let sibling = format!("{}-other/a", workspace.root().display());
    for path in [
        "../a",
        "lib/../../a",
        "..\\a",
        "/etc/hosts",
        "C:\\Users\\a",
        "\\\\server\\share\\a",
        &sibling,
    ] {
        let error = workspace.readable(path).unwrap_err();
        assert!(error.message.starts_with("Path escapes workspaceRoot:"), "{path}: {error}");
    }
    for (path, relative) in
        [("..notes.txt", "..notes.txt"), ("lib\\a.dart", "lib/a.dart"), ("./a/../b", "b")]
    {
        assert_eq!(workspace.readable(path).unwrap().relative(), relative);
    }
    assert_eq!(workspace.readable(project.path("a.txt")).unwrap().relative(), "a.txt");
}

#[test]
fn every_part_of_a_name_counts_in_any_case_and_spelling() {
    let workspace = Project::new().config().workspace;
    for path in [
        ".env",
        "app/.env.prod",
        ".ENV",
        ".env.",
        ".env ",
        ".env::$DATA",
        "secrets/prod.json",
        "ios/Secrets.swift",
        "ſecret.txt",
        "android/key.properties",
        "AuthKey_X.p8",
        "a/release.JKS",
        ".git/config",
        "lib/.GIT/HEAD",
        "GIT~1/config",
        ".g\u{200c}it/config",
        "android\\app\\google-services.json",
    ] {
        let error = workspace.readable(path).unwrap_err();
        assert!(
            error.message.starts_with("Path is blocked by forbiddenPathGlobs ("),
            "{path}: {error}"
        );
        assert!(workspace.writable(path).is_err(), "{path}");
    }
    for path in
        [".gitignore", ".github/workflows/ci.yml", "env.ts", "ios/.xcode.env", "lib/keyboard.dart"]
    {
        assert!(workspace.writable(path).is_ok(), "{path}");
    }
}

#[test]
fn a_file_that_is_only_named_like_a_secret_can_be_allowed_by_the_host() {
    let project = Project::new();
    let error = project.config().workspace.readable("ui/CredentialsScreen.kt").unwrap_err();
    assert!(error.next.unwrap().ends_with("MOBILOOP_ALLOW_PATHS=ui/CredentialsScreen.kt"));

    let allowed = "ui/CredentialsScreen.kt, lib/credentials/**, .env.example, .git/config";
    let workspace = project.load(&[("MOBILOOP_ALLOW_PATHS", allowed)]).unwrap().workspace;
    for path in ["ui/CredentialsScreen.kt", "lib/credentials/form.dart", ".env.example"] {
        assert!(workspace.writable(path).is_ok(), "{path}");
    }
    for path in ["ui/Secrets.kt", "lib/credentials/.env", ".env", ".git/config"] {
        assert!(workspace.readable(path).is_err(), "{path}");
    }
}

#[test]
fn what_governs_the_agent_can_be_read_but_not_written() {
    let project = Project::new();
    project.write("ci/host.json", "{}");
    let variables = [("MOBILOOP_CONFIG", "ci/host.json"), ("MOBILOOP_STATE_DIR", "state")];
    let workspace = project.load(&variables).unwrap().workspace;
    for path in [
        ".mobiloop/ledger.jsonl",
        ".MobiLoop/a",
        ".mobiloop/logs/credentials-screen.log",
        "mobiloop.config.json",
        "ci/host.json",
        "state/leases.json",
        ".mcp.json",
        "app/.cursor/mcp.json",
        ".vscode/mcp.json",
        ".vscode/settings.json",
        ".codex/config.toml",
        ".gemini/settings.json",
        ".Claude/settings.local.json",
    ] {
        assert!(workspace.readable(path).is_ok(), "{path}");
        assert_eq!(workspace.writable(path).unwrap_err().code, Code::Refused, "{path}");
    }
}

#[test]
fn a_repository_kept_under_another_name_is_still_closed() {
    let project = Project::new();
    project.write(".git", "gitdir: store\n");
    project.write("store/config", "");
    assert!(project.config().workspace.readable("store/config").is_err());
}

#[test]
fn reading_is_bounded_and_only_for_files() {
    let project = Project::new();
    project.write("lib/a.txt", "12345");
    let read = |path, limit| project.config().workspace.readable(path).unwrap().read(limit);
    assert_eq!(read("lib/a.txt", 5).unwrap(), b"12345");
    assert_eq!(read("lib/a.txt", 4).unwrap_err().code, Code::TooLarge);
    assert_eq!(read("lib", 4).unwrap_err().code, Code::InvalidArgument);
    assert_eq!(read("lib/b.txt", 4).unwrap_err().code, Code::NotFound);
}

#[cfg(unix)]
mod links {
    use std::{fs, os::unix::fs::PermissionsExt};

    use crate::Project;

    fn project() -> Project {
        let project = Project::new();
        for (path, content) in
            [("../outside.txt", "PRIVATE"), (".env", "PRIVATE"), (".git/config", "PRIVATE")]
        {
            project.write(path, content);
        }
        project.write("lib/a.txt", "public");
        project.write("servers.json", "{}");
        for (name, target) in [
            ("out", "../outside.txt"),
            ("up", ".."),
            ("cfg.txt", ".env"),
            ("repo", ".git"),
            ("dangling", "../new.txt"),
            ("later", ".env.local"),
            ("loop", "loop"),
            ("alias", "lib"),
            ("lib/back", ".."),
            (".mcp.json", "servers.json"),
            ("crooked", "missing/../up/outside.txt"),
        ] {
            project.link(name, target);
        }
        fs::hard_link(project.path(".env"), project.path("twin.txt")).unwrap();
        project
    }

    #[test]
    fn no_link_leads_out_or_to_a_forbidden_file() {
        let project = project();
        let workspace = project.config().workspace;
        for path in [
            "out",
            "up/outside.txt",
            "cfg.txt",
            "repo/config",
            "dangling",
            "later",
            "loop",
            "twin.txt",
            "crooked",
        ] {
            assert!(workspace.readable(path).is_err(), "{path}");
        }
        assert_eq!(workspace.readable("alias/a.txt").unwrap().relative(), "lib/a.txt");
        assert!(
            workspace.writable("servers.json").is_err(),
            "the host's configuration links to it"
        );
    }

    #[test]
    fn a_link_made_after_the_check_is_caught_on_opening() {
        let project = project();
        let path = project.config().workspace.writable("report.txt").unwrap();
        project.link("report.txt", ".env");
        assert!(path.read(100).is_err() && path.write(b"x").is_err());
    }

    #[test]
    fn writing_keeps_the_mode_and_leaves_other_names_of_the_file_alone() {
        let project = project();
        fs::hard_link(project.path("../outside.txt"), project.path("gradlew")).unwrap();
        fs::set_permissions(project.path("gradlew"), fs::Permissions::from_mode(0o755)).unwrap();
        project.config().workspace.writable("gradlew").unwrap().write(b"new").unwrap();
        assert_eq!(project.path("gradlew").metadata().unwrap().permissions().mode() & 0o777, 0o755);
        assert_eq!(fs::read_to_string(project.path("../outside.txt")).unwrap(), "PRIVATE");
    }

    #[test]
    fn no_mix_of_parts_reaches_private_content() {
        const PARTS: [&str; 20] = [
            "..",
            ".",
            "",
            "app",
            "lib",
            "a.txt",
            "alias",
            "back",
            "up",
            "out",
            "outside.txt",
            "cfg.txt",
            ".env",
            "repo",
            "config",
            "twin.txt",
            "dangling",
            "missing",
            "crooked",
            ".mobiloop",
        ];
        let project = project();
        let workspace = project.config().workspace;
        let (mut random, mut read) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let parts: Vec<_> =
                (0..random.usize(1..5)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
            let path = parts.join(if random.bool() { "/" } else { "\\" });
            if let Ok(content) = workspace.readable(&path).and_then(|file| file.read(100)) {
                assert_eq!(content, b"public", "{path}");
                read += 1;
            }
            if let Ok(file) = workspace.writable(&path) {
                let inside = file.path().strip_prefix(workspace.root()).unwrap();
                assert!(
                    ![".git", ".env", ".mobiloop"].iter().any(|name| inside.starts_with(name)),
                    "{path}"
                );
            }
        }
        assert!(read > 10, "the mixes must also reach the public file");
    }
}
