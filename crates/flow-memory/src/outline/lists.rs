//! Finds the lists of a screen, whose items come and go.

use std::collections::HashMap;

use mobiloop_screen::{Kind, Node, NodeId, View};

const LIST_CLASSES: [&str; 6] =
    ["RecyclerView", "ListView", "GridView", "LayoutManager", "Table", "CollectionView"];
/// They scroll, but hold a page as often as a list.
const PAGE_CLASSES: [&str; 3] = ["ScrollView", "ViewPager", "WebView"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Entries,
    /// At least half of the items show a number.
    Records,
}

/// What a subtree shows.
#[derive(Clone, Copy, Default)]
struct Content {
    labels: usize,
    controls: usize,
    fields: usize,
    has_number: bool,
}

/// For each node, the kind of list that it is an item of, or lies within one of.
pub fn of_nodes(view: &View) -> Vec<Option<List>> {
    let (nodes, content) = (&view.screen.nodes, contents(view));
    let mut lists = vec![None; nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        lists[id] = lists[id].max(node.parent.and_then(|parent| lists[parent]));
        let items = items(view, id, &content);
        let numbered = items.iter().filter(|&&item| content[item].has_number).count();
        let list = if numbered * 2 >= items.len() { List::Records } else { List::Entries };
        items.into_iter().for_each(|item| lists[item] = Some(list));
    }
    lists
}

fn contents(view: &View) -> Vec<Content> {
    let mut content = vec![Content::default(); view.screen.nodes.len()];
    for row in &view.rows {
        let own = &mut content[row.node];
        own.labels = row.labels.iter().map(|label| label.lines().count()).sum();
        own.controls = row.kind.is_control().into();
        own.fields = (row.kind == Kind::Fill).into();
        own.has_number = row.labels.iter().any(|label| label.contains(char::is_numeric));
    }
    for (id, node) in view.screen.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            let (inner, outer) = (content[id], &mut content[parent]);
            outer.labels += inner.labels;
            outer.controls += inner.controls;
            outer.fields += inner.fields;
            outer.has_number |= inner.has_number;
        }
    }
    content
}

/// The children of a list widget, or else those that repeat one shape.
fn items(view: &View, parent: NodeId, content: &[Content]) -> Vec<NodeId> {
    let nodes = &view.screen.nodes;
    let may_be_item = |&child: &NodeId| content[child].labels > 0 && content[child].fields == 0;
    let mut children: Vec<_> = view.screen.children(parent).filter(may_be_item).collect();
    // A pager is a list widget with one page in sight.
    if children.len() < 2 {
        return Vec::new();
    }
    if !is_list_widget(&nodes[parent]) {
        let shape = |child: NodeId| {
            let (node, inside) = (&nodes[child], content[child]);
            let size = (node.bounds.width() / 8, inside.labels.min(2), inside.controls.min(1));
            (node.class.as_str(), node.id.trim_end_matches(char::is_numeric), size)
        };
        children.retain(|&child| content[child].labels > 1 || content[child].controls > 0);
        let mut repeats = HashMap::new();
        children.iter().for_each(|&child| *repeats.entry(shape(child)).or_insert(0) += 1);
        let fewest = if nodes[parent].scrollable { 2 } else { 3 };
        children.retain(|&child| repeats[&shape(child)] >= fewest);
    }
    children
}

fn is_list_widget(node: &Node) -> bool {
    let is_one_of = |classes: &[&str]| classes.iter().any(|class| node.class.ends_with(class));
    is_one_of(&LIST_CLASSES) || node.scrollable && !is_one_of(&PAGE_CLASSES)
}
