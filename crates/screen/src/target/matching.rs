//! Which nodes a target names. Acting needs the whole label; looking and waiting take a part of it.

use std::collections::HashSet;

use mobiloop_outcome::Result;

use super::{Form, Intent, Target};
use crate::fold::{contains_words, fold, fold_form};
use crate::{Kind, NodeId, Row, Selector, View};

impl View {
    /// Everything that `target` could mean, invisible nodes included; one node for each row.
    /// A ref matches nothing here: it is looked up in a [`crate::Numbered`] view.
    pub fn find(&self, target: &Target) -> Result<Vec<NodeId>> {
        let wanted = fold(&target.text);
        let mut found = self.search(target, |label| fold(label).contains(&wanted))?;
        if let (Form::Point(point), true) = (&target.form, found.is_empty()) {
            found.extend(self.row_at(*point).map(|row| self.rows[row].node));
        }
        if let (Form::Label, true, Ok(classes)) =
            (&target.form, found.is_empty(), Selector::parse(&target.text))
        {
            found = classes.find(&self.screen)?;
        }
        Ok(pick(self.one_for_each_row(found), target))
    }

    /// The visible nodes that show `target`. A label must be there as whole words.
    pub fn showing(&self, target: &Target) -> Result<Vec<NodeId>> {
        let wanted = fold(&target.text);
        let mut found = self.search(target, |label| contains_words(&fold(label), &wanted))?;
        found.retain(|&node| self.screen.nodes[node].visible && !self.is_app_name(node));
        Ok(pick(self.one_for_each_row(found), target))
    }

    /// Of the nodes that show `target`, those that an action would choose from, if there are any.
    pub fn meant_by(&self, target: &Target, mut shown: Vec<NodeId>) -> Vec<NodeId> {
        let named = self.named(target, Intent::Tap).unwrap_or_default();
        let rows: HashSet<_> =
            named.into_iter().map(|node| self.row_of(node).ok_or(node)).collect();
        prefer(&mut shown, |&node| rows.contains(&self.row_of(node).ok_or(node)));
        prefer(&mut shown, |&node| {
            self.row_of(node).is_some_and(|row| self.rows[row].kind.is_control())
        });
        shown
    }

    /// The best visible matches for an action. More than one is an ambiguity.
    pub(super) fn named(&self, target: &Target, intent: Intent) -> Result<Vec<NodeId>> {
        Ok(pick(self.contenders(target, intent)?, target))
    }

    /// What `:nth` counts in, or without it, the best matches.
    pub(super) fn contenders(&self, target: &Target, intent: Intent) -> Result<Vec<NodeId>> {
        let mut found = match &target.form {
            Form::Selector(selector) => {
                let mut ranked = selector.ranked(&self.screen)?;
                ranked.retain(|&(node, _)| {
                    self.screen.nodes[node].visible && !self.is_app_name(node)
                });
                let mut seen = HashSet::new();
                ranked.retain(|&(node, _)| seen.insert(self.row_of(node).ok_or(node)));
                if target.nth.is_none() {
                    // The nearest wins; among equals, a listed row wins over the wrappers around it.
                    let rank =
                        |&(node, distance): &(NodeId, u64)| (self.row_of(node).is_none(), distance);
                    let best = ranked.iter().map(rank).min();
                    ranked.retain(|hit| Some(rank(hit)) == best);
                }
                ranked.into_iter().map(|(node, _)| node).collect()
            }
            _ => Vec::new(),
        };
        if found.is_empty() {
            found = self.labelled(&target.text, intent);
        }
        if found.is_empty() && matches!(target.form, Form::Label) {
            found = self.search(target, |_| false)?;
            found.retain(|&node| self.screen.nodes[node].visible && !self.is_app_name(node));
        }
        let suits =
            |node: &NodeId| self.row_of(*node).is_some_and(|row| intent.suits(self.rows[row].kind));
        if target.nth.is_none() {
            prefer(&mut found, |&node| {
                self.interrupt.as_ref().is_some_and(|i| self.screen.is_under(node, i.node))
            });
        }
        if target.nth.is_none() || matches!(target.form, Form::Label) {
            prefer(&mut found, suits);
        }
        Ok(found)
    }

