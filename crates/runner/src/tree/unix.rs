//! Ending a process group together with the descendants that left it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

struct Process {
    pid: i32,
    parent: i32,
    group: i32,
}

/// Sends SIGTERM, and SIGKILL to whatever is still there after the grace period.
pub fn end(leader: i32) {
    // Found before any signal: once its parent is dead, nothing ties an escaped child to us.
    let mut members = still_running(leader, &BTreeSet::from([leader]));
    signal(leader, &members, Signal::SIGTERM);
    let deadline = Instant::now() + GRACE;
    while !members.is_empty() && Instant::now() < deadline {
        std::thread::sleep(POLL);
        members = still_running(leader, &members);
    }
    signal(leader, &members, Signal::SIGKILL);
}

fn signal(leader: i32, members: &BTreeSet<i32>, signal: Signal) {
    let _ = killpg(Pid::from_raw(leader), signal);
    for &pid in members {
        let _ = kill(Pid::from_raw(pid), signal);
    }
}

/// The live processes that are in the group or in `known`, and all their descendants.
fn still_running(group: i32, known: &BTreeSet<i32>) -> BTreeSet<i32> {
    let table = live_processes();
    let mut members = BTreeSet::new();
    loop {
        let before = members.len();
        for process in &table {
            if process.group == group
                || known.contains(&process.pid)
                || members.contains(&process.parent)
            {
                members.insert(process.pid);
            }
        }
        if members.len() == before {
            return members;
        }
    }
}

/// Reads `state parent group`, the order in which both sources give them.
fn parse(pid: &str, rest: &str) -> Option<Process> {
    let mut fields = rest.split_whitespace();
    let is_zombie = fields.next()?.starts_with('Z');
    let (parent, group) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    (!is_zombie).then_some(Process { pid: pid.parse().ok()?, parent, group })
}

#[cfg(target_os = "linux")]
fn live_processes() -> Vec<Process> {
    let read = |entry: std::fs::DirEntry| {
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The program's name comes first, in brackets, and may hold anything.
        parse(entry.file_name().to_str()?, String::from_utf8_lossy(&stat).rsplit_once(')')?.1)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn live_processes() -> Vec<Process> {
    let listing = std::process::Command::new("/bin/ps")
        .args(["-A", "-o", "pid=", "-o", "stat=", "-o", "ppid=", "-o", "pgid="])
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(|line| line.trim().split_once(' ').and_then(|(pid, rest)| parse(pid, rest)))
        .collect()
}
