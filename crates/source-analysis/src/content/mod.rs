//! What a screen shows, and how sure the source makes that.

mod containers;
mod control;
mod effects;
mod hosts;
mod labels;
mod opening;
mod walk;
mod wiring;

pub use control::{Control, Role, control};
pub use effects::Effects;
pub use labels::{test_id, text_arguments};

use crate::outline::Kind;
use crate::project::DeclId;
use crate::screens::{Map, Root, ScreenId};
use walk::Walk;

const MAX_HOSTS: usize = 4;

/// A screen that another shows inside itself, or that the app opens on.
#[derive(Clone, Copy)]
pub struct Shown {
    pub screen: ScreenId,
    pub is_certain: bool,
}

#[derive(Default)]
pub struct Content<'a> {
    /// In the order of the source.
    pub controls: Vec<Control<'a>>,
    pub embedded: Vec<Shown>,
    /// It holds a navigator, so the embedded screen is what the user sees.
    pub is_host: bool,
    /// The components and layouts that it is made of.
    pub units: Vec<DeclId>,
}

impl<'a> Content<'a> {
    pub fn of(map: &Map<'a>, id: ScreenId) -> Self {
        let screen = &map.screens[id];
        let mut walk = Walk::new(map, Some(id));
        screen.bodies.iter().for_each(|body| walk.body(body));
        screen.code.iter().for_each(|code| walk.component(code, true));
        let mut content = walk.finish();
        if let Some(class) = screen.code.as_ref().filter(|code| code.kind == Kind::Type) {
            wiring::apply(class, &screen.bodies, &mut content.controls);
        }
        content
    }
}

impl<'a> Map<'a> {
    /// The screens that the app may open on. At most one is certain, and then it is the only one.
    pub fn first_screens(&self) -> Vec<Shown> {
        let mut shown: Vec<Shown> = Vec::new();
        for root in &self.roots {
            match root {
                Root::Screen(screen) => shown.push(Shown { screen: *screen, is_certain: true }),
                Root::View(view) => {
                    let mut walk = Walk::new(self, None);
                    walk.root(view);
                    shown.extend(walk.finish().embedded);
                }
            }
        }
        for _ in 0..MAX_HOSTS {
            shown = shown.into_iter().flat_map(|outer| self.inside(outer)).collect();
            let mut seen = std::collections::HashSet::new();
            shown.retain(|first| seen.insert(first.screen));
        }
        let is_certain = shown.len() == 1 && self.guard.is_none();
        shown
            .into_iter()
            .map(|first| Shown { is_certain: is_certain && first.is_certain, ..first })
            .collect()
    }

    fn inside(&self, outer: Shown) -> Vec<Shown> {
        let content = Content::of(self, outer.screen);
        let is_own =
            content.controls.iter().any(|control| control.conditions == 0) && !content.is_host;
        if is_own || content.embedded.is_empty() {
            return vec![outer];
        }
        let is_certain = outer.is_certain && self.leaves_by_itself(outer.screen).is_none();
        let is_replaced = content.is_host || content.controls.is_empty();
        let inner = content
            .embedded
            .into_iter()
            .map(|inner| Shown { is_certain: is_certain && inner.is_certain, ..inner });
        inner.chain((!is_replaced).then_some(outer)).collect()
    }
}
