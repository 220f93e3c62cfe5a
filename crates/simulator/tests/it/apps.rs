use std::fs;

use mobiloop_simulator::{
    Apk, DEBUG_APK, Options, Simulator, pack,
    sample::{self, Bug, FIX},
};

use crate::client::{APP, Device};

const LAUNCH: &str = "am start -W -n dev.mobiloop.sample/.LoginActivity";

#[test]
fn the_sample_signs_in_only_with_the_right_password() {
    let device = Device::new();
    device.tap("Sign in");
    assert!(device.dump().contains("Wrong email or password"));
    device.sign_in();
    assert_eq!(device.phone().screen(), "HomeActivity");
    assert_eq!(device.phone().texts()[..2], ["Home", "Welcome, Ada"]);
}

#[test]
fn the_crash_names_its_source_line_and_the_fix_mends_it() {
    let (device, project) = (Device::new(), tempfile::tempdir().unwrap());
    let build_and_sign_in = || {
        pack(project.path(), &project.path().join(DEBUG_APK)).unwrap();
        let apk = fs::read(project.path().join(DEBUG_APK)).unwrap();
        assert_eq!(device.exec(&format!("pm install -S {}", apk.len()), &apk), b"Success\n");
        assert!(device.out(LAUNCH).contains("LaunchState: COLD"));
        device.sign_in();
    };
    sample::write_project(project.path(), Bug::CrashAtLogin).unwrap();
    build_and_sign_in();
    let source = fs::read_to_string(project.path().join(FIX.path)).unwrap();
    let line = source.lines().position(|line| line.contains(FIX.old)).unwrap() + 1;
    let log = device.out("logcat -d -b crash -v raw");
    let lines: Vec<&str> = log.lines().collect();
    assert_eq!(lines[0], "FATAL EXCEPTION: main");
    assert!(lines[2].starts_with("java.lang.NullPointerException"));
    let frame =
        format!("\tat dev.mobiloop.sample.LoginActivity.onClick(LoginActivity.screen:{line})");
    assert_eq!(lines[3], frame);
    assert_eq!(device.phone().screen(), "Launcher");

    // Saved by an editor on Windows.
    let fixed = format!("\u{feff}{}", source.replace(FIX.old, FIX.new).replace('\n', "\r\n"));
    fs::write(project.path().join(FIX.path), fixed).unwrap();
    build_and_sign_in();
    assert_eq!(device.phone().screen(), "HomeActivity");
}

#[test]
fn malformed_source_is_reported_by_file_and_line() {
    for (source, error) in [
        ("text \"a\"\nbuton \"b\"", "2: error: cannot find symbol 'buton'"),
        ("text \"a", "1: error: unclosed string literal"),
        ("button\n  on click\n    open Nowhere", "3: error: cannot find screen 'Nowhere'"),
        ("field colour=red", "1: error: cannot find attribute 'colour'"),
        ("else", "1: error: 'else' without 'if'"),
    ] {
        let message = Apk::new(APP, source).bytes().unwrap_err().message;
        assert!(message.contains(&format!("MainActivity.screen:{error}")), "{message}");
    }
}

#[test]
fn any_source_either_fails_to_build_or_runs() {
    let words = [
        "\n",
        "\n",
        "\n  ",
        "\n    ",
        "text",
        "row",
        "list",
        "dialog",
        "field",
        "button",
        "if x",
        "else",
        "each x in y",
        "on click",
        "on create",
        "set x",
        "open MainActivity",
        "\"{x}\"",
        "\"é",
        "width=9",
        "height=-5",
        "height=2147483647",
        "width=2147483647",
    ];
    let (device, mut random, mut built) = (Device::new(), fastrand::Rng::with_seed(7), 0);
    for _ in 0..1500 {
        let source: Vec<&str> =
            (0..random.usize(1..7)).map(|_| random.choice(words).unwrap()).collect();
        if device.phone().install(&Apk::new(APP, &source.join(" "))).is_ok() {
            built += 1;
            assert!(device.dump().contains("</hierarchy>"), "{source:?}");
        }
    }
    assert!(built > 50, "only {built} sources were valid");
}

