//! The on-device agent's life, as tools and the command line show it.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use mobiloop_mock_appium::MockAppium;
use mobiloop_outcome::Code;
use mobiloop_simulator::{Apk, Fault, Options, Phone, Simulator, sample};
use mobiloop_testkit::Harness;
use mobiloop_tool::Tool;
use serde_json::{Value, json};

struct Rig {
    harness: Harness,
    phone: Phone,
    simulator: Simulator,
}

impl Rig {
    fn new(variables: &[(&str, &str)]) -> Self {
        let simulator = Simulator::new(Options::default()).unwrap();
        let socket = simulator.adb_server_socket();
        let own = [("ADB_SERVER_SOCKET", socket.as_str()), ("ANDROID_SERIAL", "sim-1")];
        let harness = Harness::with_env(tools(), &[&own, variables].concat());
        Self { harness, phone: simulator.phone(0).clone(), simulator }
    }

    async fn look(&self) -> String {
        look(&self.harness).await
    }

    fn count(&self, start: &str) -> usize {
        self.phone.commands().iter().filter(|line| line.starts_with(start)).count()
    }

    /// The exit code and stdout.
    fn cli(&self, args: &[&str]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mobiloop"));
        command.env_clear().envs(self.harness.variables()).current_dir(self.harness.root());
        let output = command.args(args).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }
}

fn tools() -> Vec<Tool> {
    mobiloop_tools_all::tools().collect()
}

async fn look(harness: &Harness) -> String {
    let reply = harness.call("ui.look", json!({})).await;
    assert!(reply.result.is_ok(), "{}", reply.text());
    reply.text()
}

fn tap(target: &str) -> Value {
    json!({ "target": target })
}

#[tokio::test]
async fn it_starts_on_first_use_and_then_a_look_is_one_request() {
    let rig = Rig::new(&[]);
    rig.harness
        .ok("verify.assert_no_crash_in_logcat", json!({"packageName": sample::PACKAGE}))
        .await;
    assert!(!rig.phone.is_agent_running(), "a log needs no agent");
    rig.look().await;
    let before = rig.phone.commands().len();
    assert!(rig.look().await.contains("Sign in"));
    let sent = &rig.phone.commands()[before..];
    assert!(matches!(sent, [only] if only.starts_with("agent look")), "{sent:?}");
}

#[tokio::test]
async fn nothing_is_polled_while_the_screen_is_still() {
    let rig = Rig::new(&[]);
    rig.look().await;
    let before = rig.count("agent ");
    rig.harness.error("ui.wait", json!({"target": "Home", "timeoutMs": 1500})).await;
    // A look, a wait, and the look at its end.
    assert_eq!(rig.count("agent ") - before, 3, "{:?}", rig.phone.commands());

    let before = rig.count("agent ");
    rig.harness.call("ui.watch", json!({"timeoutMs": 1000})).await;
    assert_eq!(rig.count("agent ") - before, 3, "{:?}", rig.phone.commands());
}

#[tokio::test]
async fn a_wait_ends_at_the_change_even_if_the_agent_dies_under_it() {
    let rig = Rig::new(&[]);
    let late = "on create\n  after 600\n    set done yes\ntext \"Busy\"\nif done\n  text \"Done\"";
    rig.phone.install(&Apk::new("dev.example.app", late)).unwrap();
    rig.phone.inject(Fault::On("agent wait".into(), Box::new(Fault::KillAgent)));
    let start = Instant::now();
    rig.harness.ok("ui.wait", json!({"target": "Done", "timeoutMs": 40_000})).await;
    assert!(start.elapsed() < Duration::from_secs(30) && rig.count("app_process") == 2);
}

#[tokio::test]
async fn an_action_under_which_it_dies_is_not_sent_again() {
    let rig = Rig::new(&[]);
    rig.phone.inject(Fault::On("agent touch".into(), Box::new(Fault::KillAgent)));
    let error = rig.harness.error("ui.tap", tap("Remember me")).await;
    assert_eq!(error.code, Code::AutomationError);
    assert!(error.to_string().contains("may or may not"), "{error}");
    assert_eq!((rig.count("agent touch"), rig.count("input")), (1, 0));
    rig.harness.ok("ui.tap", tap("Remember me")).await;

    rig.phone.inject(Fault::GoneOn("agent touch".into()));
    assert_eq!(rig.harness.error("ui.tap", tap("Sign in")).await.code, Code::DeviceUnavailable);
    assert_eq!(rig.count("agent touch"), 3);
}

#[tokio::test]
async fn it_is_started_again_after_a_reboot_and_after_going_idle() {
    let rig = Rig::new(&[("MOBILOOP_AGENT_IDLE_MS", "500")]);
    rig.look().await;
    rig.phone.inject(Fault::Reboot(Duration::ZERO));
    rig.phone.inject(Fault::Plug);
    assert!(!rig.phone.is_agent_running() && !rig.look().await.contains("Sign in"));

    let start = Instant::now();
    while rig.phone.is_agent_running() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never went idle");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    // This tool sends its tap with no look before it.
    let at = json!({"sessionId": "adb:sim-1", "x": 5, "y": 900});
    rig.harness.ok("appium.tap_coordinates", at).await;
    assert_eq!((rig.phone.taps().len(), rig.count("sync SEND")), (1, 1));
}

#[tokio::test]
async fn two_servers_share_one_agent() {
    let rig = Rig::new(&[]);
    let other = rig.harness.sibling(tools(), &[]);
    let (waited, _) = tokio::join!(
        rig.harness.call("ui.wait", json!({"target": "Wrong email or password"})),
        other.ok("ui.tap", tap("Sign in"))
    );
    assert!(waited.result.is_ok(), "{}", waited.text());
    assert_eq!(rig.count("app_process"), 1);
}

