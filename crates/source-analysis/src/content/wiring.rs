//! What a class does to the views of its layout or scene: listeners, texts, visibility.

use super::control::{Control, Role, role_by_name};
use crate::files::Role as FileRole;
use crate::outline::{Kind, Node};
use crate::project::Place;

const MAX_HOPS: usize = 4;

pub fn apply<'a>(class: &Place<'a>, bodies: &[Place<'a>], controls: &mut Vec<Control<'a>>) {
    let is_declarative = class
        .language()
        .is_none_or(|language| language.is_script() || language == crate::syntax::Language::Dart);
    if is_declarative {
        return;
    }
    let (code, outlets) = (statements(class), outlets(bodies));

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
    controls.extend(code.iter().filter_map(made_in_code));
    let views: Vec<_> = bodies
        .iter()
        .flat_map(|body| body.node.all())
        .filter_map(|node| Some((layout_key(node, &outlets)?, node)))
        .collect();
    for change in code.iter().filter(|place| matches!(place.kind, Kind::Call | Kind::Assignment)) {
        let Some(key) = change.receiver().and_then(|view| view_key(&view, &code)) else { continue };
        if changes_visibility(change) {
            let inside: Vec<_> = views
                .iter()
                .filter(|(known, _)| *known == key)
                .flat_map(|(_, view)| view.all())
                .map(std::ptr::from_ref)
                .collect();
            for control in controls
                .iter_mut()
                .filter(|control| inside.contains(&std::ptr::from_ref(control.place.node)))
            {
                control.is_certain = false;
            }
        } else if let Some(control) =
            controls.iter_mut().find(|control| control.key.as_ref() == Some(&key))
        {
            change_control(control, change);
        }
    }
    controls.retain(|control| {
        control.label.is_some() || control.id.is_some() || control.role == Role::Field
    });
}

/// The calls, assignments and declarations of a class.
pub(super) fn statements<'a>(class: &Place<'a>) -> Vec<Place<'a>> {
    let is_statement = |place: &Place| {
        matches!(place.kind, Kind::Call | Kind::Assignment | Kind::Constant | Kind::Variable)
    };
    class.members().flat_map(|member| member.within()).filter(is_statement).collect()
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
            control.handler = change.content().next_back();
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
            control.label = label.map(|label| crate::project::Phrase { is_sure: false, ..label });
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
        ..Control::bare(role_by_name(&call)?, place)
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

/// The view that an expression means: by its `R.id`, else by its name.
pub(super) fn view_key(view: &Place, code: &[Place]) -> Option<String> {
    key_within(view, code, MAX_HOPS)
}

fn key_within(view: &Place, code: &[Place], hops: usize) -> Option<String> {
    if view.kind != Kind::Name {
        return view.all().find_map(|node| node.resource("id")).map(normalized);
    }
    let is_set = |place: &&Place| {
        matches!(place.kind, Kind::Constant | Kind::Variable | Kind::Assignment)
            && place.name == view.name
            && place.content().next().is_some()
    };
    let local = view.definition().filter(|found| is_set(&found));
    let setter = local
        .or_else(|| code.iter().find(is_set).cloned())
        .filter(|_| view.receiver().is_none() && hops > 0);
    setter
        .and_then(|setter| key_within(&setter.only_content()?, code, hops - 1))
        .or_else(|| Some(normalized(&view.name)))
}
