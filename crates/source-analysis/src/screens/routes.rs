//! Route names and paths, and the screens behind them.

use std::collections::HashMap;

use super::ScreenId;
use crate::model::Source;
use crate::outline::Kind;
use crate::project::Place;
use crate::syntax::Language;

const MAX_FORWARDS: usize = 8;
/// What is read from a route object to get its path.
const ACCESSORS: [&str; 8] =
    ["route", "name", "path", "fullPath", "location", "value", "toString", "page"];

pub struct Route {
    pub name: String,
    pub source: Source,
}

#[derive(Clone)]
enum Target {
    Screen(ScreenId),
    /// A navigator, which shows the route with one of these keys.
    Forward(Vec<String>),
}

#[derive(Default)]
pub struct Routes {
    pub listed: Vec<(Route, Option<ScreenId>)>,
    targets: HashMap<String, Target>,
    /// The keys that have parameters, by their first segment.
    patterns: HashMap<String, Vec<String>>,
}

impl Routes {
    pub(super) fn add(&mut self, keys: &[String], source: Source, screen: Option<ScreenId>) {
        let Some(name) = keys.first() else { return };
        self.listed.push((Route { name: name.trim_start_matches('@').to_owned(), source }, screen));
        screen.into_iter().for_each(|screen| self.alias(keys, screen));
    }

    /// Keys that lead to a screen and are not listed.
    pub(super) fn alias(&mut self, keys: &[String], screen: ScreenId) {
        self.insert(keys, &Target::Screen(screen));
    }

    pub(super) fn forward(&mut self, keys: &[String], to: Vec<String>) {
        self.insert(keys, &Target::Forward(to));
    }

    fn insert(&mut self, keys: &[String], target: &Target) {
        for key in keys {
            let is_new = !self.targets.contains_key(key);
            // A navigator and its first screen often have one name.
            if is_new
                || matches!((&self.targets[key], target), (Target::Forward(_), Target::Screen(_)))
            {
                self.targets.insert(key.clone(), target.clone());
            }
            if is_new && key.contains([':', '{', '[', '?']) {
                self.patterns.entry(first_segment(key).to_owned()).or_default().push(key.clone());
            }
        }
    }

    pub fn find(&self, keys: &[String]) -> Option<ScreenId> {
        let mut keys = keys;
        for _ in 0..MAX_FORWARDS {
            match keys.iter().find_map(|key| self.target(key))? {
                Target::Screen(screen) => return Some(*screen),
                Target::Forward(next) => keys = next,
            }
        }
        None
    }

    fn target(&self, key: &str) -> Option<&Target> {
        let by_pattern = || {
            [first_segment(key), ""]
                .iter()
                .filter_map(|first| self.patterns.get(*first))
                .flatten()
                .find(|pattern| fits(pattern, key))
                .map(|pattern| &self.targets[pattern])
        };
        self.targets.get(key).or_else(|| self.targets.get(without_query(key))).or_else(by_pattern)
    }
}

/// Empty if it is a parameter.
fn first_segment(path: &str) -> &str {
    let first = without_query(path).trim_start_matches('/').split('/').next().unwrap_or_default();
    if first.starts_with([':', '{', '[']) { "" } else { first }
}

fn without_query(path: &str) -> &str {
    path.split('?').next().unwrap_or(path)
}

fn fits(pattern: &str, path: &str) -> bool {
    let (wanted, given) = (without_query(pattern).split('/'), without_query(path).split('/'));
    wanted.clone().count() == given.clone().count()
        && !path.starts_with(['@', '{'])
        && wanted.zip(given).all(|(wanted, given)| {
            wanted == given || wanted.starts_with([':', '{', '[']) && !wanted.contains("...")
        })
}

/// The keys by which an expression names a route: its text, and `@` with its symbol.
pub fn route_name(expression: &Place) -> Vec<String> {
    let text = expression.phrase().map(|phrase| phrase.text);
    let value = expression.value();
    let mut head = if value.is_reference() { &value } else { expression };
    // `Detail.route + "/{id}"` and `"${Detail.route}/$id"` begin with the symbol.
    let first = head
        .within()
        .find(|part| part.is_reference())
        .filter(|_| matches!(head.kind, Kind::Template | Kind::Group));
    head = first.as_ref().unwrap_or(head);
    let is_accessor = |node: &&crate::outline::Node| {
        node.is(&ACCESSORS)
            || node.kind == Kind::Call && !node.is_capitalized() && !head.is_in(Language::Swift)
    };
    let is_named = head.is_reference()
        && (head.chain().any(|node| node.is_capitalized()) || head.is_in(Language::Swift));
    let symbol = head.chain().find(|node| !is_accessor(node)).filter(|_| is_named);
    // `Routes.home` is told by `home`, but `HomePage.id` only by its text.
    let symbol = symbol.filter(|node| text.is_none() || node.is_capitalized());
    text.into_iter().chain(symbol.map(|node| format!("@{}", node.name))).collect()
}
