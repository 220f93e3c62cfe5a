//! Properties, settings, processes, the clock, and small system services.

use super::{Exit, operands, option};
use crate::os::Os;

pub fn run(os: &mut Os, pid: u32, program: &str, args: &[&str]) -> Option<Exit> {
    Some(match (program, args) {
        ("getprop", []) => {
            Exit::lines(os.properties.iter().map(|(name, value)| format!("[{name}]: [{value}]")))
        }
        ("getprop", [name]) => Exit::line(os.property(name)),
        ("id", []) => Exit::line("uid=2000(shell) gid=2000(shell) groups=2000(shell)"),
        ("date", [] | [_]) => {
            let format =
                args.first().map_or(Some("%a %b %e %T GMT %Y"), |arg| arg.strip_prefix('+'))?;
            let now = os.log.now();
            let format = format.replace("%N", &format!("{:09}", now.subsec_nanosecond()));
            Exit::line(
                jiff::fmt::strtime::format(format, &now.to_zoned(jiff::tz::TimeZone::UTC)).ok()?,
            )
        }
        ("log", _) => {
            let priority = option(args, "-p").unwrap_or("i").to_uppercase().chars().next()?;
            let text = operands(args, &["-p", "-t"]).join(" ");
            os.log.write("main", pid, priority, option(args, "-t").unwrap_or("log"), &text);
            Exit::default()
        }
        ("wm", ["size"]) => Exit::line(format!("Physical size: {}", os.physical_size())),
        ("wm", ["density"]) => Exit::line("Physical density: 420"),
        ("clipboard", _) => Exit::fail(0, "No shell command implementation."),
        ("location", ["providers", "set-test-provider-location", ..]) => {
            let (latitude, longitude) = option(args, "--location")?.split_once(',')?;
            if os.setting("appops/com.android.shell/android:mock_location") != "allow" {
                let error = "SecurityException: com.android.shell from uid 2000 not allowed to perform MOCK_LOCATION";
                return Some(Exit::exception("providers", error));
            }
            os.location = Some((latitude.parse().ok()?, longitude.parse().ok()?));
            Exit::default()
        }
        ("location", ["providers", ..]) | ("notification", ["allow_listener", _]) => {
            Exit::default()
        }
        _ => return processes(os, program, args).or_else(|| settings(os, program, args)),
    })
}

fn settings(os: &mut Os, program: &str, args: &[&str]) -> Option<Exit> {
    let switch = |word: &str| match word {
        "enable" => Some("1"),
        "disable" => Some("0"),
        _ => None,
    };
    let night =
        |os: &Os| Exit::line(format!("Night mode: {}", if os.is_dark() { "yes" } else { "no" }));
    let (name, value) = match (program, args) {
        ("settings", ["get", space, name]) => {
            return Some(Exit::line(os.setting(&format!("{space}/{name}"))));
        }
        ("settings", ["delete", space, name]) => {
            let rows = os.settings.remove(&format!("{space}/{name}")).iter().count();
            return Some(Exit::line(format!("Deleted {rows} rows")));
        }
        ("uimode", ["night"]) => return Some(night(os)),
        ("connectivity", ["airplane-mode"]) => {
            let on = os.setting("global/airplane_mode_on") == "1";
            return Some(Exit::line(if on { "enabled" } else { "disabled" }));
        }
        ("settings", ["put", space, name, value]) => (format!("{space}/{name}"), *value),
        ("appops", ["set", package, operation, mode]) => {
            (format!("appops/{package}/{operation}"), *mode)
        }
        ("uimode", ["night", "yes"]) => ("secure/ui_night_mode".into(), "2"),
        ("uimode", ["night", "no"]) => ("secure/ui_night_mode".into(), "1"),
        ("svc", ["wifi", state]) => ("global/wifi_on".into(), switch(state)?),
        ("svc", ["data", state]) => ("global/mobile_data".into(), switch(state)?),
        ("connectivity", ["airplane-mode", state]) => {
            ("global/airplane_mode_on".into(), switch(state)?)
        }
        _ => return None,
    };
    os.settings.insert(name, value.to_owned());
    Some(if program == "uimode" { night(os) } else { Exit::default() })
}

fn processes(os: &Os, program: &str, args: &[&str]) -> Option<Exit> {
    let apps = os.processes.iter().map(|(name, process)| (process.pid, name));
    let all: Vec<(u32, &String)> =
        apps.chain(os.jobs.iter().map(|(pid, job)| (*pid, &job.name))).collect();
    let target = args.last().copied().unwrap_or_default();
    Some(match (program, args) {
        ("pidof", [_, ..]) => match all.iter().find(|(_, name)| *name == target) {
            Some((pid, _)) => Exit::line(pid),
            None => Exit::status(1),
        },
        ("pgrep", ["--help"]) => {
            Exit::line("usage: pgrep [-f] PATTERN\n\n-f  Check the full command line")
        }
        ("pgrep", [_] | ["-f", _]) => {
            let pattern = regex::Regex::new(target).ok()?;
            let pids: Vec<_> =
                all.iter().filter(|(_, name)| pattern.is_match(name)).map(|(pid, _)| pid).collect();
            Exit { status: pids.is_empty().into(), ..Exit::lines(pids) }
        }
        ("ps", ["--help"]) => Exit::line("usage: ps [-AadefLlnwZ] [-o FIELD,]\n\n-A  All"),
        ("ps", ["-A", "-o", "ARGS"]) => {
            let names = all.iter().map(|(_, name)| *name).chain(&os.agent.rival);
            Exit::lines(std::iter::once("ARGS").chain(names.map(String::as_str)))
        }
        ("ps", [] | ["-A" | "-e"]) => {
            let header = "USER           PID  PPID        VSZ    RSS WCHAN            ADDR S NAME"
                .to_owned();
            let row = |(pid, name): &(u32, &String)| {
                let user = os
                    .packages
                    .get(*name)
                    .map_or("shell".into(), |app| format!("u0_a{}", app.uid - 10_000));
                format!("{user:12} {pid:5}   355   14211400  98304 0                   0 S {name}")
            };
            Exit::lines(std::iter::once(header).chain(all.iter().map(row)))
        }
        ("kill" | "pkill", [_, ..]) => {
            let named = |pid: u32, name: &str| {
                if program == "kill" { pid.to_string() == target } else { name.contains(target) }
            };
            let jobs: Vec<_> =
                os.jobs.iter().filter(|(pid, job)| named(**pid, &job.name)).collect();
            jobs.iter().filter(|_| args[0] != "-0").for_each(|(_, job)| job.stop.cancel());
            match (jobs.is_empty(), program) {
                (true, "kill") => {
                    Exit::fail(1, format!("/system/bin/sh: kill: {target}: No such process"))
                }
                (none, _) => Exit::status(none.into()),
            }
        }
        _ => return None,
    })
}
