//! Goes from the first screen to the others, nearest first, and writes a scenario for each form and tap.

use std::collections::{HashSet, VecDeque};

use super::draft::{Draft, slug};
use super::form::Form;
use super::goal::mentions;
use super::start::start;
use super::submit::expect_message;
use super::target::{id_landmarks, landmarks};
use super::{Priority, Scenario};
use crate::content::{Content, Control, Effects, Role};
use crate::screens::{Map, ScreenId};

const MAX_TAPS: usize = 6;
const MAX_SCENARIOS: usize = 2_000;
const LAUNCH_CHECKS: usize = 2;
/// No scenario taps these unasked: they cost money, reach other people or destroy data.
const HARMFUL: [&str; 16] = [
    "delete",
    "remove",
    "erase",
    "wipe",
    "reset",
    "clear",
    "deactivate",
    "pay",
    "buy",
    "purchase",
    "subscribe",
    "donate",
    "transfer",
    "publish",
    "call",
    "place",
];

#[derive(Default)]
pub struct Explored {
    /// The launch comes first.
    pub scenarios: Vec<Scenario>,
    pub reached: HashSet<ScreenId>,
}

pub(super) struct Explorer<'m, 'a> {
    pub(super) map: &'m Map<'a>,
    pub(super) with_negatives: bool,
    waiting: VecDeque<(ScreenId, Draft)>,
    pub(super) explored: Explored,
    tapped: HashSet<(String, ScreenId)>,
}

/// A screen, with the steps that lead to it.
pub(super) struct Visit<'v, 'a> {
    pub(super) name: &'v str,
    pub(super) controls: &'v [Control<'a>],
    pub(super) draft: &'v Draft,
}

pub fn explore(map: &Map, app: Option<&str>, with_negatives: bool) -> Explored {
    let mut explorer = Explorer {
        map,
        with_negatives,
        waiting: VecDeque::new(),
        explored: Explored::default(),
        tapped: HashSet::new(),
    };
    explorer.launch(app);
    while let Some((screen, draft)) =
        explorer.waiting.pop_front().filter(|_| explorer.explored.scenarios.len() < MAX_SCENARIOS)
    {
        let content = Content::of(map, screen);
        explorer.visit(&Visit {
            name: &map.screens[screen].name,
            controls: &content.controls,
            draft: &draft,
        });
    }
    explorer.explored
}

