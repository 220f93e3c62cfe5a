//! Screens that move on with no tap, as a splash screen or a sign-in check does.

use super::{Content, Role};
use crate::outline::{Kind, Node, RECEIVER};
use crate::project::Place;
use crate::screens::{Map, ScreenId, is_handler};

const MAX_CALLS: usize = 3;
const MAX_STEPS: usize = 50_000;
/// Members that run as a screen opens, and calls that wrap such code.
const LIFECYCLE: [&str; 14] = [
    "onCreate",
    "onStart",
    "onResume",
    "onViewCreated",
    "initState",
    "didChangeDependencies",
    "componentDidMount",
    "viewDidLoad",
    "viewWillAppear",
    "viewDidAppear",
    "useEffect",
    "useFocusEffect",
    "LaunchedEffect",
    "onAppear",
];

impl<'a> Map<'a> {
    /// The code by which a screen may navigate or close as it opens.
    pub fn leaves_by_itself(&self, id: ScreenId) -> Option<Place<'a>> {
        let (screen, content) = (&self.screens[id], Content::of(self, id));
        let code = screen.code.as_ref().or(screen.bodies.first())?;
        let project = code.project;
        let bases = project.ancestors(code.decl).into_iter().filter_map(|(_, base)| base);
        let parts = content.units.iter().copied().filter(|unit| *unit != code.decl);
        let declarations =
            std::iter::once(code.clone()).chain(bases.chain(parts).map(|decl| project.place(decl)));
        let members = declarations.flat_map(|declared| match declared.kind {
            Kind::Type => declared.members().collect(),
            _ => vec![declared],
        });
        let all: Vec<_> = members.flat_map(|member| member.within()).collect();
        let is_opening = |place: &&Place| {
            place.is(&LIFECYCLE)
                || place.is_call() && (place.is(&["task", "Redirect"]) || is_hook(place))
        };
        let on_opening = all
            .iter()
            .filter(is_opening)
            .find_map(|opening| self.unasked_move(opening, MAX_CALLS, &mut { MAX_STEPS }));
        // With nothing to tap, any move is its own doing.
        let is_idle =
            content.controls.iter().all(|control| control.role == Role::Text) && !content.is_host;
        let any_move =
            || all.iter().find(|place| is_idle && self.navigation(place).is_some()).cloned();
        on_opening
            .or_else(any_move)
            .or_else(|| screen.name.contains("Splash").then(|| code.clone()))
    }

    fn unasked_move(
        &self,
        place: &Place<'a>,
        calls: usize,
        steps: &mut usize,
    ) -> Option<Place<'a>> {
        *steps = steps.checked_sub(1)?;
        let callee = place
            .definition()
            .filter(|callee| place.kind == Kind::Call && callee.kind != Kind::Type);
        // A callback such as `onDone()`, which is not followed from here, may well navigate.
        let is_event = place
            .name
            .strip_prefix("on")
            .is_some_and(|event| event.starts_with(char::is_uppercase));
        let is_own_call =
            place.kind == Kind::Call && place.child(RECEIVER).is_none() && callee.is_none();
        if self.navigation(place).is_some() || is_own_call && (is_event || place.is(&["finish"])) {
            return Some(place.clone());
        }
        if place.name.starts_with("setOn") || place.is(&["setContent", "addAction", "addCallback"])
        {
            return None;
        }
        let inner = place
            .children()
            .filter(|child| !is_handler(child))
            .find_map(|child| self.unasked_move(&child, calls, steps));
        inner.or_else(|| self.unasked_move(&callee?, calls.checked_sub(1)?, steps))
    }
}

/// The app's own hook may hold an effect.
fn is_hook(call: &Place) -> bool {
    let has_effect = |node: &Node| node.is(&LIFECYCLE);
    call.is_script()
        && call.name.starts_with("use")
        && call.definition().is_some_and(|hook| hook.all().any(has_effect))
}
