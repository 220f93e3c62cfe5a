//! One read of the screen, as the agent sends it.

use std::time::Duration;

use serde::Deserialize;

/// `AccessibilityWindowInfo`'s types.
pub(crate) const APP_WINDOW: i32 = 1;
pub(crate) const KEYBOARD_WINDOW: i32 = 2;
/// Android tells when a toast shows, but not when it goes. This is the time of a long one.
const TOAST_SHOWN: Duration = Duration::from_millis(3500);

/// The attribute for each bit of a node's flags, lowest first. From `displayed` on, `uiautomator`
/// has none, and only the exceptions are written.
pub(crate) const FLAGS: [&str; 14] = [
    "checkable",
    "checked",
    "clickable",
    "enabled",
    "focusable",
    "focused",
    "scrollable",
    "long-clickable",
    "password",
    "selected",
    "displayed",
    "editable",
    "showing-hint",
    "heading",
];

/// Left, top, right, bottom.
pub type Bounds = [i32; 4];

#[derive(Debug, Deserialize)]
pub struct Look {
    /// How many events there had been when the read began.
    pub events: u64,
    pub(crate) width: i32,
    pub(crate) height: i32,
    pub(crate) rotation: u8,
    /// Topmost first.
    pub(crate) windows: Vec<Window>,
    /// Some node went away while it was being read.
    pub torn: bool,
    pub(crate) toast: Option<Toast>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Window {
    #[serde(rename = "type")]
    pub kind: i32,
    pub focused: bool,
    pub bounds: Bounds,
    /// In document order. `None` if they were not asked for; empty if the window gave none.
    pub nodes: Option<Vec<Node>>,
}

/// An array on the wire, in this order.
#[derive(Debug, Deserialize)]
pub(crate) struct Node {
    pub depth: usize,
    pub flags: u32,
    pub bounds: Bounds,
    pub class: String,
    pub package: String,
    pub id: String,
    pub text: String,
    pub description: String,
    pub hint: String,
    pub error: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Toast {
    pub text: String,
    pub package: String,
    age_ms: u64,
}

impl Look {
    /// What the on-screen keyboard covers.
    pub fn keyboard(&self) -> Option<Bounds> {
        let keyboards = self.windows.iter().filter(|window| window.kind == KEYBOARD_WINDOW);
        keyboards
            .map(|window| window.bounds)
            .find(|[left, top, right, bottom]| left < right && top < bottom)
    }

    /// For how much longer a toast counts as shown.
    pub fn toast_left(&self) -> Option<Duration> {
        let age = Duration::from_millis(self.toast.as_ref()?.age_ms);
        TOAST_SHOWN.checked_sub(age).filter(|left| !left.is_zero())
    }

    /// False while apps change places or the one in front is frozen: what is behind it, or
    /// nothing at all, must not pass for the screen.
    pub fn is_readable(&self) -> bool {
        let has_nodes = |window: &Window| window.nodes.as_ref().is_some_and(|all| !all.is_empty());
        self.shown().any(has_nodes) && self.shown().filter(|window| window.focused).all(has_nodes)
    }

    /// The windows that make up the screen, bottom first. The system's bars and the keyboard's
    /// keys are not among them.
    pub(crate) fn shown(&self) -> impl Iterator<Item = &Window> {
        let windows = self.windows.iter().rev();
        windows.filter(|window| window.nodes.is_some() && window.kind != KEYBOARD_WINDOW)
    }
}
