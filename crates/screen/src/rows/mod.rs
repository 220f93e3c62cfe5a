//! A screen as one row for each thing to read or act on.

mod build;
mod text;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Interrupt, NodeId, Rect, Screen, interrupt};
pub use text::quoted;

/// What a row is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Text,
    Tap,
    Fill,
    /// A switch, check box or radio button.
    Check,
    Scroll,
    Progress,
    Toast,
    Keyboard,
}

impl Kind {
    pub fn is_control(self) -> bool {
        matches!(self, Self::Tap | Self::Fill | Self::Check)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub disabled: bool,
    pub checked: bool,
    pub selected: bool,
    pub focused: bool,
    pub password: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub node: NodeId,
    pub kind: Kind,
    pub class: String,
    pub id: String,
    /// Its own labels, then those of the plain text inside it.
    pub labels: Vec<String>,
    /// What a field holds; for a password, a bullet for each character.
    pub value: String,
    /// A field's validation message.
    pub error: String,
    /// The part of it that is in sight.
    pub bounds: Rect,
    pub state: State,
}

impl Row {
    /// Whether a reader would see a difference. Movement is none.
    pub fn reads_like(&self, other: &Self) -> bool {
        (self.kind, &self.labels, &self.value, &self.error, self.state)
            == (other.kind, &other.labels, &other.value, &other.error, other.state)
    }
}

/// A screen with its rows and whatever interrupts it.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub screen: Screen,
    /// In document order.
    pub rows: Vec<Row>,
    pub interrupt: Option<Interrupt>,
    /// For each node, the row that speaks for it.
    row_of: Vec<Option<usize>>,
}

impl View {
    pub fn new(screen: Screen) -> Self {
        let (rows, row_of) = build::rows(&screen);
        let mut view = Self { screen, rows, interrupt: None, row_of };
        view.interrupt = interrupt::detect(&view);
        view
    }

    /// The index of the row that shows this node, or that took its text.
    pub fn row_of(&self, node: NodeId) -> Option<usize> {
        self.row_of[node]
    }

    /// The indexes of the rows of `node` and of all that is below it.
    pub fn rows_under(&self, node: NodeId) -> std::ops::Range<usize> {
        let first_from = |id: NodeId| self.rows.partition_point(|row| row.node < id);
        first_from(node)..first_from(self.screen.nodes[node].end)
    }

    /// Any node as a row, whether or not it is listed as one.
    pub fn describe(&self, node: NodeId) -> Row {
        self.row_of(node)
            .map_or_else(|| build::lone_row(&self.screen, node), |row| self.rows[row].clone())
    }

    /// The app in front: its package, or else the name that iOS gives it.
    pub fn app(&self) -> &str {
        self.screen.foreground_package().or(self.app_name()).unwrap_or_default()
    }

    /// The app, as the first line of a listing names it.
    pub fn heading(&self) -> String {
        let package =
            self.screen.foreground_package().map(|package| package.escape_debug().to_string());
        let name = self.app_name().map(|name| quoted(name, Row::BRIEF));
        package.into_iter().chain(name).collect::<Vec<_>>().join(" ")
    }

    fn app_name(&self) -> Option<&str> {
        let root =
            self.screen.nodes.first().filter(|root| root.class == "XCUIElementTypeApplication");
        root.map(|root| root.description.trim()).filter(|name| !name.is_empty())
    }

    /// Whether a dialog's dump stands in for the app's, so that what is missing may only be hidden.
    pub fn is_obscured(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|dialog| {
            let is_alone = self.rows_under(dialog.node).len() + 1 >= self.rows.len();
            is_alone || self.screen.platform == crate::Platform::Ios
        })
    }

    /// Whether two reads show the same rows in the same places.
    pub fn is_still_since(&self, earlier: &Self) -> bool {
        let same = |(a, b): (&Row, &Row)| a.reads_like(b) && a.bounds == b.bounds;
        self.app() == earlier.app()
            && self.rows.len() == earlier.rows.len()
            && self.rows.iter().zip(&earlier.rows).all(same)
    }
}
