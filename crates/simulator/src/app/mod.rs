//! The language in which an APK describes its screens and behaviour.

mod inflate;
mod scope;
mod source;

use std::{collections::BTreeMap, sync::Arc};

pub use inflate::Inflater;
pub use scope::{Locals, Scope, Thrown, Variables};
pub use source::{Line, SourceError, parse};

/// An app's screens, by the simple name of their activity.
pub type Screens = BTreeMap<String, Arc<Line>>;

/// Parses `(name, source)` pairs. An error comes with the name of its screen.
pub fn compile<'a>(
    sources: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<Screens, (String, SourceError)> {
    let mut screens = Screens::new();
    for (name, source) in sources {
        let screen = parse(source).map_err(|error| (name.to_owned(), error))?;
        screens.insert(name.to_owned(), Arc::new(screen));
    }
    for (name, screen) in &screens {
        let dangling = |line: &&Line| line.verb == "open" && !screens.contains_key(line.arg(0));
        if let Some(line) = screen.all().into_iter().find(dangling) {
            let message = format!("cannot find screen '{}'", line.arg(0));
            return Err((name.clone(), SourceError { line: line.number, message }));
        }
    }
    Ok(screens)
}
