//! What the tools answer: one shape in JSON for scripts, and rows in text for a model.

use std::borrow::Cow;
use std::fmt::Write;

use mobiloop_driver::DriverKind;
use mobiloop_driver::locate::ReadBack;
use mobiloop_policy::{Config, redact};
use mobiloop_screen::{InterruptKind, Kind, Numbered, Row, View, quoted};
use mobiloop_tool::no;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A listing ends at whichever comes first.
const MOST_ROWS: usize = 200;
const MOST_BYTES: usize = 9_000;
/// The longest text that `ui.find` shows whole.
const FULL: usize = 2_000;
const MOST_LABELS: usize = 12;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Report {
    /// The outcome in words: a line, or one for each step of a batch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub summary: Vec<String>,
    /// The input reached the device. That alone does not say that the app reacted.
    #[serde(skip_serializing_if = "no")]
    pub sent: bool,
    /// The expected result was seen.
    #[serde(skip_serializing_if = "no")]
    pub seen: bool,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub read_back: Option<ReadBack>,
    /// The app is older than the source, so what was seen does not verify the source.
    #[serde(skip_serializing_if = "no")]
    pub stale: bool,
    #[serde(skip_serializing_if = "no")]
    pub still_changing: bool,
    /// Time spent waiting for the screen, rather than working.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<DriverKind>,
    pub app: String,
    /// Width and height in tap space.
    pub size: [i32; 2],
    pub interrupt: Option<InterruptReport>,
    #[serde(skip_serializing_if = "no")]
    pub new_screen: bool,
    /// The whole screen, or the matches of `ui.find`. Otherwise the three lists below tell what changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<RowReport>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<RowReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<RowReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<RowReport>,
    /// Rows that read the same and are somewhere else.
    #[serde(skip_serializing_if = "no")]
    pub moved: bool,
    /// Rows left out for length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<usize>,
    #[serde(skip_serializing_if = "no")]
    pub simulated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct InterruptReport {
    pub kind: InterruptKind,
    pub title: String,
    pub buttons: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RowReport {
    /// Absent where no later call could use it: on a saved dump, or from a single CLI call.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// What a field holds; never a password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub class: String,
    /// Of: disabled, checked, off, selected, focused, password.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<String>,
    pub x: i32,
    pub y: i32,
    /// Left, top, right, bottom.
    pub bounds: [i32; 4],
    /// The row as the text form shows it, after its ref.
    pub line: String,
}

impl RowReport {
    pub fn text(&self) -> String {
        self.number
            .as_ref()
            .map_or_else(|| self.line.clone(), |number| format!("{number} {}", self.line))
    }
}

/// Turns rows into their reports, within one reply's limits.
pub struct Presenter {
    redacts: bool,
    shows_refs: bool,
    rows: usize,
    bytes: usize,
    omitted: usize,
}

impl Presenter {
    pub fn new(config: &Config, shows_refs: bool) -> Self {
        Self { redacts: config.redact_artifacts, shows_refs, rows: 0, bytes: 0, omitted: 0 }
    }

    pub fn whole(mut self, screen: &Numbered) -> Report {
        let rows = Some(self.rows(screen, 0..screen.refs.len()));
        Report { rows, ..self.head(&screen.view) }
    }

    pub fn changes(mut self, screen: &Numbered, earlier: &Numbered) -> Report {
        let changes = screen.changes_since(earlier);
        if changes.is_new_screen {
            return Report { new_screen: true, ..self.whole(screen) };
        }
        let (added, changed) =
            (self.rows(screen, changes.added), self.rows(screen, changes.changed));
        let removed = self.rows(earlier, changes.removed);
        Report { added, changed, removed, moved: changes.moved > 0, ..self.head(&screen.view) }
    }

    /// Nodes with all that tells them apart: full text, class, id and place.
    pub fn matches(mut self, screen: &Numbered, nodes: &[usize]) -> Report {
        let mut rows = Vec::new();
        for &node in nodes {
            if !self.has_room() {
                continue;
            }
            let mut row = self.row(&screen.view.describe(node), screen.ref_of(node), FULL);
            let _ = write!(row.line, " {}", row.class.escape_debug());
            if !row.id.is_empty() && !row.line.contains(&format!("#{}", row.id)) {
                let _ = write!(row.line, " #{}", row.id.escape_debug());
            }
            if !screen.view.screen.nodes[node].visible {
                row.line.push_str(" [off screen]");
            } else if !row.line.contains(&format!("at {},{}", row.x, row.y)) {
                let _ = write!(row.line, " at {},{}", row.x, row.y);
            }
            rows.push(row);
        }
        Report { rows: Some(rows), ..self.head(&screen.view) }
    }

    fn head(&self, view: &View) -> Report {
        let interrupt = view.interrupt.as_ref().map(|dialog| {
            let label = |&row: &usize| {
                view.rows[row].labels.first().map(|label| self.cut(label, Row::BRIEF))
            };
            let buttons = dialog.buttons.iter().filter_map(label).take(MOST_LABELS).collect();
            InterruptReport { kind: dialog.kind, title: self.cut(dialog.title(), FULL), buttons }
        });
        Report {
            app: view.heading(),
            size: view.screen.size().into(),
            interrupt,
            omitted: Some(self.omitted).filter(|&rows| rows > 0),
            ..Report::default()
        }
    }

    fn rows(
        &mut self,
        screen: &Numbered,
        indexes: impl IntoIterator<Item = usize>,
    ) -> Vec<RowReport> {
        let report = |index: usize| {
            self.has_room()
                .then(|| self.row(&screen.view.rows[index], Some(screen.refs[index]), Row::BRIEF))
        };
        indexes.into_iter().filter_map(report).collect()
    }

    fn has_room(&mut self) -> bool {
        let has_room = self.rows < MOST_ROWS && self.bytes < MOST_BYTES;
        self.omitted += usize::from(!has_room);
        has_room
    }

    fn row(&mut self, row: &Row, number: Option<mobiloop_screen::Ref>, width: usize) -> RowReport {
        let mut row = row.clone();
        row.state.password |= self.redacts && row.holds_secret(redact::is_sensitive);
        let line = if self.redacts {
            row.line(width, redact::text)
        } else {
            row.line(width, |text| Cow::Borrowed(text))
        };
        (self.rows, self.bytes) = (self.rows + 1, self.bytes + line.len());
        let (centre, area) = (row.bounds.center(), row.bounds);
        RowReport {
            number: number.filter(|_| self.shows_refs).map(|number| number.to_string()),
            kind: row.kind,
            labels: row.labels.iter().map(|label| self.cut(label, width)).collect(),
            value: (row.kind == Kind::Fill && !row.state.password)
                .then(|| self.cut(&row.value, width)),
            id: self.cut(&row.id, Row::BRIEF),
            class: self.cut(&row.class, Row::BRIEF),
            state: row.flags().into_iter().map(str::to_owned).collect(),
            x: centre.x,
            y: centre.y,
            bounds: [area.left, area.top, area.right, area.bottom],
            line,
        }
    }

    /// Redacts first: half a secret would not be recognised.
    fn cut(&self, text: &str, width: usize) -> String {
        let text = if self.redacts { redact::text(text) } else { text.into() };
        match text.char_indices().nth(width) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.into_owned(),
        }
    }
}

pub fn render(output: &Value) -> String {
    Report::deserialize(output).map_or_else(|_| output.to_string(), |report| report.text())
}

impl Report {
    /// It lists neither a screen nor a difference.
    pub fn is_unchanged(&self) -> bool {
        self.rows.is_none() && self.added.len() + self.changed.len() + self.removed.len() == 0
    }

    pub fn text(&self) -> String {
        let mut lines = self.summary.clone();
        if self.stale {
            lines.push("stale: the app is older than the source".to_owned());
        }
        let is_unchanged = self.is_unchanged();
        let notes = [
            (!self.app.is_empty(), self.app.as_str()),
            (self.simulated, "simulated"),
            (self.new_screen, "new screen"),
            (self.moved && is_unchanged, "rows moved"),
            (!self.moved && is_unchanged, "no change"),
            (self.still_changing, "still changing"),
        ];
        let notes: Vec<_> =
            notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
        lines.extend((!notes.is_empty()).then(|| notes.join(", ")));
        if let Some(dialog) = &self.interrupt {
            lines.push(format!("interrupt: {} {}", dialog.kind, quoted(&dialog.title, 30)));
        }
        lines.extend(self.rows.iter().flatten().map(RowReport::text));
        for (sign, rows) in [('+', &self.added), ('~', &self.changed), ('-', &self.removed)] {
            lines.extend(rows.iter().map(|row| format!("{sign} {}", row.text())));
        }
        lines.extend(
            self.omitted.map(|rows| format!("… {rows} more rows; narrow them with ui.find")),
        );
        lines.join("\n")
    }
}
