//! The selector language: `EditText[hint~=Email]:below(:text-is("Sign in"))`.

mod cursor;
mod eval;
mod parse;

use mobiloop_outcome::Result;
use regex::Regex;

use crate::{NodeId, Screen};
pub(crate) use parse::is_pseudo_class;

/// Alternatives, any of which may match.
#[derive(Clone, Debug)]
pub struct Selector(Vec<Vec<Part>>);

impl Selector {
    /// An error shows the selector with a caret under the fault.
    pub fn parse(source: &str) -> Result<Self> {
        parse::selector(source)
    }

    /// Matches in document order, or nearest first when the selector is spatial.
    /// Invisible nodes match too, unless the selector says `:visible`.
    pub fn find(&self, screen: &Screen) -> Result<Vec<NodeId>> {
        Ok(self.ranked(screen)?.into_iter().map(|(node, _)| node).collect())
    }

    /// Matches with their distance from the spatial anchors, which is 0 where there are none.
    pub(crate) fn ranked(&self, screen: &Screen) -> Result<Vec<(NodeId, u64)>> {
        let matches = eval::matches(self, screen)?.into_iter().enumerate();
        let mut ranked: Vec<_> =
            matches.filter_map(|(node, distance)| Some((node, distance?))).collect();
        ranked.sort_by_key(|&(_, distance)| distance);
        Ok(ranked)
    }
}

/// One condition. All the parts of an alternative must hold.
#[derive(Clone, Debug)]
enum Part {
    Class(String),
    Attribute(Attribute, Test),
    Flag(fn(&crate::Node) -> bool),
    Is(Selector),
    Not(Selector),
    In(Selector),
    Has(Selector),
    Placed(Placement, Selector),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Attribute {
    Text,
    Description,
    Hint,
    /// Any of the three above.
    Label,
    Id,
    Class,
    Package,
    Role,
    State,
}

#[derive(Clone, Debug)]
enum Test {
    Present,
    Compare(Comparison, String, Case),
    Matches(Regex),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comparison {
    Equals,
    Contains,
    StartsWith,
    EndsWith,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    /// Words fold, but an equal text in the very same case is preferred. Ids and packages do not fold.
    Default,
    Ignored,
    Exact,
}

#[derive(Clone, Copy, Debug)]
enum Placement {
    Above,
    Below,
    LeftOf,
    RightOf,
    Near(u64),
}
