//! Turns edits of the view into the file's new bytes.

use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
};

use mobiloop_outcome::{Error, Result};
use mobiloop_policy::redact::{Kind, MARKER_PREFIX, Syntax};

use super::{Source, StandIn, UNREADABLE, secrets_in};

/// How much of a line, before a marker, tells it from other markers.
const LABEL_BYTES: usize = 120;

pub struct Edit {
    /// In the view.
    pub range: Range<usize>,
    pub text: String,
    /// The text's line ends are meant; otherwise they follow the file's.
    pub is_literal: bool,
}

/// The new bytes, and where each masked value lies in them.
#[derive(Default)]
struct Draft<'a> {
    bytes: Vec<u8>,
    masked: Vec<(Range<usize>, &'a StandIn)>,
}

impl Source {
    /// The bytes to store after `edits`, which are in order and do not overlap. `syntax` is that of
    /// the file they go to.
    pub fn rewritten(&self, edits: &[Edit], syntax: Option<Syntax>) -> Result<Vec<u8>> {
        let mut draft = Draft::default();
        let prefers_crlf = self.is_crlf(&(0..self.view.len())).unwrap_or(false);
        let mut done = 0;
        for edit in edits {
            let (range, text) = self.changed_lines(edit);
            self.keep(done..range.start, &mut draft)?;
            let is_crlf = !edit.is_literal && self.is_crlf(&range).unwrap_or(prefers_crlf);
            let text = if is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
            self.replace(&range, &text, &mut draft)?;
            done = range.end;
        }
        self.keep(done..self.view.len(), &mut draft)?;
        self.check_still_masked(&draft, syntax)?;
        Ok(self.text.encoding.encode(&draft.bytes))
    }

