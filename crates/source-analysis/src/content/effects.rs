//! What a tap does, as far as its handler says.

use super::wiring::{Code, changes_visibility};
use super::{Control, Role};
use crate::model::Source;
use crate::outline::{CONDITION, EXHAUSTIVE, Kind, Node};
use crate::project::{Phrase, Place};
use crate::screens::{Map, ScreenId};

const MAX_CALLS: usize = 6;
const NEARBY_LINES: u32 = 3;
const MAX_STEPS: usize = 5_000;

pub struct Move {
    pub to: Option<ScreenId>,
    /// No condition, callback or awaited call stands before it.
    pub is_certain: bool,
    pub source: Source,
}

#[derive(Default)]
pub struct Effects {
    pub moves: Vec<Move>,
    /// Texts that it puts on the screen.
    pub messages: Vec<(String, Source)>,
    /// Every path through it navigates or shows one of the messages.
    pub always_answers: bool,
    /// It begins by running a Flutter form's validators.
    pub validates: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Path {
    Answered,
    Open,
    /// It may return with no answer.
    Escaped,
}

struct Trace<'m, 'a> {
    map: &'m Map<'a>,
    effects: Effects,
    controls: &'m [Control<'a>],
    steps: usize,
}

impl Effects {
    pub fn of<'a>(map: &Map<'a>, controls: &[Control<'a>], handler: &Place<'a>) -> Self {
        let mut trace = Trace { map, controls, effects: Self::default(), steps: 0 };
        let path = trace.invoke(handler, true, MAX_CALLS);
        Self { always_answers: path == Path::Answered, ..trace.effects }
    }

    /// The one screen that all its moves lead to.
    pub fn only_target(&self) -> Option<ScreenId> {
        let first = self.moves.first()?.to?;
        self.moves.iter().all(|other| other.to == Some(first)).then_some(first)
    }
}

