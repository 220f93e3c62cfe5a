//! `log show` and crash reports, retold from the phone's log.

use std::fs;

use jiff::{
    Timestamp,
    tz::{self, TimeZone},
};
use serde_json::json;

use crate::{
    Machine, UDID,
    process::{Exit, Flags, Process},
    simctl::container,
};

const KNOWN: &str = "--style= --info --debug --predicate= --last= --start=";

struct Record {
    time: Timestamp,
    image: String,
    pid: u32,
    message: String,
}

pub fn show(machine: &Machine, process: &mut Process, words: &[&str]) -> Exit {
    let flags = Flags::read(words, KNOWN)
        .map_err(|flag| (64, format!("log: unrecognized option `{flag}'")))?;
    let start = flags
        .get("--start")
        .unwrap_or("@0")
        .strip_prefix('@')
        .and_then(|seconds| seconds.parse::<i64>().ok());
    let start = start.ok_or((64, "log: Failed conversion of the start time".to_owned()))?;
    let is_json = flags.get("--style") == Some("ndjson");
    process.send("err", "getpwuid_r did not find a match for uid 501\n");
    let records: Vec<_> =
        records(machine).into_iter().filter(|record| record.time.as_second() >= start).collect();
    for Record { time, image, pid, message } in &records {
        if is_json {
            let timestamp = local(*time, "%F %T%.6f%z");
            process.say(json!({"messageType": "Default", "eventMessage": message, "processImagePath": image, "timestamp": timestamp, "threadID": 7, "processID": pid}))?;
        } else {
            let name = image.rsplit('/').next().unwrap_or_default();
            process
                .say(format_args!("{} Df {name}[{pid}:7] {message}", local(*time, "%F %T%.3f")))?;
        }
    }
    if is_json { process.say(json!({"count": records.len(), "finished": 1})) } else { Ok(()) }
}

/// Not in UTC, so that a reader who drops the offset is found out.
fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned(TimeZone::fixed(tz::offset(-7))).strftime(format).to_string()
}

fn records(machine: &Machine) -> Vec<Record> {
    let lines = machine.phone().log_lines();
    let image = |app| container(machine, app).join("Sample").display().to_string();
    let mut records = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let (time, pid) = (line.time, line.pid);
        if let Some((pid, rest)) =
            line.text.strip_prefix("Start proc ").and_then(|rest| rest.split_once(':'))
        {
            let (app, pid) = (rest.split('/').next().unwrap_or_default(), pid.parse().unwrap());
            records.push(Record {
                time,
                image: image(app),
                pid,
                message: "Scene did become active".into(),
            });
        } else if let Some((app, _)) =
            line.text.strip_prefix("Process: ").and_then(|rest| rest.split_once(','))
        {
            // The phone gives the exception, and then its place in the screen's source.
            let place =
                lines[index + 2].text.rsplit('(').next().unwrap_or_default().trim_end_matches(')');
            let place = place.replace(".screen", ".swift");
            let is_silent = machine.state().crashes_silently;
            if !is_silent {
                let message = format!("Sample/{place}: Fatal error: {}", lines[index + 1].text);
                records.push(Record { time, image: image(app), pid, message });
            }
            let signal = if is_silent { 11 } else { 5 };
            let message = format!(
                "[app<{app}((null))>:{pid}] termination reported by launchd (2, {signal}, {signal})"
            );
            let crash = Record { time, image: image(app), pid, message };
            report(machine, app, &crash, &place, is_silent);
            records.push(Record { image: "/usr/libexec/runningboardd".into(), pid: 33, ..crash });
        }
    }
    records
}

fn report(machine: &Machine, app: &str, crash: &Record, place: &str, is_bad_access: bool) {
    let (file, line) = place.split_once(':').unwrap_or((place, "1"));
    let (kind, signal) =
        if is_bad_access { ("EXC_BAD_ACCESS", "SIGSEGV") } else { ("EXC_BREAKPOINT", "SIGTRAP") };
    let summary =
        json!({"app_name": "Sample", "bundleID": app, "bug_type": "309", "name": "Sample"});
    let frame = json!({"imageIndex": 0, "symbol": "signIn()", "sourceFile": file, "sourceLine": line.parse::<u32>().ok()});
    let body = json!({
        "captureTime": local(crash.time, "%F %T%.4f %z"), "pid": crash.pid, "procName": "Sample", "procPath": crash.image,
        "coalitionName": format!("com.apple.CoreSimulator.SimDevice.{UDID}"),
        "exception": {"type": kind, "signal": signal}, "faultingThread": 0,
        "threads": [{"frames": [frame]}], "usedImages": [{"path": crash.image}],
    });
    let folder = machine.home().join("Library/Logs/DiagnosticReports");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("Sample-{}.ips", crash.pid)), format!("{summary}\n{body:#}\n"))
        .unwrap();
}
