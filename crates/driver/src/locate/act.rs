//! Acting on a node of the tree.

use std::time::Duration;

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Intent, Node, NodeId, Point, Screen, View};

use super::{
    Entry, Locator, MatchMode, ReadBack, Strategy, TextMatch,
    read_back::{self, judge},
    text, tree,
};
use crate::{
    Controller, Gesture, Keyboard,
    focus::{focus, same_field},
    wait::{self, Allowance, Pace},
};

/// How long a target that was found in time may go on moving.
const SETTLE_LIMIT: Duration = Duration::from_secs(3);

struct Aimed<T> {
    screen: Screen,
    node: NodeId,
    point: Point,
    found: T,
}

pub async fn tap_text(
    device: &Controller,
    text: &str,
    mode: MatchMode,
    timeout: Duration,
) -> Result<TextMatch> {
    let find = |view: &View| text::best(&view.screen, text, mode);
    let aimed = aim(device, Intent::Tap, timeout, find).await?.ok_or_else(|| {
        Error::new(Code::NotFound, format!("Text not visible: {text:?}"))
            .next("Look at the screen; swipe if it lies further down.")
    })?;
    device.touch(Gesture::Tap(aimed.point)).await?;
    Ok(aimed.found)
}

pub async fn tap(device: &Controller, locator: &Locator) -> Result<()> {
    let find = |view: &View| Ok(tree::find(&view.screen, locator)?.first().map(|node| (*node, ())));
    let aimed = aim(device, Intent::Tap, Duration::ZERO, find).await?;
    device.touch(Gesture::Tap(aimed.ok_or_else(|| locator.not_found())?.point)).await
}

pub async fn fill(
    device: &Controller,
    locator: &Locator,
    text: &str,
    entry: Entry,
) -> Result<ReadBack> {
    let find = |view: &View| {
        let matches = tree::find(&view.screen, locator)?;
        let nodes = &view.screen.nodes;
        if locator.strategy == Strategy::Text {
            // A field wins over a caption, and a caption with a field over any other text.
            let rank =
                |id: &NodeId| (!nodes[*id].editable, view.aim_at(*id, Intent::Fill).is_err());
            return Ok(matches.into_iter().min_by_key(rank).map(|node| (node, ())));
        }
        let Some(&node) = matches.first() else { return Ok(None) };
        if nodes[node..nodes[node].end].iter().any(|node| node.editable) {
            return Ok(Some((node, ())));
        }
        Err(Error::new(
            Code::Precondition,
            format!("The element with {locator} is not a text field"),
        ))
    };
    let aimed = aim(device, Intent::Fill, Duration::ZERO, find).await?;
    let Aimed { screen, node, .. } = aimed.ok_or_else(|| locator.not_found())?;
    match entry {
        Entry::Replace => device.set_text(&screen, node, text).await?,
        Entry::Append => {
            focus(&**device, &screen, node).await?;
            device.type_text(text).await?;
        }
    }
    let read = |now: &Screen| match same_field(&screen, node, now) {
        Some(field) => judge(text, entry, &field.text, field.password),
        None => Ok(ReadBack::Unreadable),
    };
    let waited = wait::until(&**device, read_back::LIMIT, |now| read(&now.screen).ok()).await?;
    read(&waited.last.screen)
}

/// Waits for a target that can be touched and that two reads in a row show in the same place.
async fn aim<T>(
    device: &Controller,
    intent: Intent,
    timeout: Duration,
    find: impl Fn(&View) -> Result<Option<(NodeId, T)>>,
) -> Result<Option<Aimed<T>>> {
    let allowance = Allowance::new(device.identity(), timeout);
    let (mut finding, mut settling) = (Pace::until(allowance.deadline), None);
    let mut keyboard = None;
    let mut previous: Option<Node> = None;
    loop {
        let mut view = View::new(allowance.look(device.snapshot()).await?.screen);
        let refusal = match find(&view)? {
            None => None,
            Some((node, found)) => {
                let shown = match keyboard {
                    Some(known) => known,
                    None => *keyboard.insert(keyboard_if_known(device).await?),
                };
                view.screen.keyboard = shown.area(&view.screen).or(view.screen.keyboard);
                match view.aim_at(node, intent) {
                    Ok(aim) => {
                        let node = aim.node.unwrap_or(node);
                        let target = view.screen.nodes[node].clone();
                        let Some(before) = previous.replace(target.clone()) else { continue };
                        if (&before.class, &before.id, before.bounds)
                            == (&target.class, &target.id, target.bounds)
                        {
                            return Ok(Some(Aimed {
                                screen: view.screen,
                                node,
                                point: aim.point,
                                found,
                            }));
                        }
                        let lasting = || Pace::lasting(SETTLE_LIMIT.max(allowance.left()));
                        if settling.get_or_insert_with(lasting).again().await {
                            continue;
                        }
                        return Err(Error::new(Code::Precondition, "The target keeps moving"));
                    }
                    Err(miss) if miss.under_keyboard && shown.is_shown() => {
                        device.hide_keyboard().await?;
                        keyboard = Some(Keyboard::Hidden);
                        continue;
                    }
                    Err(miss) => Some(miss.error),
                }
            }
        };
        previous = None;
        if !finding.again().await {
            return refusal.map_or(Ok(None), Err);
        }
    }
}

/// Some Appium drivers cannot tell.
pub async fn keyboard_if_known(device: &Controller) -> Result<Keyboard> {
    match device.keyboard().await {
        Err(error) if error.code == Code::Unsupported => Ok(Keyboard::Hidden),
        known => known,
    }
}
