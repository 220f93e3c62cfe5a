use std::io::{BufRead, BufReader};

use crate::client::Device;

#[test]
fn a_start_time_leaves_out_older_lines() {
    let device = Device::new();
    for date in ["+%s.%N", "'+%m-%d %H:%M:%S.%N'"] {
        let since = device.out(&format!("log -t T old; sleep 0.002; date {date}"));
        device.out("sleep 0.002; log -p w -t T new");
        assert_eq!(
            device.out(&format!("logcat -d -b main -v tag -T '{}'", since.trim())),
            "W/T       : new\n"
        );
    }
    assert!(device.shell("logcat -d -T noon").err.contains("not in time format"));
}

#[test]
fn lines_are_chosen_by_process_and_tag_until_cleared() {
    let device = Device::new();
    let pid = device.out("pidof dev.mobiloop.sample");
    let pid = pid.trim();
    assert!(
        device
            .out("logcat -d")
            .contains(&format!("I ActivityManager: Start proc {pid}:dev.mobiloop.sample/u0a"))
    );
    device.phone().log('D', "App", "quiet");
    device.phone().log('E', "App", "loud");
    assert_eq!(device.out(&format!("logcat -d -v raw -b main --pid={pid}")), "quiet\nloud\n");
    assert_eq!(device.out("logcat -d -v raw -b main -s App:W"), "loud\n");
    assert_eq!(device.out("logcat -c; logcat -d"), "");
}

#[test]
fn logcat_stays_open_for_new_lines() {
    let device = Device::new();
    device.out("logcat -c; log first");
    let socket = device.open(&["host:transport:sim-1", "exec:logcat -b main -v raw"]).unwrap();
    let mut lines = BufReader::new(socket).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "first");
    device.out("log second");
    assert_eq!(lines.next().unwrap(), "second");
}
