//! The analysis as a short reply, and as a page with the screen graph.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::model::{Analysis, Totals};

const SHOWN: Totals =
    Totals { screens: 40, routes: 12, transitions: 12, fields: 8, test_ids: 8, visible_texts: 20 };
/// Mermaid refuses more than 500 edges or 50,000 characters by default.
const MAX_EDGES: usize = 450;
const MAX_NODES: usize = 300;
const MAX_LABEL_CHARS: usize = 60;

impl Analysis {
    /// Counts the lists, and puts first what the first screens show.
    pub(crate) fn finish(&mut self) {
        let first = &self.first_screens;
        let rank = |screen: &Option<String>| {
            screen.as_ref().map_or(2, |name| u8::from(!first.contains(name)))
        };
        self.transitions.sort_by_key(|transition| rank(&transition.from));
        self.fields.sort_by_key(|field| rank(&field.screen));
        self.test_ids.sort_by_key(|id| rank(&id.screen));
        self.visible_texts.sort_by_key(|text| rank(&text.screen));
        self.totals = Totals {
            screens: self.screens.len(),
            routes: self.routes.len(),
            transitions: self.transitions.len(),
            fields: self.fields.len(),
            test_ids: self.test_ids.len(),
            visible_texts: self.visible_texts.len(),
        };
    }

    /// Cuts each list, and says so in `limitations`.
    #[must_use]
    pub fn into_summary(mut self) -> Self {
        fn cut<T>(list: &mut Vec<T>, shown: usize, name: &str) -> Option<String> {
            let total = list.len();
            list.truncate(shown);
            (total > shown).then(|| format!("{shown} of {total} {name}"))
        }
        let cuts = [
            cut(&mut self.screens, SHOWN.screens, "screens"),
            cut(&mut self.first_screens, SHOWN.fields, "first screens"),
            cut(&mut self.routes, SHOWN.routes, "routes"),
            cut(&mut self.transitions, SHOWN.transitions, "transitions"),
            cut(&mut self.fields, SHOWN.fields, "fields"),
            cut(&mut self.test_ids, SHOWN.test_ids, "test ids"),
            cut(&mut self.visible_texts, SHOWN.visible_texts, "texts"),
        ];
        let cuts: Vec<_> = cuts.into_iter().flatten().collect();
        if !cuts.is_empty() {
            self.limitations
                .insert(0, format!("Listed here: {}. All are in jsonPath.", cuts.join(", ")));
        }
        self
    }

    pub fn markdown(&self) -> String {
        let mut page = format!(
            "# Screens\n\n```mermaid\n{}```\n\n| Screen | Source | Routes | Fields |\n|---|---|---|---|\n",
            self.mermaid()
        );
        let mut cells: HashMap<(&str, bool), Vec<&str>> = HashMap::new();
        let routes = self
            .routes
            .iter()
            .filter_map(|route| Some(((route.target.as_deref()?, true), &*route.route)));
        let fields = self.fields.iter().filter_map(|field| {
            Some((
                (field.screen.as_deref()?, false),
                field.label.as_deref().or(field.id.as_deref())?,
            ))
        });
        routes.chain(fields).for_each(|(key, text)| cells.entry(key).or_default().push(text));
        for screen in &self.screens {
            let list = |is_route| {
                cells
                    .get(&(&*screen.name, is_route))
                    .map(|texts| texts.join(", "))
                    .unwrap_or_default()
            };
            let row = [screen.name.clone(), screen.source.to_string(), list(true), list(false)];
            let _ = writeln!(page, "| {} |", row.map(|cell| escaped(&cell, "&#")).join(" | "));
        }
        if !self.limitations.is_empty() {
            page += "\n## Limits\n\n";
            self.limitations
                .iter()
                .for_each(|limit| _ = writeln!(page, "- {}", escaped(limit, "&#")));
        }
        page
    }

    /// The screen graph. A screen that the app may open on is round.
    pub fn mermaid(&self) -> String {
        let mut graph = String::from("flowchart LR\n");
        let mut ids = HashMap::new();
        for (id, screen) in self.screens.iter().take(MAX_NODES).enumerate() {
            let label =
                escaped(&screen.name.chars().take(MAX_LABEL_CHARS).collect::<String>(), "#");
            let (open, close) =
                if self.first_screens.contains(&screen.name) { ("([", "])") } else { ("[", "]") };
            let _ = writeln!(graph, "  s{id}{open}\"{label}\"{close}");
            ids.entry(&screen.name).or_insert(id);
        }
        let mut seen = HashSet::new();
        let edges = self
            .transitions
            .iter()
            .filter_map(|edge| ids.get(edge.from.as_ref()?).zip(ids.get(edge.target.as_ref()?)));
        let edges: Vec<_> = edges.filter(|edge| seen.insert(*edge)).collect();
        edges
            .iter()
            .take(MAX_EDGES)
            .for_each(|(from, to)| _ = writeln!(graph, "  s{from} --> s{to}"));
        let left_out =
            (self.screens.len().saturating_sub(MAX_NODES), edges.len().saturating_sub(MAX_EDGES));
        if left_out != (0, 0) {
            let _ = writeln!(
                graph,
                "  more[\"Not drawn: {} screens, {} arrows\"]",
                left_out.0, left_out.1
            );
        }
        graph
    }
}

/// Names come from the app, and must stay text. Markdown writes `&#60;` and Mermaid `#60;`.
fn escaped(text: &str, opening: &str) -> String {
    let letter = |letter: char| match letter.is_control() || "<>&\"`|[]*#;\\".contains(letter) {
        true => format!("{opening}{};", u32::from(letter)),
        false => letter.to_string(),
    };
    text.chars().map(letter).collect()
}
