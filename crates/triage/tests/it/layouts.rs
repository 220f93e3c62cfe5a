//! One crash, however it was printed or saved.

use serde_json::json;

use crate::{APP, assert_gists, crash, crash_of, device};

/// Each takes a process's name and a line of its message.
const LAYOUTS: &[fn(&str, &str) -> String] = &[
    |_, m| format!("2026-05-11 08:41:51.768123 +0200 u0_a90  4242  4243 E AndroidRuntime: {m}"),
    |_, m| format!("  1778481711.768 10090  4242  4243 E AndroidRuntime: {m}"),
    |_, m| format!("05-11 08:41:51.768 E/AndroidRuntime( 4242): {m}"),
    |_, m| format!("05-11 08:41:51.768: E/AndroidRuntime(4242): {m}"),
    |_, m| format!("E/AndroidRuntime( 4242): {m}"),
    |_, m| format!("E/AndroidRuntime: {m}"),
    |_, m| format!("2026/05/11 08:41:51.768 4242 4243 Error AndroidRuntime {m}"),
    |_, m| format!("E( 4242) {m}  (AndroidRuntime)"),
    |_, m| format!("E( 4242: 4243) {m}"),
    |p, m| format!("2026-05-11 08:41:51.768 4242-4243/{p} E/AndroidRuntime: {m}"),
    |p, m| {
        format!(
            "2026-05-11 08:41:51.768  4242-4243  AndroidRuntime          {p}                      E  {m}"
        )
    },
    |p, m| format!("AndroidRuntime          {p}                      E  {m}"),
    |_, m| format!("[  +12 ms] E/AndroidRuntime( 4242): {m}"),
    |_, m| {
        format!(
            "test\tRun\t2026-05-11T08:41:51.7680000Z 05-11 08:41:51.768  4242  4243 E AndroidRuntime: {m}"
        )
    },
    |_, m| {
        format!(
            "2026-05-11 08:41:52:001 [Logcat] 05-11 08:41:51.768  4242  4243 E AndroidRuntime: {m}"
        )
    },
    |_, m| format!("\x1b[38;5;196m05-11 08:41:51.768  4242  4243 E AndroidRuntime: {m}\x1b[0m"),
];

fn in_every_layout(process: &str) -> Vec<String> {
    let body = crash_of(process, 4242);
    let by_line = LAYOUTS
        .iter()
        .map(|layout| body.lines().map(|line| layout(process, line) + "\n").collect());
    let header = json!({"logLevel": "ERROR", "pid": 4242, "applicationId": process, "tag": "AndroidRuntime"});
    let whole = [
        format!("[ 05-11 08:41:51.768  4242: 4243 E/AndroidRuntime ]\n{body}\n\n"),
        format!(
            "05-11 08:41:51.768 4242-4243/{process} E/AndroidRuntime: {}",
            body.replace('\n', "\n    ")
        ),
        LAYOUTS[9](process, &body.replace('\n', &format!("\n{:100}", ""))),
        format!("{:#}", json!({"logcatMessages": [{"header": header, "message": body}]})),
    ];
    by_line.chain(whole).collect()
}

#[test]
fn a_crash_is_placed_and_attributed_in_every_layout() {
    for (process, expected) in [(APP, "app_bug Cart.kt:42"), ("com.other.mail", "passed")] {
        let logs = in_every_layout(process);
        assert_gists(&logs.iter().map(|log| (expected, log.as_str())).collect::<Vec<_>>());
    }
}

#[test]
fn line_endings_odd_spaces_and_a_title_change_nothing() {
    let log = crash(APP, 1);
    for ending in ["\r\n", "\r\r\n", "\r"] {
        assert_eq!(device(&log.replace('\n', ending)), device(&log), "{ending:?}");
    }
    assert_eq!(device(&log.replace(' ', "\u{A0}")), device(&log));
    assert_eq!(device(&format!("\u{FEFF}{}", log.trim_end())), device(&log));
    assert_eq!(device(&format!("Monday's crash\n\n{log}")).cause.unwrap().log_line, 3);
}

#[test]
fn ios_logs_tell_the_app_from_the_systems_daemons() {
    let layouts: [fn(&str, u32, &str) -> String; 5] = [
        |p, id, m| format!("2026-05-11 08:41:51.768 E  {p}[{id}:1a2b] {m}\n"),
        |p, id, m| {
            format!(
                "2026-05-11 08:41:51.768123+0200 0x1a2b     Error       0x0                  {id}  0    {p}: (CFNetwork) {m}\n"
            )
        },
        |p, id, m| {
            format!("2026-05-11 08:41:51.768123+0200  localhost {p}[{id}]: (CFNetwork) {m}\n")
        },
        |p, id, m| format!("May 11 08:41:51 iPhone {p}(CFNetwork)[{id}] <Error>: {m}\n"),
        |p, _, m| format!("error\t08:41:51.768123+0200\t{p}\t{m}\n"),
    ];
    let offline = "Task finished with error Error Domain=NSURLErrorDomain Code=-1009";
    for layout in layouts {
        assert_gists(&[
            ("passed", &layout("Shop", 9, "cart opened")),
            ("passed", &layout("apsd", 3, offline)),
            ("external_dependency", &layout("Shop", 9, offline)),
            (
                "app_bug",
                &layout(
                    "Shop",
                    9,
                    "*** Terminating app due to uncaught exception 'NSRangeException', reason: 'x'",
                ),
            ),
        ]);
    }
}
