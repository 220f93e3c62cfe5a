//! Typing, and reading back what arrived.

use std::time::{Duration, Instant};

use mobiloop_driver::locate::{Entry, ReadBack, judge, same_field};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::redact;
use mobiloop_screen::{Intent, Kind, NodeId, Platform, Row, View};
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::touch::swallows_keys;
use crate::arguments::{Common, TargetArgument};
use crate::hand::Hand;
use crate::report::Report;
use crate::settle::Timing;

/// For an app that echoes its input a render later.
const ECHO_PATIENCE: Duration = Duration::from_millis(1_500);

#[derive(Deserialize, JsonSchema)]
pub struct Fill {
    target: TargetArgument,
    #[schemars(length(min = 0))]
    text: String,
    #[serde(flatten)]
    common: Common,
}

pub async fn fill(call: Call, input: Fill) -> Result<Report> {
    let mut hand = Hand::over_app(&call, input.common).await?;
    hand.device.check_text(&input.text)?;
    let field = hand.aim(&input.target, Intent::Fill).await?.node;
    let field = field.ok_or_else(|| Error::internal("a fill was aimed at no field"))?;
    let step = json!({"action": "fill", "target": hand.lasting(&input.target, Intent::Fill)});
    let step = with_text(step, Some(&hand.sight.view().describe(field)), &input.text);
    let screen = hand.view().await?.screen.clone();
    let read = match hand.device.set_text(&screen, field, &input.text).await {
        Ok(()) => read_back(&mut hand, field, &input.text, Entry::Replace).await,
        Err(error) if error.code == Code::ActionFailed => Err(error),
        Err(error) => return Err(error),
    };
    finish(hand, step, "fill", read).await
}

#[derive(Deserialize, JsonSchema)]
pub struct Type {
    text: String,
    #[serde(flatten)]
    common: Common,
}

pub async fn type_text(call: Call, input: Type) -> Result<Report> {
    let mut hand = Hand::over_app(&call, input.common).await?;
    hand.device.check_text(&input.text)?;
    let view = hand.view().await?;
    let field = focused_field(&view).cloned();
    // Some toolkits, and iOS, do not say where the focus is; the keyboard then shows that it is somewhere.
    let refusal = if swallows_keys(&view) {
        Some(view.blocked())
    } else {
        // A simulator that takes keys from AXe may show no keyboard.
        let may_be_unseen = view.screen.platform == Platform::Ios
            && view.rows.iter().any(|row| row.kind == Kind::Fill);
        let is_nowhere = field.is_none() && view.screen.keyboard.is_none() && !may_be_unseen;
        is_nowhere.then(|| {
            Error::new(Code::Precondition, "No field has the focus")
                .next("Use ui.fill, or tap a field")
        })
    };
    if let Some(refusal) = refusal {
        return Err(hand.sight.with_screen(refusal));
    }
    let step = with_text(json!({"action": "type"}), field.as_ref(), &input.text);
    hand.device.type_text(&input.text).await?;
    let read = match field {
        Some(field) => read_back(&mut hand, field.node, &input.text, Entry::Append).await,
        None if hand.sight.view().screen.platform == Platform::Ios => {
            read_back_anywhere(&mut hand, &input.text).await
        }
        None => Ok(ReadBack::Unreadable),
    };
    finish(hand, step, "text", read).await
}

fn focused_field(view: &View) -> Option<&Row> {
    view.rows.iter().rfind(|row| row.kind == Kind::Fill && row.state.focused)
}

/// Text for a field that cannot be told from a password's counts as a secret.
fn with_text(mut step: Value, field: Option<&Row>, text: &str) -> Value {
    if !text.is_empty()
        && (field.is_none_or(|row| row.holds_secret(redact::is_sensitive))
            || redact::is_sensitive(text))
    {
        let name = field
            .and_then(|row| [&row.id].into_iter().chain(&row.labels).find(|name| !name.is_empty()));
        let name = name.map_or("text", String::as_str).to_lowercase();
        step["textFrom"] = name.replace(|c: char| !c.is_alphanumeric(), "_").into();
    } else {
        step["text"] = text.into();
    }
    step
}

/// iOS tells no focus, so the field that changed is the one that had it.
async fn read_back_anywhere(hand: &mut Hand, text: &str) -> Result<ReadBack> {
    let (before, deadline) = (hand.before.clone(), Instant::now() + ECHO_PATIENCE);
    let before = &before.view.screen;
    while Instant::now() < deadline && hand.sight.next(ECHO_PATIENCE).await? {
        let has_changed = |id: &NodeId| {
            let (old, now) = (&before.nodes[*id], &hand.sight.view().screen);
            old.editable && same_field(before, *id, now).is_some_and(|new| new.text != old.text)
        };
        if let Some(field) = (0..before.nodes.len()).find(has_changed) {
            return read_back(hand, field, text, Entry::Append).await;
        }
    }
    if hand.sight.view().screen != *before {
        return Ok(ReadBack::Unreadable);
    }
    Err(Error::new(Code::ActionFailed, "No field took the text")
        .next("Use ui.fill, or tap a field"))
}

async fn read_back(hand: &mut Hand, field: NodeId, text: &str, entry: Entry) -> Result<ReadBack> {
    let deadline = Instant::now() + ECHO_PATIENCE;
    let before = hand.before.clone();
    let held_before = &before.view.screen.nodes[field].text;
    hand.sight.take_in(hand.device.snapshot().await?);
    loop {
        let read = match same_field(&before.view.screen, field, &hand.sight.view().screen) {
            None => Ok(ReadBack::Unreadable),
            Some(now)
                if !text.is_empty()
                    && (now.text.is_empty()
                        || entry == Entry::Append && now.text == *held_before) =>
            {
                Err(Error::new(Code::ActionFailed, "The field did not take the text")
                    .next("Read the screen before typing again"))
            }
            Some(now) => judge(text, entry, &now.text, now.password),
        };
        let left = deadline.saturating_duration_since(Instant::now());
        if read.is_ok() || left.is_zero() || !hand.sight.next(left).await? {
            return read;
        }
    }
}

async fn finish(mut hand: Hand, step: Value, what: &str, read: Result<ReadBack>) -> Result<Report> {
    let read_back = read.as_ref().ok().copied();
    let done = read.map(|read| match read {
        ReadBack::Same => format!("{what} read back"),
        ReadBack::SameLength => format!("{what} read back by length"),
        ReadBack::Reformatted => format!("{what} read back, reformatted by the app"),
        ReadBack::Unreadable => format!("{what} sent, not read back"),
    });
    Ok(Report { read_back, ..hand.finish(step, done, Timing::AFTER).await? })
}
