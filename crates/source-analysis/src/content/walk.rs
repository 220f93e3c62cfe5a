//! Follows a screen's views into the components that it uses.

use std::collections::HashSet;

use super::containers::{hides, is_overlaid, is_plain, shows_later};
use super::control::{Control, Role, control};
use super::labels::test_id;
use super::{Content, Shown};
use crate::files::Role as FileRole;
use crate::outline::{CONDITION, Kind, MODIFIER, Node, RECEIVER};
use crate::project::Place;
use crate::screens::{Map, ScreenId, component, is_handler, is_view, presented};
use crate::syntax::Language;

const MAX_COMPONENT_DEPTH: usize = 12;
const MAX_DEPTH: usize = 1_000;
/// Components that use each other many times would otherwise multiply without end.
const MAX_STEPS: usize = 20_000;
/// The members of a class that give its views.
const RENDERERS: [&str; 6] = ["build", "body", "render", "Content", "onCreate", "onCreateView"];

pub struct Walk<'m, 'a> {
    pub(super) map: &'m Map<'a>,
    pub(super) content: Content<'a>,
    screen: Option<ScreenId>,
    entered: Vec<*const Node>,
    visited: HashSet<*const Node>,
    steps: usize,
    depth: usize,
    /// How many conditions stand around the current view.
    conditions: usize,
    /// How many of them are views that hide what they hold.
    covers: usize,
    arm: Option<*const Node>,
}

impl<'m, 'a> Walk<'m, 'a> {
    pub fn new(map: &'m Map<'a>, screen: Option<ScreenId>) -> Self {
        Self {
            map,
            content: Content::default(),
            screen,
            entered: Vec::new(),
            visited: HashSet::new(),
            steps: 0,
            depth: 0,
            conditions: 0,
            covers: 0,
            arm: None,
        }
    }

