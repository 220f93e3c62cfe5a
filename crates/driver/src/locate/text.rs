//! Which element a text means.

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Node, NodeId, Platform, Screen};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tree::element_id;

const SHOWN_CANDIDATES: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MatchMode {
    #[default]
    Auto,
    Exact,
    Contains,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TextMatch {
    pub element_id: String,
    pub match_type: String,
    pub matched_attribute: &'static str,
    pub matched_text: String,
    pub strategy: &'static str,
    /// Finds the same element as a locator.
    pub selector: String,
}

/// What a node says, under the names of Appium's source, in the order in which they are tried.
pub fn attributes(platform: Platform, node: &Node) -> impl Iterator<Item = (&'static str, &str)> {
    let text = if node.password { "" } else { node.text.as_str() };
    let named = match platform {
        Platform::Android => [
            ("content-desc", node.description.as_str()),
            ("text", text),
            ("hint", &node.hint),
            ("", ""),
        ],
        Platform::Ios => [
            ("label", node.description.as_str()),
            ("name", &node.id),
            ("value", text),
            ("placeholderValue", &node.hint),
        ],
    };
    named.into_iter().filter(|(_, text)| !text.is_empty())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Clickable,
    ClickableAncestor,
    Plain,
}

/// Lower is better, field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_part: bool,
    /// What was typed into a search field must not win over the result below it.
    is_typed: bool,
    reach: Reach,
    attribute: usize,
}

struct Hit<'a> {
    rank: Rank,
    node: NodeId,
    /// The node that takes the tap.
    receiver: NodeId,
    attribute: (&'static str, &'a str),
}

/// The best visible match. Two that are equally good and lead to different controls are an error.
pub fn best(screen: &Screen, text: &str, mode: MatchMode) -> Result<Option<(NodeId, TextMatch)>> {
    let mut hits: Vec<Hit> =
        (0..screen.nodes.len()).filter_map(|id| hit(screen, id, text, mode)).collect();
    let best = hits.iter().map(|hit| hit.rank).min();
    hits.retain(|hit| Some(hit.rank) == best);
    // A wrapper often repeats the label of the control inside it, which follows it in the tree.
    hits.reverse();
    hits.dedup_by(|outer, inner| {
        outer.receiver == inner.receiver || screen.is_under(inner.node, outer.node)
    });
    match &hits[..] {
        [] => Ok(None),
        [only] => Ok(Some((only.node, describe(only, mode)))),
        several => {
            let place = |hit: &Hit| {
                let label: String = hit.attribute.1.chars().take(60).collect();
                format!("{label:?} at {}", screen.nodes[hit.node].bounds.center())
            };
            let candidates: Vec<_> =
                several.iter().rev().take(SHOWN_CANDIDATES).map(place).collect();
            let message = format!("{} elements match {text:?} equally", several.len());
            Err(Error::new(Code::Ambiguous, message)
                .next("Give more of the text, or tap by id or coordinates.")
                .with("candidates", candidates))
        }
    }
}

fn hit<'a>(screen: &'a Screen, id: NodeId, text: &str, mode: MatchMode) -> Option<Hit<'a>> {
    let node = &screen.nodes[id];
    if !node.visible || node.class == "XCUIElementTypeApplication" {
        return None;
    }
    let matching = attributes(screen.platform, node).enumerate().filter(|(_, (_, said))| {
        if mode == MatchMode::Exact { said.trim() == text.trim() } else { said.contains(text) }
    });
    let (_, attribute) =
        matching.min_by_key(|(order, (_, said))| (said.trim() != text.trim(), *order))?;
    let clickable =
        std::iter::once(id).chain(screen.ancestors(id)).find(|id| screen.nodes[*id].clickable);
    let reach = match clickable {
        Some(receiver) if receiver == id => Reach::Clickable,
        Some(_) => Reach::ClickableAncestor,
        None => Reach::Plain,
    };
    let rank = Rank {
        is_part: attribute.1.trim() != text.trim(),
        is_typed: node.editable && matches!(attribute.0, "text" | "value"),
        reach,
        attribute: ["content-desc", "label", "text", "name"]
            .iter()
            .position(|name| *name == attribute.0)
            .unwrap_or(usize::MAX),
    };
    Some(Hit { rank, node: id, receiver: clickable.unwrap_or(id), attribute })
}

fn describe(hit: &Hit, mode: MatchMode) -> TextMatch {
    let (name, said) = hit.attribute;
    let how = if hit.rank.is_part || mode == MatchMode::Contains { "contains" } else { "exact" };
    let match_type = match hit.rank.reach {
        Reach::Clickable => format!("{how}:{name}:clickable"),
        Reach::ClickableAncestor => format!("{how}:{name}:clickable-ancestor"),
        Reach::Plain if how == "exact" => format!("exact:{name}"),
        Reach::Plain => "text-locator-fallback".to_owned(),
    };
    TextMatch {
        element_id: element_id(hit.receiver),
        match_type,
        matched_attribute: name,
        matched_text: said.to_owned(),
        strategy: "xpath",
        selector: format!("//*[@{name}={}]", literal(said)),
    }
}

/// XPath has no escapes, so text with both kinds of quote is put together from parts.
fn literal(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("concat('{}')", text.replace('\'', "',\"'\",'")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reported_selector_finds_the_element_whatever_its_text() {
        let alphabet: Vec<char> = "a'\"&<,) ş你".chars().collect();
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..200 {
            let text: String =
                (0..random.usize(..8)).map(|_| *random.choice(&alphabet).unwrap()).collect();
            let node = Node {
                class: "a".into(),
                text: format!("x{text}"),
                visible: true,
                end: 1,
                ..Node::default()
            };
            let screen = Screen { nodes: vec![node.clone()], ..Screen::default() };
            let (_, found) = best(&screen, &node.text, MatchMode::Exact).unwrap().unwrap();
            assert_eq!(super::super::xpath::find(&screen, &found.selector).unwrap(), [0], "{text}");
        }
    }
}
