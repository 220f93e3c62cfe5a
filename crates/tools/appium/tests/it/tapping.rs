use std::time::Duration;

use mobiloop_mock_appium::Mishap;
use mobiloop_outcome::Code;
use mobiloop_simulator::{Fault, sample};
use serde_json::json;

use crate::{EVERY, Over, Rig, dump, locator};

#[tokio::test]
async fn the_sample_app_can_be_logged_in_to() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.ok("type_text", json!({"locator": locator("id", "email"), "text": sample::EMAIL}))
            .await;
        rig.ok(
            "type_text",
            json!({"locator": locator("text", "Password"), "text": sample::PASSWORD}),
        )
        .await;
        let tapped = rig.ok("tap_by_text", json!({"text": "Sign in"})).await;
        assert_eq!(tapped["target"]["matchType"], "exact:text:clickable");
        rig.ok("tap_by_resource_id", json!({"resourceId": "orders"})).await;
        assert_eq!(rig.phone().screen(), "OrdersActivity", "{over:?}");
        rig.ok("swipe", json!({"startX": 500, "startY": 2000.4, "endX": 500, "endY": 500})).await;
        let first = json!({"locator": locator("text", "Order 1"), "timeoutMs": 0});
        assert_eq!(rig.ok("assert_not_visible", first).await["passed"], true, "{over:?}");
        rig.ok("go_back", json!({})).await;
        assert_eq!(rig.phone().screen(), "HomeActivity");
        assert_eq!(rig.phone().unknown_commands(), [""; 0]);
    }
}

#[tokio::test]
async fn exact_takes_the_whole_text_and_contains_a_part() {
    let screen =
        "button \"\" id=delete desc=\"Delete account\"\nbutton \"Continue with Google\" id=google";
    for over in EVERY {
        let rig = Rig::showing(over, screen).await;
        let exact = json!({"text": "Delete", "matchMode": "exact", "timeoutMs": 0});
        assert_eq!(rig.error("tap_by_text", exact).await.code, Code::NotFound);
        rig.ok("tap_by_text", json!({"text": "Continue", "matchMode": "contains"})).await;
        rig.ok("tap_by_accessibility_id", json!({"accessibilityId": "Delete account"})).await;
        assert_eq!(rig.tapped(), ["google", "delete"]);
    }
}

#[tokio::test]
async fn the_nearest_clickable_ancestor_takes_the_tap() {
    let screen = "column id=card height=900\n  on click\n    set card\n  text \"Plan\"\n  row id=buy\n    \
        on click\n      set buy\n    text \"Buy & 'go' \\\"şimdi\\\" 你好\"";
    for over in EVERY {
        let rig = Rig::showing(over, screen).await;
        let tapped = rig.ok("tap_by_text", json!({"text": "Buy & 'go' \"şimdi\" 你好"})).await;
        assert_eq!(tapped["target"]["matchType"], "exact:text:clickable-ancestor");
        assert_eq!(rig.tapped(), ["buy"]);
    }
}

#[tokio::test]
async fn a_button_wins_over_a_title_and_a_result_over_what_was_searched_for() {
    let screen = "text \"Login\"\nfield id=search\nbutton \"Login\" id=go\nrow id=result\n  on click\n    set a\n  text \"Wi-Fi\"";
    for over in EVERY {
        let rig = Rig::showing(over, screen).await;
        rig.phone().set("search", ["Wi-Fi"]);
        rig.ok("tap_by_text", json!({"text": "Login"})).await;
        rig.ok("tap_by_text", json!({"text": "Wi-Fi"})).await;
        assert_eq!(rig.tapped(), ["go", "result"]);
    }
}

#[tokio::test]
async fn equal_matches_and_disabled_controls_are_refused() {
    let screen = "button \"Delete\" id=a\nbutton \"Delete\" id=b\nbutton \"Pay\" disabled";
    for over in EVERY {
        let rig = Rig::showing(over, screen).await;
        let error = rig.error("tap_by_text", json!({"text": "Delete"})).await;
        assert_eq!(
            (error.code, error.details["candidates"].as_array().unwrap().len()),
            (Code::Ambiguous, 2)
        );
        let error = rig.error("tap_by_text", json!({"text": "Pay", "timeoutMs": 50})).await;
        assert_eq!(error.code, Code::Precondition);
        assert!(rig.tapped().is_empty());
    }
}

