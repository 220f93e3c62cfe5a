use mobiloop_outcome::Code;
use serde_json::json;

use crate::{Rig, tools};

#[tokio::test]
async fn a_log_capture_holds_what_came_between_and_ends_in_any_server() {
    let rig = Rig::new(1);
    rig.phone().log('I', "App", "too early");
    let ticket = rig.ok("start_capture", json!({"kind": "logs"})).await["ticket"].take();
    rig.phone().log('I', "App", "in time, password=hunter2");
    let stopped = rig
        .harness
        .sibling(tools(), &[])
        .ok("device.stop_capture", json!({"ticket": ticket}))
        .await;
    let log = rig.read(&stopped["logPath"]);
    assert!(
        log.contains("in time") && !log.contains("too early") && !log.contains("hunter2"),
        "{log}"
    );
    assert_eq!(rig.error("stop_capture", json!({"ticket": ticket})).await.code, Code::NotFound);
}

#[tokio::test]
async fn a_video_is_moved_off_the_phone_and_marked_as_unmasked() {
    let rig = Rig::new(1);
    let ticket = rig.ok("start_capture", json!({"kind": "video"})).await["ticket"].take();
    let stopped = rig.ok("stop_capture", json!({"ticket": ticket})).await;
    let video = std::fs::read(stopped["videoPath"].as_str().unwrap()).unwrap();
    assert_eq!(&video[4..8], b"ftyp");
    assert!(
        stopped["endedEarly"].is_null()
            && rig.harness.ledger().pop().unwrap().evidence[0].note.is_some()
    );
    let commands = rig.phone().commands();
    let record = commands.iter().find(|line| line.contains("screenrecord --")).unwrap();
    assert_eq!(rig.phone().file(record.rsplit(' ').next().unwrap()), None);
}

#[tokio::test]
async fn a_stopping_server_stops_its_recorder_and_loses_no_video() {
    let rig = Rig::new(1);
    let ticket = rig.ok("start_capture", json!({"kind": "video"})).await["ticket"].take();
    rig.harness.runtime.shutdown().await;
    let stopped = rig
        .harness
        .sibling(tools(), &[])
        .ok("device.stop_capture", json!({"ticket": ticket}))
        .await;
    assert_eq!(stopped["endedEarly"], true);
}
