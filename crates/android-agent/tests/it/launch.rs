use std::time::Duration;

use mobiloop_adb::Command;
use mobiloop_android_agent::{Failure, attach, start, stop};
use mobiloop_simulator::Fault;

use crate::simulated;

const DEX: &str = "/data/local/tmp/mobiloop-agent.dex";
const IDLE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn the_dex_is_pushed_only_when_its_hash_differs() {
    let (_simulator, phone, adb) = simulated();
    let pushes = || phone.commands().iter().filter(|line| line.contains("SEND")).count();
    for _ in 0..2 {
        start(&adb, IDLE).await.unwrap().unwrap();
    }
    assert_eq!(pushes(), 1);

    let ours = phone.file(DEX).unwrap();
    phone.write_file(DEX, ours.iter().rev().copied().collect::<Vec<_>>());
    start(&adb, IDLE).await.unwrap().unwrap();
    assert_eq!((pushes(), phone.file(DEX)), (2, Some(ours)));
}

#[tokio::test]
async fn an_agent_of_another_build_is_replaced_and_not_used() {
    let (_simulator, phone, adb) = simulated();
    phone.write_file(DEX, "dex\n");
    let older =
        Command::new("app_process /system/bin --nice-name=a dev.mobiloop.agent.Main old 60000");
    adb.spawn(&older).await.unwrap().next().await.unwrap();
    assert!(phone.is_agent_running() && attach(&adb).await.unwrap().is_none());
    start(&adb, IDLE).await.unwrap().unwrap();
    assert!(attach(&adb).await.unwrap().is_some());
}

#[tokio::test]
async fn a_listener_that_lacks_the_token_is_not_trusted() {
    let (_simulator, phone, adb) = simulated();
    start(&adb, IDLE).await.unwrap().unwrap();
    phone.write_file("/data/local/tmp/mobiloop-agent.token", "another");
    assert!(attach(&adb).await.unwrap().is_none());
}

#[tokio::test]
async fn a_client_never_passes_to_a_later_run_unawares() {
    let (_simulator, phone, adb) = simulated();
    let first = start(&adb, IDLE).await.unwrap().unwrap();
    start(&adb, IDLE).await.unwrap().unwrap();
    assert!(matches!(first.look().await, Err(Failure::Broke)));
    assert!(matches!(first.touch(&[(9, 9, 0), (9, 9, 16)]).await, Err(Failure::Gone)));
    assert_eq!(phone.taps(), []);
}

#[tokio::test]
async fn stopping_tells_whether_one_ran_and_frees_the_slot() {
    let (_simulator, _phone, adb) = simulated();
    let dump = async || adb.shell(&Command::new("uiautomator dump")).await.unwrap().exit_code;
    assert!(!stop(&adb).await.unwrap());
    start(&adb, IDLE).await.unwrap().unwrap();
    assert_ne!(dump().await, 0);
    assert!(stop(&adb).await.unwrap());
    assert_eq!(dump().await, 0);
}

#[tokio::test]
async fn a_failed_start_gives_its_cause() {
    let (_simulator, phone, adb) = simulated();
    let cause = async || start(&adb, IDLE).await.unwrap().err().unwrap();
    phone.inject(Fault::SlotTaken("dev.mobile.maestro".into()));
    assert!(cause().await.is_slot_taken);
    assert!(cause().await.reason.starts_with("Maestro (dev.mobile.maestro) holds"));
    phone.inject(Fault::AgentFails("java.lang.NoSuchMethodError: connect".into()));
    assert_eq!(cause().await.reason, "java.lang.NoSuchMethodError: connect");
}
