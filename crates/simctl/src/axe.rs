//! AXe, which reads a simulator's accessibility tree and sends it touches and keys, in points.

use std::time::Duration;

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::Config;
use mobiloop_runner::{Command, Keep};

use crate::{LARGEST_ANSWER, programs};

type Point = (i32, i32);

const USAGE_ERROR: i32 = 64;
const COMMAND_KEY: &str = "227";
const LONGEST_HOLD: Duration = Duration::from_secs(10);
/// Above the time after which iOS lifts an item.
const LIFT_SECONDS: f64 = 0.7;

pub struct Axe {
    program: Command,
    udid: String,
}

impl Axe {
    pub fn new(config: &Config, udid: &str) -> Result<Self> {
        let program = programs::axe(config)?.keep(Keep::Head, LARGEST_ANSWER);
        Ok(Self { program, udid: udid.to_owned() })
    }

    /// The tree, as JSON.
    pub async fn describe_ui(&self) -> Result<String> {
        self.words("describe-ui").await
    }

    /// As a finger does it, since switches ignore AXe's other kind of tap.
    pub async fn tap(&self, (x, y): Point) -> Result<()> {
        self.send(&format!("tap -x {x} -y {y} --tap-style physical")).await
    }

    pub async fn hold(&self, (x, y): Point, time: Duration) -> Result<()> {
        if time > LONGEST_HOLD {
            return Err(Error::new(Code::Unsupported, "AXe holds a touch for 10 s at most"));
        }
        self.send(&format!("touch -x {x} -y {y} --down --up --delay {}", time.as_secs_f64())).await
    }

    pub async fn swipe(&self, from: Point, to: Point, time: Duration) -> Result<()> {
        self.send(&swipe(from, to, time)).await
    }

    /// AXe's own `drag` moves after 50 ms, which scrolls. This one waits for the item to lift.
    pub async fn drag(&self, from: Point, to: Point, time: Duration) -> Result<()> {
        let down = format!("touch -x {} -y {} --down", from.0, from.1);
        let steps = [down, format!("sleep {LIFT_SECONDS}"), swipe(from, to, time)];
        let batch = self.program.clone().arg("batch");
        self.run(batch.args(steps.iter().flat_map(|step| ["--step", step]))).await.map(drop)
    }

    /// A key by its USB HID code.
    pub async fn key(&self, code: u8) -> Result<()> {
        self.send(&format!("key {code}")).await
    }

    pub async fn command_key(&self, code: u8) -> Result<()> {
        self.send(&format!("key-combo --modifiers {COMMAND_KEY} --key {code}")).await
    }

    pub async fn button(&self, name: &'static str) -> Result<()> {
        self.send(&format!("button {name}")).await
    }

    /// AXe has keys for printable ASCII. A line feed would be Return, which submits a form.
    pub fn can_type(text: &str) -> bool {
        text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
    }

    /// Through stdin, as any user of the machine can read a command line.
    pub async fn type_text(&self, text: &str) -> Result<()> {
        self.run(self.program.clone().args(["type", "--stdin"]).stdin(text)).await.map(drop)
    }

    async fn send(&self, line: &str) -> Result<()> {
        self.words(line).await.map(drop)
    }

    /// For lines of fixed words and numbers only.
    async fn words(&self, line: &str) -> Result<String> {
        self.run(self.program.clone().args(line.split(' '))).await
    }

    async fn run(&self, command: Command) -> Result<String> {
        let output = command.args(["--udid", &self.udid]).run().await?;
        let (exit_code, said) = (output.exit_code, output.stderr.text());
        let output = output.success().map_err(|error| {
            if said.contains("is not booted") || said.contains("imulator with UDID") {
                Error { code: Code::DeviceUnavailable, ..error }
                    .next("Boot it with ios.boot_simulator.")
            } else if exit_code == USAGE_ERROR && said.contains("Unknown option") {
                Error { code: Code::EnvironmentMissing, ..error }.next("Run `brew upgrade axe`.")
            } else {
                Error { code: Code::AutomationError, ..error }
            }
        })?;
        Ok(mobiloop_policy::text::decode(&output.stdout.bytes))
    }
}

fn swipe((x, y): Point, (to_x, to_y): Point, time: Duration) -> String {
    // AXe refuses a duration of zero.
    let seconds = time.as_secs_f64().max(0.01);
    format!(
        "swipe --start-x {x} --start-y {y} --end-x {to_x} --end-y {to_y} --duration {seconds} --delta 10"
    )
}
