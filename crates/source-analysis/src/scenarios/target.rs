//! How a step names a control, and which controls prove that a screen is there.

use crate::content::{Control, Role};

/// Controls further down may need scrolling.
const ABOVE_THE_FOLD: usize = 8;
const MAX_LABEL_CHARS: usize = 80;

impl Control<'_> {
    pub fn text(&self) -> Option<&str> {
        let label = self.label.as_ref().filter(|label| !label.is_template)?;
        (label.text.chars().count() <= MAX_LABEL_CHARS && !label.text.contains('\n'))
            .then_some(&label.text)
    }

    fn id_target(&self) -> Option<String> {
        let id = self.id.as_ref().filter(|_| self.is_id_on_device)?;
        let is_plain = id.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
        Some(format!("#{}", if is_plain { id.clone() } else { quoted(id) }))
    }

    /// For people.
    pub fn name(&self) -> &str {
        self.text().or(self.id.as_deref()).unwrap_or("field")
    }

    /// An id outlives a translation, so it comes first. `None` if nothing tells it from the others.
    pub fn target(&self, others: &[Control]) -> Option<String> {
        let rivals = || {
            others.iter().filter(|other| {
                !std::ptr::eq(other.place.node, self.place.node)
                    && other.conditions <= self.conditions
            })
        };
        let by_id = self.id_target().filter(|_| rivals().all(|other| other.id != self.id));
        let is_twin = |other: &Control| other.role == self.role && other.text() == self.text();
        by_id.or_else(|| self.text().filter(|_| !rivals().any(is_twin)).map(label_target))
    }
}

/// A label that could be read as a selector, a ref or a point goes in quotes.
pub fn label_target(label: &str) -> String {
    let is_bare = label.starts_with(char::is_alphabetic) && !label.contains([':', '[', '#', '"']);
    if is_bare { label.to_owned() } else { quoted(label) }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub fn shows(controls: &[Control], text: &str) -> bool {
    let text = text.to_lowercase();
    controls
        .iter()
        .filter_map(|control| control.label.as_ref())
        .any(|label| label.text.to_lowercase().contains(&text))
}

fn dependable<'c, 'a>(controls: &'c [Control<'a>]) -> impl Iterator<Item = &'c Control<'a>> {
    let shown = controls.iter().filter(|control| control.conditions == 0).take(ABOVE_THE_FOLD);
    shown.filter(|control| control.is_certain && !control.is_custom)
}

/// Targets that this screen is sure to show and that `other` is not known to; texts come first.
pub fn landmarks<'c, 'a>(
    controls: &'c [Control<'a>],
    other: &[Control],
) -> Vec<(String, &'c Control<'a>)> {
    // A hint goes once its field has text.
    let is_lasting = |control: &&Control| {
        control.role != Role::Field && control.label.as_ref().is_some_and(|label| label.is_sure)
    };
    let texts = dependable(controls).filter(is_lasting).filter_map(|control| {
        Some((label_target(control.text().filter(|text| !shows(other, text))?), control))
    });
    texts.chain(id_landmarks(controls, other)).collect()
}

/// An empty text view may have no size, so only controls count by their id.
pub fn id_landmarks<'c, 'a>(
    controls: &'c [Control<'a>],
    other: &[Control],
) -> Vec<(String, &'c Control<'a>)> {
    let own = dependable(controls).filter(|control| {
        control.role != Role::Text && other.iter().all(|rival| rival.id != control.id)
    });
    own.filter_map(|control| Some((control.id_target()?, control))).collect()
}