    /// An edit without the lines at either end that it repeats, which thus keep their bytes.
    fn changed_lines<'a>(&self, edit: &'a Edit) -> (Range<usize>, &'a str) {
        let (old, new) = (&self.view[edit.range.clone()], edit.text.as_str());
        if edit.is_literal {
            return (edit.range.clone(), new);
        }
        let lines = |text: &'a str| text.split_inclusive('\n');
        let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
        let head: usize = old.split_inclusive('\n').zip(lines(new)).map_while(same).sum();
        let ends = old[head..].split_inclusive('\n').rev().zip(lines(&new[head..]).rev());
        let tail: usize = ends.map_while(same).sum();
        (edit.range.start + head..edit.range.end - tail, &new[head..new.len() - tail])
    }

    fn within(&self, view: &Range<usize>) -> &[StandIn] {
        let first = self.stand_ins.partition_point(|stand_in| stand_in.view.end <= view.start);
        let end = self.stand_ins.partition_point(|stand_in| stand_in.view.start < view.end);
        &self.stand_ins[first..end.max(first)]
    }

    /// Whether most line ends in a part are CRLF; `None` if it has none.
    fn is_crlf(&self, view: &Range<usize>) -> Option<bool> {
        let all = memchr::memchr_iter(b'\n', self.view[view.clone()].as_bytes()).count();
        let crlf = self.within(view).iter().filter(|stand_in| stand_in.shown == "\n").count();
        (all > 0).then_some(crlf * 2 > all)
    }

    fn raw_offset(&self, at: usize) -> Result<usize> {
        let before = self.stand_ins.partition_point(|stand_in| stand_in.view.start < at);
        match self.stand_ins[..before].last() {
            None => Ok(at),
            Some(last) if last.view.end <= at => Ok(last.raw.end + (at - last.view.end)),
            Some(last) => Err(Error::invalid(format!("The edit cuts {} in two", last.shown))
                .next("Include the whole marker, or none of it.")),
        }
    }

    fn keep<'a>(&'a self, view: Range<usize>, draft: &mut Draft<'a>) -> Result<()> {
        let raw = self.raw_offset(view.start)?..self.raw_offset(view.end)?;
        for stand_in in self.within(&view).iter().filter(|stand_in| stand_in.is_secret()) {
            let start = draft.bytes.len() + (stand_in.raw.start - raw.start);
            draft.masked.push((start..start + stand_in.raw.len(), stand_in));
        }
        draft.bytes.extend_from_slice(&self.text.bytes[raw]);
        Ok(())
    }

    /// Writes `text`, with each marker in it turned back into what it stood for in `view`.
    fn replace<'a>(&'a self, view: &Range<usize>, text: &str, draft: &mut Draft<'a>) -> Result<()> {
        let old = &self.view[view.clone()];
        let mut by_marker: HashMap<_, Vec<_>> = HashMap::new();
        let mut by_label: HashMap<_, VecDeque<_>> = HashMap::new();
        for stand_in in self.within(view).iter().filter(|stand_in| stand_in.shown != "\n") {
            by_marker.entry(stand_in.shown).or_default().push(stand_in);
            let label = label(old, stand_in.view.start - view.start);
            by_label.entry((stand_in.shown, label)).or_default().push_back(stand_in);
        }
        let value = |stand_in: &StandIn| &self.text.bytes[stand_in.raw.clone()];
        let sole: HashMap<_, _> = (by_marker.iter())
            .map(|(marker, all)| {
                (*marker, all.iter().all(|one| value(one) == value(all[0])).then_some(all[0]))
            })
            .collect();

        let (mut done, mut drawn_from) = (0, Vec::new());
        for (at, marker) in markers(text) {
            let original = match sole.get(marker) {
                Some(Some(only)) => *only,
                Some(None) => {
                    let key = (marker, label(text, at));
                    drawn_from.push(key);
                    by_label
                        .get_mut(&key)
                        .and_then(VecDeque::pop_front)
                        .ok_or_else(|| unclear(marker))?
                }
                None if marker == UNREADABLE || old.contains(marker) => continue,
                None => {
                    return Err(Error::refused(format!("The new text holds {marker}, which is a mask, not a value"))
                        .next("Leave masked values out of the edit, or keep each in the text that it replaces."));
                }
            };
            draft.bytes.extend_from_slice(&text.as_bytes()[done..at]);
            if original.is_secret() {
                draft
                    .masked
                    .push((draft.bytes.len()..draft.bytes.len() + original.raw.len(), original));
            }
            draft.bytes.extend_from_slice(value(original));
            done = at + marker.len();
        }
        draft.bytes.extend_from_slice(&text.as_bytes()[done..]);
        // Of several lines that look alike some were dropped, and nothing says which.
        match drawn_from.iter().find(|key| !by_label[*key].is_empty()) {
            Some((marker, _)) => Err(unclear(marker)),
            None => Ok(()),
        }
    }

    /// Renaming `password` to `p` would otherwise let the next read show its value.
    fn check_still_masked(&self, draft: &Draft, syntax: Option<Syntax>) -> Result<()> {
        if draft.masked.is_empty() {
            return Ok(());
        }
        let secrets = secrets_in(&draft.bytes, syntax);
        let is_covered = |range: &Range<usize>| {
            let next = secrets.partition_point(|secret| secret.range.end < range.end);
            secrets.get(next).is_some_and(|secret| secret.range.start <= range.start)
        };
        match draft.masked.iter().find(|(range, _)| !is_covered(range)) {
            None => Ok(()),
            Some((_, stand_in)) => Err(Error::refused(format!(
                "The change would unmask the value on line {}",
                self.line_of(stand_in.view.start)
            ))
            .next("Keep the name and quotes around it, remove the value, or ask the user to make this change.")),
        }
    }
}

impl StandIn {
    fn is_secret(&self) -> bool {
        self.shown.starts_with(MARKER_PREFIX)
    }
}

fn markers(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    text.match_indices(['[', '\u{fffd}']).filter_map(|(at, _)| {
        let mut known = Kind::ALL.iter().map(|kind| kind.marker()).chain([UNREADABLE]);
        Some((at, known.find(|marker| text[at..].starts_with(marker))?))
    })
}

/// What stands before `at` on its line.
fn label(text: &str, at: usize) -> &str {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(LABEL_BYTES))..at];
    before.rsplit('\n').next().unwrap_or_default().trim()
}

fn unclear(marker: &str) -> Error {
    Error::refused(format!(
        "Several different values show as {marker} here, and the edit does not say which goes where"
    ))
    .next("Change one such line at a time.")
}
