//! The ui tools over AXe, in front of a stand-in for a Mac.

use mobiloop_mock_xcode::Mac;
use mobiloop_simulator::{Fault, Phone, sample};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::behaviour::{self, Stage, has};

struct Rig {
    harness: Harness,
    mac: Mac,
    runtime: Runtime,
}

impl Rig {
    fn new() -> Self {
        let mac = Mac::start();
        let [(path, folders), (home, folder)] = mac.variables();
        let harness =
            Harness::with_env(mobiloop_tools_ui::tools(), &[(path, &folders), (home, &folder)]);
        Self { harness, mac, runtime: Builder::new_current_thread().enable_all().build().unwrap() }
    }
}

impl Stage for Rig {
    fn phone(&self) -> Phone {
        self.mac.phone().clone()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.runtime.block_on(self.harness.call(&format!("ui.{tool}"), arguments));
        if reply.result.is_ok() { Ok(reply.text()) } else { Err(reply.text()) }
    }

    fn types_any_script(&self) -> bool {
        true
    }

    fn is_ios(&self) -> bool {
        true
    }
}

macro_rules! over_axe {
    ($name:ident: $($module:ident::$scenario:ident,)*) => {$(
        #[test]
        fn $scenario() {
            behaviour::$module::$scenario(&mut Rig::new());
        }
    )*};
}

behaviour::scenarios!(over_axe, axe);

#[test]
fn a_look_is_one_axe_call_and_a_tap_that_waits_is_three() {
    for looks_first in [true, false] {
        let mut ui = Rig::new();
        if looks_first {
            ui.look();
            assert_eq!(ui.mac.calls("axe ").len(), 1);
        }
        ui.ok("tap", json!({"target": "Sign in", "waitFor": "Wrong email or password"}));
        assert_eq!(ui.mac.calls("axe ").len(), 3 + usize::from(looks_first));
    }
}

#[test]
fn pasted_text_leaves_the_pasteboard_as_it_was_and_shows_in_no_command_line() {
    let mut ui = Rig::new();
    ui.mac.state().pasteboard = "copied earlier".into();
    for text in ["şifre\tgizli", "plain secret"] {
        ui.ok("fill", json!({"target": "#password", "text": text}));
        assert_eq!(ui.phone().field("password").unwrap(), text);
        assert_eq!(ui.mac.calls(text), [""; 0]);
    }
    assert_eq!(ui.mac.state().pasteboard, "copied earlier");
    let keys = ui.mac.calls("axe key").len();
    ui.error("fill", json!({"target": "#email", "text": "a\u{7}"}), "unsupported");
    assert_eq!(ui.mac.calls("axe key").len(), keys);
}

#[test]
fn a_password_never_goes_into_the_field_that_kept_the_focus() {
    let mut ui = Rig::new();
    ui.ok("fill", json!({"target": "#email", "text": sample::EMAIL}));
    ui.phone().inject(Fault::LoseInput(1));
    let error =
        ui.error("fill", json!({"target": "#password", "text": "hunter2"}), "action_failed");
    has(&error, "took no focus");
    assert_eq!(ui.phone().field("email").unwrap(), sample::EMAIL);
}

#[test]
fn a_simulator_goes_by_its_name_and_a_missing_axe_is_named() {
    let mut ui = Rig::new();
    has(&ui.ok("devices", json!({})), "ready, iPhone 15, default");
    has(&ui.ok("look", json!({"device": "IPHONE 15"})), "Sign in");
    ui.error("look", json!({"device": "iPhone 17"}), "ambiguous");
    ui.error("look", json!({"device": mobiloop_mock_xcode::TWINS[0]}), "device_unavailable");
    ui.mac.uninstall("axe");
    has(&ui.error("look", json!({}), "environment_missing"), "brew install");
}
