//! What a class does to the views of its layout or scene: listeners, texts, visibility.

use std::collections::{HashMap, HashSet};

use super::containers::hides;
use super::control::{Control, Role, role_by_name};
use super::labels::{label, test_id};
use crate::files::Role as FileRole;
use crate::outline::{CONDITION, Kind, Node, RECEIVER};
use crate::project::{Phrase, Place};
use crate::syntax::Language;

const MAX_HOPS: usize = 4;

/// The calls, assignments and declarations of a class.
pub(super) struct Code<'a> {
    pub statements: Vec<Place<'a>>,
    /// The first value that each name is given.
    values: HashMap<&'a str, Place<'a>>,
}

impl<'a> Code<'a> {
    pub fn of(class: &Place<'a>) -> Self {
        let is_statement = |place: &Place| place.kind == Kind::Call || sets_a_name(place);
        let statements: Vec<_> =
            class.members().flat_map(|member| member.within()).filter(is_statement).collect();
        let setters = statements.iter().rev().filter(|place| sets_a_name(place));
        let values = setters
            .filter_map(|setter| Some((&*setter.node.name, setter.only_content()?)))
            .collect();
        Self { statements, values }
    }

    /// The view that an expression means: by its `R.id`, else by its name.
    pub fn view_key(&self, view: &Place<'a>) -> Option<String> {
        self.key_within(view, MAX_HOPS)
    }

    fn key_within(&self, view: &Place<'a>, hops: usize) -> Option<String> {
        if view.kind != Kind::Name {
            let is_lookup =
                view.name.starts_with("find") || view.is(&["lazy", "requireViewById", "bindView"]);
            return view
                .all()
                .filter(|_| is_lookup)
                .find_map(|node| node.resource("id"))
                .map(normalized);
        }
        let value = || {
            view.definition()
                .and_then(|declared| declared.only_content())
                .or_else(|| self.values.get(&*view.name).cloned())
        };
        let followed = (view.receiver().is_none() && hops > 0).then(value).flatten();
        followed
            .and_then(|value| self.key_within(&value, hops - 1))
            .or_else(|| Some(normalized(&view.name)))
    }
}

fn sets_a_name(node: &Node) -> bool {
    matches!(node.kind, Kind::Constant | Kind::Variable | Kind::Assignment)
}

pub fn apply<'a>(class: &Place<'a>, bodies: &[Place<'a>], controls: &mut Vec<Control<'a>>) {
    if class.is_script() || class.is_in(Language::Dart) {
        return;
    }
    let (code, outlets) = (Code::of(class), outlets(bodies));
    for control in controls.iter_mut().filter(|control| control.place.language().is_none()) {
        control.key = layout_key(control.place.node, &outlets);
        let action = control
            .place
            .all()
            .find_map(|node| node.attribute("selector"))
            .or(control.place.attribute("onClick"));
        let name = action.map(|selector| {
            selector.split(':').next().unwrap_or_default().trim_end_matches("WithSender")
        });
        if let Some(method) = class.members().find(|member| Some(&*member.name) == name) {
            control.handler = Some(method);
        }
    }
    controls.extend(code.statements.iter().filter_map(made_in_code));
    // Views that the code may hide, move or rewrite, with all that they hold.
    let mut touched = HashSet::new();
    for change in
        code.statements.iter().filter(|place| matches!(place.kind, Kind::Call | Kind::Assignment))
    {
        let is_harmless = change.name.starts_with("get")
            || change.name.starts_with("find")
            || change.name.ends_with("Listener")
            || change.is(&["setContentView"]);
        if change.kind == Kind::Call && !is_harmless {
            let handed_on = change
                .children()
                .filter(|argument| argument.kind == Kind::Name && &*argument.label != RECEIVER);
            touched.extend(handed_on.filter_map(|argument| code.view_key(&argument)));
        }
        let Some(key) = change.receiver().and_then(|view| code.view_key(&view)) else { continue };
        if change.is(&["setOnClickListener"])
            && controls.iter().all(|control| control.key.as_ref() != Some(&key))
        {
            controls.extend(tappable(bodies, &key));
        }
        match controls.iter_mut().find(|control| control.key.as_ref() == Some(&key)) {
            Some(control) if !changes_visibility(change) => change_control(control, change),
            _ => touched.extend((!is_harmless).then_some(key)),
        }
    }
    touched.remove("view");
    let is_touched =
        |view: &&Node| layout_key(view, &outlets).is_some_and(|key| touched.contains(&key));
    let views = bodies.iter().flat_map(|body| body.node.all()).filter(is_touched);
    let unsure: HashSet<_> = views.flat_map(Node::all).map(std::ptr::from_ref).collect();
    for control in controls.iter_mut() {
        control.is_certain &= !unsure.contains(&std::ptr::from_ref(control.place.node))
            && !control.key.as_ref().is_some_and(|key| touched.contains(key));
    }
    controls.retain(|control| {
        control.label.is_some() || control.id.is_some() || control.role == Role::Field
    });
}

