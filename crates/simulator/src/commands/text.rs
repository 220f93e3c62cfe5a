//! Programs that print or filter text.

use regex::RegexBuilder;
use sha2::{Digest, Sha256};

use super::{Exit, operands, option};
use crate::shell::Shell;

pub const FILTERS: [&str; 6] = ["cat", "grep", "head", "tail", "wc", "sha256sum"];

pub fn print(program: &str, args: &[&str]) -> Option<Exit> {
    Some(match (program, args) {
        ("true", _) => Exit::default(),
        ("false", _) => Exit::status(1),
        ("echo", ["-n", words @ ..]) | ("printf", ["%s", words @ ..]) => Exit::ok(words.join(" ")),
        ("echo", _) => Exit::line(args.join(" ")),
        ("printf", ["%s\\n", words @ ..]) => Exit::lines(words),
        _ => return None,
    })
}

pub async fn filter(shell: &Shell, program: &str, args: &[&str]) -> Option<Exit> {
    let mut paths = operands(args, if program == "grep" { &["-m"] } else { &["-n"] });
    let pattern = (program == "grep" && !paths.is_empty()).then(|| paths.remove(0));
    let mut input =
        if paths.is_empty() { shell.streams.input.read(u64::MAX).await } else { Vec::new() };
    for path in &paths {
        match shell.phone.os().files.read(&shell.user, path) {
            Ok(content) => input.extend(content.iter()),
            Err(error) => return Some(Exit::fail(1, format!("{program}: {path}: {error}"))),
        }
    }
    let text = String::from_utf8_lossy(&input);
    let lines: Vec<&str> = text.lines().collect();
    let count = |flag, default| option(args, flag).and_then(|n| n.parse().ok()).unwrap_or(default);
    let has = |flag: char| args.iter().any(|arg| arg.starts_with('-') && arg.contains(flag));
    Some(match program {
        "head" => Exit::lines(lines.iter().take(count("-n", 10))),
        "tail" => Exit::lines(&lines[lines.len().saturating_sub(count("-n", 10))..]),
        "wc" if has('c') || has('l') => {
            Exit::line(if has('c') { input.len() } else { lines.len() })
        }
        "sha256sum" => {
            Exit::line(format!("{:x}  {}", Sha256::digest(&input), paths.first().unwrap_or(&"-")))
        }
        "grep" => {
            let pattern = if has('E') { pattern?.to_owned() } else { regex::escape(pattern?) };
            let pattern = RegexBuilder::new(&pattern).case_insensitive(has('i')).build().ok()?;
            let matching = lines.iter().filter(|line| pattern.is_match(line) != has('v'));
            let found: Vec<_> = matching.take(count("-m", usize::MAX)).collect();
            Exit {
                status: found.is_empty().into(),
                ..Exit::lines(found.iter().filter(|_| !has('q')))
            }
        }
        "cat" => Exit::ok(input),
        _ => return None,
    })
}
