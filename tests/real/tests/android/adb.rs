//! The real adb and aapt2 accept the simulator and its APKs.

use std::fs;

use mobiloop_real_tests::{Rig, output};
use mobiloop_simulator::{
    Apk,
    sample::{self, Bug},
};

fn exercise(rig: &Rig) {
    assert!(rig.adb(&["devices", "-l"]).contains("model:MobiLoop_Simulator"));
    assert_eq!(rig.adb(&["shell", "echo 'a b'; getprop ro.build.version.sdk"]), "a b\n34\n");
    let status = rig.command("adb").args(["-s", &rig.serial, "shell", "exit 7"]).status().unwrap();
    assert_eq!(status.code(), Some(7));
    assert!(rig.adb(&["exec-out", "uiautomator", "dump", "/dev/tty"]).contains("Sign in"));
    assert!(rig.adb(&["logcat", "-d"]).contains("Start proc"));

    let bytes: Vec<u8> = (0..3_000_000_u32).map(|n| (n % 251) as u8).collect();
    rig.write("sent", &bytes);
    rig.adb(&["push", "sent", "/sdcard/"]);
    rig.adb(&["pull", "/sdcard/sent", "received"]);
    assert!(fs::read(rig.workspace().join("received")).unwrap() == bytes);

    let base = Apk::new("dev.example.app", "text");
    base.write(&rig.workspace().join("base.apk")).unwrap();
    let split = base.edit_manifest(" package=", " split=\"config.en\" package=");
    split.write(&rig.workspace().join("split.apk")).unwrap();
    for (install, files) in [
        (&["install", "-r", "base.apk"][..], 1),
        (&["install", "--no-streaming", "base.apk"], 1),
        (&["install-multiple", "base.apk", "split.apk"], 2),
    ] {
        rig.adb(install);
        assert_eq!(rig.adb(&["shell", "pm path dev.example.app"]).lines().count(), files);
        rig.adb(&["uninstall", "dev.example.app"]);
    }
    assert_eq!(rig.phone().unknown_commands(), [""; 0]);
}

#[test]
fn the_real_adb_server_attaches_to_a_phone() {
    exercise(&Rig::with_adb());
}

#[test]
fn the_real_adb_client_accepts_the_simulated_server() {
    exercise(&Rig::simulated());
}

#[test]
fn aapt2_reads_a_packed_apk() {
    let rig = Rig::simulated();
    sample::apk(Bug::None).write(&rig.workspace().join("app.apk")).unwrap();
    let badging = output(rig.command("aapt2").args(["dump", "badging", "app.apk"]));
    for fact in [
        "package: name='dev.mobiloop.sample' versionCode='1' versionName='1.0'",
        "launchable-activity: name='dev.mobiloop.sample.LoginActivity'",
        "application-debuggable",
    ] {
        assert!(badging.contains(fact), "{fact} is not in {badging}");
    }
}
