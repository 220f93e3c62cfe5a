//! Runs a selector over a tree, one pass for each part.

use mobiloop_outcome::{Code, Error, Result};

use super::{Attribute, Case, Comparison, Part, Placement, Selector, Test};
use crate::fold::{fold, fold_form};
use crate::{Node, Rect, Screen};

/// Spatial parts compare each candidate with each anchor.
const MAX_PAIRS: usize = 25_000_000;

/// For each node: `None`, or its distance from the spatial anchors.
type Matches = Vec<Option<u64>>;

pub fn matches(selector: &Selector, screen: &Screen) -> Result<Matches> {
    let mut any: Matches = vec![None; screen.nodes.len()];
    for parts in &selector.0 {
        for (best, found) in any.iter_mut().zip(all_of(parts, screen)?) {
            *best = best.iter().copied().chain(found).min();
        }
    }
    Ok(any)
}

fn all_of(parts: &[Part], screen: &Screen) -> Result<Matches> {
    let mut found: Matches = vec![Some(0); screen.nodes.len()];
    let (spatial, plain): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| matches!(part, Part::Placed(..)));
    for part in plain.into_iter().chain(spatial) {
        narrow(&mut found, part, screen)?;
    }
    for part in parts {
        if let Part::Attribute(attribute, Test::Compare(Comparison::Equals, value, Case::Default)) =
            part
        {
            let mut same_case = found.clone();
            let test = Test::Compare(Comparison::Equals, value.clone(), Case::Exact);
            narrow(&mut same_case, &Part::Attribute(*attribute, test), screen)?;
            if same_case.iter().zip(&screen.nodes).any(|(hit, node)| hit.is_some() && node.visible)
            {
                found = same_case;
            }
        }
    }
    if parts.iter().any(|part| matches!(part, Part::Has(_))) {
        let holds_match = holders(&found, screen);
        keep(&mut found, |id| !holds_match[id]);
    }
    Ok(found)
}

fn keep(found: &mut Matches, holds: impl Fn(usize) -> bool) {
    for (id, hit) in found.iter_mut().enumerate() {
        *hit = hit.filter(|_| holds(id));
    }
}

fn narrow(found: &mut Matches, part: &Part, screen: &Screen) -> Result<()> {
    let nodes = &screen.nodes;
    match part {
        Part::Class(name) => {
            keep(found, |id| nodes[id].class == *name || nodes[id].simple_class() == name)
        }
        Part::Flag(flag) => keep(found, |id| flag(&nodes[id])),
        Part::Attribute(attribute, test) => {
            let passes = tester(*attribute, test);
            keep(found, |id| values(&nodes[id], *attribute).into_iter().any(&passes));
        }
        Part::Is(inner) => {
            for (hit, inner) in found.iter_mut().zip(matches(inner, screen)?) {
                *hit = hit.zip(inner).map(|(a, b)| a + b);
            }
        }
        Part::Not(inner) => {
            let inner = matches(inner, screen)?;
            keep(found, |id| inner[id].is_none());
        }
        Part::In(outer) => {
            let outer = matches(outer, screen)?;
            let mut inside = vec![false; nodes.len()];
            for (id, node) in nodes.iter().enumerate() {
                inside[id] =
                    node.parent.is_some_and(|parent| inside[parent] || outer[parent].is_some());
            }
            keep(found, |id| inside[id]);
        }
        Part::Has(inner) => {
            let holds_match = holders(&matches(inner, screen)?, screen);
            keep(found, |id| holds_match[id]);
        }
        Part::Placed(placement, anchors) => {
            place(found, *placement, &matches(anchors, screen)?, screen)?
        }
    }
    Ok(())
}

/// For each node, whether a descendant matches.
fn holders(found: &Matches, screen: &Screen) -> Vec<bool> {
    let mut holds = vec![false; found.len()];
    for (id, node) in screen.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            holds[parent] |= holds[id] || found[id].is_some();
        }
    }
    holds
}

