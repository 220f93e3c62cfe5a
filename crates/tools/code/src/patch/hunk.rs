//! Reads one hunk, whether or not its header counts its lines rightly.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Context,
    Removed,
    Added,
}

pub struct Line<'a> {
    pub role: Role,
    /// Without its line end.
    pub text: &'a str,
    pub has_cr: bool,
    pub has_newline: bool,
}

pub struct Hunk<'a> {
    /// The first old line, from 1; for a hunk with no old lines, the one it follows.
    pub start: Option<usize>,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Hunk<'a> {
    /// Reads the hunk whose `@@` line is `lines[0]`, and says how many lines it took.
    ///
    /// In git's format only `diff --git` starts a file, so right counts settle what `---` is.
    pub fn read(lines: &[&'a str], is_git_format: bool) -> (Self, usize) {
        let mut ranges = lines[0].trim_start_matches('@').split_whitespace();
        let mut range = |sign| {
            let range = ranges.next()?.strip_prefix(sign)?;
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            start.parse::<usize>().ok().zip(count.parse::<usize>().ok())
        };
        let (old, new) = (range('-'), range('+'));
        let rest = &lines[1..];
        let counts = old.zip(new).map(|((_, old), (_, new))| (old, new));
        let length = counts
            .and_then(|counts| counted_length(rest, counts, is_git_format))
            .unwrap_or_else(|| apparent_length(rest));

        let mut body: Vec<Line> = Vec::new();
        for line in &rest[..length] {
            match (role(line), body.last_mut()) {
                (Some(role), _) => {
                    let (bare, has_cr) =
                        line.strip_suffix('\r').map_or((*line, false), |bare| (bare, true));
                    body.push(Line {
                        role,
                        text: bare.get(1..).unwrap_or_default(),
                        has_cr,
                        has_newline: true,
                    });
                }
                (None, Some(last)) => last.has_newline = false,
                (None, None) => {}
            }
        }
        (Self { start: old.map(|(start, _)| start), lines: body }, length + 1)
    }
}

/// Editors strip the space from an empty context line.
fn role(line: &str) -> Option<Role> {
    match line.as_bytes() {
        [] | [b'\r'] | [b' ', ..] => Some(Role::Context),
        [b'-', ..] => Some(Role::Removed),
        [b'+', ..] => Some(Role::Added),
        _ => None,
    }
}

fn is_no_newline_note(line: &str) -> bool {
    line.starts_with("\\ ")
}

pub fn starts_file(lines: &[&str]) -> bool {
    matches!(lines, [old, new, hunk, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@"))
}

/// The line that `git format-patch` puts above its version.
pub fn is_signature(lines: &[&str]) -> bool {
    matches!(lines, ["-- ", version, ..] if version.starts_with(|c: char| c.is_ascii_digit()))
}

/// The hunk's length by its header, if the lines bear that out.
fn counted_length(
    lines: &[&str],
    (mut old, mut new): (usize, usize),
    is_git_format: bool,
) -> Option<usize> {
    let mut length = 0;
    while old > 0 || new > 0 || lines.get(length).is_some_and(|line| is_no_newline_note(line)) {
        // Too high a count must not swallow the next file's header.
        let is_header = !is_git_format
            && starts_file(&lines[length..])
            && lines[length].contains('/')
            && lines[length + 1].contains('/');
        let line = lines.get(length).filter(|_| !is_header)?;
        if !is_no_newline_note(line) {
            let role = role(line)?;
            old = old.checked_sub(usize::from(role != Role::Added))?;
            new = new.checked_sub(usize::from(role != Role::Removed))?;
        }
        length += 1;
    }
    let rest = &lines[length..];
    rest[..apparent_length(rest)].iter().all(|line| line.trim().is_empty()).then_some(length)
}

/// As far as the lines look like a hunk's, without the empty ones at the end.
fn apparent_length(lines: &[&str]) -> usize {
    let is_inside = |&at: &usize| {
        let rest = &lines[at..];
        (role(rest[0]).is_some() || is_no_newline_note(rest[0]))
            && !starts_file(rest)
            && !is_signature(rest)
    };
    let end = (0..lines.len()).take_while(is_inside).count();
    lines[..end].iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)
}
