//! Input that is no log, or a mangled one.

use std::io::{self, Read};

use mobiloop_outcome::{Code, Outcome};
use mobiloop_triage::{any_log, device_log};

use crate::{APP, any, crash, device, logged};

#[test]
fn nothing_to_read_is_no_pass() {
    let mut random = fastrand::Rng::with_seed(1);
    let junk: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(100_000).collect();
    let one_line = logged(1, "I Shop", &"x".repeat(20 << 20));
    let prose = "Dear all,\n".repeat(500) + "I/O: slow\n";
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"\n \r\n", "empty"),
        (b"--------- beginning of main\n", "not a log"),
        (&junk, "binary"),
        (one_line.as_bytes(), "over 1 MB"),
        (prose.as_bytes(), "not a log"),
    ];
    for (input, reason) in cases {
        let triage = device_log(input, Some(APP)).unwrap();
        assert_eq!(
            (triage.outcome, triage.crash_outcome()),
            (Outcome::CouldNotCheck, Outcome::CouldNotCheck)
        );
        assert!(triage.likely_root_cause.contains(reason), "{triage:?}");
    }
}

#[test]
fn a_crash_is_found_wherever_it_falls_in_an_overlong_line() {
    for before in [(1 << 20) - 60, (1 << 20) - 45, 3 << 20] {
        let line = format!("{} FATAL EXCEPTION: main {}", "x".repeat(before), "y".repeat(1 << 20));
        assert!(device(&logged(1, "E AndroidRuntime", &line)).crashed, "{before}");
    }
}

/// Gives its bytes a few at a time, as a pipe does.
struct Trickle<'a>(&'a [u8], fastrand::Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.1.usize(1..9).min(buffer.len());
        self.0.read(&mut buffer[..size])
    }
}

#[test]
fn how_the_bytes_arrive_changes_nothing() {
    let log = format!("é\r\n\r\n{}", crash(APP, 1).replace('\n', "\r\n"));
    for seed in 0..20 {
        assert_eq!(
            any_log(Trickle(log.as_bytes(), fastrand::Rng::with_seed(seed)), Some(APP)).unwrap(),
            any(&log)
        );
    }
}

#[test]
fn a_read_error_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let unreadable = std::fs::File::create(folder.path().join("log")).unwrap();
    assert_eq!(any_log(unreadable, None).unwrap_err().code, Code::Io);
}

#[test]
fn mangled_lines_never_panic_nor_hide_the_crash_after_them() {
    let sources = [
        include_str!("builds.rs"),
        include_str!("crashes.rs"),
        include_str!("layouts.rs"),
        include_str!("causes.rs"),
    ];
    let text = sources.concat().replace("\\n", "\n").replace("\\t", "\t").replace("\\\"", "'");
    let pieces: Vec<&str> = text
        .split(['"', '\n'])
        .filter(|piece| piece.len() > 8 && !piece.contains("bug_type"))
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let mut log = String::new();
        for _ in 0..60 {
            let mut chars: Vec<char> = pieces[random.usize(..pieces.len())].chars().collect();
            let at = random.usize(..chars.len());
            match random.u8(..4) {
                0 => chars.truncate(at),
                1 => chars[at] = random.choice(['é', '═', ':', ' ', '(', '🙂']).unwrap(),
                2 => drop(chars.drain(..at)),
                _ => {}
            }
            log.extend(chars.into_iter().chain(['\n']));
        }
        assert!(serde_json::to_string(&any(&log)).unwrap().len() < 2500, "{log}");
        assert!(device(&(log.clone() + &crash(APP, 31_000))).crashed, "{log}");
    }
}