#[tokio::test]
async fn a_target_under_the_keyboard_is_uncovered_first() {
    let screen = "field id=name\ntext \"Terms\" height=1600\nbutton \"Send\" id=send";
    for over in EVERY {
        for (tool, arguments) in [
            ("tap_by_text", json!({"text": "Send"})),
            ("tap_by_resource_id", json!({"resourceId": "send"})),
        ] {
            let rig = Rig::showing(over, screen).await;
            rig.ok("type_text", json!({"locator": locator("id", "name"), "text": "Ada"})).await;
            assert!(rig.phone().is_keyboard_shown());
            rig.ok(tool, arguments).await;
            assert_eq!(rig.tapped(), ["name", "send"], "{tool} over {over:?}");
        }
    }
}

#[tokio::test]
async fn hiding_a_hidden_keyboard_does_not_leave_the_screen() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.ok("tap_by_resource_id", json!({"resourceId": "email"})).await;
        for changed in [true, false] {
            assert_eq!(rig.ok("hide_keyboard", json!({})).await["changed"], changed);
        }
        assert_eq!(rig.phone().screen(), "LoginActivity");
    }
}

#[tokio::test]
async fn a_sliding_target_is_tapped_once_it_rests() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.phone().inject(Fault::Moving(Duration::from_millis(300)));
        rig.ok("tap_by_text", json!({"text": "Remember me"})).await;
        assert_eq!(rig.tapped(), ["remember"], "{over:?}");
    }
}

#[tokio::test]
async fn a_stale_element_is_found_again_only_if_it_is_the_one_match() {
    let rig = Rig::showing(
        Over::Appium,
        "button \"One\" id=one\nbutton \"A\" id=row\nbutton \"B\" id=row",
    )
    .await;
    rig.appium.on("/click", Mishap::Error("stale element reference"));
    assert_eq!(
        rig.error("tap_by_resource_id", json!({"resourceId": "row"})).await.code,
        Code::Ambiguous
    );
    rig.appium.on("/click", Mishap::Error("stale element reference"));
    rig.ok("tap_by_resource_id", json!({"resourceId": "one"})).await;
    assert_eq!(rig.tapped(), ["one"]);
}

#[tokio::test]
async fn a_tap_that_may_have_landed_is_not_repeated() {
    let rig = Rig::new(Over::Appium).await;
    rig.appium.on("/click", Mishap::Error("unknown error"));
    rig.error("tap_by_resource_id", json!({"resourceId": "sign_in"})).await;
    assert_eq!(
        rig.appium.requests().iter().filter(|request| request.line.ends_with("/click")).count(),
        1
    );

    let rig = Rig::new(Over::Adb).await;
    rig.phone().inject(Fault::GoneOn("input tap".into()));
    assert_eq!(
        rig.error("tap_by_text", json!({"text": "Sign in"})).await.code,
        Code::DeviceUnavailable
    );
    assert_eq!(rig.phone().commands().iter().filter(|line| line.starts_with("input")).count(), 1);
}

#[tokio::test]
async fn a_hidden_node_is_never_tapped() {
    let rig = Rig::new(Over::Appium).await;
    let hidden = r#"<node class="a.Button" text="Pay" clickable="true" displayed="false" bounds="[0,0][9,9]"/>"#;
    rig.appium.on("/source", Mishap::Value(dump(hidden).into()));
    assert_eq!(
        rig.error("tap_by_text", json!({"text": "Pay", "timeoutMs": 0})).await.code,
        Code::NotFound
    );
}

#[tokio::test]
async fn taps_sent_together_arrive_in_order() {
    let rig = Rig::new(Over::Adb).await;
    rig.phone().inject(Fault::Latency(Duration::from_millis(2)));
    let taps = (1..=12).map(|x| rig.ok("tap_coordinates", json!({"x": x, "y": 2000})));
    futures_util::future::join_all(taps).await;
    assert_eq!(
        rig.phone().taps().iter().map(|tap| tap.x).collect::<Vec<_>>(),
        Vec::from_iter(1..=12)
    );
}
