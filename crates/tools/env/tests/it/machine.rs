use std::time::Duration;

use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use mobiloop_tools_env::tools;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

/// A machine whose PATH holds only these scripts.
fn machine(programs: &[(&str, &str)], variables: &[(&str, &str)]) -> Harness {
    let project = Harness::new(tools());
    for (name, body) in programs {
        project.script(&format!("../bin/{name}"), body);
    }
    let path = project.outside().join("bin");
    project.sibling(
        tools(),
        &[&[("PATH", path.to_str().unwrap()), ("ADB_SERVER_SOCKET", "")], variables].concat(),
    )
}

fn named<'a>(checks: &'a Value, name: &str) -> &'a Value {
    checks.as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

#[tokio::test]
async fn preflight_names_what_is_missing_and_how_to_get_it() {
    let project =
        machine(&[("git", "echo git version 2.50.0"), ("java", "echo broken >&2; exit 1")], &[]);
    let reply = project.ok("env.preflight", json!({"target": "android"})).await;
    assert_eq!(
        (&reply["passed"], reply["requiredFailures"].as_array().unwrap().len()),
        (&json!(false), 2)
    );
    let adb = named(&reply["requiredFailures"], "command:adb");
    assert!(
        adb["detail"].as_str().unwrap().contains("platform-tools") && adb["fix"].is_string(),
        "{adb}"
    );
    assert_eq!(named(&reply["checks"], "command:git")["detail"], "git version 2.50.0");
    assert_eq!(project.ok("env.preflight", json!({"target": "ci"})).await["passed"], true);
}

#[tokio::test]
async fn preflight_finds_adb_in_the_sdk_under_a_bare_path() {
    let project = machine(
        &[("git", "true"), ("java", "echo 'openjdk 17' >&2")],
        &[("ANDROID_HOME", "../sdk")],
    );
    project.script("../sdk/platform-tools/adb", "echo Android Debug Bridge version 1.0.41");
    assert_eq!(project.ok("env.preflight", json!({"target": "android"})).await["passed"], true);
}

#[tokio::test]
async fn appium_is_started_once_and_outside_the_project() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let script = r#"case "$2" in list) echo '- xcuitest@9 [installed]';; install) echo done;; *) echo "$@" > started; /bin/sleep 2;; esac"#;
    let project = machine(
        &[("appium", script)],
        &[("APPIUM_SERVER_URL", &format!("http://{address}/wd/hub"))],
    );
    let started = project.outside().join("home/started");
    let is_started = started.clone();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let is_up =
                std::fs::read_to_string(&is_started).is_ok_and(|words| words.ends_with('\n'));
            if stream.read(&mut [0; 1024]).await.is_ok() && is_up {
                let _ = stream
                    .write_all(
                        b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{\"value\":{\"ready\":true}}",
                    )
                    .await;
            }
        }
    });

    let reply = project.ok("env.ensure_appium", json!({"installDriver": true})).await;
    let actions: Vec<_> =
        reply["actions"].as_array().unwrap().iter().map(|action| &action["action"]).collect();
    assert_eq!(
        (&reply["passed"], json!(actions)),
        (&json!(true), json!(["driver_list", "driver_install", "start_server"]))
    );
    assert_eq!(
        project.read(started),
        format!(
            "--address 127.0.0.1 --port {} --log-level error --base-path /wd/hub\n",
            address.port()
        )
    );
    assert_eq!(project.ok("env.ensure_appium", json!({})).await["alreadyRunning"], true);
}

#[tokio::test]
async fn an_appium_that_exits_is_reported_without_waiting_for_the_deadline() {
    let project = machine(&[("appium", "echo port in use >&2; exit 3")], &[]);
    let call = project.ok("env.ensure_appium", json!({"timeoutMs": 120_000}));
    let reply = tokio::time::timeout(Duration::from_secs(60), call).await.unwrap();
    assert_eq!(
        (&reply["passed"], &reply["detail"]),
        (&json!(false), &json!("Appium exited with code 3: port in use"))
    );
}

#[tokio::test]
async fn secure_mode_lets_no_call_choose_what_runs_or_where_it_listens() {
    let project = machine(&[], &[]);
    for arguments in [
        json!({"appiumCommand": "./run.sh"}),
        json!({"useNpx": true}),
        json!({"appiumHome": "."}),
        json!({"port": 1}),
        json!({"address": "127.0.0.1"}),
        json!({"serverUrl": "http://127.0.0.1:1"}),
        json!({"driverName": "other"}),
    ] {
        assert_eq!(
            project.error("env.ensure_appium", arguments.clone()).await.code,
            Code::Refused,
            "{arguments}"
        );
    }
}
