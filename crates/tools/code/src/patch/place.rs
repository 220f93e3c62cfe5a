//! Finds where each hunk belongs.

use memchr::memmem;
use mobiloop_outcome::{Code, Error, Result};

use super::hunk::{Hunk, Line, Role};
use crate::source::Edit;

/// The view as lines. `padded` has a line break before the first line and after the last, so that
/// a search for `\n` and a block finds whole lines only.
struct Lines {
    padded: String,
    /// Where each line starts in the view, and where one more would.
    starts: Vec<usize>,
}

/// The edits that the hunks make, in order, and how many hunks lay away from their stated line.
pub fn edits(view: &str, hunks: &[Hunk]) -> Result<(Vec<Edit>, usize)> {
    let is_unended = !view.is_empty() && !view.ends_with('\n');
    let padded = format!("\n{view}{}", if is_unended { "\n" } else { "" });
    let lines = Lines { starts: memchr::memchr_iter(b'\n', padded.as_bytes()).collect(), padded };

    let (mut edits, mut moved) = (Vec::new(), 0);
    let (mut previous, mut drift) = (0..0, 0);
    for (number, hunk) in hunks.iter().enumerate() {
        let old: Vec<_> = hunk.lines.iter().filter(|line| line.role != Role::Added).collect();
        let stated = hunk.start.map(|start| start.saturating_sub(usize::from(!old.is_empty())));
        let hint = stated.map(|stated| stated.saturating_add_signed(drift));
        // Hunks come in order, unless one says that it lies above the last and does.
        let is_above = |hint: &usize| {
            hint.saturating_add(old.len()) <= previous.start && lines.differs(&old, *hint).is_none()
        };
        let floor = hint.filter(is_above).unwrap_or(previous.end);
        let first = lines
            .find(&old, hint, floor)
            .map_err(|error| error.within(format_args!("hunk {}", number + 1)))?;
        if let Some(stated) = stated {
            drift = first.cast_signed().wrapping_sub(stated.cast_signed());
            moved += usize::from(drift != 0);
        }
        previous = first..first + old.len();
        edits.extend(lines.changes(hunk, first, view));
    }
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    if edits.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
        return Err(Error::invalid("two hunks change the same lines"));
    }
    Ok((edits, moved))
}

impl Lines {
    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn text(&self, index: usize) -> Option<&str> {
        Some(&self.padded[self.starts.get(index)? + 1..*self.starts.get(index + 1)?])
    }

    /// The index of the line where `old` starts: nearest to `hint`, and after `floor` if it can be.
    fn find(&self, old: &[&Line], hint: Option<usize>, floor: usize) -> Result<usize> {
        if old.is_empty() {
            let place =
                hint.or((self.count() == 0).then_some(0)).filter(|hint| *hint <= self.count());
            return place.ok_or_else(|| {
                Error::invalid("it has no context, and no line number in the file")
            });
        }
        let block: String = old.iter().flat_map(|line| ["\n", line.text]).chain(["\n"]).collect();
        let found = match hint {
            Some(hint) => {
                let hint = hint.min(self.count());
                self.nearest(&block, hint.max(floor), floor)
                    .or_else(|| self.nearest(&block, hint, 0))
            }
            None => self
                .only(&block, floor)?
                .map_or_else(|| self.only(&block, 0), |found| Ok(Some(found)))?,
        };
        found
            .map(|offset| self.starts.partition_point(|start| *start < offset))
            .ok_or_else(|| self.mismatch(old, hint))
    }

    /// Looks back as far as `floor`, then ahead no farther than what it found behind.
    fn nearest(&self, block: &str, hint: usize, floor: usize) -> Option<usize> {
        let (text, from, low) = (self.padded.as_bytes(), self.starts[hint], self.starts[floor]);
        let up_to = |end: usize| text.len().min(end + block.len());
        let behind = memmem::rfind(&text[low..up_to(from)], block.as_bytes()).map(|at| low + at);
        let reach = behind.map_or(text.len(), |behind| up_to(from + (from - behind)));
        memmem::find(&text[from..reach], block.as_bytes()).map(|at| from + at).or(behind)
    }

    fn only(&self, block: &str, floor: usize) -> Result<Option<usize>> {
        let find = |from: usize| {
            memmem::find(&self.padded.as_bytes()[from..], block.as_bytes()).map(|at| from + at)
        };
        match find(self.starts[floor]) {
            Some(first) if find(first + 1).is_some() => {
                Err(Error::new(Code::Ambiguous, "its lines occur more than once")
                    .next("Add context lines, or line numbers to its @@ header."))
            }
            first => Ok(first),
        }
    }

    fn differs(&self, old: &[&Line], first: usize) -> Option<usize> {
        (0..old.len()).find(|at| self.text(first + at) != Some(old[*at].text))
    }

    /// Names the first line that differs, counting from where the hunk's first line is.
    fn mismatch(&self, old: &[&Line], hint: Option<usize>) -> Error {
        let hint = hint.unwrap_or(0).min(self.count());
        let anchor = self.nearest(&format!("\n{}\n", old[0].text), hint, 0);
        let first =
            anchor.map_or(hint, |offset| self.starts.partition_point(|start| *start < offset));
        let differs = self.differs(old, first).unwrap_or(0);
        let short = |text: &str| format!("{:?}", &text[..text.floor_char_boundary(160)]);
        let found = self.text(first + differs).map_or("the end of the file".to_owned(), short);
        let message = format!(
            "it expects {} at line {}, but finds {found}",
            short(old[differs].text),
            first + differs + 1
        );
        Error::new(Code::Precondition, message)
            .next("Nothing was changed. Read the file again and rewrite the hunk.")
    }

    /// One edit for each run of removed and added lines, so that context keeps its bytes.
    fn changes(&self, hunk: &Hunk, mut line: usize, view: &str) -> Vec<Edit> {
        // Otherwise the hunk was written without a thought of line ends, and they follow the file's.
        let is_literal = view.is_empty() || hunk.lines.iter().any(|line| line.has_cr);
        let mut edits = Vec::new();
        for run in
            hunk.lines.chunk_by(|a, b| (a.role == Role::Context) == (b.role == Role::Context))
        {
            let first = line;
            line += run.iter().filter(|line| line.role != Role::Added).count();
            if run[0].role == Role::Context {
                continue;
            }
            let mut text = String::new();
            for added in run.iter().filter(|line| line.role == Role::Added) {
                text.push_str(added.text);
                text.push_str(if added.has_cr { "\r" } else { "" });
                text.push_str(if added.has_newline { "\n" } else { "" });
            }
            let range = self.starts[first].min(view.len())..self.starts[line].min(view.len());
            // The file has no final line break, and the hunk does not know it: keep it so.
            if self.starts[line] > view.len()
                && hunk.lines.iter().all(|line| line.has_newline)
                && text.pop().is_some()
                && range.is_empty()
            {
                text.insert(0, '\n');
            }
            edits.push(Edit { range, text, is_literal });
        }
        edits
    }
}
