//! Which list, and which of its items, a node is part of.

use crate::{Node, NodeId, View};

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub list: Option<NodeId>,
    pub item: Option<NodeId>,
}

/// One for each node.
pub fn places(view: &View) -> Vec<Place> {
    let nodes = &view.screen.nodes;
    let mut places: Vec<Place> = Vec::with_capacity(nodes.len());
    for (id, node) in nodes.iter().enumerate() {
        let place = node.parent.map_or(Place::default(), |parent| {
            let outer = places[parent];
            let is_list =
                recycles(&nodes[parent]) || nodes[parent].scrollable && !nodes[parent].clickable;
            // A scroll view's one child holds the items and is none itself.
            let is_wrapper = |list: NodeId| {
                !recycles(&nodes[list])
                    && view.rows_under(parent).len() + 1 >= view.rows_under(list).len()
                    && view.row_of(parent).is_none()
            };
            match outer.list {
                _ if is_list => Place { list: Some(parent), item: Some(id) },
                Some(list) if outer.item == Some(parent) && is_wrapper(list) => {
                    Place { item: Some(id), ..outer }
                }
                _ => outer,
            }
        });
        places.push(place);
    }
    places
}

pub fn recycles(node: &Node) -> bool {
    let class = node.simple_class();
    ["RecyclerView", "ListView", "GridView", "LayoutManager", "Table", "CollectionView"]
        .iter()
        .any(|name| class.ends_with(name))
}
