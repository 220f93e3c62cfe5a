//! iOS alerts. Their buttons have no ids, so a permission prompt is known by its words.

use super::{Interrupt, InterruptKind, words};
use crate::{Kind, View};

/// A system prompt that replaces the app's tree has no more rows than this.
const MAX_BARE_PROMPT_ROWS: usize = 8;

pub fn detect(view: &View) -> Option<Interrupt> {
    let nodes = &view.screen.nodes;
    let is_dialog = |&id: &usize| {
        matches!(nodes[id].simple_class(), "Alert" | "Sheet" | "Dialog")
            && !view.rows_under(id).is_empty()
    };
    let dialog = (0..nodes.len()).rfind(is_dialog);
    let is_systems = matches!(view.app(), "" | "com.apple.springboard");
    let is_bare_prompt = || is_systems && view.rows.len() <= MAX_BARE_PROMPT_ROWS;
    let node = dialog.or_else(|| (!nodes.is_empty() && is_bare_prompt()).then_some(0))?;
    let buttons = || view.rows[view.rows_under(node)].iter().filter(|row| row.kind == Kind::Tap);
    let is_permission = buttons().count() > 1
        && buttons().flat_map(|row| &row.labels).any(|label| words::speaks_of_permission(label));
    if is_permission {
        return Some(Interrupt::new(view, InterruptKind::Permission, node));
    }
    dialog.map(|node| Interrupt::new(view, InterruptKind::Alert, node))
}
