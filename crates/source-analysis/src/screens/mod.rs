//! Finds the screens and the routes to them.

mod android;
mod compose;
mod destinations;
mod expo;
mod flutter;
mod ios;
mod react_native;
mod routes;
mod storyboard;

use std::collections::HashMap;

pub use android::graph_key;
pub use destinations::{Destination, component, destinations, is_handler, is_view};
pub use ios::presented;
pub use routes::{Routes, route_name};
pub use storyboard::scene_key;

use crate::model::{Confidence, Source};
use crate::outline::Kind;
use crate::project::{DeclId, Place, Project};

pub type ScreenId = usize;

/// What the name of a screen ends with, and nothing else's does.
pub const SCREEN_WORDS: [&str; 2] = ["Screen", "Page"];

pub struct Screen<'a> {
    pub name: String,
    pub source: Source,
    pub confidence: Confidence,
    pub is_dialog: bool,
    /// Its class or function, entered by the call that builds it when there is one.
    pub code: Option<Place<'a>>,
    /// Layouts, storyboard scenes, or views written into a route.
    pub bodies: Vec<Place<'a>>,
    /// The routes that build it, where callbacks are often handed to it.
    pub sites: Vec<Place<'a>>,
}

/// Where the app starts.
pub enum Root<'a> {
    Screen(ScreenId),
    View(Place<'a>),
}

#[derive(Default)]
pub struct Map<'a> {
    pub screens: Vec<Screen<'a>>,
    pub routes: Routes,
    pub roots: Vec<Root<'a>>,
    /// A rule that may send the user elsewhere, whichever screen was asked for.
    pub guard: Option<Source>,
    by_decl: HashMap<DeclId, ScreenId>,
}

impl<'a> Map<'a> {
    pub fn of(project: &'a Project<'a>) -> Self {
        let mut map = Self::default();
        flutter::find(project, &mut map);
        expo::find(project, &mut map);
        react_native::find(project, &mut map);
        android::find(project, &mut map);
        compose::find(project, &mut map);
        ios::find(project, &mut map);
        storyboard::find(project, &mut map);
        map
    }

    pub fn screen_of(&self, decl: DeclId) -> Option<ScreenId> {
        self.by_decl.get(&decl).copied()
    }

    fn add(&mut self, code: &Place<'a>, confidence: Confidence) -> ScreenId {
        let id = self.screen_of(code.decl).unwrap_or_else(|| {
            let id = self.add_without_code(&code.name, code.source(), confidence);
            self.screens[id].code = Some(code.clone());
            self.screens[id].is_dialog = is_dialog(code);
            id
        });
        self.by_decl.insert(code.decl, id);
        self.screens[id].confidence = self.screens[id].confidence.max(confidence);
        id
    }

    fn add_without_code(&mut self, name: &str, source: Source, confidence: Confidence) -> ScreenId {
        let name = name.to_owned();
        self.screens.push(Screen {
            name,
            source,
            confidence,
            is_dialog: false,
            code: None,
            bodies: Vec::new(),
            sites: Vec::new(),
        });
        self.screens.len() - 1
    }

    /// A screen whose views are written straight into a route.
    fn add_inline(&mut self, name: &str, body: &Place<'a>) -> ScreenId {
        let id = self.add_without_code(name, body.source(), Confidence::High);
        self.screens[id].bodies.push(body.clone());
        id
    }

    fn add_destination(
        &mut self,
        destination: &Destination<'a>,
        confidence: Confidence,
    ) -> ScreenId {
        let id = self.add(&destination.view.entered_by(&destination.call), confidence);
        self.screens[id].sites.push(destination.call.clone());
        id
    }

    /// Adds every screen that an expression may give.
    fn add_destinations(
        &mut self,
        expression: &Place<'a>,
        confidence: Confidence,
    ) -> Vec<ScreenId> {
        destinations(expression)
            .iter()
            .map(|found| self.add_destination(found, confidence))
            .collect()
    }
}

/// `LoadingScreen` and its like are states of other screens, unless a route says otherwise.
fn is_named_screen(view: &Place, endings: &[&str]) -> bool {
    let stem = name_stem(&view.name);
    let is_state = ["Loading", "Error", "Empty", "Skeleton", "Placeholder"]
        .iter()
        .any(|state| stem.ends_with(state));
    view.ends_with(endings)
        && !stem.is_empty()
        && !is_state
        && !view.name.starts_with('_')
        && !destinations::is_wrapper(view)
}

fn is_dialog(view: &Place) -> bool {
    let returns_dialog = |build: Place| {
        let mut results =
            build.within().filter(|part| part.kind == Kind::Return).chain(build.only_content());
        results.any(|result| result.value().is_call() && result.value().ends_with(&["Dialog"]))
            && !build.all().any(|node| node.ends_with(&["Scaffold"]))
    };
    view.ends_with(&["Dialog", "BottomSheet"])
        || view.members().filter(|member| member.is(&["build"])).any(returns_dialog)
}

/// `LoginPage`, `_LoginView` and `LoginRoute` all give `Login`.
fn name_stem(name: &str) -> &str {
    let name = name.trim_start_matches('_');
    let endings = ["Content", "Body", "View", "Route", "Screen", "Page"];
    endings.iter().fold(name, |name, ending| name.strip_suffix(ending).unwrap_or(name))
}
