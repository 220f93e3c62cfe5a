//! Time from a spawn to the first reply, and memory after twenty logins.

use std::{fs, process::Command, time::Duration};

use anyhow::Result;

use super::{
    Bench, Section,
    client::Client,
    figures::{median, memory, millis, processes, table, target},
    peers::{Contender, PEERS},
    phones::Phones,
};
use crate::install::{ADB, NODE};

pub const SECTION: Section = Section {
    name: "startup",
    binaries: &["mobiloop", "mobiloop-mcp", "mobiloop-ui-mcp"],
    tools: &[ADB, NODE, PEERS],
    run,
};

const SPAWNS: usize = 9;
const LOGINS: usize = 20;

struct Figures {
    name: &'static str,
    startup: Duration,
    server: f64,
    daemons: f64,
}

fn run(bench: &Bench) -> Result<()> {
    let ours = ["mobiloop-mcp", "mobiloop-ui-mcp"].map(Contender::MobiLoop);
    let all = Contender::PEERS.into_iter().chain(ours).map(|contender| measure(bench, contender));
    let all = all.collect::<Result<Vec<_>>>()?;
    let row = |figures: &Figures| {
        let sizes = [figures.server, figures.daemons, figures.server + figures.daemons];
        let sizes = sizes.map(|size| format!("{size:.1} MiB"));
        [figures.name.to_owned(), millis(figures.startup)].into_iter().chain(sizes).collect()
    };
    let header =
        ["Server", "Spawn to first reply", "Memory after 20 logins", "Its daemons", "In all"];
    table(&header, &all.iter().map(row).collect::<Vec<_>>());

    // The server with every tool stands for us, against the best peer at each.
    let (peers, whole) = (&all[..Contender::PEERS.len()], &all[Contender::PEERS.len()]);
    let lead =
        |of: fn(&Figures) -> f64| peers.iter().map(of).fold(f64::INFINITY, f64::min) / of(whole);
    let (faster, leaner) = (lead(|f| f.startup.as_secs_f64()), lead(|f| f.server + f.daemons));
    target(
        "Start, against the fastest peer",
        format!("{faster:.1}x faster"),
        "25x",
        faster >= 25.0,
    );
    target("Memory, against the leanest peer", format!("1/{leaner:.1}"), "1/8", leaner >= 8.0);
    Ok(())
}

fn measure(bench: &Bench, contender: Contender) -> Result<Figures> {
    let mut phones = Phones::start(bench, 1)?;
    let before = processes();
    let spawn = |_| Ok(Client::start(&mut contender.command(&phones))?.startup);
    let startup = median((0..SPAWNS).map(spawn).collect::<Result<_>>()?);

    let mut client = contender.start(&phones)?;
    for _ in 0..LOGINS {
        contender.sign_in(&mut client, &mut phones)?;
    }
    let started: Vec<u32> =
        processes().difference(&before).copied().filter(|pid| *pid != client.pid()).collect();
    // The adb clients that a peer keeps open are not held against it.
    let is_adb = |pid: &u32| {
        fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "adb\n")
    };
    let daemons = started.iter().filter(|pid| !is_adb(pid)).filter_map(|pid| memory(*pid, "VmRSS"));
    let daemons = daemons.fold(0.0, |sum, size| sum + size);
    let server = memory(client.pid(), "VmRSS").unwrap_or(f64::NAN);
    if !started.is_empty() {
        Command::new("sh")
            .args(["-c", r#"kill "$@""#, "sh"])
            .args(started.iter().map(u32::to_string))
            .output()?;
    }
    Ok(Figures { name: contender.name(), startup, server, daemons })
}
