//! `xcrun simctl`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::{
    Machine, TWINS, UDID, log,
    process::{Exit, Process},
    tree::SPRINGBOARD_PID,
};

const DEVICES: [(&str, &str, &str); 3] = [
    (UDID, "iPhone 15", "iOS-18-6"),
    (TWINS[0], "iPhone 17", "iOS-26-4"),
    (TWINS[1], "iPhone 17", "iOS-26-5"),
];

fn refusal(domain: &str, code: i32, text: &str) -> (u8, String) {
    let said = format!(
        "An error was encountered processing the command (domain={domain}, code={code}):\n{text}"
    );
    (code.rem_euclid(256) as u8, said)
}

fn wrong_state(doing: &str, state: &str) -> (u8, String) {
    refusal(
        "com.apple.CoreSimulator.SimError",
        405,
        &format!("Unable to {doing} in current state: {state}"),
    )
}

pub fn run(machine: &Machine, process: &mut Process, words: &[&str]) -> Exit {
    let (verb, udid, rest) = match words {
        ["list", "devices", "-j"] | ["list", "devices", "available", "-j"] => {
            return process.say(listing(machine));
        }
        [verb, udid, rest @ ..] => (*verb, *udid, rest),
        _ => return Err((64, "usage: simctl <subcommand> ...".into())),
    };
    if DEVICES.iter().all(|(known, ..)| *known != udid) {
        return Err((148, format!("Invalid device: {udid}")));
    }
    let is_booted = machine.state().booted.iter().any(|booted| booted == udid);
    match (verb, rest, is_booted) {
        ("boot", [], true) => return Err(wrong_state("boot device", "Booted")),
        ("boot", [], false) | ("bootstatus", ["-b"], false) => {
            machine.state().booted.push(udid.into())
        }
        ("bootstatus", ["-b"], true) => process.say("Device already booted, nothing to do.")?,
        ("shutdown", [], true) => machine.state().booted.retain(|booted| booted != udid),
        (_, _, false) => return Err(wrong_state("lookup", "Shutdown")),
        _ => on_booted(machine, process, verb, rest)?,
    }
    Ok(())
}

fn on_booted(machine: &Machine, process: &mut Process, verb: &str, rest: &[&str]) -> Exit {
    let phone = machine.phone();
    let pid_of = |app: &str| {
        phone.running().into_iter().find(|(_, running)| running == app).map(|(pid, _)| pid)
    };
    let set =
        |name: &str, value: &str| drop(machine.state().settings.insert(name.into(), value.into()));
    match (verb, rest) {
        ("install", [app]) => {
            let unfit = |why: String| refusal("IXErrorDomain", 2, &why);
            let code = fs::read(Path::new(app).join("Sample"))
                .map_err(|error| unfit(error.to_string()))?;
            let id = phone.install_bytes(code).map_err(|error| unfit(error.message))?;
            machine.state().containers.remove(&id);
        }
        ("launch", [app]) => {
            let failed = |_| {
                refusal("FBSOpenApplicationServiceErrorDomain", 4, "The request to open it failed.")
            };
            phone.launch(app).map_err(failed)?;
            process.say(format_args!("{app}: {}", pid_of(app).unwrap_or(1)))?;
        }
        ("terminate", [app]) if pid_of(app).is_some() => phone.stop(app),
        ("terminate", [_]) => {
            return Err(refusal("NSPOSIXErrorDomain", 3, "found nothing to terminate"));
        }
        ("get_app_container", [app, "app"]) if phone.is_installed(app) => {
            process.say(container(machine, app).display())?
        }
        ("get_app_container", [_, "app"]) => {
            return Err(refusal("NSPOSIXErrorDomain", 2, "No such file or directory"));
        }
        ("openurl", [url]) if url.starts_with("https:") => {}
        ("openurl", [_]) => {
            return Err(refusal(
                "NSOSStatusErrorDomain",
                -10814,
                "Simulator device failed to open it.",
            ));
        }
        ("io", ["screenshot", "--type=png", file]) => fs::write(file, phone.screenshot()).unwrap(),
        ("io", ["recordVideo", "--codec", "h264" | "hevc", file]) => {
            process.send("err", "Note: No display specified.\nRecording started\n");
            process.send("record", file);
        }
        ("pbcopy", []) => machine.state().pasteboard = process.input(),
        ("pbpaste", []) => process.send("out", &machine.state().pasteboard),
        ("ui", ["appearance", look @ ("dark" | "light")]) => set("appearance", look),
        ("location", ["set", place]) => set("location", place),
        ("spawn", ["defaults", "write", _, name, "-bool", value]) => set(name, value),
        ("spawn", ["log", "show", flags @ ..]) => log::show(machine, process, flags)?,
        ("spawn", ["launchctl", "list"]) => {
            process.say(format_args!(
                "PID\tStatus\tLabel\n{SPRINGBOARD_PID}\t0\tcom.apple.SpringBoard"
            ))?;
            for (pid, app) in phone.running() {
                process.say(format_args!("{pid}\t0\tUIKitApplication:{app}[1a2b][rb-legacy]"))?;
            }
        }
        _ => return Err((64, format!("Usage: simctl {verb} <device> ..."))),
    }
    Ok(())
}

/// A new folder after each install.
pub fn container(machine: &Machine, app: &str) -> PathBuf {
    let mut state = machine.state();
    let place = format!(
        "Devices/{UDID}/data/Containers/Bundle/Application/{}-{app}/Sample.app",
        state.calls.len()
    );
    let folder = state.containers.entry(app.to_owned()).or_insert_with(|| {
        let folder = machine.home().join(place);
        write_info(&folder, app);
        folder
    });
    folder.clone()
}

pub fn write_info(bundle: &Path, id: &str) {
    let fields = [
        ("CFBundleIdentifier", id),
        ("CFBundleExecutable", "Sample"),
        ("DTPlatformName", "iphonesimulator"),
    ];
    fs::create_dir_all(bundle).unwrap();
    plist::Value::Dictionary(fields.into_iter().collect())
        .to_file_binary(bundle.join("Info.plist"))
        .unwrap();
}

fn listing(machine: &Machine) -> Value {
    let runtimes = DEVICES.map(|(udid, name, runtime)| {
        let state = if machine.state().booted.iter().any(|booted| booted == udid) { "Booted" } else { "Shutdown" };
        let device = json!({"dataPath": machine.home().join(udid), "udid": udid, "isAvailable": true, "state": state, "name": name});
        (format!("com.apple.CoreSimulator.SimRuntime.{runtime}"), json!([device]))
    });
    json!({"devices": Value::Object(runtimes.into_iter().collect())})
}
