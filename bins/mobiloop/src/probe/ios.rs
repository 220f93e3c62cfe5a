//! The trials on an iOS simulator. They use Settings, which every simulator has.

use std::time::Duration;

use mobiloop_driver::{Driver, Gesture, Key, Snapshot, wait};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Intent, Point, View};

use super::{LOOKS, look, screenshot, trials::Trials};

const SETTINGS: &str = "com.apple.Preferences";
const PATIENCE: Duration = Duration::from_secs(15);
const TYPING: [(&str, &str); 2] = [("type", "Probe 42"), ("paste", "Giriş 你好")];

pub async fn try_all(device: &dyn Driver, trials: &mut Trials<'_>) {
    let opened = trials.run("launch", open_settings(device)).await;
    trials.repeat("look", LOOKS, || look(device)).await;
    trials.run("screenshot", screenshot(device)).await;
    trials.run("log", log(device)).await;
    if !opened {
        // Input would go to whatever else is in front.
        return trials.skip(&["type", "paste", "swipe", "key"], "Settings did not open");
    }
    for (name, text) in TYPING {
        match search_field(device).await {
            Ok(Some((snapshot, field))) => {
                _ = trials.run(name, fill(device, snapshot, field, text)).await
            }
            _ => trials.skip(&[name], "Settings shows no search field"),
        }
    }
    trials.run("swipe", swipe(device)).await;
    trials.run("key", go_home(device)).await;
}

async fn sees(
    device: &dyn Driver,
    what: &str,
    holds: impl Fn(&Snapshot) -> bool,
) -> Result<String> {
    let waited = wait::until(device, PATIENCE, |now| holds(now).then(|| format!("saw {what}")));
    waited.await?.found.ok_or_else(|| Error::new(Code::ActionFailed, format!("did not see {what}")))
}

fn is_settings(now: &Snapshot) -> bool {
    now.screen.foreground_package() == Some(SETTINGS)
}

async fn open_settings(device: &dyn Driver) -> Result<String> {
    device.stop(SETTINGS).await?;
    device.launch(SETTINGS).await?;
    sees(device, "Settings", |now| is_settings(now) && now.screen.shown_texts().nth(3).is_some())
        .await
}

async fn log(device: &dyn Driver) -> Result<String> {
    let log = device.read_log(None).await?;
    Ok(format!("{} lines about apps in 5 minutes", log.lines()?.count()))
}

async fn search_field(device: &dyn Driver) -> Result<Option<(Snapshot, usize)>> {
    let (snapshot, _) = wait::stable(device, Duration::from_millis(300), PATIENCE).await?;
    let view = View::new(snapshot.screen.clone());
    let is_field =
        |id: &usize| view.screen.nodes[*id].editable && view.aim_at(*id, Intent::Fill).is_ok();
    Ok((0..view.screen.nodes.len()).find(is_field).map(|field| (snapshot, field)))
}

async fn fill(device: &dyn Driver, snapshot: Snapshot, field: usize, text: &str) -> Result<String> {
    device.set_text(&snapshot.screen, field, text).await?;
    let holds_it =
        |now: &Snapshot| now.screen.nodes.iter().any(|node| node.editable && node.text == text);
    sees(device, &format!("{text:?} in the field"), holds_it).await
}

async fn swipe(device: &dyn Driver) -> Result<String> {
    open_settings(device).await?;
    let (before, _) = wait::stable(device, Duration::from_millis(300), PATIENCE).await?;
    let (width, height) = before.screen.size();
    let [from, to] = [height * 2 / 3, height / 3].map(|y| Point { x: width / 2, y });
    device.touch(Gesture::Swipe { from, to, duration: Duration::from_millis(400) }).await?;
    sees(device, "the list move", |now| now.screen != before.screen).await
}

async fn go_home(device: &dyn Driver) -> Result<String> {
    device.press(Key::Home).await?;
    sees(device, "the home screen", |now| !is_settings(now)).await
}