#[test]
fn each_install_gets_a_new_folder_and_keeps_saved_data_until_cleared() {
    let screen =
        "if seen\n  text \"Again\"\nbutton \"Mark\"\n  on click\n    set seen yes\n    save seen";
    let (device, apk) = (Device::showing(screen), Apk::new(APP, screen));
    device.tap("Mark");
    let before = device.out(&format!("pm path {APP}"));
    assert_eq!(device.install(&apk, "-r"), "Success\n");
    let after = device.out(&format!("pm path {APP}"));
    assert!(after.starts_with("package:/data/app/~~") && after != before, "{after}");
    assert_eq!(device.phone().file(after[8..].trim()), apk.bytes().ok());
    device.out(&format!("monkey -p {APP} 1"));
    assert!(device.dump().contains("Again"));
    device.out(&format!("pm clear {APP} && am start -n {APP}/.MainActivity"));
    assert_eq!(device.phone().texts(), ["Mark"]);
}

#[test]
fn installs_are_refused_as_android_refuses_them() {
    let (device, apk) = (Device::new(), || Apk::new(APP, "text"));
    device.install(&apk().edit_manifest("versionCode=\"1\"", "versionCode=\"2\""), "");
    for (apk, failure) in [
        (apk(), "VERSION_DOWNGRADE"),
        (apk().file("lib/mips/liba.so", ""), "NO_MATCHING_ABIS"),
        (apk().edit_manifest("android:debuggable", "android:testOnly"), "TEST_ONLY"),
        (apk().edit_manifest("\"26\"", "\"99\""), "OLDER_SDK"),
    ] {
        let reply = device.install(&apk, "-r");
        assert!(reply.starts_with(&format!("Failure [INSTALL_FAILED_{failure}")), "{reply}");
    }
    assert!(device.exec("pm install -S 3", b"abc").starts_with(b"Failure [INSTALL_PARSE_FAILED"));
}

#[test]
fn splits_are_installed_in_a_session() {
    let (device, base) = (Device::new(), Apk::new(APP, "text"));
    let split = base.clone().edit_manifest(" package=", " split=\"config.en\" package=");
    let created = device.out("cmd package install-create -r");
    let id = created.split(['[', ']']).nth(1).unwrap();
    for bytes in [split.bytes().unwrap(), base.bytes().unwrap()] {
        device.exec(&format!("cmd package install-write -S {} {id} a.apk -", bytes.len()), &bytes);
    }
    assert_eq!(device.out(&format!("cmd package install-commit {id}")), "Success\n");
    let paths = device.out(&format!("pm path {APP}"));
    let names: Vec<_> = paths.lines().flat_map(|path| path.rsplit('/').next()).collect();
    assert_eq!(names, ["base.apk", "split_config.en.apk"]);
}

#[test]
fn intents_reach_only_exported_activities() {
    let device = Device::new();
    device.out("am start -W -a android.intent.action.VIEW -d 'sample://orders?a=1&b=2'");
    assert_eq!(device.phone().field("link").unwrap(), "sample://orders?a=1&b=2");
    assert!(device.shell("am start -d other://x").err.contains("unable to resolve Intent"));
    assert!(
        device.shell("am start -n dev.mobiloop.sample/.HomeActivity").err.contains("not exported")
    );
    assert_eq!(device.phone().screen(), "OrdersActivity");
}

#[test]
fn a_saved_dump_is_shown_and_anything_else_is_refused() {
    let start =
        |xml: &str| Simulator::new(Options { screen: Some(xml.into()), ..Options::default() });
    let saved = r#"<hierarchy><a.B class="a.B" package="a" text="R&amp;D" bounds="[0,0][9,9]"/></hierarchy>"#;
    assert!(Device(start(saved).unwrap()).dump().contains(r#"<node index="0" text="R&amp;D""#));
    let tablet = "$ adb exec-out uiautomator dump /dev/tty\r\n<?xml version='1.0'?>\
        <hierarchy rotation='1'><node bounds='[0,0][2560,1600]'/></hierarchy>UI hierchary dumped";
    assert_eq!(Device(start(tablet).unwrap()).out("wm size"), "Physical size: 1600x2560\n");
    for xml in ["", "text", "<AppiumAUT/>", "<hierarchy>"] {
        assert!(start(xml).is_err(), "{xml}");
    }
}

#[test]
fn a_screenshot_has_the_size_of_the_turned_display() {
    let device = Device::new();
    let size = || {
        let picture = image::load_from_memory(&device.exec("screencap -p", &[])).unwrap();
        (picture.width(), picture.height())
    };
    assert_eq!(size(), (1080, 2400));
    device.out("settings put system accelerometer_rotation 0; settings put system user_rotation 1");
    assert_eq!(size(), (2400, 1080));
}