    /// Nodes that have the whole label but are out of sight.
    pub(super) fn hidden(&self, target: &Target) -> Result<Vec<NodeId>> {
        let wanted = fold(&target.text);
        let mut found = self.search(target, |label| fold(label) == wanted)?;
        found.retain(|&node| !self.screen.nodes[node].visible);
        Ok(found)
    }

    /// The rows whose labels are most like a text that matched nothing.
    pub(super) fn look_alikes(&self, target: &Target) -> Vec<NodeId> {
        let wanted = fold(target.text.trim_start_matches('#'));
        let likeness = |text: &String| {
            let text = fold(&text.chars().take(200).collect::<String>());
            if text.contains(&wanted) { 1.0 } else { strsim::jaro_winkler(&text, &wanted) }
        };
        let score =
            |row: &Row| row.labels.iter().chain([&row.id]).map(likeness).fold(0.0, f64::max);
        let mut scored: Vec<_> = self
            .rows
            .iter()
            .map(|row| (score(row), row.node))
            .filter(|(score, _)| *score > 0.8)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(3).map(|(_, node)| node).collect()
    }

    fn labelled(&self, text: &str, intent: Intent) -> Vec<NodeId> {
        let (wanted, same_case) = (fold(text), fold_form(text));
        // Flutter joins the texts of a control with line breaks.
        let says = |label: &String| {
            fold(label) == wanted
                || label.contains('\n') && label.lines().any(|line| fold(line) == wanted)
        };
        let rows =
            || self.rows.iter().filter(|row| !matches!(row.kind, Kind::Keyboard | Kind::Toast));
        let mut found: Vec<&Row> = rows().filter(|row| row.labels.iter().any(says)).collect();
        if !found.iter().any(|row| intent.suits(row.kind)) {
            found.extend(rows().filter(|row| !row.state.password && says(&row.value)));
        }
        // Once a field is filled, most dumps no longer have its hint, but its id often says the same.
        if found.is_empty() && intent == Intent::Fill {
            found.extend(rows().filter(|row| row.kind == Kind::Fill && fold(&row.id) == wanted));
        }
        prefer(&mut found, |row| intent.suits(row.kind));
        prefer(&mut found, |row| row.labels.iter().any(|label| fold_form(label) == same_case));
        found.into_iter().map(|row| row.node).collect()
    }

    fn search(&self, target: &Target, label_matches: impl Fn(&str) -> bool) -> Result<Vec<NodeId>> {
        let nodes = &self.screen.nodes;
        let all = |test: &dyn Fn(&crate::Node) -> bool| {
            (0..nodes.len()).filter(|&id| test(&nodes[id])).collect::<Vec<_>>()
        };
        let by_label = || all(&|node| node.labels().any(&label_matches));
        let text = target.text.as_str();
        Ok(match &target.form {
            Form::Ref(_) => Vec::new(),
            Form::Point(_) => by_label(),
            Form::Selector(selector) => Some(selector.find(&self.screen)?)
                .filter(|found| !found.is_empty())
                .unwrap_or_else(by_label),
            Form::Label => {
                // `EditText` can only be a class, but `Switch` or `Image` may be a label that is not there.
                let is_class_name = text.chars().skip(1).any(|c| c.is_ascii_uppercase());
                let by_name = |node: &crate::Node| {
                    node.short_id() == text
                        || is_class_name && (node.class == text || node.simple_class() == text)
                };
                let mut found = by_label();
                if !found.iter().any(|&id| nodes[id].visible) {
                    found.extend(all(&by_name));
                }
                found
            }
        })
    }

    fn is_app_name(&self, node: NodeId) -> bool {
        self.screen.nodes[node].class == "XCUIElementTypeApplication"
    }

    fn one_for_each_row(&self, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
        let mut seen = HashSet::new();
        nodes.retain(|&node| seen.insert(self.row_of(node).ok_or(node)));
        nodes
    }
}

/// Keeps the better ones, if there are any.
fn prefer<T>(found: &mut Vec<T>, is_better: impl Fn(&T) -> bool) {
    if found.iter().any(&is_better) {
        found.retain(is_better);
    }
}

fn pick(found: Vec<NodeId>, target: &Target) -> Vec<NodeId> {
    match target.nth {
        Some(nth) => found.get(nth - 1).copied().into_iter().collect(),
        None => found,
    }
}
