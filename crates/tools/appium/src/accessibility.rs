//! The labelled and interactive nodes of a screen, with the layouts between them left out.

use std::path::PathBuf;

use mobiloop_driver::evidence;
use mobiloop_outcome::Result;
use mobiloop_screen::{Node, NodeId, Platform, Screen};
use mobiloop_tool::{Call, Tool};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{FromSession, OnSession, READS};

const MOST_NODES: usize = 1500;
const LONGEST_VALUE: usize = 2000;
/// Deeper nodes are listed beside their ancestor: JSON parsers stop at 128 levels, three a node.
const DEEPEST: usize = 30;

pub fn tool() -> Tool {
    Tool::new(
        "appium.get_accessibility_tree",
        "Returns the screen's labelled and interactive elements.",
        READS,
        accessibility_tree,
    )
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tree {
    /// How many elements were left out.
    omitted: Option<usize>,
    /// The whole source, when any were.
    source_path: Option<PathBuf>,
    /// Each of `children` is `{<class>: node}`.
    tree: Map<String, Value>,
}

async fn accessibility_tree(call: Call, on: OnSession) -> Result<FromSession<Tree>> {
    let snapshot = on.observe(&call).await?.snapshot().await?;
    evidence::learn_secrets(&call, &snapshot);
    let screen = &snapshot.screen;
    let mut kept: Vec<NodeId> =
        (0..screen.nodes.len()).filter(|id| matters(&screen.nodes[*id])).collect();
    let omitted = kept.len().checked_sub(MOST_NODES).filter(|count| *count > 0);
    kept.truncate(MOST_NODES);
    let source_path =
        omitted.map(|_| evidence::save_source(&call, &snapshot, "tree")).transpose()?;
    let tree = Map::from_iter([("children".to_owned(), children(screen, &kept, 1).into())]);
    on.reply(&call, Tree { omitted, source_path, tree })
}

fn matters(node: &Node) -> bool {
    let is_interactive =
        node.clickable || node.long_clickable || node.editable || node.checkable || node.scrollable;
    is_interactive || node.labels().next().is_some()
}

fn children(screen: &Screen, mut nodes: &[NodeId], depth: usize) -> Vec<Value> {
    let mut listed = Vec::new();
    while let Some((&id, rest)) = nodes.split_first() {
        let node = &screen.nodes[id];
        let below = if depth < DEEPEST { rest.partition_point(|next| *next < node.end) } else { 0 };
        let mut fields = fields(screen.platform, node);
        if below > 0 {
            fields
                .insert("children".to_owned(), children(screen, &rest[..below], depth + 1).into());
        }
        listed.push(json!({ &node.class: fields }));
        nodes = &rest[below..];
    }
    listed
}

fn fields(platform: Platform, node: &Node) -> Map<String, Value> {
    let (id, description) = match platform {
        Platform::Android => ("resource-id", "content-desc"),
        Platform::Ios => ("name", "label"),
    };
    let flag = |is_set| if is_set { "true" } else { "false" };
    let named = [
        ("class", node.class.as_str()),
        (id, &node.id),
        (description, &node.description),
        ("text", if node.password { "" } else { &node.text }),
        ("hint", &node.hint),
        ("enabled", flag(node.enabled)),
        ("visible", if node.visible { "" } else { "false" }),
        ("clickable", flag(node.clickable)),
        ("checked", if node.checkable { flag(node.checked) } else { "" }),
    ];
    let shortened = |value: &str| match value.floor_char_boundary(LONGEST_VALUE) {
        end if end < value.len() => {
            // Cut at a space, so that redaction never meets half a secret.
            let end = value[..end].rfind(char::is_whitespace).unwrap_or(end);
            format!("{}…", &value[..end])
        }
        _ => value.to_owned(),
    };
    let present = named.into_iter().filter(|(_, value)| !value.is_empty());
    present.map(|(name, value)| (name.to_owned(), shortened(value).into())).collect()
}
