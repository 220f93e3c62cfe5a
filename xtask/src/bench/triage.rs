//! Triage of large logs, against `rg -c` looking for the same cues.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use mobiloop_triage::LogKind;
use serde_json::Value;

use super::{Bench, Section, figures};
use crate::install::Tool;

pub const SECTION: Section = Section {
    name: "triage",
    binaries: &["mobiloop"],
    tools: &[Tool::Debian("ripgrep", "rg"), Tool::Debian("time", "/usr/bin/time")],
    run,
};

const MB: usize = 1_000_000;
const RUNS: usize = 5;
const PACKAGE: &str = "dev.example.shop";

type Generator = fn(&mut dyn Write, usize) -> io::Result<()>;

/// A name, a size, what writes it, and the status that it must get.
const INPUTS: &[(&str, usize, Generator, &str)] = &[
    ("logcat", 50 * MB, logcat, "app_bug"),
    ("logcat", 500 * MB, logcat, "app_bug"),
    ("Gradle", 50 * MB, gradle, "app_bug"),
    ("one crash, repeated", 50 * MB, crashes, "app_bug"),
    ("binary junk", 50 * MB, junk, "unknown_failure"),
    ("a single line", 100 * MB, one_line, "unknown_failure"),
];

fn run(bench: &Bench) -> Result<()> {
    let [log, cues, peak] = ["input.log", "cues", "peak"].map(|name| bench.workspace().join(name));
    let (mut rows, mut measured) = (Vec::new(), Vec::new());
    for &(name, size, generate, status) in INPUTS {
        let mut file = BufWriter::new(File::create(&log)?);
        generate(&mut file, size)?;
        file.flush()?;
        fs::write(
            &cues,
            mobiloop_triage::cues(if name == "Gradle" { LogKind::Build } else { LogKind::Device })
                .join("\n"),
        )?;

        let mut reply = Vec::new();
        let ours = figures::time(RUNS, || {
            let mut command = bench.command("/usr/bin/time");
            command.args(["-q", "-f", "%M", "-o"]).arg(&peak).arg(bench.binary("mobiloop"));
            reply =
                command.args(["triage", "--json", "--package", PACKAGE]).arg(&log).output()?.stdout;
            Ok(())
        })?;
        let answer: Value = serde_json::from_slice(&reply).context("triage gave no JSON")?;
        ensure!(answer["status"] == status, "{name}: {answer}");
        let search = figures::time(RUNS, || {
            let mut command = bench.command("rg");
            let ended = command
                .args(["-c", "-a", "-F", "-f"])
                .args([&cues, &log])
                .stdout(Stdio::null())
                .status()?;
            ensure!(ended.success() || status != "app_bug", "rg found no cue in {name}");
            Ok(())
        })?;
        let memory = fs::read_to_string(&peak)?.trim().parse::<f64>()? / 1024.0;
        let ratio = ours.div_duration_f64(search);
        measured.push((ratio, memory));
        rows.push(vec![
            format!("{name}, {} MB", size / MB),
            figures::millis(ours),
            figures::millis(search),
            format!("{ratio:.1}x"),
            format!("{memory:.1} MiB"),
            format!("{} bytes", reply.len()),
        ]);
    }
    figures::table(&["Input", "mobiloop triage", "rg -c", "Ratio", "Peak memory", "Reply"], &rows);
    let ((ratio, memory), (_, tenfold)) = (measured[0], measured[1]);
    figures::target("50 MB against rg -c", format!("{ratio:.1}x"), "20x", ratio <= 20.0);
    figures::target("Memory at 50 MB", format!("{memory:.1} MiB"), "32 MiB", memory <= 32.0);
    figures::target(
        "Memory at 500 MB",
        format!("{tenfold:.1} MiB"),
        "no more, within 1 MiB",
        tenfold <= memory + 1.0,
    );
    Ok(())
}

/// Writes `noise` up to `size`, with `fault` in the middle.
fn bury(
    out: &mut dyn Write,
    size: usize,
    fault: &str,
    mut noise: impl FnMut(&mut fastrand::Rng) -> String,
) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for after in [fault, ""] {
        let mut written = 0;
        while written < size / 2 {
            let lines = noise(&mut random);
            out.write_all(lines.as_bytes())?;
            written += lines.len();
        }
        out.write_all(after.as_bytes())?;
    }
    Ok(())
}

fn logged(pid: u32, level_and_tag: &str, body: &str) -> String {
    body.lines()
        .map(|line| format!("05-11 08:41:51.768 {pid:5} {pid:5} {level_and_tag}: {line}\n"))
        .collect()
}

fn trace(exception: &str) -> String {
    let frame = "\n\tat android.os.Handler.dispatchMessage(Handler.java:106)";
    format!("{exception}\n\tat {PACKAGE}.Cart.total(Cart.kt:42){}", frame.repeat(12))
}

fn crash() -> String {
    let trace = trace("java.lang.IllegalStateException: no cart");
    logged(
        40_000,
        "E AndroidRuntime",
        &format!("FATAL EXCEPTION: main\nProcess: {PACKAGE}, PID: 40000\n{trace}"),
    )
}

/// A whole device's log: many processes, some starting, some logging exceptions that they caught.
fn logcat(out: &mut dyn Write, size: usize) -> io::Result<()> {
    bury(out, size, &crash(), |random| {
        let (pid, id) = (random.u32(1000..3000), random.u32(..));
        match random.u16(..500) {
            0 => logged(
                600,
                "I ActivityManager",
                &format!("Start proc {pid}:org.vendor.p{pid}/u0a12 for broadcast"),
            ),
            1..=2 => logged(
                pid,
                "W System.err",
                &trace(&format!("java.io.IOException: request {id} was cancelled")),
            ),
            3..=20 => logged(
                pid,
                "E Sensors",
                &format!("Error reading /sys/class/sensor/{id}: No such file or directory"),
            ),
            21..=200 => logged(
                pid,
                "D WindowManager",
                &format!(
                    "Relayout Window{{{id:x} u0 StatusBar}}: viewVisibility=0 req=1080x2400 flags=#{id}"
                ),
            ),
            _ => logged(
                pid,
                "I ConnectivityService",
                &format!(
                    "requestNetwork for uid/pid:{pid} [ id={id}, Capabilities: INTERNET&TRUSTED ]"
                ),
            ),
        }
    })
}

fn gradle(out: &mut dyn Write, size: usize) -> io::Result<()> {
    bury(out, size, "e: file:///src/Cart.kt:42:7 Unresolved reference 'total'.\n", |random| {
        let id = random.u32(..);
        format!(
            "> Task :feature{id}:compileDebugKotlin\nCaching disabled for task ':feature{id}:compileDebugKotlin' because:\n\
             w: file:///src/feature{id}/src/main/java/Screen.kt:12:3 'fun setColor(p0: Int): Unit' is deprecated.\n"
        )
    })?;
    out.write_all(b"BUILD FAILED in 9m\n")
}

fn crashes(out: &mut dyn Write, size: usize) -> io::Result<()> {
    let crash = crash();
    bury(out, size, "", |_| crash.clone())
}

fn junk(out: &mut dyn Write, size: usize) -> io::Result<()> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    out.write_all(&bytes)
}

fn one_line(out: &mut dyn Write, size: usize) -> io::Result<()> {
    bury(out, size, "", |random| format!("{{\"id\":{}}},", random.u32(..)))
}
