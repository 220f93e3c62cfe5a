//! The ui tools in this process, in front of simulated phones.

use mobiloop_simulator::{Fault, Options, Phone, Simulator};
use mobiloop_testkit::Harness;
use mobiloop_tool::Reply;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use crate::behaviour::Stage;

pub struct Rig {
    pub harness: Harness,
    pub simulator: Simulator,
    pub runtime: Runtime,
    driver: &'static str,
    doomed: [Option<usize>; 2],
}

impl Rig {
    pub fn over(driver: &'static str) -> Self {
        Self::with_phones(driver, 1)
    }

    pub fn with_phones(driver: &'static str, phones: usize) -> Self {
        let simulator = Simulator::new(Options { phones, ..Options::default() }).unwrap();
        let socket = simulator.adb_server_socket();
        let variables = [
            ("ADB_SERVER_SOCKET", socket.as_str()),
            ("MOBILOOP_ANDROID_DRIVER", driver.trim_start_matches("dying_")),
        ];
        let harness = Harness::with_env(mobiloop_tools_ui::tools(), &variables);
        Self {
            harness,
            simulator,
            runtime: Builder::new_current_thread().enable_all().build().unwrap(),
            driver,
            doomed: [None; 2],
        }
    }

    /// Has the agent die under its next read and under its next wait, where it is not doomed yet.
    fn doom_agent(&mut self) {
        let phone = self.simulator.phone(0);
        for (request, doomed_at) in ["agent look", "agent wait"].into_iter().zip(&mut self.doomed) {
            let count = phone.commands().iter().filter(|line| line.starts_with(request)).count();
            // One that dies while it starts counts as unable to start.
            if phone.is_agent_running() && doomed_at.replace(count) != Some(count) {
                phone.inject(Fault::On(request.into(), Box::new(Fault::KillAgent)));
            }
        }
    }

    pub fn reply(&self, tool: &str, arguments: Value) -> Reply {
        self.runtime.block_on(self.harness.call(&format!("ui.{tool}"), arguments))
    }
}

impl Stage for Rig {
    fn phone(&self) -> Phone {
        self.simulator.phone(0).clone()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        if self.driver == "dying_agent" {
            self.doom_agent();
        }
        let reply = self.reply(tool, arguments);
        if reply.result.is_ok() { Ok(reply.text()) } else { Err(reply.text()) }
    }

    fn types_any_script(&self) -> bool {
        self.driver != "adb"
    }
}