impl<'a> Explorer<'_, 'a> {
    fn launch(&mut self, app: Option<&str>) {
        let Some(start) = start(self.map) else { return };
        let screen = &self.map.screens[start.screen];
        let mut draft = Draft::launch(app);
        let mut launch = draft.clone();
        let mut title = "The app starts".to_owned();
        if let Some(doubt) = start.doubt {
            draft.assume(doubt);
        } else {
            let content = Content::of(self.map, start.screen);
            let marks = landmarks(&content.controls, &[]);
            marks.iter().take(LAUNCH_CHECKS).for_each(|mark| launch.expect(mark, &screen.name));
            marks.iter().take(1).for_each(|mark| draft.expect(mark, &screen.name));
            title += &format!(" on {}", screen.name);
        }
        draft.observe_unless_checked();
        let topics = format!("smoke {}", screen.name);
        self.explored.scenarios.push(launch.finish(
            "launch-smoke".into(),
            title,
            Priority::P0,
            topics,
            screen.source.clone(),
        ));
        self.go_on(start.screen, draft);
    }

    pub(super) fn go_on(&mut self, screen: ScreenId, draft: Draft) {
        if self.explored.reached.insert(screen) && draft.depth < MAX_TAPS {
            self.waiting.push_back((screen, draft));
        }
    }

    pub(super) fn effects(&self, visit: &Visit<'_, 'a>, button: &Control<'a>) -> Effects {
        button
            .handler
            .as_ref()
            .map(|handler| Effects::of(self.map, visit.controls, handler))
            .unwrap_or_default()
    }

    fn visit(&mut self, visit: &Visit<'_, 'a>) {
        let interactive = || {
            visit.controls.iter().filter(|control| {
                matches!(control.role, Role::Button | Role::Field) && !control.is_put_away
            })
        };
        // Many screens show everything under one condition, such as "not loading".
        let fewest = |role| {
            interactive()
                .filter(|control| control.role == role)
                .map(|control| control.conditions)
                .min()
        };
        let allowed = fewest(Role::Field).max(fewest(Role::Button));
        let shown = interactive().filter(|control| Some(control.conditions) <= allowed);
        let mut seen = HashSet::new();
        let usable: Vec<_> = shown
            .filter(|control| control.role == Role::Field || !mentions(control.name(), &HARMFUL))
            .filter_map(|control| Some((control.target(visit.controls)?, control)))
            .filter(|(target, control)| seen.insert((target.clone(), control.role == Role::Field)))
            .collect();
        let form = Form::find(&usable, visit.name);
        form.iter().for_each(|form| self.form(visit, form));
        let is_submit =
            |target: &String| form.as_ref().is_some_and(|form| form.submit.0 == *target);
        for (target, button) in usable
            .iter()
            .filter(|(target, control)| control.role == Role::Button && !is_submit(target))
        {
            self.tap(visit, target, button);
        }
    }

    fn tap(&mut self, visit: &Visit<'_, 'a>, target: &str, button: &Control<'a>) {
        let effects = self.effects(visit, button);
        let mut draft = visit.draft.clone();
        draft.tap(target, button);
        let (mut id, mut title) = (
            format!("tap-{}", slug(button.name())),
            format!("Tap \"{}\" on {}", button.name(), visit.name),
        );
        let Some(next) = effects.only_target() else {
            // Further in, a tap of unknown effect is not worth the way there.
            if expect_message(visit, &effects, &mut draft) || visit.draft.depth == 0 {
                let topics = format!("{} {}", button.name(), visit.name);
                self.explored.scenarios.push(draft.finish(
                    id,
                    title,
                    Priority::P2,
                    topics,
                    button.source(),
                ));
            }
            return;
        };
        let name = &self.map.screens[next].name;
        // A tab bar is on many screens, and one tap on each tab is enough.
        if name == visit.name || !self.tapped.insert((target.to_owned(), next)) {
            return;
        }
        let is_certain = effects.moves.iter().any(|step| step.is_certain)
            && self.arrive(visit, next, &mut draft);
        let route = self
            .map
            .routes
            .listed
            .iter()
            .find(|(_, screen)| *screen == Some(next))
            .map(|(route, _)| &route.name);
        let route = route.filter(|route| visit.draft.depth > 0 && !route.contains("://"));
        if let Some(route) = route {
            id = format!("route-{}", slug(if route == "/" { name } else { route }));
        }
        title += &format!(" to open {name}");
        let priority = if visit.draft.depth == 0 { Priority::P1 } else { Priority::P2 };
        let topics = format!(
            "navigation {} {}",
            button.name(),
            if self.explored.reached.contains(&next) { "" } else { name }
        );
        let scenario = draft.clone().finish(id, title, priority, topics, button.source());
        self.explored.scenarios.push(Scenario {
            route: route.cloned(),
            target: Some(name.clone()),
            ..scenario
        });
        if !is_certain {
            draft.assume(format!(
                "\"{}\" opens {name} ({}).",
                button.name(),
                effects.moves[0].source
            ));
        }
        draft.observe_unless_checked();
        self.go_on(next, draft);
    }

    /// Checks that `next` has come, unless it may send the user on. Says whether it is sure to stay.
    pub(super) fn arrive(&self, from: &Visit<'_, 'a>, next: ScreenId, draft: &mut Draft) -> bool {
        if self.map.guard.is_some() || self.map.leaves_by_itself(next).is_some() {
            return false;
        }
        let (name, content) = (&self.map.screens[next].name, Content::of(self.map, next));
        if let Some(mark) = landmarks(&content.controls, from.controls).first() {
            draft.expect(mark, name);
        } else if let (Some(old), Some(shared)) = (
            id_landmarks(from.controls, &content.controls).pop(),
            landmarks(&content.controls, &[]).first(),
        ) && self.map.screens[next].name.ends_with("Activity")
        {
            // Both show the same words, so they prove something only once the old screen has gone.
            draft.expect_absent(&old, from.name);
            draft.expect(shared, name);
        }
        true
    }
}
