use std::io::Write;

use crate::client::{Device, drain};

#[test]
fn the_shell_quotes_expands_and_branches() {
    let device = Device::new();
    for (script, output) in [
        (r#"echo 'a  $b' "c\"d" e\ f '' g"#, "a  $b c\"d e f  g\n"),
        ("A='x  y'; echo $A \"$A\" `echo b` $(echo c)d # no", "x y x  y b cd\n"),
        ("false && echo a || echo $?; ! false && echo b", "1\nb\n"),
        ("if [ -e /sdcard/a ]; then echo yes; else echo no; fi", "no\n"),
        ("echo a >/sdcard/a; echo b >>/sdcard/a; cat </sdcard/a | grep -v a", "b\n"),
        (r#"sh -c '[ -e "$1" ] && echo found' sh /sdcard/a"#, "found\n"),
        ("(exit 3); echo $?; nosuch 2>&1 | wc -l; exec echo a; echo b", "3\n1\na\n"),
    ] {
        assert_eq!(device.out(script), output, "{script}");
    }
    assert_eq!(device.shell("echo 'a").status, Some(1));
    assert_eq!(device.shell("other 1").status, Some(127));
    assert_eq!(device.phone().unknown_commands(), ["nosuch", "other 1"]);
}

#[test]
fn any_script_ends_with_a_status_and_any_quoted_word_is_kept() {
    let pieces = [
        "echo", " ", "'", "\"", "\\", "$", "(", ")", "`", ";", "&", "|", ">", "{", "}", "if ", "é",
        "\n",
    ];
    let (device, mut random) = (Device::new(), fastrand::Rng::with_seed(3));
    for _ in 0..400 {
        let text: String =
            (0..random.usize(1..9)).map(|_| random.choice(pieces).unwrap()).collect();
        assert!(device.shell(&text).status.is_some(), "{text}");
        assert_eq!(device.out(&format!("printf %s '{}'", text.replace('\'', r"'\''"))), text);
    }
}

#[test]
fn a_dump_reaches_the_client_only_through_a_terminal() {
    let device = Device::new();
    assert_eq!(device.out("uiautomator dump /dev/tty"), "UI hierchary dumped to: /dev/tty\n");
    assert!(device.dump().ends_with("</hierarchy>UI hierchary dumped to: /dev/tty\n"));
    assert!(
        device
            .out("uiautomator dump >/dev/null && cat /sdcard/window_dump.xml")
            .starts_with("<?xml")
    );
}

#[test]
fn an_apps_files_are_reached_only_through_run_as() {
    let (device, path) = (Device::new(), "/data/data/dev.mobiloop.sample/databases/app.db");
    device.phone().write_file(path, [0, b'\n', 0xff]);
    assert!(device.shell(&format!("cat {path}")).err.contains("Permission denied"));
    assert_eq!(
        device.exec("run-as dev.mobiloop.sample cat databases/app.db", &[]),
        [0, b'\n', 0xff]
    );
    assert_eq!(device.out("run-as dev.mobiloop.sample ls databases"), "app.db\n");
}

#[test]
fn sync_pushes_and_pulls() {
    let device = Device::new();
    let packet = |id: &str, data: &str| {
        [id.as_bytes(), &(data.len() as u32).to_le_bytes(), data.as_bytes()].concat()
    };
    let mut socket = device.open(&["host:transport:sim-1", "sync:"]).unwrap();
    let requests = [
        ("SEND", "/sdcard/a,420"),
        ("DATA", "hi"),
        ("DONE", ""),
        ("RECV", "/sdcard/a"),
        ("RECV", "/b"),
    ];
    socket.write_all(&requests.map(|(id, data)| packet(id, data)).concat()).unwrap();
    let replies = [
        ("OKAY", ""),
        ("DATA", "hi"),
        ("DONE", ""),
        ("FAIL", "open failed: No such file or directory"),
    ];
    assert_eq!(drain(socket), replies.map(|(id, data)| packet(id, data)).concat());
}
