mod checks;
mod observing;
mod sessions;
mod tapping;
mod typing;

use mobiloop_mock_appium::MockAppium;
use mobiloop_outcome::Error;
use mobiloop_simulator::{Apk, Options, Phone, Simulator, sample};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Over {
    Agent,
    Adb,
    Appium,
}

const EVERY: [Over; 3] = [Over::Agent, Over::Adb, Over::Appium];

struct Rig {
    harness: Harness,
    appium: MockAppium,
    simulator: Simulator,
    session: String,
}

impl Rig {
    /// Phones at the sample app's login screen, and no session yet.
    async fn idle(phones: usize) -> Self {
        Self::driven_by("agent", phones).await
    }

    async fn driven_by(driver: &str, phones: usize) -> Self {
        let simulator = Simulator::new(Options { phones, ..Options::default() }).unwrap();
        let appium = MockAppium::start(&simulator).await;
        let socket = simulator.adb_server_socket();
        let variables = [
            ("ADB_SERVER_SOCKET", socket.as_str()),
            ("APPIUM_SERVER_URL", appium.url()),
            ("MOBILOOP_ANDROID_DRIVER", driver),
        ];
        let harness = Harness::with_env(mobiloop_tools_appium::tools(), &variables);
        Self { harness, appium, simulator, session: "adb:sim-1".into() }
    }

    async fn new(over: Over) -> Self {
        let mut rig = Self::driven_by(if over == Over::Adb { "adb" } else { "agent" }, 1).await;
        if over == Over::Appium {
            let created = rig.harness.ok("appium.create_session", capabilities(json!({}))).await;
            rig.session = created["sessionId"].as_str().unwrap().to_owned();
        }
        rig
    }

    /// With an app that has this one screen.
    async fn showing(over: Over, screen: &str) -> Self {
        let rig = Self::new(over).await;
        rig.phone().install(&Apk::new("dev.example.app", screen)).unwrap();
        rig
    }

    fn phone(&self) -> &Phone {
        self.simulator.phone(0)
    }

    fn tapped(&self) -> Vec<String> {
        self.phone().taps().into_iter().map(|tap| tap.id).collect()
    }

    async fn ok(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["sessionId"] = self.session.as_str().into();
        self.harness.ok(&format!("appium.{tool}"), arguments).await
    }

    async fn error(&self, tool: &str, mut arguments: Value) -> Error {
        arguments["sessionId"] = self.session.as_str().into();
        self.harness.error(&format!("appium.{tool}"), arguments).await
    }
}

fn capabilities(more: Value) -> Value {
    let mut flat = json!({
        "platformName": "Android",
        "appium:automationName": "UiAutomator2",
        "appium:appPackage": sample::PACKAGE,
    });
    flat.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({ "capabilities": flat })
}

fn locator(strategy: &str, value: &str) -> Value {
    json!({ "strategy": strategy, "value": value })
}

/// A dump of one full-screen window around these nodes.
fn dump(nodes: &str) -> String {
    format!(
        r#"<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="dev.example.app" bounds="[0,0][1080,2400]">{nodes}</node></hierarchy>"#
    )
}
