//! Android's dialogs, known by their ids and their shape.

use super::{Interrupt, InterruptKind};
use crate::{Kind, Node, NodeId, Rect, View};

/// The starts of button ids, the usual grant first.
pub const GRANTING: &[&str] = &[
    "permission_allow_foreground_only",
    "permission_allow_button",
    "permission_allow_all",
    "permission_allow_one_time",
    "permission_allow",
];
pub const DENYING: &[&str] = &[
    "permission_deny_button",
    "permission_deny",
    "permission_dont_allow",
    "permission_no_upgrade",
];

/// More buttons than this make a menu or a page.
const MAX_BUTTONS: usize = 4;

pub fn detect(view: &View) -> Option<Interrupt> {
    let found = view.screen.roots().filter_map(|window| in_window(view, window));
    // The system's dialogs lie over the app's.
    found.min_by_key(|interrupt| interrupt.kind == InterruptKind::Alert)
}

fn in_window(view: &View, window: NodeId) -> Option<Interrupt> {
    let root = &view.screen.nodes[window];
    let shown = || view.screen.nodes[window..root.end].iter().filter(|node| node.visible);
    let has = |test: &dyn Fn(&Node) -> bool| shown().any(test);
    let has_id = |names: &[&str]| has(&|node| names.contains(&node.short_id()));
    let answers_permission = |node: &Node| {
        let id = node.short_id();
        guards_permissions(node)
            && GRANTING.iter().chain(DENYING).any(|start| id.starts_with(start))
    };
    let is_framework_alert =
        has(&|node| matches!(node.id.as_str(), "android:id/button1" | "android:id/button2"))
            && (floats(root.bounds) || has_id(&["buttonPanel", "parentPanel", "alertTitle"]))
            || has_id(&["parentPanel"])
                && has_id(&["alertTitle", "message", "select_dialog_listview"]);
    let kind = if has(&|node| node.id == "android:id/aerr_wait") {
        InterruptKind::Anr
    } else if has(&|node| node.id.starts_with("android:id/aerr_")) {
        InterruptKind::Crash
    } else if has(&answers_permission) {
        InterruptKind::Permission
    } else if is_framework_alert || floats(root.bounds) && asks_something(view, window) {
        let is_prompt = guards_permissions(root) && !root.package.contains("packageinstaller");
        if is_prompt { InterruptKind::Permission } else { InterruptKind::Alert }
    } else {
        return over_barrier(view, window)
            .map(|panel| Interrupt::new(view, InterruptKind::Alert, panel));
    };
    Some(Interrupt::new(view, kind, window))
}

fn guards_permissions(node: &Node) -> bool {
    ["permissioncontroller", "packageinstaller", "com.lbe.security"]
        .iter()
        .any(|name| node.package.contains(name))
}

/// Pages, sheets and bars touch the display's left or top edge. A dialog is lower than any
/// status bar, which a page beside a camera cut-out is not.
fn floats(window: Rect) -> bool {
    window.left > 0 && window.top > window.height() / 12
}

/// Some text with a few buttons after it. A menu has no plain text, and a tooltip no button.
fn asks_something(view: &View, node: NodeId) -> bool {
    let rows = &view.rows[view.rows_under(node)];
    let buttons = rows.iter().filter(|row| row.kind == Kind::Tap).count();
    let first_text = rows.iter().position(|row| row.kind == Kind::Text);
    let last_button = rows.iter().rposition(|row| row.kind == Kind::Tap);
    buttons <= MAX_BUTTONS
        && first_text.zip(last_button).is_some_and(|(text, button)| text < button)
}

/// Flutter draws a dialog in the app's own window: a labelled barrier over the whole of it, and
/// a centred panel that holds every other row.
fn over_barrier(view: &View, window: NodeId) -> Option<NodeId> {
    let nodes = &view.screen.nodes;
    let whole = nodes[window].bounds;
    let rows = &view.rows[view.rows_under(window)];
    let barrier = rows.iter().find(|row| {
        row.kind == Kind::Tap
            && row.bounds.area() * 10 >= whole.area() * 9
            && !nodes[row.node].description.is_empty()
    })?;
    let others = || rows.iter().filter(|row| row.node != barrier.node);
    let (first, last) = (others().next()?.node, others().next_back()?.node);
    let panel = view.screen.ancestors(first).find(|&node| view.screen.is_under(last, node))?;
    // The panel may have no node with its bounds, so its rows stand in for it.
    let area = others().map(|row| row.bounds).reduce(Rect::around)?;
    let margins = [area.left - whole.left, whole.right - area.right];
    let is_inset = margins.iter().all(|&margin| margin > whole.width() / 16);
    let is_centred = (area.center().y - whole.center().y).abs() < whole.height() / 8;
    (is_inset && is_centred && floats(area) && asks_something(view, panel)).then_some(panel)
}
