//! Locators matched in a screen's tree, as Appium would match them.

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Node, NodeId, Platform, Screen};

use super::{Locator, Strategy, text::attributes, xpath};

pub fn element_id(node: NodeId) -> String {
    format!("node-{node}")
}

/// The visible matches, in document order.
pub fn find(screen: &Screen, locator: &Locator) -> Result<Vec<NodeId>> {
    let value = locator.value.as_str();
    let all = |matches: &dyn Fn(&Node) -> bool| {
        (0..screen.nodes.len()).filter(|id| matches(&screen.nodes[*id])).collect::<Vec<_>>()
    };
    let mut found = match locator.strategy {
        Strategy::Id => all(&|node| node.id == value || node.short_id() == value),
        Strategy::AccessibilityId if screen.platform == Platform::Ios => {
            all(&|node| node.id == value)
        }
        Strategy::AccessibilityId => all(&|node| node.description == value),
        Strategy::ClassName => all(&|node| node.class == value),
        Strategy::Xpath => xpath::find(screen, value)?,
        // Flutter joins a control's texts in its description.
        Strategy::Text => all(&|node| {
            attributes(screen.platform, node)
                .any(|(name, text)| text == value || name == "content-desc" && text.contains(value))
        }),
        Strategy::AndroidUiautomator | Strategy::IosPredicateString => {
            return Err(Error::new(
                Code::Unsupported,
                format!("Only Appium can look for {locator}"),
            )
            .next("Use text, id, accessibility id, class name or xpath, or an Appium session."));
        }
    };
    found.retain(|id| screen.nodes[*id].visible);
    Ok(found)
}