#[tokio::test]
async fn it_steps_aside_for_appium_and_comes_back() {
    let rig = Rig::new(&[]);
    let appium = MockAppium::start(&rig.simulator).await;
    let harness = rig.harness.sibling(tools(), &[("APPIUM_SERVER_URL", appium.url())]);
    look(&harness).await;
    let capabilities = json!({"platformName": "Android", "appium:automationName": "UiAutomator2"});
    let opened = harness.ok("appium.create_session", json!({"capabilities": capabilities})).await;
    assert!(look(&harness).await.contains("Sign in") && !rig.phone.is_agent_running());

    harness.ok("appium.delete_session", json!({"sessionId": opened["sessionId"]})).await;
    assert!(!look(&harness).await.contains("adb alone") && rig.phone.is_agent_running());
}

#[tokio::test]
async fn another_holder_of_the_slot_is_named_and_left_alone() {
    let rig = Rig::new(&[]);
    rig.phone.inject(Fault::SlotTaken("dev.mobile.maestro".into()));
    let error = rig.harness.error("ui.look", json!({})).await;
    assert!(error.message.contains("Maestro (dev.mobile.maestro) holds"), "{error}");
    assert_eq!(rig.count("kill") + rig.count("am force-stop"), 0);
    rig.phone.inject(Fault::SlotTaken(String::new()));
    assert!(!rig.look().await.contains("adb alone") && rig.phone.is_agent_running());
}

#[tokio::test]
async fn adb_takes_over_and_each_reply_says_why() {
    let rig = Rig::new(&[]);
    let form = "field id=email\ntext \"Terms\" height=1500\nbutton \"Send\"";
    rig.phone.install(&Apk::new("dev.example.app", form)).unwrap();
    rig.phone.inject(Fault::AgentFails("java.lang.NoSuchMethodError: connect".into()));
    let filled = rig.harness.call("ui.fill", json!({"target": "#email", "text": "ada"})).await;
    for reply in [filled.text(), rig.look().await] {
        assert!(reply.contains("the agent cannot start: java.lang.NoSuchMethodError"), "{reply}");
    }
    assert_eq!((rig.phone.field("email").unwrap().as_str(), rig.count("app_process")), ("ada", 1));

    // adb alone types only ASCII, and its dump does not show the keyboard.
    let korean = json!({"target": "#email", "text": "안녕"});
    assert_eq!(rig.harness.error("ui.fill", korean).await.code, Code::Unsupported);
    assert_eq!(rig.harness.error("ui.tap", tap("Send")).await.code, Code::Precondition);
    assert_eq!(rig.phone.field("email").unwrap(), "ada");

    let old = Rig::new(&[]);
    old.phone.set_property("ro.build.version.sdk", "25");
    assert!(old.look().await.contains("it needs Android 8 or later"));
}

#[tokio::test]
async fn the_adb_driver_can_be_chosen_even_beside_a_running_agent() {
    let rig = Rig::new(&[]);
    rig.look().await;
    let chosen = |driver| rig.harness.sibling(tools(), &[("MOBILOOP_ANDROID_DRIVER", driver)]);
    assert!(look(&chosen("adb")).await.contains("Sign in") && !rig.phone.is_agent_running());
    assert_eq!(chosen("abd").error("ui.look", json!({})).await.code, Code::InvalidConfig);
}

#[tokio::test]
async fn more_of_a_password_goes_in_by_keys_or_not_at_all() {
    let rig = Rig::new(&[]);
    rig.harness.ok("ui.fill", json!({"target": "#password", "text": "비밀"})).await;
    rig.harness.ok("ui.type", json!({"text": " word"})).await;
    assert_eq!(rig.harness.error("ui.type", json!({"text": "번호"})).await.code, Code::Unsupported);
    assert_eq!(rig.phone.field("password").unwrap(), "비밀 word");
}

#[tokio::test]
async fn drop_stops_it_unless_the_device_is_leased_to_another() {
    let rig = Rig::new(&[]);
    rig.look().await;
    let claim = rig.harness.ok("device.claim", json!({"owner": "suite"})).await;
    assert_eq!((rig.cli(&["drop"]).0, rig.phone.is_agent_running()), (6, true));
    let leased = ["drop", "--lease", claim["lease"].as_str().unwrap()];
    assert_eq!(rig.cli(&leased), (0, "Stopped the agent on sim-1\n".to_owned()));
    assert_eq!(rig.cli(&leased), (0, "No agent runs on sim-1\n".to_owned()));
}

#[test]
fn the_doctor_tries_each_capability_and_passes_only_when_all_work() {
    let rig = Rig::new(&[]);
    let outcomes = || {
        let (code, printed) = rig.cli(&["doctor", "--device", "--json"]);
        let report: Value = serde_json::from_str(&printed).unwrap();
        let trials = report["capabilities"].as_array().unwrap().iter();
        let unwell =
            trials.filter(|trial| trial["outcome"] != "passed" || !trial["ms"].is_number());
        (
            code,
            unwell
                .map(|trial| trial["name"].as_str().unwrap().to_owned())
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(outcomes(), (0, String::new()));
    assert_eq!(rig.phone.field("email").unwrap(), "");

    rig.phone.install(&Apk::new("dev.example.app", "text \"No field\"")).unwrap();
    assert_eq!(outcomes(), (5, "tap fill insert events clear keyboard".to_owned()));

    rig.phone.install(&Apk::new("dev.example.app", "field id=name")).unwrap();
    rig.phone.inject(Fault::AgentFails("java.lang.SecurityException".into()));
    assert_eq!(outcomes(), (1, "start fill insert events come back".to_owned()));
}
