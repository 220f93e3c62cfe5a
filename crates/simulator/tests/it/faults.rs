use std::time::Duration;

use mobiloop_simulator::{Fault, Options, Simulator, sample};

use crate::client::{Device, drain, eventually};

const LONG: Duration = Duration::from_secs(600);

#[test]
fn only_a_repeated_crash_shows_a_dialog() {
    let device = Device::new();
    device.phone().inject(Fault::Crash);
    assert!(device.dump().contains("com.android.launcher3"));
    device.tap("\"Sample\"");
    device.phone().inject(Fault::Crash);
    assert_eq!(device.phone().texts(), ["Sample keeps stopping", "App info", "Close app"]);
}

#[test]
fn a_frozen_app_is_logged_and_can_be_waited_for() {
    let device = Device::new();
    device.phone().inject(Fault::Anr);
    assert!(device.out("logcat -d").contains("E ActivityManager: ANR in dev.mobiloop.sample ("));
    device.tap("aerr_wait");
    assert!(device.dump().contains("Sign in"));
}

#[test]
fn a_permission_is_granted_only_by_an_allow_button() {
    let device = Device::new();
    for (button, granted) in [("permission_deny", false), ("permission_allow", true)] {
        device.phone().inject(Fault::PermissionPrompt);
        device.tap(button);
        assert_eq!(
            device.phone().is_granted(sample::PACKAGE, "android.permission.CAMERA"),
            granted
        );
    }
}

#[test]
fn a_slow_app_reacts_late_and_a_moving_one_has_other_bounds() {
    let device = Device::new();
    let at_rest = device.center("Sign in");
    device.phone().inject(Fault::Slow(LONG));
    device.sign_in();
    device.phone().inject(Fault::Moving(LONG));
    assert_ne!(device.center("Sign in"), at_rest);
    device.phone().inject(Fault::Moving(Duration::ZERO));
    device.phone().inject(Fault::Slow(Duration::from_millis(20)));
    device.tap("Sign in");
    eventually(|| device.phone().screen() == "HomeActivity");
}

#[test]
fn a_failed_dump_exits_with_zero() {
    let device = Device::new();
    device.phone().inject("dump-fails 1".parse().unwrap());
    let failed = device.shell("uiautomator dump");
    assert_eq!(
        (failed.err.as_str(), failed.status),
        ("ERROR: could not get idle state.\n", Some(0))
    );
    assert!(device.dump().contains("Sign in"));
}

#[test]
fn a_phone_that_goes_mid_call_gives_no_status_and_does_not_act() {
    let device = Device::new();
    let button = device.center("Sign in");
    device.phone().inject(Fault::GoneOn("input".into()));
    assert_eq!(device.shell(&format!("input tap {button}")).status, None);
    assert_eq!(device.phone().taps(), []);
    assert_eq!(device.open(&["host:transport:sim-1"]).unwrap_err(), "device 'sim-1' not found");
    device.phone().inject(Fault::Reboot(Duration::from_millis(10)));
    eventually(|| device.open(&["host:transport:sim-1"]).is_ok());
    assert_eq!(device.phone().screen(), "Launcher");
}

#[test]
fn a_lagging_or_unauthorized_phone_holds_up_no_other() {
    let device = Device(Simulator::new(Options { phones: 3, ..Options::default() }).unwrap());
    device.0.phone(1).inject(Fault::Latency(LONG));
    device.0.phone(2).inject(Fault::Unauthorized);
    let mut lagging = device.open(&["host:transport:sim-2"]).unwrap();
    std::io::Write::write_all(&mut lagging, b"0007exec:id").unwrap();
    assert_eq!(device.out("getprop ro.product.model"), "MobiLoop Simulator\n");
    assert!(device.0.phone(1).commands().is_empty());
    let list = drain(device.open(&["host:devices"]).unwrap());
    assert_eq!(&list[4..], b"sim-1\tdevice\nsim-2\tdevice\nsim-3\tunauthorized\n");
    assert_eq!(device.open(&["host:transport-any"]).unwrap_err(), "more than one device/emulator");
}

#[test]
fn faults_are_read_from_text() {
    assert_eq!(
        "on tap shuffle 3".parse(),
        Ok(Fault::On("tap".into(), Box::new(Fault::Shuffle(3))))
    );
    for line in ["slow", "slow -1", "crash now", "explode", "on tap"] {
        assert!(line.parse::<Fault>().is_err(), "{line}");
    }
}
