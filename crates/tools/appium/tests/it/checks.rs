use std::time::Duration;

use mobiloop_artifacts::Kind;
use mobiloop_mock_appium::Mishap;
use mobiloop_outcome::{Code, Outcome};
use mobiloop_simulator::Fault;
use serde_json::{Value, json};

use crate::{EVERY, Over, Rig, locator};

fn at_once(strategy: &str, value: &str) -> Value {
    json!({"locator": locator(strategy, value), "timeoutMs": 0})
}

#[tokio::test]
async fn every_strategy_looks_once_with_no_time_to_wait() {
    for over in EVERY {
        let rig = Rig::showing(over, "button \"Pay\" id=pay desc=\"Pay now\"").await;
        for (strategy, there, absent) in [
            ("text", "Pay", "Button"),
            ("id", "pay", "pa"),
            ("id", "dev.example.app:id/pay", "other:id/pay"),
            ("accessibility id", "Pay now", "Pay"),
            ("class name", "android.widget.Button", "android.widget.Switch"),
            ("xpath", "//android.widget.Button[@text='Pay']", "//*[@text='Cancel']"),
        ] {
            for (value, is_there) in [(there, true), (absent, false)] {
                let visible = rig.ok("assert_visible", at_once(strategy, value)).await;
                let gone = rig.ok("assert_not_visible", at_once(strategy, value)).await;
                assert_eq!(
                    (&visible["passed"], &gone["passed"]),
                    (&json!(is_there), &json!(!is_there)),
                    "{value} over {over:?}"
                );
            }
        }
    }
}

#[tokio::test]
async fn a_spinner_that_goes_in_time_passes() {
    let screen = "on create\n  after 300\n    set loaded \"yes\"\nif not loaded\n  progress id=spinner\ntext \"Feed\"";
    for over in EVERY {
        let rig = Rig::showing(over, screen).await;
        let gone = json!({"locator": locator("id", "spinner"), "timeoutMs": 20_000});
        assert_eq!(rig.ok("assert_not_visible", gone).await["passed"], true);
        assert_eq!(rig.phone().field("loaded").as_deref(), Some("yes"));
    }
}

#[tokio::test]
async fn a_look_that_fails_is_never_an_absence() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        assert_eq!(
            rig.error("assert_not_visible", at_once("xpath", "//*[@text=")).await.code,
            Code::InvalidArgument
        );
        let fault = if over == Over::Agent { Fault::NullRoot } else { Fault::DumpFails };
        rig.phone().inject(fault(1000));
        assert_eq!(
            rig.error("assert_not_visible", at_once("text", "Pay")).await.code,
            Code::AutomationError
        );
        assert_eq!(rig.harness.ledger().last().unwrap().outcome, Some(Outcome::CouldNotCheck));
        rig.phone().inject(Fault::Unplug);
        let error = rig.error("assert_not_visible", at_once("id", "pay")).await;
        assert_eq!(error.code, Code::DeviceUnavailable);
    }
    let rig = Rig::new(Over::Adb).await;
    let foreign = at_once("android uiautomator", "new UiSelector()");
    assert_eq!(rig.error("assert_not_visible", foreign).await.code, Code::Unsupported);

    let rig = Rig::new(Over::Appium).await;
    rig.appium.on("/displayed", Mishap::Error("stale element reference"));
    assert_eq!(rig.ok("assert_not_visible", at_once("id", "email")).await["passed"], false);
    rig.appium.expire_sessions().await;
    assert_eq!(rig.error("assert_not_visible", at_once("id", "pay")).await.code, Code::SessionGone);
}

#[tokio::test]
async fn a_dump_that_fails_for_a_moment_is_tried_again() {
    let rig = Rig::new(Over::Adb).await;
    for fault in [Fault::DumpFails(2), Fault::NullRoot(2)] {
        rig.phone().inject(fault);
        assert_eq!(rig.ok("assert_visible", at_once("id", "email")).await["passed"], true);
    }
}

#[tokio::test]
async fn an_element_that_is_not_displayed_is_not_visible() {
    let rig = Rig::new(Over::Appium).await;
    rig.appium.on("/displayed", Mishap::Value(false.into()));
    assert_eq!(rig.ok("assert_visible", at_once("id", "email")).await["passed"], false);
}

#[tokio::test]
async fn a_silent_server_does_not_outlast_the_timeout_by_much() {
    let rig = Rig::new(Over::Appium).await;
    let waits = [("/elements", "id"), ("/source", "text")].map(|(route, strategy)| {
        rig.appium.on(route, Mishap::Silence);
        rig.error(
            "wait_for_visible",
            json!({"locator": locator(strategy, "email"), "timeoutMs": 500}),
        )
    });
    let ended =
        tokio::time::timeout(Duration::from_secs(30), futures_util::future::join_all(waits)).await;
    assert!(ended.unwrap().iter().all(|error| error.code == Code::Timeout));
}

#[tokio::test]
async fn only_a_wait_that_holds_counts_as_a_check() {
    let rig = Rig::new(Over::Adb).await;
    assert_eq!(rig.ok("wait_for_visible", at_once("text", "Home")).await["found"], false);
    assert_eq!(rig.ok("wait_for_visible", at_once("text", "Sample")).await["found"], true);
    let checks: Vec<_> =
        rig.harness.ledger().into_iter().filter(|entry| entry.kind == Kind::Check).collect();
    assert_eq!(
        checks.iter().map(|entry| entry.about.as_str()).collect::<Vec<_>>(),
        ["text: Sample"]
    );
}

#[tokio::test]
async fn a_phone_works_again_after_a_reboot() {
    let rig = Rig::new(Over::Adb).await;
    rig.ok("assert_visible", at_once("id", "email")).await;
    rig.phone().inject(Fault::Unplug);
    assert_eq!(
        rig.error("assert_visible", at_once("id", "email")).await.code,
        Code::DeviceUnavailable
    );
    rig.phone().inject(Fault::Reboot(Duration::ZERO));
    rig.phone().inject(Fault::Plug);
    assert_eq!(rig.ok("assert_not_visible", at_once("id", "email")).await["passed"], true);
}
