//! The behaviour suite, over real Appium with the real UiAutomator2 driver.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mobiloop_real_tests::{Client, Rig, Sdk, output};
use mobiloop_simulator::{Options, Phone, Simulator};
use serde_json::{Value, json};

use crate::behaviour::{self, Stage};

struct Session<'a> {
    client: &'a mut Client,
    id: Value,
    phone: Phone,
}

impl Stage for Session<'_> {
    fn phone(&self) -> Phone {
        self.phone.clone()
    }

    fn call(&mut self, tool: &str, mut arguments: Value) -> Result<String, String> {
        arguments["sessionId"] = self.id.clone();
        let reply = self.client.call(&format!("ui_{tool}"), arguments);
        if reply.is_error { Err(reply.text) } else { Ok(reply.text) }
    }

    fn types_any_script(&self) -> bool {
        true
    }
}

type Scenario = fn(&mut Session);

macro_rules! listed {
    ($name:ident: $($module:ident::$scenario:ident,)*) => {
        const $name: &[(&str, Scenario)] = &[$((stringify!($scenario), |session| behaviour::$module::$scenario(session))),*];
    };
}
behaviour::scenarios!(listed, SCENARIOS);

/// Appium takes seconds to start, so one server does for all, with a new phone for each.
#[test]
fn the_behaviour_suite_passes() {
    let mut rig = Rig::with_appium();
    rig.set("MOBILOOP_GRANT", "ui.*,appium.*");
    let mut client = rig.connect(Sdk::TypeScript, "mobiloop-mcp");
    let mut failed = Vec::new();
    for (name, scenario) in SCENARIOS {
        let simulator = Simulator::new(Options::default()).unwrap();
        let phone = simulator.phone(0).clone();
        rig.serial = phone.adbd();
        output(rig.command("adb").args(["connect", &rig.serial]));
        rig.adb(&["wait-for-device"]);
        let id = client.ok("appium_create_session", json!({"capabilities": rig.capabilities()}))["sessionId"].take();
        let mut session = Session { client: &mut client, id: id.clone(), phone };
        if catch_unwind(AssertUnwindSafe(|| scenario(&mut session))).is_err() {
            failed.push(name);
        }
        client.ok("appium_delete_session", json!({ "sessionId": id }));
        output(rig.command("adb").args(["disconnect", &rig.serial]));
    }
    assert!(failed.is_empty(), "{failed:?}");
}
