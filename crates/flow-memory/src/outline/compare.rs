//! How alike two screens are.
//!
//! Phrases decide, not layout: two dialogs differ in nothing else. A phrase that gave way to
//! another counts heavily against a match; one that was only added, such as an error message or a
//! new item, counts little.

use std::collections::HashSet;

use super::phrases::is_ordinal;
use super::{Outline, Set};

const REPLACED: f64 = 2.0;
const ADDED: f64 = 0.5;
/// Of the weight of records that are new, where the same list stands under the same title or tab.
const TURNED_OVER: f64 = 0.2;
/// What is left of the score under another title or tab: less than any sensible minimum.
const ELSEWHERE: f64 = 0.5;
/// The most that the layout can take from the score.
const LAYOUT_SHARE: f64 = 0.25;
/// Enough to order captures of one screen by what is typed in it, and no more.
const STATE_SHARE: f64 = 0.04;

/// The weight of one side's phrases, by whether the other side has them.
#[derive(Default)]
struct Tally {
    shared: f64,
    own: f64,
    own_records: f64,
}

impl Outline {
    /// From 0 to 1, and the same both ways round.
    pub fn similarity(&self, other: &Self) -> f64 {
        let is_other_app = self.app != other.app && !self.app.is_empty() && !other.app.is_empty();
        if is_other_app || self.interrupt != other.interrupt {
            return 0.0;
        }
        let (ours, theirs) = (self.tally(other), other.tally(self));
        let (title, tab) = (self.title_agrees(other), self.tab_agrees(other));
        let is_same_list = dice(&self.record_layout, &other.record_layout) > 0.7
            && (!self.records.is_disjoint(&other.records)
                || self
                    .record_layout
                    .intersection(&other.record_layout)
                    .any(|name| name.starts_with('@')));
        let is_named_alike = title == Some(true) || tab == Some(true);
        let turnover = if is_same_list && is_named_alike { TURNED_OVER } else { 1.0 };
        let [a, b] = [&ours, &theirs].map(|side| side.own + side.own_records * turnover);

        // The layout also counts as one phrase, so that screens with no text can match.
        let layout = dice(&self.layout, &other.layout);
        let shared = ours.shared.midpoint(theirs.shared) + layout;
        let against = REPLACED * a.min(b) + ADDED * (a - b).abs() + (1.0 - layout);
        let state = dice(&self.inputs, &other.inputs).midpoint(dice(&self.numbers, &other.numbers));
        let is_elsewhere = title == Some(false) || tab == Some(false) || self.is_other_step(other);
        shared / (shared + against)
            * (1.0 - LAYOUT_SHARE * (1.0 - layout))
            * (1.0 - STATE_SHARE * (1.0 - state))
            * if is_elsewhere { ELSEWHERE } else { 1.0 }
    }

    /// Each part with the weight of one phrase and the most that all of them weigh.
    fn parts(&self) -> [(&Set, f64, f64); 6] {
        [
            (&self.title, 2.0, 2.0),
            (&self.prose, 2.0, f64::MAX),
            (&self.controls, 0.75, f64::MAX),
            (&self.bars, 0.5, 1.0),
            (&self.entries, 0.75, 5.0),
            (&self.records, 0.5, 2.0),
        ]
    }

    /// A phrase is shared whatever part it plays on the other side: a list of one item is no list.
    fn tally(&self, other: &Self) -> Tally {
        let theirs: HashSet<&String> =
            other.parts().into_iter().flat_map(|(part, ..)| part).collect();
        let mut tally = Tally::default();
        for (part, each, most) in self.parts().into_iter().filter(|(part, ..)| !part.is_empty()) {
            let weight = each.min(most / part.len() as f64);
            let shared = part.iter().filter(|phrase| theirs.contains(phrase)).count();
            let own = if std::ptr::eq(part, &self.records) {
                &mut tally.own_records
            } else {
                &mut tally.own
            };
            *own += weight * (part.len() - shared) as f64;
            tally.shared += weight * shared as f64;
        }
        tally
    }

    /// Unknown where a screen has none, or where a banner or scrolling put another text on top.
    fn title_agrees(&self, other: &Self) -> Option<bool> {
        let is_shared =
            |phrase: &String| phrase.contains(char::is_alphabetic) && other.title.contains(phrase);
        if self.title.iter().any(is_shared) {
            return Some(true);
        }
        let is_gone =
            |title: &Set, from: &Self| !title.is_empty() && title.is_disjoint(&from.prose);
        (is_gone(&self.title, other) && is_gone(&other.title, self)).then_some(false)
    }

    fn tab_agrees(&self, other: &Self) -> Option<bool> {
        let (ours, theirs) = (&self.selected, &other.selected);
        (!ours.is_empty() && !theirs.is_empty())
            .then(|| ours.is_subset(theirs) || theirs.is_subset(ours))
    }

    /// "step 1 of 3" against "step 2 of 3".
    fn is_other_step(&self, other: &Self) -> bool {
        let steps = |outline: &Self| -> Set {
            let counted =
                |phrase: &&String| is_ordinal(phrase) && phrase.split([' ', '/']).count() > 2;
            outline.title.iter().chain(&outline.prose).filter(counted).cloned().collect()
        };
        let (ours, theirs) = (steps(self), steps(other));
        !ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(&theirs)
    }
}

fn dice(a: &Set, b: &Set) -> f64 {
    match a.len() + b.len() {
        0 => 1.0,
        total => (2 * a.intersection(b).count()) as f64 / total as f64,
    }
}