/// An image or a row that is a button only because the code listens to it.
fn tappable<'a>(bodies: &[Place<'a>], key: &str) -> Option<Control<'a>> {
    let view = bodies
        .iter()
        .flat_map(Place::within)
        .find(|view| layout_key(view, &[]).is_some_and(|found| found == key))?;
    let mut around = bodies.iter().flat_map(|body| body.node.all()).filter(|outer| hides(outer));
    let is_put_away = around.any(|outer| outer.all().any(|inner| std::ptr::eq(inner, view.node)));
    Some(Control {
        label: label(&view, Role::Button),
        id: test_id(&view).map(|(id, _)| id),
        is_id_on_device: true,
        is_put_away,
        key: Some(key.to_owned()),
        ..Control::bare(Role::Button, &view)
    })
}

/// The part of `onClick(view)` that is for one view, when the class is its own listener.
fn shared_listener<'a>(change: &Place<'a>, key: &str) -> Option<Place<'a>> {
    let method = change
        .beside(change.project.unit(change.decl))
        .members()
        .find(|member| member.is(&["onClick"]))?;
    let names_view = |test: &Node| test.all().any(|node| normalized(&node.name) == key);
    let Some(choice) = method.within().find(|part| part.child(CONDITION).is_some_and(names_view))
    else {
        return method.all().all(|node| node.kind != Kind::Branch).then(|| method.clone());
    };
    if choice.kind == Kind::Arm { Some(choice) } else { choice.content().next() }
}

/// `setText`, `text` and `isText` all give `text`.
fn property(change: &Node) -> String {
    change.name.trim_start_matches("set").trim_start_matches("is").to_ascii_lowercase()
}

pub(super) fn changes_visibility(change: &Node) -> bool {
    matches!(
        &*property(change),
        "visibility" | "visible" | "gone" | "invisible" | "hidden" | "alpha" | "hide" | "show"
    )
}

fn change_control<'a>(control: &mut Control<'a>, change: &Place<'a>) {
    let value = change.content().next();
    match &*property(change) {
        "onclicklistener" | "onpreferenceclicklistener" => {
            control.role = if control.role == Role::Text { Role::Button } else { control.role };
            control.handler = match change.content().next_back() {
                Some(listener) if listener.is(&["this"]) => {
                    shared_listener(change, control.key.as_deref().unwrap_or_default())
                }
                listener => listener,
            };
        }
        "addtarget" | "addaction" => control.handler = change.argument(&["action"]).or(value),
        "enabled" => control.may_be_disabled = true,
        "securetextentry" => control.is_secure = true,
        "inputtype" | "keyboardtype" | "textcontenttype" => {
            control.input_hints.extend(change.all().map(|node| node.name.to_lowercase() + " "));
            control.is_secure |= control.input_hints.contains("password");
        }
        "accessibilityidentifier" => {
            control.id =
                value.and_then(|value| value.phrase()).filter(|id| id.is_exact()).map(|id| id.text);
            control.is_id_on_device = true;
        }
        "id" => {
            (control.id, control.is_id_on_device) =
                (value.and_then(|id| id.resource("id").map(str::to_owned)), true)
        }
        "text" if control.role == Role::Field => {}
        // The layout's text is then only a placeholder, and the code's may come late.
        "text" | "title" | "hint" | "placeholder" | "attributedtext" => {
            let label = value.and_then(|value| value.phrase()).or(control.label.take());
            control.label = label.map(|label| Phrase { is_sure: false, ..label });
        }
        _ => {}
    }
}

/// `let name = UITextField()` or `name = new EditText(this)`. Nothing says that it is ever shown.
fn made_in_code<'a>(place: &Place<'a>) -> Option<Control<'a>> {
    if !matches!(place.kind, Kind::Constant | Kind::Variable | Kind::Assignment) {
        return None;
    }
    let call = place.only_content().filter(|call| call.kind == Kind::Call)?;
    Some(Control {
        key: Some(normalized(&place.name)),
        ..Control::bare(role_by_name(&call)?, &call)
    })
}

/// The property that each storyboard id is connected to.
fn outlets<'a>(bodies: &[Place<'a>]) -> Vec<(&'a str, &'a str)> {
    let scenes = bodies.iter().filter(|body| body.file().role == FileRole::Storyboard);
    let outlets = scenes.flat_map(|scene| scene.node.all()).filter(|node| &*node.name == "outlet");
    outlets
        .filter_map(|outlet| outlet.attribute("destination").zip(outlet.attribute("property")))
        .collect()
}

fn layout_key(view: &Node, outlets: &[(&str, &str)]) -> Option<String> {
    let id = view.attribute("id")?;
    let outlet = outlets.iter().find(|(destination, _)| *destination == id);
    Some(normalized(outlet.map_or(id, |(_, property)| property)))
}

/// View binding spells `sign_in` as `signIn`.
fn normalized(name: &str) -> String {
    name.rsplit('/').next().unwrap_or(name).replace('_', "").to_lowercase()
}
