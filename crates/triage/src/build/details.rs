//! An error's message and place, where a tool prints them on the lines below it.

use crate::Diagnostic;
use crate::frame::Frame;
use crate::text::{clip, contains_any, plain_path, regex, starts_with_any};

pub const MESSAGE_BYTES: usize = 200;

/// Fills in what `found` lacks from a later line. Returns whether it still lacks something.
pub fn complete(found: &mut Diagnostic, line: &str) -> bool {
    let line = line.trim();
    let frame = Frame::parse(line);
    if found.line.is_none() {
        let own = frame.as_ref().filter(|frame| frame.has_source() && !frame.is_library());
        if let Some(frame) = own {
            (found.file, found.line) = (Some(frame.path()), frame.line);
        } else if let Some(place) = place(line) {
            (found.file, found.line) =
                (Some(plain_path(&place["file"])), place["line"].parse().ok());
        } else if found.file.is_some()
            && let Some(marked) = regex!(r"^> *([0-9]+) \|").captures(line)
        {
            found.line = marked[1].parse().ok();
        }
    }
    let is_heading = starts_with_any(line, &["The following ", "══", "> "]) || frame.is_some();
    let is_comparison = starts_with_any(line, &["Expected", "Received", "Actual: ", "symbol: "]);
    if !is_heading && (found.message.is_empty() || is_comparison) {
        found.message = clip(&format!("{} {line}", found.message), MESSAGE_BYTES);
    }
    found.line.is_none() || found.message.is_empty()
}

/// A line that is a place, or ends in one as Gradle's short form of a failed test does.
fn place(line: &str) -> Option<regex::Captures<'_>> {
    if !line.ends_with(|c: char| c.is_ascii_digit())
        || contains_any(line, &["node_modules/", "node_modules\\"])
    {
        return None;
    }
    regex!(r"(?:^❯ (?:[^ ]+ )?|[a-z] at |^)(?<file>/[^:]+\.[a-z]+|[^ :/][^ :]*\.[a-z]+):(?<line>[0-9]+)(?::[0-9]+)?$").captures(line)
}

/// A path without what a tool or a shell put before it on the line.
pub fn bare_path(printed: &str) -> String {
    let lead = regex!(
        r"^(?:.*(?: : |\(Xcode\): |ERROR: ?|[Ee]rror: |C/C\+\+: |\.\.\. +|\] )|[ \t>❌]+|error )"
    );
    let path = lead.find(printed).map_or(printed, |lead| &printed[lead.end()..]);
    // The Android plugin names a resource by its source set: `com.app-main-5:/layout/a.xml`.
    match regex!(r"^[^ /]+-[0-9]+:/(.+)").captures(path) {
        Some(resource) => format!("res/{}", &resource[1]),
        None => plain_path(&path[..path.floor_char_boundary(400)]),
    }
}

/// Whether a file belongs to a build tool, which fails in its own scripts when something else is wrong.
pub fn is_toolchain(path: &str) -> bool {
    contains_any(path, &["/share/cmake-", "/build/cmake/android", "/Target Support Files/"])
        || path.ends_with(".xcconfig")
}
