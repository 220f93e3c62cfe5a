//! A row as one line of text.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Kind, Row};

impl Row {
    /// The longest label that a listing shows whole.
    pub const BRIEF: usize = 80;

    /// The line that follows a row's ref, with each text cut at `width` characters.
    /// `mask` hides secrets, and sees each text before it is cut.
    pub fn line(&self, width: usize, mask: impl Fn(&str) -> Cow<'_, str>) -> String {
        let shown = |text: &str| quoted(&mask(text), width);
        let mut words: Vec<String> = self.kind.verb().map(str::to_owned).into_iter().collect();
        words.extend(self.labels.iter().map(|label| shown(label)));
        let is_nameless = self.labels.is_empty() && self.kind != Kind::Keyboard;
        // Most dumps give an empty field's hint as its text, so with no label this may be either.
        let value = (!self.value.is_empty()).then(|| match (self.state.password, is_nameless) {
            (true, _) => format!("({} chars)", self.value.chars().count()),
            (false, true) => shown(&self.value),
            (false, false) => format!("holds {}", shown(&self.value)),
        });
        words.extend(value);
        if !self.id.is_empty() && (is_nameless || self.kind == Kind::Fill) {
            let id = mask(&self.id);
            let is_plain =
                id.len() <= width && !id.contains(|c: char| c.is_whitespace() || c.is_control());
            words.push(format!("#{}", if is_plain { id.into_owned() } else { quoted(&id, width) }));
        } else if is_nameless && !matches!(self.kind, Kind::Scroll | Kind::Progress) {
            words.push(format!("at {}", self.bounds.center()));
        }
        let flags = self.flags();
        let mut line = words.join(" ");
        if !flags.is_empty() {
            let _ = write!(line, " [{}]", flags.join(" "));
        }
        if !self.error.is_empty() {
            let _ = write!(line, " error {}", shown(&self.error));
        }
        line
    }

    pub fn flags(&self) -> Vec<&'static str> {
        let state = self.state;
        let flags = [
            (state.disabled, "disabled"),
            (state.checked, "checked"),
            (self.kind == Kind::Check && !state.checked, "off"),
            (state.selected, "selected"),
            (state.focused, "focused"),
            (state.password, "password"),
        ];
        flags.into_iter().filter_map(|(set, flag)| set.then_some(flag)).collect()
    }
}

impl Kind {
    fn verb(self) -> Option<&'static str> {
        Some(match self {
            Self::Text => return None,
            Self::Tap => "tap",
            Self::Fill => "fill",
            Self::Check => "check",
            Self::Scroll => "scroll",
            Self::Progress => "progress",
            Self::Toast => "toast",
            Self::Keyboard => "keyboard",
        })
    }
}

/// An app's text on one line and in quotes that it cannot close, so that it cannot pose as a row.
pub fn quoted(text: &str, width: usize) -> String {
    let breaks_line = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let mut rest = text.chars().map(|c| if breaks_line(c) { ' ' } else { c });
    let mut kept: String = rest.by_ref().take(width).collect();
    if rest.next().is_some() {
        kept.push('…');
    }
    match (kept.contains('"'), kept.contains('»')) {
        (false, _) => format!("\"{kept}\""),
        (true, false) => format!("«{kept}»"),
        (true, true) => format!("\"{}\"", kept.replace('"', "”")),
    }
}