fn place(
    found: &mut Matches,
    placement: Placement,
    anchors: &Matches,
    screen: &Screen,
) -> Result<()> {
    let nodes = &screen.nodes;
    let anchors: Vec<_> =
        (0..nodes.len()).filter(|&id| anchors[id].is_some() && nodes[id].visible).collect();
    if anchors.len().saturating_mul(found.iter().flatten().count()) > MAX_PAIRS {
        let cause = format!("A spatial selector may compare at most {MAX_PAIRS} pairs of elements");
        return Err(Error::new(Code::TooLarge, cause).next("Narrow it or its anchor"));
    }
    for (id, hit) in found.iter_mut().enumerate() {
        *hit = hit.and_then(|so_far| {
            let others = anchors.iter().filter(|&&anchor| anchor != id);
            let distances = others
                .filter_map(|&anchor| distance(placement, nodes[id].bounds, nodes[anchor].bounds));
            Some(so_far + distances.min()?)
        });
    }
    Ok(())
}

/// `None` when `node` does not lie that way from `anchor`.
fn distance(placement: Placement, node: Rect, anchor: Rect) -> Option<u64> {
    let (here, there) = (node.center(), anchor.center());
    let span = |dx: i32, dy: i32| f64::from(dx).hypot(f64::from(dy)).round() as u64;
    let gap_x = (node.left - anchor.right).max(anchor.left - node.right).max(0);
    let gap_y = (node.top - anchor.bottom).max(anchor.top - node.bottom).max(0);
    let shares_line = node.top < anchor.bottom && anchor.top < node.bottom;
    let between_centres = span(here.x - there.x, here.y - there.y);
    // Neighbours often overlap by a few pixels, so each need only clear the other's centre.
    let lies_there = match placement {
        Placement::Near(reach) => return (between_centres <= reach).then_some(between_centres),
        Placement::Below => node.top >= there.y && here.y >= anchor.bottom,
        Placement::Above => node.bottom <= there.y && here.y <= anchor.top,
        Placement::RightOf => shares_line && node.left >= there.x && here.x >= anchor.right,
        Placement::LeftOf => shares_line && node.right <= there.x && here.x <= anchor.left,
    };
    // By edges, or a small box far below a label would be nearer than the wide field under it.
    (lies_there && !node.is_empty()).then(|| span(gap_x, gap_y))
}

fn values(node: &Node, attribute: Attribute) -> Vec<&str> {
    match attribute {
        // Matching a password would let a caller find it out letter by letter.
        Attribute::Text if node.password => vec![],
        Attribute::Text => vec![&node.text],
        Attribute::Description => vec![&node.description],
        Attribute::Hint => vec![&node.hint],
        Attribute::Label => node.labels().collect(),
        Attribute::Id => vec![&node.id, node.short_id()],
        Attribute::Class => vec![&node.class, node.simple_class()],
        Attribute::Package => vec![&node.package],
        Attribute::Role => named([
            (true, node.simple_class()),
            (node.editable, "field"),
            (node.clickable && !node.editable && !node.checkable, "button"),
            (node.checkable, "toggle"),
            (node.heading, "heading"),
        ]),
        Attribute::State => named([
            (node.checked, "on"),
            (node.checked, "checked"),
            (node.checkable && !node.checked, "off"),
            (node.selected, "selected"),
            (node.focused, "focused"),
            (!node.enabled, "disabled"),
        ]),
    }
}

fn named<const N: usize>(names: [(bool, &str); N]) -> Vec<&str> {
    names.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect()
}

fn tester(attribute: Attribute, test: &Test) -> Box<dyn Fn(&str) -> bool + '_> {
    match test {
        Test::Present => Box::new(|value| !value.is_empty()),
        Test::Matches(regex) => {
            Box::new(|value| regex.is_match(value) || regex.is_match(&fold_form(value)))
        }
        Test::Compare(comparison, wanted, case) => {
            let is_name =
                matches!(attribute, Attribute::Id | Attribute::Package | Attribute::Class);
            let keeps_case = *case == Case::Exact || *case == Case::Default && is_name;
            let folded = if keeps_case { fold_form } else { fold };
            let wanted = folded(wanted);
            Box::new(move |value| {
                let value = folded(value);
                match comparison {
                    Comparison::Equals => value == wanted,
                    Comparison::Contains => value.contains(&wanted),
                    Comparison::StartsWith => value.starts_with(&wanted),
                    Comparison::EndsWith => value.ends_with(&wanted),
                }
            })
        }
    }
}
