//! What the driver offers other groups, through tools that exist only here.

use std::time::Duration;

use mobiloop_driver::{Target, control, log_since_mark, observe};
use mobiloop_outcome::{Code, Result};
use mobiloop_simulator::{Apk, Fault, sample};
use mobiloop_testkit::Harness;
use mobiloop_tool::{Call, Effects, NoInput, Tool};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::{APP, Rig};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Open {
    app: Option<String>,
    url: Option<String>,
}

pub fn tools() -> Vec<Tool> {
    async fn log(call: Call, _: NoInput) -> Result<Value> {
        let log = log_since_mark(&call, &*observe(&call, Target::default()).await?, None).await?;
        Ok(json!({"coverage": log.coverage, "text": log.lines()?.collect::<Vec<_>>().join("\n")}))
    }
    async fn open(call: Call, Open { app, url }: Open) -> Result<()> {
        let device = control(&call, Target::default()).await?;
        match url {
            Some(url) => device.open_url(&url, app.as_deref()).await,
            None => device.launch(&app.unwrap()).await,
        }
    }
    vec![
        Tool::new("probe.log", "", Effects::read().reads_device(), log),
        Tool::new("probe.open", "", Effects::read().writes_device(), open),
    ]
}

#[tokio::test]
async fn a_crash_before_the_install_is_not_in_the_log_since_it() {
    let rig = Rig::new(1);
    rig.phone().inject(Fault::ClockBehind(Duration::from_secs(3600)));
    rig.install().await;
    rig.phone().inject(Fault::Crash);
    let crashed = rig.harness.ok("probe.log", json!({})).await;
    assert!(crashed["text"].as_str().unwrap().contains("FATAL EXCEPTION"));
    rig.install().await;
    let quiet = rig.harness.ok("probe.log", json!({})).await;
    assert_eq!(quiet["coverage"], "complete");
    assert!(!quiet["text"].as_str().unwrap().contains("FATAL"), "{quiet}");
}

#[tokio::test]
async fn a_reboot_loses_the_start_of_the_log() {
    let rig = Rig::new(1);
    rig.install().await;
    rig.phone().inject(Fault::Reboot(Duration::ZERO));
    rig.phone().inject(Fault::Plug);
    assert_eq!(rig.harness.ok("probe.log", json!({})).await["coverage"], "start_lost");
}

#[tokio::test]
async fn an_app_is_launched_or_said_to_be_missing() {
    let rig = Rig::new(1);
    assert_eq!(rig.harness.error("probe.open", json!({"app": APP})).await.code, Code::NotFound);
    rig.install().await;
    rig.harness.ok("probe.open", json!({"app": sample::PACKAGE})).await;
    assert_eq!(rig.phone().screen(), "LoginActivity");
}

#[tokio::test]
async fn a_url_arrives_unchanged_or_is_said_to_have_no_app() {
    let rig = Rig::new(1);
    rig.phone().install(&Apk::new(APP, "text \"Hello\"")).unwrap();
    let url = format!("{APP}://open?a=1&b='x y';reboot&c=$(id)%s\"");
    rig.harness.ok("probe.open", json!({"url": url})).await;
    assert!(rig.phone().commands().last().unwrap().ends_with(&url));
    assert_eq!(
        rig.harness.error("probe.open", json!({"url": "nobody://home"})).await.code,
        Code::NotFound
    );
}

/// An adb server whose one device runs every command with success and no output.
async fn serve_a_mute_device(listener: TcpListener) -> std::io::Result<()> {
    loop {
        let (mut client, _) = listener.accept().await?;
        for _transport_then_service in 0..2 {
            let mut length = [0; 4];
            client.read_exact(&mut length).await?;
            let length = usize::from_str_radix(str::from_utf8(&length).unwrap(), 16).unwrap();
            client.read_exact(&mut vec![0; length]).await?;
            client.write_all(b"OKAY").await?;
        }
        let exit_with_zero = [3, 1, 0, 0, 0, 0];
        client.write_all(&exit_with_zero).await?;
    }
}

#[tokio::test]
async fn a_log_that_does_not_echo_our_marker_is_dead() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let socket = format!("tcp:{}", listener.local_addr().unwrap());
    let harness = Harness::with_env(crate::tools(), &[("ADB_SERVER_SOCKET", &socket)]);
    tokio::spawn(serve_a_mute_device(listener));
    assert_eq!(harness.ok("device.pull_logs", json!({"serial": "mute"})).await["coverage"], "dead");
}