    pub fn finish(mut self) -> Content<'a> {
        self.content.units.sort_unstable();
        self.content.units.dedup();
        self.content
    }

    pub fn root(&mut self, view: &Place<'a>) {
        match view.is_declaration() {
            true => self.component(view, true),
            false => self.visit(view, true),
        }
    }

    pub fn body(&mut self, body: &Place<'a>) {
        if body.file().role == FileRole::Layout {
            self.content.units.push(body.decl);
        }
        self.root(body);
    }

    /// Enters a class, function or variable.
    pub fn component(&mut self, declared: &Place<'a>, is_certain: bool) {
        let key = std::ptr::from_ref(declared.node);
        if self.entered.len() >= MAX_COMPONENT_DEPTH || self.entered.contains(&key) {
            return;
        }
        self.entered.push(key);
        if declared.kind == Kind::Type {
            let views = declared.members().filter(|member| member.is(&RENDERERS));
            views.for_each(|member| self.sequence(&member, is_certain));
        } else {
            self.sequence(declared, is_certain && declared.kind != Kind::Variable);
        }
        if self.entered.len() == 1 || is_view(declared) {
            self.content.units.push(declared.project.unit(declared.decl));
        }
        self.entered.pop();
    }

    pub(super) fn visit(&mut self, place: &Place<'a>, is_certain: bool) {
        if self.steps >= MAX_STEPS || self.depth >= MAX_DEPTH {
            return;
        }
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let is_cover = shows_later(place) || place.is_call() && hides(place);
        let is_conditional = is_cover || matches!(place.kind, Kind::Branch | Kind::Loop);
        self.covers += usize::from(is_cover);
        let outer_arm = self.arm;
        self.arm =
            (place.kind == Kind::Arm).then_some(std::ptr::from_ref(place.node)).or(outer_arm);
        let is_certain = is_certain && !is_conditional;
        self.conditions += usize::from(is_conditional);
        match place.kind {
            Kind::Call | Kind::Element => self.view(place, is_certain),
            Kind::Name => self.name(place, is_certain),
            Kind::Text | Kind::Template | Kind::Assignment => {}
            _ if place.is_declaration() => {}
            _ => self.sequence(place, is_certain),
        }
        self.conditions -= usize::from(is_conditional);
        self.covers -= usize::from(is_cover);
        self.arm = outer_arm;
        self.depth -= 1;
    }

    /// What follows a conditional `return` may never be reached.
    fn sequence(&mut self, parent: &Place<'a>, mut is_certain: bool) {
        for (index, child) in parent.children().enumerate() {
            let is_setting =
                matches!(&*child.label, CONDITION | MODIFIER | "style" | "theme" | "routes")
                    || is_handler(&child);
            if is_setting
                || &*child.label == RECEIVER && child.is_capitalized() && child.kind == Kind::Name
            {
                continue;
            }
            let is_covered = &*parent.name == "subviews"
                && is_overlaid(&child, &parent.node.children[index + 1..]);
            self.conditions += usize::from(is_covered);
            self.visit(&child, is_certain && !is_covered);
            self.conditions -= usize::from(is_covered);
            is_certain &=
                !(child.kind == Kind::Branch && child.all().any(|node| node.kind == Kind::Return));
        }
    }

    /// A slot such as `child`, or a variable or getter that holds views.
    fn name(&mut self, name: &Place<'a>, is_certain: bool) {
        let Some(defined) = name.definition().filter(|defined| defined.kind != Kind::Type) else {
            return;
        };
        if !defined.is_declaration() {
            self.visited.insert(std::ptr::from_ref(defined.node));
            self.visit(&defined, is_certain);
        } else if name.project.unit(defined.decl) == name.project.unit(name.decl)
            && self.visited.insert(std::ptr::from_ref(defined.node))
        {
            self.component(&defined, is_certain);
        }
    }

    pub(super) fn show(&mut self, screen: ScreenId, is_certain: bool) {
        self.content.embedded.push(Shown { screen, is_certain });
    }

    fn view(&mut self, view: &Place<'a>, is_certain: bool) {
        let fades = |call: Place| {
            call.is(&[
                "hidden",
                "opacity",
                "alpha",
                "redacted",
                "accessibilityHidden",
                "clearAndSetSemantics",
            ])
        };

        let is_certain = is_certain && !view.modifiers().any(fades);
        if self.navigator(view, is_certain) || is_listener(view) {
            return;
        }
        self.titles(view, is_certain);
        let defined = self.definition(view);
        let screen = defined.as_ref().and_then(|defined| {
            self.map.screen_of(defined.decl).filter(|_| defined.is_whole_declaration())
        });
        if let Some(other) = screen.filter(|other| Some(*other) != self.screen) {
            return self.show(other, is_certain);
        }
        let before = self.content.controls.len();
        if let Some(found) = control(view).filter(|_| screen.is_none()) {
            self.content.controls.push(Control {
                is_certain,
                conditions: self.conditions,
                is_put_away: self.covers > 0,
                arm: self.arm,
                ..found
            });
        } else if let Some(defined) =
            defined.filter(|defined| defined.kind != Kind::Type || is_view(defined))
        {
            self.enter(view, &defined, is_certain);
        } else if presented(view).is_some() {
            view.receiver().into_iter().for_each(|modified| self.visit(&modified, is_certain));
        } else {
            self.sequence(view, is_certain && is_plain(view));
            self.lend_to_field(view, before);
        }
        view.modifiers()
            .filter(|call| call.is(&["toolbar", "overlay", "safeAreaInset"]))
            .for_each(|call| self.sequence(&call, false));
    }

    fn definition(&self, view: &Place<'a>) -> Option<Place<'a>> {
        match view.language() {
            None if &*view.name == "include" => view
                .project
                .file_named(view.attribute("layout")?.rsplit('/').next()?, FileRole::Layout),
            None => view
                .project
                .type_named(view.attribute("name")?.rsplit('.').next()?, view.decl)
                .map(|decl| view.project.place(decl)),
            Some(_) if view.kind == Kind::Element => component(view),
            // A stateful composable calls its stateless overload.
            Some(Language::Kotlin) if view.project.decls[view.decl].node.name == view.name => {
                let file = view.project.decls[view.decl].file;
                let is_overload =
                    |decl: &&usize| **decl != view.decl && view.project.decls[**decl].file == file;
                view.project
                    .named(&view.name)
                    .iter()
                    .find(is_overload)
                    .map(|&decl| view.project.place(decl))
            }
            Some(_) => view.definition(),
        }
    }

    fn enter(&mut self, call: &Place<'a>, defined: &Place<'a>, is_certain: bool) {
        if defined.file().role == FileRole::Layout {
            self.content.units.push(defined.decl);
        }
        match defined.is_declaration() || defined.is_whole_declaration() {
            // Only views and the screen's own helpers draw; the rest is logic.
            true if is_view(defined)
                || defined.language().is_none()
                || is_drawing_helper(call, defined) =>
            {
                self.component(&defined.entered_by(call), is_certain);
            }
            true => {}
            false => {
                self.visited.insert(std::ptr::from_ref(defined.node));
                self.visit(defined, is_certain);
            }
        }
        // The component may show its arguments in a way that was not followed.
        for argument in
            call.children().filter(|argument| !is_handler(argument) && &*argument.label != MODIFIER)
        {
            if !self.visited.contains(&std::ptr::from_ref(argument.node)) {
                self.visit(&argument, false);
            }
        }
    }

    fn titles(&mut self, view: &Place<'a>, is_certain: bool) {
        let by_modifier = view
            .modifiers()
            .chain([view.clone()])
            .filter(|call| call.is(&["navigationTitle", "navigationBarTitle"]));
        let by_attribute =
            view.argument(&["title"]).filter(|_| view.language().is_none() && is_plain(view));
        for title in by_modifier.filter_map(|call| call.content().next()).chain(by_attribute) {
            // It shows only inside a navigation bar, which is not the screen's own.
            let is_certain = is_certain && view.file().role == FileRole::Layout;
            let label = title.shown_phrase();
            self.content.controls.extend(label.is_some().then(|| Control {
                label,
                is_certain,
                conditions: self.conditions,
                ..Control::bare(Role::Text, &title)
            }));
        }
    }

    /// `TextInputLayout` holds its field's hint, and `Semantics` its child's id.
    fn lend_to_field(&mut self, wrapper: &Place<'a>, before: usize) {
        let [only] = &mut self.content.controls[before..] else { return };
        if &*wrapper.name == "TextInputLayout" && only.label.is_none() {
            only.label = wrapper.argument(&["hint"]).and_then(|hint| hint.shown_phrase());
        } else if &*wrapper.name == "Semantics"
            && let Some((id, _)) = test_id(wrapper)
        {
            (only.id, only.is_id_on_device) = (Some(id), true);
        }
    }
}

fn is_listener(call: &Node) -> bool {
    call.kind == Kind::Call && (call.name.starts_with("setOn") || call.ends_with(&["Effect"]))
}

fn is_drawing_helper(call: &Place, helper: &Place) -> bool {
    let project = call.project;
    project.decls[helper.decl].file == project.decls[call.decl].file
        || project.unit(helper.decl) == project.unit(call.decl)
        || helper.has_mark("Composable")
}
