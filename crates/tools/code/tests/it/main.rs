mod edit;
mod git;
mod patch;
mod read;
mod search;

use std::process::Command;

use mobiloop_testkit::Harness;

/// Made up, and put together here so that no scanner takes the tests for a leak.
fn github_token() -> String {
    format!("ghp_{}", "a1B2c3".repeat(6))
}

/// A workspace that is not a repository.
fn folder(files: &[(&str, &str)]) -> Harness {
    let harness = Harness::new(mobiloop_tools_code::tools());
    for (path, content) in files {
        harness.write(path, content);
    }
    harness
}

/// A repository with these files committed, on a branch that tools may change.
fn repository(files: &[(&str, &str)]) -> Harness {
    let harness = folder(files);
    git(&harness, "init --quiet --initial-branch=feature/ai-test");
    git(&harness, "config user.name Test");
    git(&harness, "config user.email test@example.com");
    git(&harness, "add --all");
    git(&harness, "commit --quiet --allow-empty --message=start");
    harness
}

fn git(harness: &Harness, words: &str) -> String {
    let mut command = Command::new("git");
    command
        .args(words.split(' '))
        .current_dir(harness.root())
        .env_clear()
        .envs(harness.variables());
    let output = command.output().unwrap();
    assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
