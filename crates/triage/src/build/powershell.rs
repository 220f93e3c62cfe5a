//! Undoes what Windows PowerShell does to a program's error stream when it is redirected: it wraps
//! each line to the window, and puts a block about itself after the first.

use std::collections::VecDeque;

/// Lines held back, since the block that gives the width comes after the first wrapped line.
const HELD: usize = 48;
/// One less than the default window's width; used when the block itself is not wrapped.
const USUAL_WIDTH: usize = 119;
const JOINED_BYTES: usize = 8 * 1024;

#[derive(Default)]
pub struct Unwrapper {
    held: VecDeque<String>,
    /// Known once a block has been seen.
    width: Option<usize>,
    in_block: bool,
    joined: String,
    spare: String,
}

impl Unwrapper {
    pub fn push(&mut self, line: &str, visit: &mut impl FnMut(&str)) {
        if line.starts_with("    + CategoryInfo") {
            self.start_block(line);
        }
        self.in_block &= line.starts_with("  ");
        if self.in_block {
            return;
        }
        if self.held.len() == HELD {
            self.release(visit);
        }
        let mut copy = std::mem::take(&mut self.spare);
        copy.clear();
        copy.push_str(&line[..line.floor_char_boundary(JOINED_BYTES)]);
        self.held.push_back(copy);
    }

    pub fn finish(&mut self, visit: &mut impl FnMut(&str)) {
        while !self.held.is_empty() {
            self.release(visit);
        }
        visit(&std::mem::take(&mut self.joined));
    }

    /// Drops the lines that quote the command, which end in a row of tildes.
    fn start_block(&mut self, category_line: &str) {
        self.in_block = true;
        let is_wrapped = !category_line.trim_end().ends_with("RemoteException");
        let own = category_line.chars().count();
        self.width = Some(if is_wrapped { own } else { own.max(USUAL_WIDTH) });
        let recent = self.held.len().saturating_sub(10)..self.held.len();
        let is_quote = |at: &usize| self.held[*at].starts_with("+ ");
        if let Some(quote) = recent.into_iter().find(is_quote) {
            self.held.truncate(quote.saturating_sub(1));
            self.held.push_back(String::new());
        }
    }

    fn release(&mut self, visit: &mut impl FnMut(&str)) {
        let Some(line) = self.held.pop_front() else { return };
        let next = self.held.front().map_or("", String::as_str);
        let wraps = self.width.is_some_and(|width| is_wrapped(&line, next, width));
        if wraps && self.joined.len() < JOINED_BYTES {
            self.joined.push_str(&line);
        } else if self.joined.is_empty() {
            visit(&line);
        } else {
            self.joined.push_str(&line);
            visit(&self.joined);
            self.joined.clear();
        }
        self.spare = line;
    }
}

/// A line was wrapped if it fills the width, or ends where the next word would not have fitted.
fn is_wrapped(line: &str, next: &str, width: usize) -> bool {
    let length = line.chars().count();
    let next_word = next.split(' ').next().unwrap_or_default().chars().count();
    let starts_anew =
        crate::text::starts_with_any(next, &["e: ", "w: ", "* ", "> Task ", "FAILURE: ", "BUILD "]);
    let is_full = length == width
        || (length < width && line.ends_with(' ') && length + next_word + 1 >= width);
    is_full && !next.is_empty() && !starts_anew
}
