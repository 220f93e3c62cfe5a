//! Real Appium with the real UiAutomator2 driver, through the appium tools.

use mobiloop_real_tests::{Rig, Sdk};
use mobiloop_simulator::sample;
use serde_json::{Value, json};

#[test]
fn a_session_signs_in() {
    let mut rig = Rig::with_appium();
    rig.set("MOBILOOP_GRANT", "appium.*");
    let mut client = rig.connect(Sdk::TypeScript, "mobiloop-appium-mcp");
    let session = client.ok("appium_create_session", json!({"capabilities": rig.capabilities()}));
    let mut call = |tool: &str, mut arguments: Value| {
        arguments["sessionId"] = session["sessionId"].clone();
        client.ok(&format!("appium_{tool}"), arguments)
    };
    let by = |strategy: &str, value: &str| json!({"strategy": strategy, "value": value});

    call("type_text", json!({"locator": by("id", "email"), "text": "Giriş 你好 🙂"}));
    assert_eq!(rig.phone().field("email").unwrap(), "Giriş 你好 🙂");
    call("type_text", json!({"locator": by("id", "email"), "text": sample::EMAIL}));
    let password = by("xpath", "//*[@password='true' and contains(@resource-id, 'pass')]");
    call("type_text", json!({"locator": password, "text": sample::PASSWORD}));
    call("tap_by_text", json!({"text": "Sign in"}));
    assert_eq!(call("assert_visible", json!({"locator": by("text", "Home")}))["passed"], true);
    assert_eq!(rig.phone().screen(), "HomeActivity");
    assert!(call("observe_screen", json!({}))["screenshotPath"].is_string());
    call("delete_session", json!({}));
    assert_eq!(rig.phone().unknown_commands(), [""; 0]);
}
