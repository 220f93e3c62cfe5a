//! From a target to the one place that is safe to touch, or the reason that there is none.

use mobiloop_outcome::{Code, Error};

use super::Target;
use crate::{Kind, NodeId, Point, Rect, Row, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Tap,
    Fill,
    /// The start or end of a swipe or drag, which may be disabled.
    Gesture,
}

impl Intent {
    pub(super) fn suits(self, kind: Kind) -> bool {
        if self == Self::Fill { kind == Kind::Fill } else { kind.is_control() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    pub point: Point,
    /// `None` for a place that the caller gave as x,y.
    pub node: Option<NodeId>,
}

/// Why a target cannot be acted on.
#[derive(Clone, Debug)]
pub struct Miss {
    pub error: Error,
    /// The nodes that were or may have been meant.
    pub candidates: Vec<NodeId>,
    /// Hiding the keyboard would help.
    pub under_keyboard: bool,
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self { error, candidates: Vec::new(), under_keyboard: false }
    }
}

fn unfit(why: &str, next: &str, node: Option<NodeId>) -> Miss {
    let error = Error::new(Code::Precondition, format!("The target {why}")).next(next);
    Miss { candidates: node.into_iter().collect(), ..error.into() }
}

impl View {
    /// Never guesses between matches. A ref goes through [`crate::Numbered::follow`] and [`Self::aim_at`].
    pub fn resolve(&self, target: &Target, intent: Intent) -> Result<Aim, Miss> {
        match (&self.named(target, intent)?[..], target.as_point()) {
            (&[node], _) => self.aim_at(node, intent),
            ([], Some(point)) => self.aim_at_point(point, intent),
            ([], None) => Err(self.not_found(target)?),
            (several, _) => {
                let error = Error::new(
                    Code::Ambiguous,
                    format!("{} elements match {target}", several.len()),
                )
                .next("Use a ref, a narrower selector, or add :nth(N)");
                Err(Miss { candidates: several.to_vec(), ..error.into() })
            }
        }
    }

    pub fn aim_at(&self, node: NodeId, intent: Intent) -> Result<Aim, Miss> {
        let node = if intent == Intent::Fill { self.field_for(node)? } else { node };
        if self.interrupt.as_ref().is_some_and(|dialog| !self.screen.is_under(node, dialog.node)) {
            return Err(self.blocked().into());
        }
        let row = self.describe(node);
        if row.state.disabled && intent != Intent::Gesture {
            return Err(unfit(
                "is disabled",
                "Do what enables it, or wait with state enabled",
                Some(node),
            ));
        }
        // A selector may name an icon inside a row, whose own place is then the one to touch.
        let own = self.screen.nodes[node].bounds.within(row.bounds);
        let mut area = if own.is_empty() { row.bounds } else { own };
        // An iOS switch's frame takes in its label, where a tap does nothing.
        if self.screen.nodes[node].class == "XCUIElementTypeSwitch" && area.width() > 100 {
            area.left = area.right - 62;
        }
        if area.is_empty() || !self.screen.nodes[node].visible {
            return Err(unfit("is off screen", "Swipe until it shows", Some(node)));
        }
        let keyboard = self.screen.keyboard.filter(|_| !self.is_key(node));
        let clear_of_keyboard =
            || places(area).filter(|&point| !keyboard.is_some_and(|keys| keys.contains(point)));
        let Some(first) = clear_of_keyboard().next() else {
            return Err(Miss {
                under_keyboard: true,
                ..unfit("is under the keyboard", "Press the key hide_keyboard first", Some(node))
            });
        };
        let rivals: Vec<&Row> = self.rivals(&row, area).collect();
        if let Some(point) = clear_of_keyboard()
            .find(|&point| !rivals.iter().any(|rival| rival.bounds.contains(point)))
        {
            return Ok(Aim { point, node: Some(node) });
        }
        // A control of about the same size is the one that handles the touch for this one.
        let is_cover = |rival: &&&Row| {
            rival.node >= self.screen.nodes[row.node].end
                && rival.bounds.area() > row.bounds.area() * 4
                && rival.bounds.contains(first)
        };
        match rivals
            .iter()
            .find(is_cover)
            .filter(|_| row.kind.is_control() && intent != Intent::Gesture)
        {
            Some(cover) => Err(unfit(
                "is covered by another control",
                "Close that, scroll, or give x,y",
                Some(cover.node),
            )),
            None => Ok(Aim { point: first, node: Some(node) }),
        }
    }

