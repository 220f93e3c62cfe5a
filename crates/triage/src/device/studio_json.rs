//! Android Studio's exported `.logcat` file: JSON, written one field to a line.

use super::layouts::spelled_level;
use super::record::{Header, Origin, bounded};

#[derive(Default)]
pub struct Reader {
    /// Inside the list of messages.
    active: bool,
}

impl Reader {
    /// Fills `header` from its fields, and returns the message that follows them.
    pub fn take(&mut self, line: &str, header: &mut Header) -> Option<String> {
        let field = line.trim_ascii_start().strip_prefix('"')?;
        let (key, value) = field.split_once("\": ")?;
        self.active |= key == "logcatMessages" || (key == "header" && value == "{");
        if !self.active {
            return None;
        }
        let value = value.trim_end().trim_end_matches(',');
        let text = || serde_json::from_str::<String>(value).ok();
        match key {
            "logLevel" => {
                (header.origin, header.level) = (Origin::Android, spelled_level(&text()?)?)
            }
            "pid" => header.pid = value.parse().ok(),
            "applicationId" => {
                header.process = text().filter(|name| !name.starts_with("pid-")).unwrap_or_default()
            }
            "tag" => header.tag = bounded(&text()?).to_owned(),
            "message" if header.origin == Origin::Android => return text(),
            _ => {}
        }
        None
    }
}
