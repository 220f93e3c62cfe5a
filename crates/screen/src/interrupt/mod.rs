//! Dialogs that stand between the user and the app, and which button answers them.

mod android;
mod ios;
mod words;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Kind, NodeId, Platform, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InterruptKind {
    Permission,
    Alert,
    Crash,
    Anr,
}

impl fmt::Display for InterruptKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// An answer to an interrupt that does not depend on its language. Only `Accept` can grant a
/// permission; `Dismiss` is the answer that changes least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    Accept,
    Decline,
    Dismiss,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interrupt {
    pub kind: InterruptKind,
    /// The dialog: input aimed anywhere else is blocked.
    pub node: NodeId,
    /// Its title, then the rest of its text.
    pub texts: Vec<String>,
    /// Indexes into [`View::rows`].
    pub buttons: Vec<usize>,
}

impl Interrupt {
    fn new(view: &View, kind: InterruptKind, node: NodeId) -> Self {
        let rows = view.rows_under(node);
        let texts = view.rows[rows.clone()].iter().filter(|row| row.kind == Kind::Text);
        Self {
            kind,
            node,
            texts: texts.flat_map(|row| row.labels.clone()).collect(),
            buttons: rows
                .filter(|&row| view.rows[row].kind == Kind::Tap && view.rows[row].node != node)
                .collect(),
        }
    }

    pub fn title(&self) -> &str {
        self.texts.first().map_or("", String::as_str)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.texts == other.texts
    }

    /// The row to tap, or `None` when no button is known to mean `choice`. Position is never a guide.
    pub fn button_for(&self, view: &View, choice: Choice) -> Option<usize> {
        let by_id = |names: &[&str]| {
            let named =
                |name: &&str| self.buttons.iter().find(|&&row| view.rows[row].id.starts_with(name));
            names.iter().find_map(named).copied()
        };
        let by_label = |means: fn(&str) -> bool| {
            let says =
                |&row: &usize| view.rows[row].labels.first().is_some_and(|label| means(label));
            self.buttons.iter().copied().find(says)
        };
        let lone = self.buttons.first().copied().filter(|_| self.buttons.len() == 1);
        match (self.kind, choice) {
            (InterruptKind::Anr, Choice::Decline) | (InterruptKind::Crash, _) => {
                by_id(&["aerr_close", "aerr_restart"])
            }
            (InterruptKind::Anr, _) => by_id(&["aerr_wait"]),
            (InterruptKind::Permission, Choice::Accept) => by_id(android::GRANTING)
                .or_else(|| by_label(words::grants))
                .or_else(|| by_label(words::agrees)),
            (InterruptKind::Permission, _) => {
                by_id(android::DENYING).or_else(|| by_label(words::refuses))
            }
            // Apps do put "Cancel" on the positive button, so a known word outranks the id.
            (InterruptKind::Alert, Choice::Accept) => by_label(words::agrees).or_else(|| {
                let refuses =
                    |row: usize| view.rows[row].labels.iter().any(|label| words::refuses(label));
                by_id(&["button1"]).or(lone).filter(|&row| !refuses(row))
            }),
            (InterruptKind::Alert, _) => by_label(words::refuses).or_else(|| {
                let consents =
                    |row: usize| view.rows[row].labels.iter().any(|label| words::grants(label));
                let last_resort = lone.filter(|_| choice == Choice::Dismiss);
                by_id(&["button2"]).or(last_resort).filter(|&row| !consents(row))
            }),
        }
    }
}

pub fn detect(view: &View) -> Option<Interrupt> {
    match view.screen.platform {
        Platform::Android => android::detect(view),
        Platform::Ios => ios::detect(view),
    }
}
