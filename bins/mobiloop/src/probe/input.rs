//! Touch, text and events. They are tried on an empty text field, which is left empty.

use std::time::Duration;

use mobiloop_adb::Command;
use mobiloop_driver::{Driver, Gesture, Key, Snapshot, agent, android::Phone, wait};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Node, NodeId, Screen};
use mobiloop_tool::Call;

use super::trials::Trials;

const NAMES: [&str; 6] = ["tap", "fill", "insert", "events", "clear", "keyboard"];
const FILLED: &str = "안녕 🙂";
const INSERTED: &str = "ş";
const PATIENCE: Duration = Duration::from_secs(5);
const QUIET: Duration = Duration::from_millis(300);

pub async fn try_all(call: &Call, device: &dyn Driver, phone: &Phone, trials: &mut Trials<'_>) {
    // The search of Android's own settings is the one field that every phone has and no one owns.
    let search = Command::new("am start -W -a android.settings.APP_SEARCH_SETTINGS");
    let opened = phone.adb.shell(&search).await;
    let has_opened = opened.is_ok_and(|output| output.stdout.contains("Status: ok"));
    match wait::stable(device, QUIET, PATIENCE)
        .await
        .map(|(now, _)| (empty_field(&now.screen), now))
    {
        Ok((Some(field), now)) => on_field(call, device, phone, (&now.screen, field), trials).await,
        Ok((None, _)) => {
            trials.skip(&NAMES, "unlock the phone, and open a screen with an empty text field")
        }
        Err(_) => trials.skip(&NAMES, "the screen cannot be read"),
    }
    if has_opened {
        _ = device.press(Key::Back).await;
    }
}

fn empty_field(screen: &Screen) -> Option<NodeId> {
    let is_free =
        |node: &Node| !screen.keyboard.is_some_and(|area| area.contains(node.bounds.center()));
    screen.nodes.iter().position(|node| {
        node.editable
            && node.visible
            && node.enabled
            && !node.password
            && node.text.is_empty()
            && is_free(node)
    })
}

async fn on_field(
    call: &Call,
    device: &dyn Driver,
    phone: &Phone,
    (screen, field): (&Screen, NodeId),
    trials: &mut Trials<'_>,
) {
    let probe = Probe { device, field: &screen.nodes[field] };
    let tap = async {
        device.touch(Gesture::Tap(probe.field.bounds.center())).await?;
        probe.holding("").await.map(|_| "the field has the focus".to_owned())
    };
    if !trials.run("tap", tap).await {
        return trials.skip(&NAMES[1..], "no field has the focus");
    }
    trials.run("fill", probe.replace(FILLED)).await;
    let both = format!("{FILLED}{INSERTED}");
    let insert = async {
        device.type_text(INSERTED).await?;
        probe.holding(&both).await.map(|_| format!("read back {both}"))
    };
    trials.run("insert", insert).await;
    let events = async {
        let Ok(agent) = agent::connect(call, phone).await? else {
            return Err(failed("no agent runs"));
        };
        let seen = agent.windows().await?.events;
        device.type_text(".").await?;
        let is_told = agent.wait(seen, PATIENCE).await?;
        if is_told { Ok("a change was told of".to_owned()) } else { Err(failed("no event came")) }
    };
    trials.run("events", events).await;
    trials.run("clear", probe.replace("")).await;
    let keyboard = async {
        let was_shown = device.hide_keyboard().await?;
        Ok(if was_shown { "seen, and hidden" } else { "none came up" }.to_owned())
    };
    trials.run("keyboard", keyboard).await;
}

struct Probe<'a> {
    device: &'a dyn Driver,
    field: &'a Node,
}

impl Probe<'_> {
    async fn replace(&self, text: &str) -> Result<String> {
        let screen = self.device.snapshot().await?.screen;
        let field = self.focused(&screen).ok_or_else(|| failed("the field lost the focus"))?;
        self.device.set_text(&screen, field, text).await?;
        self.holding(text).await?;
        Ok(if text.is_empty() { "the field is empty".into() } else { format!("read back {text}") })
    }

    async fn holding(&self, text: &str) -> Result<()> {
        let holds = |now: &Snapshot| {
            self.focused(&now.screen).filter(|id| now.screen.nodes[*id].text == text)
        };
        let found = wait::until(self.device, PATIENCE, holds).await?.found;
        found.map(drop).ok_or_else(|| failed(&format!("no focused field came to hold \"{text}\"")))
    }

    fn focused(&self, screen: &Screen) -> Option<NodeId> {
        screen
            .nodes
            .iter()
            .position(|node| node.focused && node.editable && node.id == self.field.id)
    }
}

fn failed(why: &str) -> Error {
    Error::new(Code::ActionFailed, why)
}
