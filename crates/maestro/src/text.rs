use serde::{Deserialize, Serialize};

/// Text with its variables filled in. Between each two pieces stands `maestro.copiedText`, which
/// is known only while the flow runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text(Vec<String>);

impl Text {
    pub(crate) fn copied() -> Self {
        Self(vec![String::new(); 2])
    }

    pub fn with(&self, copied: &str) -> String {
        self.0.join(copied)
    }

    /// The text, unless it depends on what was copied.
    pub(crate) fn fixed(&self) -> Option<&str> {
        if let [only] = &self.0[..] { Some(only) } else { None }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|piece| piece.len() + 1).sum()
    }

    pub(crate) fn append(&mut self, other: Self) {
        let mut pieces = other.0.into_iter();
        self.0.last_mut().into_iter().for_each(|last| last.extend(pieces.next()));
        self.0.extend(pieces);
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(vec![text.to_owned()])
    }
}
