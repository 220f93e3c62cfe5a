//! The views of the project that an expression builds.

use super::SCREEN_WORDS;
use crate::outline::{CONDITION, Kind, MODIFIER, Node, RECEIVER};
use crate::project::Place;
use crate::syntax::Language;

const MAX_HELPERS: usize = 3;
const MAX_STEPS: usize = 2_000;

/// What stands in one of these is a part of a screen, unless it is named as a screen.
const LAYOUTS: [&str; 17] = [
    "Column",
    "Row",
    "Stack",
    "Box",
    "Scaffold",
    "Center",
    "ListView",
    "LazyColumn",
    "VStack",
    "HStack",
    "ZStack",
    "List",
    "Form",
    "ScrollView",
    "Section",
    "AlertDialog",
    "View",
];
const SLOTS: [&str; 4] = ["child", "children", "content", "builder"];

pub struct Destination<'a> {
    pub view: Place<'a>,
    pub call: Place<'a>,
}

/// An argument that runs when the user acts.
pub fn is_handler(argument: &Node) -> bool {
    let label = &*argument.label;
    label.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase))
        || matches!(label, "action" | "validator" | "listener")
}

pub fn is_view(declared: &Place) -> bool {
    let project = declared.project;
    match (declared.language(), declared.kind) {
        _ if !declared.is_whole_declaration() => false,
        (Some(Language::Dart), Kind::Type) => {
            project.descends_from(declared.decl, &["Widget", "View"])
        }
        (Some(Language::Kotlin), Kind::Function) => {
            declared.has_mark("Composable") && declared.is_capitalized()
        }
        (Some(Language::Kotlin | Language::Java), Kind::Type) => project.descends_from(
            declared.decl,
            &["Activity", "Fragment", "FragmentCompat", "Screen", "Tab"],
        ),
        (Some(Language::Swift) | None, Kind::Type) => {
            // A library's protocol, such as `ConnectedView`, may stand between it and `View`.
            project.descends_from(declared.decl, &["View"])
                && declared.members().any(|member| member.is(&["body"]))
                || super::ios::is_controller(declared)
        }
        _ => {
            declared.is_script()
                && (declared.is_capitalized() || &*declared.name == "default")
                && draws(declared)
        }
    }
}

fn draws(declared: &Place) -> bool {
    declared.all().any(|node| node.kind == Kind::Element)
}

/// The component behind a JavaScript expression, through imports, aliases, `lazy` and wrappers like `connect`.
pub fn component<'a>(expression: &Place<'a>) -> Option<Place<'a>> {
    unwrap(expression, &mut 40)
}

fn unwrap<'a>(place: &Place<'a>, steps: &mut usize) -> Option<Place<'a>> {
    *steps = steps.checked_sub(1)?;
    let loads = |node: &&Node| node.kind == Kind::Call && node.is(&["import", "require"]);
    if let Some(load) = place.chain().find(loads) {
        let module = place.module(&load.children.first()?.name)?;
        let name = if place.kind == Kind::Name { &*place.node.name } else { "default" };
        return unwrap(&module.export(name)?, steps);
    }
    match place.kind {
        Kind::Name | Kind::Element => unwrap(&place.definition()?, steps),
        Kind::Type | Kind::Function => Some(place.clone()),
        Kind::Constant | Kind::Variable if draws(place) => Some(place.clone()),
        Kind::Constant | Kind::Variable => {
            let inner = place.content().find_map(|value| unwrap(&value, steps));
            inner.or_else(|| place.is_capitalized().then(|| place.clone()))
        }
        Kind::Call | Kind::Lambda | Kind::Return | Kind::Branch | Kind::Arm => {
            place.content().find_map(|inner| unwrap(&inner, steps).filter(|found| draws(found)))
        }
        _ => None,
    }
}

/// The outermost views, looking through wrappers, variables and helper functions.
pub fn destinations<'a>(expression: &Place<'a>) -> Vec<Destination<'a>> {
    let mut search = Search { found: Vec::new(), steps: MAX_STEPS };
    search.visit(expression, MAX_HELPERS, false);
    let mut seen = std::collections::HashSet::new();
    search.found.retain(|found| seen.insert(found.view.decl));
    search.found
}

struct Search<'a> {
    found: Vec<Destination<'a>>,
    steps: usize,
}

impl<'a> Search<'a> {
    fn visit(&mut self, place: &Place<'a>, helpers: usize, is_in_layout: bool) {
        let Some(steps) = self.steps.checked_sub(1) else { return };
        self.steps = steps;
        if !place.is_reference() {
            return self.inside(place, helpers, is_in_layout);
        }
        let before = self.found.len();
        let defined =
            if place.kind == Kind::Element { component(place) } else { place.definition() };
        // `Home.create()` and `Home.newInstance()` build a `Home`.
        let of_factory = || {
            place.receiver().filter(|_| place.kind == Kind::Call && is_factory(place))?.definition()
        };
        if let Some(view) = defined.clone().filter(is_view).or_else(|| of_factory().filter(is_view))
        {
            let is_named = view.ends_with(&SCREEN_WORDS);
            // `LazyView(Detail())` takes its view first.
            if is_wrapper(&view)
                || place.is_in(Language::Swift)
                    && place.content().any(|first| first.kind == Kind::Call)
            {
                self.inside(place, helpers, is_in_layout || is_named);
            }
            if self.found.len() == before
                && (is_named || !is_in_layout)
                && !view.has_mark("abstract")
            {
                self.found.push(Destination { view, call: place.clone() });
            }
            return;
        }
        self.inside(place, helpers, is_in_layout || place.is(&LAYOUTS));
        let helper = defined.filter(|helper| {
            helper.kind != Kind::Type && helpers > 0 && self.found.len() == before
        });
        match helper {
            Some(helper) if helper.is_declaration() => {
                self.inside(&helper.entered_by(place), helpers - 1, is_in_layout)
            }
            Some(argument) => self.visit(&argument, helpers - 1, is_in_layout),
            None => {}
        }
    }

    fn inside(&mut self, place: &Place<'a>, helpers: usize, is_in_layout: bool) {
        // After a dot, `Home.id` names a member, and `content.sheet { … }` adds something else.
        let is_modifier = place.is_in(Language::Swift)
            && place.child(RECEIVER).is_some_and(|view| !view.is_capitalized());
        for child in place.children() {
            let is_skipped = match &*child.label {
                CONDITION | MODIFIER | "metadata" => true,
                RECEIVER => child.kind == Kind::Name,
                _ => is_handler(&child) || is_modifier && child.kind == Kind::Lambda,
            };
            if !is_skipped && !child.is_declaration() && !is_effect(&child) {
                self.visit(&child, helpers, is_in_layout);
            }
        }
    }
}

fn is_factory(call: &Node) -> bool {
    let name = call.name.to_ascii_lowercase();
    ["new", "create", "instan", "from", "make", "intent", "route", "build", "with"]
        .iter()
        .any(|word| name.contains(word))
}

fn is_effect(node: &Node) -> bool {
    node.kind == Kind::Call && node.ends_with(&["Effect"])
}

/// A view that takes other views.
pub(super) fn is_wrapper(view: &Place) -> bool {
    let is_slot = |node: &Node| {
        matches!(node.kind, Kind::Parameter | Kind::Constant | Kind::Variable) && node.is(&SLOTS)
    };
    match view.kind {
        Kind::Type | Kind::Function => view.node.children.iter().any(is_slot),
        _ => view.all().any(is_slot),
    }
}
