//! Sandboxed servers as separate processes.

use std::{fs, path::Path};

use mobiloop_real_tests::{Rig, Sdk, eventually, free_port, output};
use mobiloop_simulator::sample::{self, Bug};
use serde_json::{Value, json};

#[test]
fn the_build_device_and_verify_servers_carry_one_run_to_one_report_and_leave_no_gradle() {
    let mut rig = Rig::with_adb();
    rig.write_gradle_project(Bug::None);
    rig.set("MOBILOOP_GRANT", "build.*,device.*");
    let [mut build, mut device, mut verify] = ["build", "device", "verify"]
        .map(|group| rig.connect(Sdk::Python, &format!("mobiloop-{group}-mcp")));

    let built = build.ok("build_build_debug_apk", json!({}));
    device.ok("device_install_app", json!({"apkPath": built["apkPaths"][0]}));
    rig.phone().launch(sample::PACKAGE).unwrap();
    let screen = json!({"sessionId": format!("adb:{}", rig.serial), "text": "Sign in"});
    assert_eq!(verify.ok("verify_assert_screen_contains_text", screen)["passed"], true);
    let log =
        verify.ok("verify_assert_no_crash_in_logcat", json!({"packageName": sample::PACKAGE}));
    assert_eq!(log["passed"], true, "{log:#}");
    let apk = verify.ok("verify_hash_artifact", json!({"path": built["apkPaths"][0]}));
    drop((build, device, verify));

    let report =
        rig.connect(Sdk::Python, "mobiloop-loop-mcp").ok("loop_generate_report", json!({}));
    assert_eq!(report["finalStatus"], "passed", "{report:#}");
    let text = rig.read(report["htmlPath"].as_str().unwrap());
    for step in [
        "build_debug_apk",
        "install_app",
        "assert_screen_contains_text",
        "assert_no_crash_in_logcat",
    ] {
        assert!(text.contains(step), "{step} is not in {text}");
    }
    assert!(text.contains(apk["sha256"].as_str().unwrap()), "{text}");

    let daemons = gradle_daemons(&rig.home().join(".gradle/daemon"));
    assert!(!daemons.is_empty(), "Gradle left no record of the JVM that it forked");
    eventually("Gradle's JVMs are gone", || {
        daemons.iter().all(|pid| fs::read_link(format!("/proc/{pid}/exe")).is_err())
    });
}

/// The pids in the names of Gradle's `VERSION/daemon-PID.out.log` files.
fn gradle_daemons(folder: &Path) -> Vec<String> {
    let logs = fs::read_dir(folder)
        .unwrap()
        .flat_map(|version| fs::read_dir(version.unwrap().path()))
        .flatten();
    let names = logs.map(|log| log.unwrap().file_name().into_string().unwrap());
    names
        .filter_map(|name| Some(name.strip_prefix("daemon-")?.strip_suffix(".out.log")?.to_owned()))
        .collect()
}

/// Stops the adb server on the rig's own port.
struct StopAdb<'a>(&'a Rig);

impl Drop for StopAdb<'_> {
    fn drop(&mut self) {
        let port = &self.0.env["ANDROID_ADB_SERVER_PORT"];
        _ = self.0.command("adb").args(["-P", port, "kill-server"]).output();
    }
}

#[test]
fn an_adb_server_that_a_sandboxed_server_starts_outlives_it_unconfined() {
    let mut rig = Rig::simulated();
    rig.use_adb_port(free_port());
    let _stop = StopAdb(&rig);
    let listed =
        rig.connect(Sdk::TypeScript, "mobiloop-device-mcp").ok("device_list_devices", json!({}));
    assert!(matches!(listed["devices"], Value::Array(_)), "{listed}");

    // In the device server's sandbox, the phone's port could not be reached.
    let connected = output(rig.command("adb").args(["connect", &rig.phone().adbd()]));
    assert!(connected.starts_with("connected"), "{connected}");
    let log = fs::read_dir(rig.path("tmp")).unwrap().map(|entry| entry.unwrap().path());
    let log = rig.read(
        log.into_iter().find(|path| path.extension().is_some_and(|end| end == "log")).unwrap(),
    );
    let pids: Vec<&str> = log
        .lines()
        .filter_map(|line| line.strip_prefix("--- adb starting (pid ")?.split(')').next())
        .collect();
    let [pid] = pids[..] else { panic!("not exactly one adb server was started: {log}") };
    let confinement = |pid: &str| {
        rig.read(format!("/proc/{pid}/status"))
            .lines()
            .find(|line| line.starts_with("NoNewPrivs"))
            .map(String::from)
    };
    assert_eq!(confinement(pid), confinement("self"));
}
