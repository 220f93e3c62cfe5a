use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use mobiloop_simulator::{Fault, Options, Simulator};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

struct Shell {
    harness: Harness,
    simulator: Simulator,
}

impl Shell {
    fn with_phones(phones: usize) -> Self {
        let simulator = Simulator::new(Options { phones, ..Options::default() }).unwrap();
        let harness =
            Harness::with_env(Vec::new(), &[("ADB_SERVER_SOCKET", &simulator.adb_server_socket())]);
        Self { harness, simulator }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.harness.command(env!("CARGO_BIN_EXE_mobiloop"));
        command.args(shlex::split(line).unwrap());
        command
    }

    /// The exit code, and stdout followed by stderr.
    fn run(&self, line: &str) -> (i32, String) {
        let output = self.command(line).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let (code, output) = self.run(line);
        assert_eq!(code, 0, "{line}: {output}");
        output
    }
}

fn json_lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn verbs_sign_in_one_process_at_a_time_and_show_no_refs() {
    let shell = Shell::with_phones(1);
    assert!(!shell.ok("look").contains('@'));
    assert!(shell.ok("fill Email ada@example.com").contains("\n~ fill "));
    shell.ok("fill 'EditText:password' 'correct horse'");
    shell.ok(
        "tap 'Button:has-text(\"Sign in\")' --visible --unique --enabled --clickable --timeout 5s",
    );
    shell.ok("wait Welcome --timeout 15s");
    let look = &json_lines(&shell.ok("look --json"))[0];
    assert_eq!(
        (&look["rows"][0]["labels"], look.get("interrupt")),
        (&json!(["Home"]), Some(&Value::Null))
    );
    shell.ok("screenshot home.png");
    assert!(std::fs::read(shell.harness.root().join("home.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn each_way_to_fail_has_its_exit_code() {
    let shell = Shell::with_phones(1);
    for (line, code, name) in [
        ("tap @1", 1, "precondition"),
        ("tap Register --timeout 0", 2, "not_found"),
        ("wait Home --timeout 50ms", 3, "timeout"),
        ("tap EditText", 4, "ambiguous"),
        ("find EditText --unique", 4, "ambiguous"),
        ("look -s nobody", 5, "device_unavailable"),
    ] {
        let (exit_code, output) = shell.run(&format!("{line} --json"));
        assert_eq!(
            (exit_code, &json_lines(&output)[0]["error"]["code"]),
            (code, &json!(name)),
            "{line}"
        );
    }
    let (exit_code, output) = shell.run("tap 'Button[txt=a]' --json");
    assert!(
        exit_code == 64
            && json_lines(&output)[0]["error"]["message"].as_str().unwrap().contains("column 8"),
        "{output}"
    );
    assert!(shell.simulator.phone(0).taps().is_empty());
}

#[test]
fn a_saved_dump_is_read_from_anywhere_without_a_device() {
    let shell = Shell::with_phones(0);
    let dump = "<hierarchy><node index='0' package='android' bounds='[9,900][999,1200]'>\
        <node class='Button' text='Wait' resource-id='android:id/aerr_wait' bounds='[9,900][999,999]'/></node></hierarchy>";
    std::fs::write(shell.harness.outside().join("dump.xml"), dump).unwrap();
    assert_eq!(
        json_lines(&shell.ok("look --source ../dump.xml --json"))[0]["interrupt"]["kind"],
        "anr"
    );
    assert!(shell.ok("find wait --source ../dump.xml").contains("#aerr_wait at 504,949"));
}

#[test]
fn use_picks_a_device_and_fan_reaches_them_all() {
    let shell = Shell::with_phones(2);
    assert_eq!([shell.run("look").0, shell.run("use nobody").0], [4, 5]);
    shell.ok("use sim-2");
    assert_eq!(json_lines(&shell.ok("info --json"))[0]["serial"], "sim-2");
    assert!(shell.ok("fan all -- info").contains("sim-1: size: [1080,2400]"));
    shell.simulator.phone(0).inject(Fault::Unplug);
    let (code, output) = shell.run("fan sim-1,sim-2 --json -- tap 'Remember me'");
    let answers = json_lines(&output);
    assert_eq!(
        json!([code, answers[0]["error"]["code"], answers[1]["device"], answers[1]["sent"]]),
        json!([5, "device_unavailable", "sim-2", true])
    );
}

#[test]
fn a_script_is_checked_whole_and_stops_at_its_first_failure() {
    let shell = Shell::with_phones(1);
    let sign_in = "\u{feff}# Signs in\r\nfill #email ada@example.com\r\nfill #password 'correct horse'\r\ntap 'Sign in' --wait-for Home\r\n";
    shell.harness.write("typo.txt", format!("{sign_in}press bakc\n"));
    let (code, output) = shell.run("script typo.txt");
    assert!(
        code == 64 && output.starts_with("Line 5") && shell.simulator.phone(0).taps().is_empty(),
        "{output}"
    );
    shell.harness.write("steps.txt", format!("{sign_in}wait Inbox --timeout 0\ntap 'Sign out'\n"));
    let (code, output) = shell.run("script steps.txt --json");
    assert_eq!(
        (code, json_lines(&output).len(), shell.simulator.phone(0).screen().as_str()),
        (3, 4, "HomeActivity")
    );
}

#[test]
fn a_script_on_stdin_answers_each_line_and_its_refs_hold() {
    let shell = Shell::with_phones(1);
    let mut child = shell
        .command("script - --json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |line: &str| {
        writeln!(input, "{line}").unwrap();
        json_lines(&output.next().unwrap().unwrap()).remove(0)
    };
    let number = ask("find Remember")["rows"][0]["ref"].as_str().unwrap().to_owned();
    assert_eq!(ask(&format!("tap {number}"))["changed"][0]["state"], json!(["checked"]));
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn watch_prints_a_line_for_each_change() {
    let shell = Shell::with_phones(1);
    let mut child =
        shell.command("watch --json -n 2 --timeout 60s").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(|line| json_lines(&line.unwrap()).remove(0));
    assert_eq!(lines.next().unwrap()["rows"][0]["labels"][0], "Sample");
    shell.simulator.phone(0).set("error", ["Offline"]);
    assert_eq!(lines.next().unwrap()["added"][0]["labels"][0], "Offline");
    assert!(child.wait().unwrap().success());
}
