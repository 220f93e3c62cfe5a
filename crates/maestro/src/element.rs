//! Maestro's selectors.

use std::ops::Range;

use fancy_regex::Regex;
use mobiloop_screen::{Node, NodeId, Rect, Screen};
use serde::{Deserialize, Serialize};

use crate::Text;
use crate::fields::{Fields, Scope};
use crate::problem::{Checked, Problem};
use crate::yaml;

const LONG_TEXT: usize = 200;

/// Everything in it must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Element {
    /// The selector as written, so with no variable's value in it.
    pub written: String,
    own: Vec<Own>,
    relations: Vec<(Relation, Element)>,
    parent: Option<Box<Element>>,
    index: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Own {
    Text(Text),
    Id(Text),
    Width { pixels: i32, tolerance: i32 },
    Height { pixels: i32, tolerance: i32 },
    Enabled(bool),
    Selected(bool),
    Checked(bool),
    Focused(bool),
    HasText,
    HasLongText,
    Square,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Relation {
    Below,
    Above,
    LeftOf,
    RightOf,
    HasChild,
    HasDescendant,
}

const RELATIONS: [(&str, Relation); 6] = [
    ("below", Relation::Below),
    ("above", Relation::Above),
    ("leftOf", Relation::LeftOf),
    ("rightOf", Relation::RightOf),
    ("containsChild", Relation::HasChild),
    ("containsDescendants", Relation::HasDescendant),
];

/// Options of commands, which Maestro lets stand in any selector.
const COMMAND_OPTIONS: [&str; 10] = [
    "label",
    "optional",
    "point",
    "start",
    "end",
    "repeat",
    "delay",
    "retryTapIfNoChange",
    "waitUntilVisible",
    "waitToSettleTimeoutMs",
];

impl Element {
    /// A selector that is the value of an option.
    pub(crate) fn within(scope: &Scope, name: &str, node: &yaml::Node) -> Checked<Self> {
        let mut fields = Fields::of(scope, name, node, Some("text"))?;
        let element = Self::read(&mut fields)?;
        fields.finish()?;
        element.ok_or_else(|| fields.invalid("needs a selector"))
    }

    /// `None` if the fields say nothing of an element.
    pub(crate) fn read(fields: &mut Fields) -> Checked<Option<Self>> {
        if let Some(css) = fields.node("css") {
            return Err(Problem::refused(css.line, "css", "a web selector"));
        }
        fields.ignore(&COMMAND_OPTIONS);
        let tolerance = fields.number("tolerance")?.unwrap_or(0);
        let own = [
            fields.text("text")?.map(Own::Text),
            fields.text("id")?.map(Own::Id),
            fields.number("width")?.map(|pixels| Own::Width { pixels, tolerance }),
            fields.number("height")?.map(|pixels| Own::Height { pixels, tolerance }),
            fields.flag("enabled")?.map(Own::Enabled),
            fields.flag("selected")?.map(Own::Selected),
            fields.flag("checked")?.map(Own::Checked),
            fields.flag("focused")?.map(Own::Focused),
        ];
        let traits =
            fields.parsed("traits", "text, long-text or square", traits)?.unwrap_or_default();
        let own = own.into_iter().flatten().chain(traits).collect();
        let mut element = Self { own, index: fields.number("index")?, ..Self::default() };

        let mut written = Vec::new();
        for key in [
            "text", "id", "width", "height", "enabled", "selected", "checked", "focused", "traits",
            "index",
        ] {
            if let Some(node) = fields.node(key) {
                let value = node.scalar(key)?;
                written.push(if key == "text" {
                    format!("{value:?}")
                } else {
                    format!("{key}: {value}")
                });
            }
        }
        for (key, relation) in RELATIONS {
            for node in fields.node(key).map_or(&[][..], yaml::Node::items) {
                let other = Self::within(fields.scope, key, node)?;
                written.push(format!("{key} ({})", other.written));
                element.relations.push((relation, other));
            }
        }
        if let Some(node) = fields.node("childOf") {
            let parent = Self::within(fields.scope, "childOf", node)?;
            written.push(format!("childOf ({})", parent.written));
            element.parent = Some(Box::new(parent));
        }
        element.written = written.join(", ");
        Ok((!written.is_empty()).then_some(element))
    }

    /// The visible node that Maestro would pick: the first match that is clickable, else the first.
    pub fn find(&self, screen: &Screen, copied: &str) -> Option<NodeId> {
        self.matches(screen, 0..screen.nodes.len(), copied).first().copied()
    }

    fn matches(&self, screen: &Screen, mut area: Range<NodeId>, copied: &str) -> Vec<NodeId> {
        let nodes = &screen.nodes;
        if let Some(parent) = &self.parent {
            let Some(&parent) = parent.matches(screen, area, copied).first() else {
                return Vec::new();
            };
            area = parent..nodes[parent].end;
        }
        let mut found: Vec<NodeId> = area.clone().filter(|&id| nodes[id].visible).collect();
        for own in &self.own {
            let holds = own.test(copied);
            found.retain(|&id| holds(&nodes[id]));
        }
        if !self.own.is_empty() {
            // Of matches within one another, only the innermost counts.
            let all = found.clone();
            found.retain(|&id| !has_within(&all, id + 1..nodes[id].end));
        }
        for (relation, other) in &self.relations {
            let mut others = other.matches(screen, area.clone(), copied);
            others.sort_unstable();
            let edges =
                |edge: fn(&Rect) -> i32| others.iter().map(move |&id| edge(&nodes[id].bounds));
            let (highest, lowest) = (edges(|r| r.top).min(), edges(|r| r.top).max());
            let (leftmost, rightmost) = (edges(|r| r.left).min(), edges(|r| r.left).max());
            found.retain(|&id| match (relation, nodes[id].bounds) {
                (Relation::Below, own) => highest.is_some_and(|top| own.top > top),
                (Relation::Above, own) => lowest.is_some_and(|top| own.top < top),
                (Relation::LeftOf, own) => rightmost.is_some_and(|left| own.left < left),
                (Relation::RightOf, own) => leftmost.is_some_and(|left| own.left > left),
                (Relation::HasChild, _) => {
                    screen.children(id).any(|child| others.binary_search(&child).is_ok())
                }
                (Relation::HasDescendant, _) => has_within(&others, id + 1..nodes[id].end),
            });
        }
        let Some(index) = self.index else {
            found.sort_by_key(|&id| !nodes[id].clickable);
            return found;
        };
        found.sort_by_key(|&id| (nodes[id].bounds.top, nodes[id].bounds.left));
        let from_start = if index < 0 { index + found.len() as i64 } else { index };
        usize::try_from(from_start)
            .ok()
            .and_then(|index| found.get(index))
            .copied()
            .into_iter()
            .collect()
    }
}

fn has_within(sorted: &[NodeId], range: Range<NodeId>) -> bool {
    sorted.get(sorted.partition_point(|&id| id < range.start)).is_some_and(|id| range.contains(id))
}

fn traits(names: &str) -> Option<Vec<Own>> {
    let named = |name: &str| match &*name.to_lowercase().replace('_', "-") {
        "text" => Some(Own::HasText),
        "long-text" => Some(Own::HasLongText),
        "square" => Some(Own::Square),
        _ => None,
    };
    names.split_whitespace().map(named).collect()
}

impl Own {
    fn test(&self, copied: &str) -> Box<dyn Fn(&Node) -> bool + '_> {
        let is_near = |size: i32, pixels: i32, tolerance: i32| {
            i64::from(size.abs_diff(pixels)) <= tolerance.into()
        };
        match self {
            Self::Text(text) => {
                let says = whole(text.with(copied));
                Box::new(move |node| {
                    node.labels().any(|label| says(label) || says(&label.replace('\n', " ")))
                })
            }
            Self::Id(id) => {
                let says = whole(id.with(copied));
                Box::new(move |node| {
                    !node.id.is_empty()
                        && (says(&node.id) || node.id.rsplit('/').next().is_some_and(&says))
                })
            }
            &Self::Width { pixels, tolerance } => {
                Box::new(move |node| is_near(node.bounds.width(), pixels, tolerance))
            }
            &Self::Height { pixels, tolerance } => {
                Box::new(move |node| is_near(node.bounds.height(), pixels, tolerance))
            }
            Self::Enabled(state) => Box::new(|node| node.enabled == *state),
            Self::Selected(state) => Box::new(|node| node.selected == *state),
            Self::Checked(state) => Box::new(|node| node.checked == *state),
            Self::Focused(state) => Box::new(|node| node.focused == *state),
            Self::HasText => Box::new(|node| !node.text.is_empty()),
            Self::HasLongText => Box::new(|node| node.text.chars().count() > LONG_TEXT),
            Self::Square => Box::new(|node| {
                (f64::from(node.bounds.width()) / f64::from(node.bounds.height()) - 1.0).abs()
                    < 0.03
            }),
        }
    }
}

/// Whether a whole value is the pattern itself, or matches it in any case. A pattern that is no
/// regular expression is plain text.
fn whole(pattern: String) -> impl Fn(&str) -> bool {
    let is_plain = fancy_regex::escape(&pattern) == pattern;
    let anchored = || {
        let mut pieces = pattern.split("\\Q");
        let mut source = pieces.next().unwrap_or_default().to_owned();
        for (quoted, rest) in pieces.map(|piece| piece.split_once("\\E").unwrap_or((piece, ""))) {
            source.extend([&fancy_regex::escape(quoted), rest]);
        }
        fancy_regex::Expr::parse_tree(&source).ok()?;
        Regex::new(&format!(r"(?ism)\A(?:{source})\z")).ok()
    };
    let (regex, lower) = (if is_plain { None } else { anchored() }, pattern.to_lowercase());
    move |value| match &regex {
        Some(regex) => value == pattern || regex.is_match(value).unwrap_or(false),
        None => value.to_lowercase() == lower,
    }
}
