//! Decides which nodes are rows, and which give their text to a control around them.

use super::{Kind, Row, State};
use crate::{Node, NodeId, Platform, Rect, Screen};

/// A control with more texts than this is a page or a card, whose texts are rows of their own.
const MAX_TAKEN_TEXTS: usize = 8;

pub fn rows(screen: &Screen) -> (Vec<Row>, Vec<Option<usize>>) {
    let facts = survey(screen);
    let mut rows: Vec<Row> = Vec::new();
    let mut row_of: Vec<Option<usize>> = vec![None; screen.nodes.len()];
    for (id, (node, fact)) in screen.nodes.iter().zip(&facts).enumerate() {
        let taker = fact.owner.filter(|&owner| facts[owner].takes_text());
        let taker_row = taker.and_then(|owner| row_of[owner]);
        let is_lone_toggle =
            is_passive_toggle(node) && taker.is_some_and(|owner| facts[owner].toggles == 1);
        match (fact.kind, taker_row) {
            (None, _) => row_of[id] = taker_row.filter(|_| node.visible),
            (Some(kind), Some(index)) if kind == Kind::Text || is_lone_toggle => {
                take(&mut rows[index], node, screen.platform);
                row_of[id] = Some(index);
            }
            (Some(kind), _) if !fact.is_redundant(node) => {
                row_of[id] = Some(rows.len());
                let mut row = new_row(screen, id, kind);
                row.bounds = fact.in_sight;
                row.state.disabled |= fact.in_disabled;
                rows.push(row);
            }
            _ => {}
        }
    }
    (rows, row_of)
}

pub fn lone_row(screen: &Screen, id: NodeId) -> Row {
    new_row(screen, id, kind_of(&screen.nodes[id], screen.platform, None).unwrap_or(Kind::Text))
}

#[derive(Clone, Copy, Default)]
struct Fact {
    kind: Option<Kind>,
    /// The nearest control around this node, unless a scrolling area lies between.
    owner: Option<NodeId>,
    window: Rect,
    /// Where this node's descendants can show.
    viewport: Rect,
    in_sight: Rect,
    in_disabled: bool,
    /// A wrapper whose label is said again by the first labelled node inside it.
    is_echo: bool,
    is_same_scroller: bool,
    texts: usize,
    toggles: usize,
    controls: usize,
}

impl Fact {
    fn fills_window(&self) -> bool {
        self.in_sight.area() * 5 >= self.window.area() * 3
    }

    fn takes_text(&self) -> bool {
        let is_backdrop = self.fills_window() && (self.controls > 0 || self.texts > 2);
        self.kind == Some(Kind::Keyboard) || self.texts <= MAX_TAKEN_TEXTS && !is_backdrop
    }

    fn is_redundant(&self, node: &Node) -> bool {
        let is_mute = || node.labels().next().is_none();
        match self.kind {
            Some(Kind::Text) => self.is_echo,
            Some(Kind::Scroll) => self.is_same_scroller && is_mute(),
            Some(Kind::Tap) => !self.takes_text() && self.fills_window() && is_mute(),
            _ => false,
        }
    }
}

fn survey(screen: &Screen) -> Vec<Fact> {
    let mut facts: Vec<Fact> = Vec::with_capacity(screen.nodes.len());
    let mut last_labelled: Option<NodeId> = None;
    for (id, node) in screen.nodes.iter().enumerate() {
        let mut fact = Fact { window: node.bounds, viewport: node.bounds, ..Fact::default() };
        if let Some(parent) = node.parent {
            let outer = facts[parent];
            fact.owner = match outer.kind {
                Some(Kind::Tap | Kind::Fill | Kind::Check | Kind::Keyboard) => Some(parent),
                Some(Kind::Scroll) => None,
                _ => outer.owner,
            };
            (fact.window, fact.viewport) = (outer.window, outer.viewport);
            fact.is_same_scroller = outer.is_same_scroller || outer.kind == Some(Kind::Scroll);
            // On Android a disabled container, such as an idle pull-to-refresh, disables nothing.
            let parent_disabled = screen.platform == Platform::Ios && !screen.nodes[parent].enabled;
            fact.in_disabled = outer.in_disabled || parent_disabled;
        }
        let clipped = [fact.viewport, fact.window].map(|area| node.bounds.within(area));
        fact.in_sight = clipped.into_iter().find(|area| !area.is_empty()).unwrap_or(node.bounds);
        fact.is_same_scroller &= fact.in_sight == fact.viewport;
        fact.kind = kind_of(node, screen.platform, fact.owner).filter(|_| node.visible);
        if fact.kind == Some(Kind::Scroll) {
            fact.viewport = fact.in_sight;
        }
        if let (Some(kind), Some(owner)) = (fact.kind, fact.owner) {
            let owner = &mut facts[owner];
            if owner.kind == Some(Kind::Keyboard) && node.simple_class() == "Key" {
                fact.kind = Some(Kind::Text);
            }
            owner.texts += usize::from(kind == Kind::Text);
            owner.toggles += usize::from(is_passive_toggle(node));
            owner.controls += usize::from(kind != Kind::Text);
        }
        if fact.kind.is_some() && node.labels().next().is_some() {
            if let Some(outer) = last_labelled.filter(|&outer| screen.is_under(id, outer)) {
                let is_said_again = |label: &str| node.labels().any(|inner| inner == label);
                facts[outer].is_echo = screen.nodes[outer].labels().all(is_said_again);
            }
            last_labelled = Some(id);
        }
        facts.push(fact);
    }
    facts
}

