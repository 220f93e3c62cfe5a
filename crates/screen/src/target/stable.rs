//! Names for a row that still hold in another process and on another day.

use super::{Form, Intent, Target, literal};
use crate::{NodeId, View};

const LONGEST_LABEL: usize = 200;
/// How many rows before it may serve as its anchor.
const ANCHORS: usize = 3;

impl View {
    /// A target with no ref in it that leads to this node's row: its id if that is unique, else its
    /// label, else its place beside another row, else its count among its likes.
    pub fn stable_target(&self, node: NodeId, intent: Intent) -> String {
        let row = self.describe(node);
        let id = Some(&row.id).filter(|id| !id.is_empty()).map(|id| {
            let is_plain = id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
            format!("#{}", if is_plain { id.clone() } else { literal(id) })
        });
        let label = row.labels.first().filter(|label| label.len() <= LONGEST_LABEL);
        let bare_label = label.filter(|label| {
            let is_label =
                matches!(Target::parse(label), Ok(Target { form: Form::Label, nth: None, .. }));
            is_label && !label.starts_with('!')
        });
        let class = format!("[class={}]", literal(&row.class));
        let own = label
            .map(|label| literal(label))
            .or_else(|| id.clone())
            .unwrap_or_else(|| class.clone());

        let mut names: Vec<String> =
            id.iter().chain(bare_label).chain(label.map(|_| &own)).cloned().collect();
        let before = self.row_of(node).map_or(0..0, |index| index.saturating_sub(ANCHORS)..index);
        for side in ["right-of", "below"] {
            let anchors =
                self.rows[before.clone()].iter().rev().filter_map(|row| row.labels.first());
            names.extend(anchors.map(|anchor| format!("{own}:{side}({})", literal(anchor))));
        }
        let position = |name: &str| {
            let found = self.contenders(&Target::parse(name).ok()?, intent).ok()?;
            let is_it =
                |&other: &NodeId| self.row_of(other).ok_or(other) == self.row_of(node).ok_or(node);
            Some((found.iter().position(is_it)?, found.len()))
        };
        let counted = |name: String| {
            Some(format!("{name}:nth({})", position(&format!("{name}:nth(1)"))?.0 + 1))
        };
        let unique = names.into_iter().find(|name| position(name) == Some((0, 1)));
        unique
            .or_else(|| [own, class].into_iter().find_map(counted))
            .unwrap_or_else(|| row.bounds.center().to_string())
    }
}