impl<'a> Trace<'_, 'a> {
    /// Runs a lambda, a function, or whatever a name stands for.
    fn invoke(&mut self, callable: &Place<'a>, is_certain: bool, calls: usize) -> Path {
        let Some(calls) = calls.checked_sub(1) else { return Path::Open };
        let path = match callable.kind {
            // A Java listener is a class with one method.
            Kind::Lambda
                if let Some(method) =
                    callable.only_content().filter(|only| only.kind == Kind::Function) =>
            {
                self.sequence(&method, is_certain, calls)
            }
            Kind::Lambda | Kind::Function | Kind::Arm => self.sequence(callable, is_certain, calls),
            Kind::Name => callable
                .callee()
                .map_or(Path::Open, |callee| self.invoke(&callee, is_certain, calls)),
            Kind::Constant => callable
                .only_content()
                .map_or(Path::Open, |value| self.invoke(&value, is_certain, calls)),
            Kind::Call if callable.is(&["useCallback"]) => callable
                .content()
                .next()
                .map_or(Path::Open, |inner| self.invoke(&inner, is_certain, calls)),
            // `enabled ? submit : null` and `handleSubmit(submit)` may or may not run it.
            Kind::Branch | Kind::Call if self.map.navigation(callable).is_none() => {
                let choices = callable.content().flat_map(|inner| {
                    if inner.kind == Kind::Arm { inner.content().collect() } else { vec![inner] }
                });
                choices.for_each(|inner| _ = self.invoke(&inner, false, calls));
                Path::Open
            }
            _ => self.run(callable, is_certain, calls),
        };
        if path == Path::Answered { path } else { Path::Open }
    }

    fn sequence(&mut self, parent: &Place<'a>, mut is_certain: bool, calls: usize) -> Path {
        let mut path = Path::Open;
        for child in parent.children().filter(|child| child.kind != Kind::Function) {
            let next = self.run(&child, is_certain, calls);
            path = if path == Path::Open { next } else { path };
            // An awaited call may throw, or wait for the user.
            let may_stop = |node: &Node| {
                node.kind == Kind::Return || node.kind == Kind::Group && &*node.name == "await"
            };
            if child.all().any(may_stop) {
                is_certain = false;
                path = if path == Path::Open && child.all().any(|node| &*node.name == "await") {
                    Path::Escaped
                } else {
                    path
                };
            }
        }
        path
    }

    /// A text that is set on a hidden view shows only if the same function reveals the view.
    fn is_in_sight(&self, change: &Place<'a>) -> bool {
        let Some(view) = change.receiver().filter(|_| change.is(&["setText", "text"])) else {
            return true;
        };
        let code = Code::of(&change.beside(change.project.unit(change.decl)));
        let key = code.view_key(&view);
        let reveals = |other: &Place| {
            other.decl == change.decl
                && changes_visibility(other)
                && other.line.abs_diff(change.line) <= NEARBY_LINES
                && other.all().all(|node| !node.is(&["GONE", "INVISIBLE"]))
                && other.receiver().is_some_and(|view| code.view_key(&view) == key)
        };
        let control = self
            .controls
            .iter()
            .find(|control| control.role == Role::Text && key.is_some() && control.key == key);
        control.is_some_and(|control| control.is_certain || code.statements.iter().any(reveals))
    }

    fn run(&mut self, place: &Place<'a>, is_certain: bool, calls: usize) -> Path {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Path::Escaped;
        }
        if let Some(navigation) = self.map.navigation(place) {
            let to = <[ScreenId; 1]>::try_from(navigation.targets).ok().map(|[only]| only);
            let is_chosen =
                place.children().any(|part| part.all().any(|node| node.kind == Kind::Branch))
                    && !place.is(&["NavigationLink"]);
            self.effects.moves.push(Move {
                to,
                is_certain: is_certain && !is_chosen,
                source: place.source(),
            });
            return Path::Answered;
        }
        if let Some(text) = message(place).filter(|_| self.is_in_sight(place)) {
            self.effects.messages.push((text.text, place.source()));
            return Path::Answered;
        }
        match place.kind {
            Kind::Branch => {
                place
                    .children()
                    .filter(|part| &*part.label == CONDITION)
                    .for_each(|test| _ = self.run(&test, is_certain, calls));
                let arms: Vec<_> =
                    place.content().map(|arm| self.run(&arm, false, calls)).collect();
                match arms.contains(&Path::Escaped) {
                    true => Path::Escaped,
                    false
                        if &*place.name == EXHAUSTIVE
                            && arms.iter().all(|arm| *arm == Path::Answered) =>
                    {
                        Path::Answered
                    }
                    false => Path::Open,
                }
            }
            Kind::Return => match self.sequence(place, is_certain, calls) {
                Path::Answered => Path::Answered,
                _ => Path::Escaped,
            },
            Kind::Lambda | Kind::Loop => {
                place
                    .content()
                    .filter(|method| method.kind == Kind::Function)
                    .for_each(|method| _ = self.sequence(&method, false, calls));
                self.sequence(place, false, calls);
                Path::Open
            }
            Kind::Call => {
                self.effects.validates |= is_certain && place.is(&["validate"]);
                let callee = place.callee().filter(|callee| callee.kind != Kind::Type);
                let arguments = self.sequence(place, is_certain, calls);
                match callee {
                    Some(callee) if arguments == Path::Open => self.invoke(
                        &callee.entered_by(place),
                        is_certain && place.definition().is_some(),
                        calls,
                    ),
                    _ => arguments,
                }
            }
            _ => self.sequence(place, is_certain, calls),
        }
    }
}

/// Toasts and a field's error bubble are no messages here: a driver does not reliably see them.
fn message(place: &Place) -> Option<Phrase> {
    let text = match (place.kind, &*place.name) {
        (Kind::Call, "setText") | (Kind::Assignment, "text") if place.receiver().is_some() => {
            place.content().next()?
        }
        (Kind::Call, "alert") if place.path() == "Alert.alert" => place.content().next()?,
        (Kind::Call, "showSnackBar") => {
            place.within().find(|part| &*part.label == "content")?.content().next()?
        }
        _ => return None,
    };
    text.shown_phrase().filter(Phrase::is_exact)
}
