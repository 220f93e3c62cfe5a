mod apps;
mod captures;
mod choosing;
mod driver;
#[cfg(unix)]
mod emulators;
mod evidence;
mod leases;
mod settings;

use mobiloop_outcome::Error;
use mobiloop_simulator::{Apk, Options, Phone, Simulator};
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

const APP: &str = "dev.example.app";

struct Rig {
    harness: Harness,
    simulator: Simulator,
}

impl Rig {
    fn new(phones: usize) -> Self {
        Self::of(Options { phones, ..Options::default() })
    }

    fn of(options: Options) -> Self {
        let simulator = Simulator::new(options).unwrap();
        let socket = simulator.adb_server_socket();
        let variables = [("ADB_SERVER_SOCKET", socket.as_str())];
        Self { harness: Harness::with_env(tools(), &variables), simulator }
    }

    fn phone(&self) -> &Phone {
        self.simulator.phone(0)
    }

    /// Makes the phone look like someone's own.
    fn physical(self) -> Self {
        self.phone().set_property("ro.product.model", "Pixel 8");
        self
    }

    /// Installs [`APP`] through the tool, and starts it.
    async fn install(&self) -> Value {
        self.harness.write("app.apk", app().bytes().unwrap());
        let installed = self.ok("install_app", json!({"apkPath": "app.apk"})).await;
        self.phone().launch(APP).unwrap();
        installed
    }

    async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.harness.ok(&format!("device.{tool}"), arguments).await
    }

    async fn error(&self, tool: &str, arguments: Value) -> Error {
        self.harness.error(&format!("device.{tool}"), arguments).await
    }

    fn read(&self, path: &Value) -> String {
        self.harness.read(path.as_str().unwrap())
    }
}

fn tools() -> Vec<mobiloop_tool::Tool> {
    [mobiloop_tools_device::tools(), mobiloop_tools_appium::tools(), driver::tools()]
        .into_iter()
        .flatten()
        .collect()
}

fn app() -> Apk {
    Apk::new(APP, "text \"Hello\"")
}