fn kind_of(node: &Node, platform: Platform, owner: Option<NodeId>) -> Option<Kind> {
    let class = node.simple_class();
    // Android clears `clickable` on the selected tab and on some disabled buttons, and React
    // Native often never sets it.
    let acts_as_button = node.focusable
        && !node.scrollable
        && (node.selected || !node.enabled || class == "ViewGroup" && !node.description.is_empty());
    // Compose tells a control's role by an inert child of that class.
    let is_widget = class.ends_with("Button") && (owner.is_none() || node.focusable)
        || class.ends_with("SeekBar");
    Some(match class {
        "Application" if platform == Platform::Ios => return None,
        "Keyboard" if platform == Platform::Ios => Kind::Keyboard,
        "Toast" => Kind::Toast,
        _ if node.editable => Kind::Fill,
        _ if node.checkable => Kind::Check,
        _ if node.clickable || node.long_clickable || acts_as_button || is_widget => Kind::Tap,
        _ if node.scrollable => Kind::Scroll,
        "ProgressBar" | "ActivityIndicator" | "ProgressIndicator" => Kind::Progress,
        _ if node.labels().next().is_some() => Kind::Text,
        _ => return None,
    })
}

/// A switch that only shows the state of the row around it.
fn is_passive_toggle(node: &Node) -> bool {
    node.checkable && !node.clickable
}

fn new_row(screen: &Screen, id: NodeId, kind: Kind) -> Row {
    let node = &screen.nodes[id];
    let value = match (node.password, node.editable) {
        (true, _) => "•".repeat(node.text.chars().count()),
        (false, true) => node.text.clone(),
        (false, false) => String::new(),
    };
    // iOS names an element after its label when it has no identifier.
    let has_id = screen.platform == Platform::Android || node.id != node.description;
    let mut row = Row {
        node: id,
        kind,
        class: node.simple_class().to_owned(),
        id: if has_id { node.short_id().to_owned() } else { String::new() },
        labels: Vec::new(),
        value,
        error: node.error.clone(),
        bounds: node.bounds,
        state: State {
            disabled: !node.enabled,
            checked: node.checked,
            selected: node.selected,
            focused: node.focused,
            password: node.password,
        },
    };
    add_labels(&mut row, node, screen.platform);
    row
}

fn take(row: &mut Row, node: &Node, platform: Platform) {
    if row.kind == Kind::Keyboard {
        match row.labels.first_mut() {
            Some(keys) => keys.extend([" ", &node.description]),
            None => row.labels.push(node.description.clone()),
        }
        return;
    }
    if node.checkable && row.kind != Kind::Fill {
        row.kind = Kind::Check;
        row.state.checked |= node.checked;
    }
    add_labels(row, node, platform);
}

fn add_labels(row: &mut Row, node: &Node, platform: Platform) {
    let text = if node.editable || node.password { "" } else { &node.text };
    let labels = match platform {
        Platform::Android => [text, &node.description, &node.hint],
        Platform::Ios => [&node.description, text, &node.hint],
    };
    for label in labels.map(str::trim) {
        if !label.is_empty() && !row.labels.iter().any(|known| known == label) {
            row.labels.push(label.to_owned());
        }
    }
}