    /// The refusal of input that an interrupt would swallow.
    pub fn blocked(&self) -> Error {
        let kind = self
            .interrupt
            .as_ref()
            .map_or_else(String::new, |dialog| format!(" ({})", dialog.kind));
        Error::new(Code::Precondition, format!("Blocked by an interrupt{kind}"))
            .next("Answer it with ui.dismiss")
    }

    /// The smallest row at a place.
    pub fn row_at(&self, point: Point) -> Option<usize> {
        let there = (0..self.rows.len()).rev().filter(|&row| self.rows[row].bounds.contains(point));
        there.min_by_key(|&row| self.rows[row].bounds.area())
    }

    /// Other controls that could take a touch meant for `row`.
    fn rivals<'a>(&'a self, row: &'a Row, area: Rect) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(move |other| {
            let is_background = other.node < row.node && area.within(other.bounds) == area;
            other.kind.is_control()
                && !self.screen.is_under(row.node, other.node)
                && !is_background
                && !other.bounds.within(area).is_empty()
                && self
                    .interrupt
                    .as_ref()
                    .is_none_or(|dialog| self.screen.is_under(other.node, dialog.node))
        })
    }

    fn is_key(&self, node: NodeId) -> bool {
        let nodes = &self.screen.nodes;
        nodes[node].package.contains("inputmethod")
            || self.screen.ancestors(node).any(|id| nodes[id].simple_class() == "Keyboard")
    }

    fn aim_at_point(&self, point: Point, intent: Intent) -> Result<Aim, Miss> {
        if let Some(dialog) = &self.interrupt
            && !self.screen.nodes[dialog.node].bounds.contains(point)
        {
            return Err(self.blocked().into());
        }
        let (width, height) = self.screen.size();
        if !(Rect { left: 0, top: 0, right: width, bottom: height }).contains(point) {
            return Err(unfit(
                "is off screen",
                &format!("Give a place within {width}x{height}"),
                None,
            ));
        }
        if intent != Intent::Fill {
            return Ok(Aim { point, node: None });
        }
        let field =
            self.rows.iter().rfind(|row| row.kind == Kind::Fill && row.bounds.contains(point));
        self.aim_at(field.ok_or_else(|| self.not_a_field())?.node, intent)
    }

    /// The field that `node` is, holds, or is the caption of.
    fn field_for(&self, node: NodeId) -> Result<NodeId, Miss> {
        let row = self.row_of(node).map(|index| (index, &self.rows[index]));
        let top = row.map_or(node, |(_, row)| row.node);
        if self.screen.nodes[top].editable {
            return Ok(top);
        }
        let inside: Vec<_> =
            self.rows[self.rows_under(top)].iter().filter(|row| row.kind == Kind::Fill).collect();
        if let [field] = inside[..] {
            return Ok(field.node);
        }
        let captioned =
            row.filter(|(_, row)| row.kind == Kind::Text).and_then(|(index, caption)| {
                let field = self.rows.get(index + 1).filter(|next| next.kind == Kind::Fill)?;
                let reach = caption.bounds.height().max(field.bounds.height());
                let is_beside = field.bounds.bottom > caption.bounds.top
                    && field.bounds.top - caption.bounds.bottom <= reach;
                is_beside.then_some(field.node)
            });
        captioned.ok_or_else(|| self.not_a_field())
    }

    fn not_a_field(&self) -> Miss {
        let fields = self.rows.iter().filter(|row| row.kind == Kind::Fill).map(|row| row.node);
        Miss {
            candidates: fields.collect(),
            ..unfit("is not a text field", "Name a fill row", None)
        }
    }

    fn not_found(&self, target: &Target) -> Result<Miss, Error> {
        if self.interrupt.is_some() {
            return Ok(self.blocked().into());
        }
        if let (Some(&node), None) = (self.hidden(target)?.first(), target.nth) {
            return Ok(unfit("is off screen", "Swipe until it shows", Some(node)));
        }
        let error = Error::new(Code::NotFound, format!("Nothing matches {target}"))
            .next("Pick a row, or swipe until it shows");
        Ok(Miss { candidates: self.look_alikes(target), ..error.into() })
    }
}

/// Places to try within an area, from the centre outward.
fn places(area: Rect) -> impl Iterator<Item = Point> {
    const TWENTIETHS: [i32; 7] = [10, 6, 14, 3, 17, 1, 19];
    TWENTIETHS.into_iter().flat_map(move |down| {
        TWENTIETHS.map(|across| Point {
            x: area.left + area.width() * across / 20,
            y: area.top + area.height() * down / 20,
        })
    })
}
