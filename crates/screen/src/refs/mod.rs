//! Numbers that follow rows from one read of a screen to the next.
//!
//! A row keeps its number only while it is certainly the same thing. In doubt it gets a new one,
//! and the old number is refused for ever.

mod lists;
mod marks;
mod pairing;

use std::collections::HashMap;
use std::fmt;

use mobiloop_outcome::{Code, Error, Result};

use crate::{Kind, NodeId, View};
use marks::Marks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref(pub u64);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

/// A view with a ref for each row.
#[derive(Clone, Debug)]
pub struct Numbered {
    pub view: View,
    /// In the order of [`View::rows`].
    pub refs: Vec<Ref>,
    rows_by_ref: HashMap<Ref, usize>,
    marks: Marks,
}

/// How a screen differs from an earlier one. `added` and `changed` index its rows, `removed` the earlier one's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub added: Vec<usize>,
    pub changed: Vec<usize>,
    pub removed: Vec<usize>,
    /// Rows that read the same and are somewhere else.
    pub moved: usize,
    /// So little is left that the rows are shorter than the differences.
    pub is_new_screen: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        !self.is_new_screen
            && self.added.is_empty()
            && self.changed.is_empty()
            && self.removed.is_empty()
    }
}

impl Numbered {
    /// `unused` must never give a number twice.
    pub fn new(view: View, earlier: Option<&Self>, mut unused: impl FnMut() -> Ref) -> Self {
        let mut marks = Marks::new(&view);
        let mut kept = vec![None; view.rows.len()];
        if let Some(earlier) = earlier {
            marks.remember_repeats(&earlier.marks);
            for (old, new) in pairing::pair((&earlier.view, &earlier.marks), (&view, &marks)) {
                kept[new] = Some(earlier.refs[old]);
            }
        }
        let refs: Vec<Ref> =
            kept.into_iter().map(|number| number.unwrap_or_else(&mut unused)).collect();
        let rows_by_ref = refs.iter().enumerate().map(|(row, &number)| (number, row)).collect();
        Self { view, refs, rows_by_ref, marks }
    }

    pub fn row(&self, number: Ref) -> Option<usize> {
        self.rows_by_ref.get(&number).copied()
    }

    pub fn ref_of(&self, node: NodeId) -> Option<Ref> {
        self.view.row_of(node).map(|row| self.refs[row])
    }

    /// The node on this fresh read that `number` stood for on `seen`, the last read shown to the caller.
    /// Refused if it is gone, or if it or its surroundings say something that the caller has not seen.
    pub fn follow(&self, number: Ref, seen: Option<&Self>) -> Result<NodeId> {
        let stale = |why: &str| {
            Error::new(Code::Precondition, format!("{number} is stale: {why}"))
                .next("Pick from the current rows")
        };
        let Some((seen, old)) = seen.and_then(|seen| Some((seen, seen.row(number)?))) else {
            return Err(stale("it is not on the screen that you last saw"));
        };
        let new = self.row(number).ok_or_else(|| stale("its row is gone"))?;
        let reads_the_same =
            |old: usize, new: usize| seen.marks.rows[old].gist == self.marks.rows[new].gist;
        if !reads_the_same(old, new) {
            return Err(stale("its text changed"));
        }
        // A field's placeholder comes and goes with its text.
        let stands = |old: usize, new: usize| {
            reads_the_same(old, new) || self.view.rows[new].kind == Kind::Fill
        };
        let new_of = |old: usize| self.row(seen.refs[old]).filter(|&new| stands(old, new));
        let old_of = |new: usize| seen.row(self.refs[new]).filter(|&old| stands(old, new));
        if pairing::is_replaced((&seen.marks, old), (&self.marks, new), new_of, old_of) {
            return Err(stale("the text around it changed"));
        }
        Ok(self.view.rows[new].node)
    }

    pub fn changes_since(&self, earlier: &Self) -> Changes {
        let mut changes = Changes::default();
        for (index, row) in self.view.rows.iter().enumerate() {
            match earlier.row(self.refs[index]).map(|old| &earlier.view.rows[old]) {
                None => changes.added.push(index),
                Some(old) if !old.reads_like(row) => changes.changed.push(index),
                Some(old) => changes.moved += usize::from(old.bounds != row.bounds),
            }
        }
        changes.removed =
            (0..earlier.refs.len()).filter(|&old| self.row(earlier.refs[old]).is_none()).collect();
        let kept = self.refs.len() - changes.added.len();
        changes.is_new_screen =
            self.view.app() != earlier.view.app() || changes.removed.len() > kept;
        changes
    }
}
