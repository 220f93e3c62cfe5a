//! Real Appium with the real UiAutomator2 driver, through the appium tools.

use mobiloop_real_tests::{Client, Reply, Rig, Sdk, eventually};
use mobiloop_simulator::{Apk, sample};
use serde_json::{Value, json};

const SERVER: &str = "mobiloop-appium-mcp";

struct Session {
    client: Client,
    id: Value,
    rig: Rig,
}

impl Session {
    fn open(more_capabilities: impl FnOnce(&Rig) -> Value) -> Self {
        let mut rig = Rig::with_appium();
        rig.set("MOBILOOP_GRANT", "appium.*");
        let (mut capabilities, more) = (rig.capabilities(), more_capabilities(&rig));
        capabilities.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let mut client = rig.connect(Sdk::TypeScript, SERVER);
        let id =
            client.ok("appium_create_session", json!({"capabilities": capabilities}))["sessionId"]
                .take();
        Self { client, id, rig }
    }

    fn call(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["sessionId"] = self.id.clone();
        self.client.call(&format!("appium_{tool}"), arguments)
    }

    #[track_caller]
    fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        assert!(!reply.is_error, "{tool}: {}", reply.text);
        reply.json
    }
}

fn by(strategy: &str, value: &str) -> Value {
    json!({"strategy": strategy, "value": value})
}

#[test]
fn a_session_signs_in_through_any_of_our_processes() {
    let mut session = Session::open(|_| json!({}));
    for text in ["Giriş 你好 🙂", "it's $(id); %s", "", sample::EMAIL] {
        session.ok("type_text", json!({"locator": by("id", "email"), "text": text}));
        assert_eq!(session.rig.phone().field("email").unwrap(), text);
    }
    let password = by("xpath", "//*[@password='true' and contains(@resource-id, 'pass')]");
    session.ok("type_text", json!({"locator": password, "text": sample::PASSWORD}));
    session.ok("hide_keyboard", json!({}));
    assert!(!session.rig.phone().is_keyboard_shown());

    let _opener = std::mem::replace(&mut session.client, session.rig.connect(Sdk::Python, SERVER));
    session.ok("tap_by_text", json!({"text": "Sign in"}));
    assert_eq!(
        session.ok("assert_visible", json!({"locator": by("text", "Home")}))["passed"],
        true
    );
    assert!(session.ok("observe_screen", json!({}))["screenshotPath"].is_string());

    session
        .ok("tap_by_resource_id", json!({"resourceId": format!("{}:id/orders", sample::PACKAGE)}));
    session.ok("swipe", json!({"startX": 500, "startY": 2000, "endX": 500, "endY": 600}));
    assert_eq!(session.rig.phone().texts()[..2], ["Orders", "Order 10"]);
    session.ok("go_back", json!({}));
    assert_eq!(session.rig.phone().screen(), "HomeActivity");
    session.ok("delete_session", json!({}));
    assert_eq!(session.rig.phone().unknown_commands(), [""; 0]);
}

#[test]
fn appium_signs_and_installs_a_packed_apk() {
    let mut session = Session::open(|rig| {
        let path = rig.workspace().join("app.apk");
        Apk::new("dev.example.app", "text \"Terms & Conditions\"").write(&path).unwrap();
        json!({"appium:app": path, "appium:appPackage": "dev.example.app", "appium:appActivity": ".MainActivity"})
    });
    let shown = session.ok("assert_visible", json!({"locator": by("text", "Terms & Conditions")}));
    assert_eq!(shown["passed"], true);
}

#[test]
fn a_bad_locator_or_an_expired_session_never_proves_absence() {
    let mut session = Session::open(|_| json!({"appium:newCommandTimeout": 5}));
    let absent = |xpath: &str| json!({"locator": by("xpath", xpath), "timeoutMs": 0});
    assert_eq!(session.ok("assert_not_visible", absent("//*[@text='Home']"))["passed"], true);
    let reply = session.call("assert_not_visible", absent("//*["));
    assert!(reply.is_error && reply.text.contains("invalid_argument"), "{}", reply.text);

    let has_expired =
        || session.rig.phone().commands().iter().any(|line| line.starts_with("DELETE"));
    eventually("Appium ends the idle session", has_expired);
    let reply = session.call("assert_not_visible", absent("//*[@text='Home']"));
    assert!(reply.is_error && reply.text.contains("session_gone"), "{}", reply.text);
}

#[test]
fn a_server_whose_host_leaves_ends_its_session() {
    let Session { client, rig, .. } = Session::open(|_| json!({}));
    drop(client);
    assert!(rig.phone().commands().iter().any(|line| line.starts_with("DELETE")));
}
