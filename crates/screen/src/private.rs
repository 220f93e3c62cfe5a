//! What must not show in a screenshot.

use crate::{Kind, Node, Rect, Screen, View};

impl Screen {
    /// Password fields, fields that are named like a secret, and whatever shows sensitive text.
    pub fn private_regions(&self, is_sensitive: impl Fn(&str) -> bool) -> Vec<Rect> {
        // Nodes flagged invisible count too: the flag is unreliable, and a leak cannot be undone.
        let private = |node: &&Node| node.password || node.labels().any(&is_sensitive);
        let mut regions: Vec<Rect> =
            self.nodes.iter().filter(private).map(|node| node.bounds).collect();
        if self.nodes.iter().any(|node| node.editable && !node.password && !node.text.is_empty()) {
            let view = View::new(self.clone());
            let filled =
                view.rows.iter().filter(|row| !row.value.is_empty() && !row.state.password);
            regions
                .extend(filled.filter(|row| row.holds_secret(&is_sensitive)).map(|row| row.bounds));
        }
        regions.retain(|region| !region.is_empty());
        regions
    }
}

impl crate::Row {
    /// A password field, or one whose name would make any value sensitive: an API key, or a
    /// password that the app has been told to show.
    pub fn holds_secret(&self, is_sensitive: impl Fn(&str) -> bool) -> bool {
        let names_secret = |name: &String| {
            let words: Vec<&str> = name
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .take(8)
                .collect();
            // The telling word need not be the last: `password_input`, "Password (optional)".
            (1..=words.len())
                .any(|end| is_sensitive(&format!("{}=\"x7Kq29vLmP\"", words[..end].join("_"))))
        };
        self.state.password
            || self.kind == Kind::Fill && self.labels.iter().chain([&self.id]).any(names_secret)
    }
}
