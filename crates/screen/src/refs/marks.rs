//! What tells one row from another: its own words, and those of the list item that it is part of.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::lists::{Place, places, recycles};
use crate::{Kind, Row, View};

/// How many rows on either side count as a row's surroundings, and the most that an item has.
const REACH: usize = 12;
const MAX_REMEMBERED_REPEATS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Mark {
    /// Kind, class and id, with the app and the dialog that it is in.
    pub slot: u64,
    /// The slot and the labels.
    pub own: u64,
    /// The same, but for digits that tick by themselves.
    pub gist: u64,
    /// What tells it from others with the same `own`; 0 if nothing does.
    pub context: u64,
    /// The other rows of its item; 0 if there are none.
    pub item: u64,
    /// In a list whose views are reused for other content.
    pub is_recycled: bool,
    /// Its item touches an end of the list, and may go on beyond it.
    pub is_at_edge: bool,
    /// At an edge, and with less text than other items have.
    pub is_cut: bool,
    pub is_scrolled: bool,
    /// Most rows of its scrolling area have its slot.
    pub is_among_likes: bool,
    /// Which of [`Marks::groups`] it is in, and where.
    group: usize,
    place: usize,
}

impl Mark {
    /// The two have the same item, and one of them shows all of it.
    pub fn has_whole_item_of(&self, other: &Self) -> bool {
        self.item != 0 && self.item == other.item && !(self.is_at_edge && other.is_at_edge)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub rows: Vec<Mark>,
    /// The rows of each scrolling area, and those outside any.
    groups: Vec<Vec<usize>>,
    digests: Vec<u64>,
    /// Each `own` that was ever seen twice on one screen, such as a list's "Delete".
    repeats: HashSet<u64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Marks {
    pub fn new(view: &View) -> Self {
        let places = places(view);
        let mut marks = Self::default();
        let mut group_of = HashMap::new();
        let app = hash(view.app());
        let dialog = view
            .interrupt
            .as_ref()
            .map(|dialog| (dialog.node, hash((dialog.kind, dialog.title()))));
        for (index, row) in view.rows.iter().enumerate() {
            let list = places[row.node].list;
            let group = *group_of.entry(list).or_insert_with(|| {
                marks.groups.push(Vec::new());
                marks.groups.len() - 1
            });
            let dialog = dialog
                .filter(|&(node, _)| view.screen.is_under(row.node, node))
                .map(|(_, title)| title);
            let slot = hash((app, dialog, row.kind, &row.class, &row.id));
            let steady: Vec<_> = row.labels.iter().map(|label| without_ticks(label)).collect();
            marks.rows.push(Mark {
                slot,
                own: hash((slot, &row.labels)),
                gist: hash((slot, steady)),
                is_scrolled: list.is_some(),
                group,
                place: marks.groups[group].len(),
                ..Mark::default()
            });
            marks.groups[group].push(index);
        }
        let digest = |group: &Vec<usize>| {
            hash(group.iter().map(|&row| marks.rows[row].own).collect::<Vec<_>>())
        };
        marks.digests = marks.groups.iter().map(digest).collect();
        let mut seen = HashSet::new();
        marks.repeats =
            marks.rows.iter().map(|mark| mark.own).filter(|own| !seen.insert(*own)).collect();
        let mut likes: HashMap<(usize, u64), usize> = HashMap::new();
        marks.rows.iter().for_each(|mark| *likes.entry((mark.group, mark.slot)).or_default() += 1);
        for mark in &mut marks.rows {
            let (likes, all) = (likes[&(mark.group, mark.slot)], marks.groups[mark.group].len());
            mark.is_among_likes = likes > 1 && likes * 3 > all * 2;
        }
        marks.add_contexts(view, &places);
        marks
    }

    pub fn remember_repeats(&mut self, earlier: &Self) {
        if earlier.repeats.len() <= MAX_REMEMBERED_REPEATS {
            self.repeats.extend(&earlier.repeats);
        }
    }

    pub fn is_repeated(&self, row: usize) -> bool {
        self.repeats.contains(&self.rows[row].own)
    }

    /// Whether the row's identity already includes all that it depends on.
    pub fn is_anchored(&self, row: usize) -> bool {
        self.rows[row].is_recycled || self.is_repeated(row)
    }

    /// Changes whenever a row of the same scrolling area does.
    pub fn digest(&self, row: usize) -> u64 {
        self.digests[self.rows[row].group]
    }

    /// The nearest rows before and after, in the same scrolling area.
    pub fn sides(&self, row: usize) -> [&[usize]; 2] {
        let Mark { group, place, .. } = self.rows[row];
        let (before, after) = (&self.groups[group][..place], &self.groups[group][place + 1..]);
        [&before[before.len().saturating_sub(REACH)..], &after[..after.len().min(REACH)]]
    }

    fn add_contexts(&mut self, view: &View, places: &[Place]) {
        let item_of = |row: &Row| {
            let item = places[row.node].item?;
            Some((item, view.rows_under(item))).filter(|(_, rows)| rows.len() <= REACH)
        };
        let words =
            |rows: Range<usize>| view.rows[rows].iter().map(|row| row.labels.len()).sum::<usize>();
        let mut fullest = vec![0; self.groups.len()];
        for (row, mark) in view.rows.iter().zip(&self.rows) {
            fullest[mark.group] =
                fullest[mark.group].max(item_of(row).map_or(0, |(_, rows)| words(rows)));
        }
        for (index, row) in view.rows.iter().enumerate() {
            let item = item_of(row);
            let mates = item.clone().map_or(0..0, |(_, rows)| rows).filter(|&mate| mate != index);
            let has_twin = mates.clone().any(|mate| self.rows[mate].own == self.rows[index].own);
            let item_words = self.said_by(view, index, mates);
            let needs_more = item_words == 0 || has_twin;
            let context =
                if needs_more { self.neighbours(view, index, item_words) } else { item_words };
            let list = places[row.node].list.map(|list| &view.screen.nodes[list]);
            let mark = &mut self.rows[index];
            (mark.item, mark.context) = (item_words, context);
            if let (Some(list), Some((item, rows))) = (list, item) {
                let (inner, outer) = (view.screen.nodes[item].bounds, list.bounds);
                let is_sideways = inner.top <= outer.top && inner.bottom >= outer.bottom;
                let at_edge = if is_sideways {
                    inner.left <= outer.left || inner.right >= outer.right
                } else {
                    inner.top <= outer.top || inner.bottom >= outer.bottom
                };
                mark.is_at_edge = at_edge;
                mark.is_cut = at_edge && words(rows) < fullest[mark.group];
                mark.is_recycled = recycles(list);
            }
        }
    }

    /// For a row with no item of its own: a unique row on its line, or else all up to its next twins.
    fn neighbours(&self, view: &View, index: usize, item_words: u64) -> u64 {
        let [before, after] = self.sides(index);
        let here = view.rows[index].bounds;
        let on_line = |other: &usize| {
            let there = view.rows[*other].bounds;
            (here.top..here.bottom).contains(&there.center().y)
                || (there.top..there.bottom).contains(&here.center().y)
        };
        let is_other = |other: &usize| self.rows[*other].own != self.rows[index].own;
        let line: Vec<usize> = before.iter().chain(after).copied().filter(on_line).collect();
        let tells_apart =
            |&other: &usize| !self.is_repeated(other) && view.rows[other].kind != Kind::Scroll;
        if line.iter().all(is_other) && line.iter().any(tells_apart) {
            return hash((item_words, self.said_by(view, index, line.into_iter())));
        }
        let sides = (
            self.said_by(view, index, before.iter().rev().copied().take_while(is_other)),
            self.said_by(view, index, after.iter().copied().take_while(is_other)),
        );
        // With one side blank there is no telling whose caption the other side is.
        if sides.0 == 0 || sides.1 == 0 { 0 } else { hash((item_words, sides)) }
    }

    fn said_by(&self, view: &View, index: usize, others: impl Iterator<Item = usize>) -> u64 {
        let others = others.filter(|&other| self.rows[other].own != self.rows[index].own);
        let said: Vec<_> =
            others.map(|other| (self.rows[other].own, &view.rows[other].value)).collect();
        if said.is_empty() { 0 } else { hash(said) }
    }
}

/// Drops the digits of clocks, countdowns and percentages: `0:29`, `29 s`, `40%`.
fn without_ticks(label: &str) -> String {
    let mut steady = String::with_capacity(label.len());
    let mut rest = label;
    while let Some(at) = rest.find(|c: char| c.is_ascii_digit()) {
        let after = rest[at..].trim_start_matches(|c: char| c.is_ascii_digit());
        let unit =
            after.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let ticks = after.starts_with([':', '%'])
            || rest[..at].ends_with(':')
            || matches!(unit, "s" | "sec" | "second" | "seconds" | "秒" | "초");
        steady.push_str(&rest[..if ticks { at } else { rest.len() - after.len() }]);
        rest = after;
    }
    steady + rest
}
