//! Getting the input focus into a field, and the keyboard out of the way.

use std::time::Duration;

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Intent, Node, NodeId, Platform, Screen, View};

use crate::{
    Driver, Gesture, Key, Observe,
    wait::{self, Pace},
};

const FOCUS_LIMIT: Duration = Duration::from_secs(2);
const KEYBOARD_LIMIT: Duration = Duration::from_secs(3);

/// Taps `field` unless it has the focus, and returns it once it has. Typing any sooner could put
/// a password into another field.
pub(crate) async fn focus(device: &dyn Driver, screen: &Screen, field: NodeId) -> Result<Node> {
    let node = &screen.nodes[field];
    if node.focused {
        return Ok(node.clone());
    }
    // Its centre may lie under the keyboard or a button.
    let aim = View::new(screen.clone()).aim_at(field, Intent::Fill).map_err(|miss| miss.error)?;
    device.touch(Gesture::Tap(aim.point)).await?;
    // XCUITest reports no focus, and itself refuses to type where there is none.
    if screen.platform == Platform::Ios {
        return Ok(node.clone());
    }
    let waited = wait::until(device, FOCUS_LIMIT, |now| {
        same_field(screen, field, &now.screen).filter(|node| node.focused).cloned()
    });
    waited.await?.found.ok_or_else(|| {
        Error::new(
            Code::ActionFailed,
            "The field was tapped but took no focus, so nothing was typed",
        )
        .next("Look at the screen: the tap may have opened a picker or another screen.")
    })
}

/// Finds `field` again on a later screen, which the keyboard may have shifted or cut short.
pub fn same_field<'a>(before: &Screen, field: NodeId, now: &'a Screen) -> Option<&'a Node> {
    let old = &before.nodes[field];
    let is_alike = |node: &Node| {
        (&node.class, &node.id, &node.package, node.password)
            == (&old.class, &old.id, &old.package, old.password)
    };
    let were: Vec<_> = (0..before.nodes.len()).filter(|id| is_alike(&before.nodes[*id])).collect();
    let are: Vec<&Node> = now.nodes.iter().filter(|node| is_alike(node)).collect();
    if were.len() == are.len() {
        return were.iter().position(|id| *id == field).map(|position| are[position]);
    }
    // Fields that look the same came or went. Only the focus can have moved to the tapped one.
    let held_focus_before = |node: &Node| {
        were.iter().map(|id| (*id, &before.nodes[*id])).any(|(id, other)| {
            id != field && other.focused && (&other.text, &other.hint) == (&node.text, &node.hint)
        })
    };
    let is_same = |node: &&Node| node.hint == old.hint && !held_focus_before(node);
    are.into_iter().filter(|node| node.focused).find(is_same)
}

/// Presses Back, but only while there is a keyboard: without one it would leave the screen.
pub(crate) async fn back_out_of_keyboard(device: &dyn Driver) -> Result<bool> {
    let was_shown = device.keyboard().await?.is_shown();
    if was_shown {
        device.press(Key::Back).await?;
        keyboard_gone(device).await?;
    }
    Ok(was_shown)
}

pub(crate) async fn keyboard_gone(device: &dyn Observe) -> Result<()> {
    let mut pace = Pace::lasting(KEYBOARD_LIMIT);
    while device.keyboard().await?.is_shown() {
        if !pace.again().await {
            return Err(Error::new(Code::ActionFailed, "The keyboard is still shown after 3 s")
                .next("Tap outside the field, or press the keyboard's own action key."));
        }
    }
    Ok(())
}
