//! Activities, fragments, their layouts, and navigation graphs.

use std::collections::HashSet;

use super::{Map, Root, ScreenId, is_view};
use crate::files::{Role, stem};
use crate::model::Confidence::{High, Medium};
use crate::outline::{Kind, Node};
use crate::project::{Place, Project};
use crate::syntax::Language;

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    project.files_of(Role::Manifest).for_each(|manifest| declared_activities(&manifest, map));
    project.files_of(Role::NavigationGraph).for_each(|graph| navigation_graph(&graph, map));
    let is_jvm = |place: &Place| place.is_in(Language::Kotlin) || place.is_in(Language::Java);
    let classes: Vec<_> = project
        .places()
        .filter(|place| place.kind == Kind::Type && is_jvm(place) && is_view(place))
        .collect();
    let bases: HashSet<&str> = classes
        .iter()
        .flat_map(|class| class.node.of_kind(Kind::Base))
        .map(|base| &*base.name)
        .collect();
    for class in &classes {
        let is_base = bases.contains(&*class.name)
            && (class.name.contains("Base") || class.name.ends_with("Activity"));
        let screen = match map.screen_of(class.decl) {
            Some(declared) => declared,
            None if class.has_mark("abstract") || class.has_mark("interface") || is_base => {
                continue;
            }
            None => map.add(class, Medium),
        };
        let is_dialog = |name: &str| name.contains("Dialog") || name.contains("BottomSheet");
        map.screens[screen].is_dialog |=
            project.ancestors(class.decl).iter().any(|(name, _)| is_dialog(name));
        map.screens[screen].bodies.extend(layouts(class));
    }
}

/// The class that an XML attribute names.
fn class_of<'a>(element: &Place<'a>, attribute: &str) -> Option<Place<'a>> {
    let name = element.attribute(attribute)?.rsplit(['.', '$']).next()?;
    element.project.type_named(name, element.decl).map(|decl| element.project.place(decl))
}

fn declared_activities<'a>(manifest: &Place<'a>, map: &mut Map<'a>) {
    for activity in manifest
        .within()
        .filter(|node| node.kind == Kind::Element && node.is(&["activity", "activity-alias"]))
    {
        let attribute = if &*activity.name == "activity" { "name" } else { "targetActivity" };
        let name = activity.attribute(attribute).unwrap_or_default();
        let screen = match class_of(&activity, attribute) {
            Some(class) => map.add(&class, High),
            // Any other name without a class is a library's.
            None if name.starts_with('.') && attribute == "name" => map.add_without_code(
                name.rsplit('.').next().unwrap_or(name),
                activity.source(),
                High,
            ),
            None => continue,
        };
        let is_launcher =
            activity.all().any(|node| &*node.name == "android.intent.category.LAUNCHER");
        let is_known =
            map.roots.iter().any(|root| matches!(root, Root::Screen(known) if *known == screen));
        if is_launcher && !is_known && activity.attribute("enabled") != Some("false") {
            map.roots.push(Root::Screen(screen));
        }
        for link in activity.within().filter(|node| &*node.name == "data") {
            if let (Some(scheme), Some(host)) = (link.attribute("scheme"), link.attribute("host")) {
                let path =
                    link.attribute("path").or(link.attribute("pathPrefix")).unwrap_or_default();
                map.routes.add(&[format!("{scheme}://{host}{path}")], link.source(), Some(screen));
            }
        }
    }
}

/// Ids are keyed as `Directions` classes spell them too, so without case and underscores.
pub fn graph_key(id: &str) -> Vec<String> {
    vec![format!(
        "@id/{}",
        id.rsplit('/').next().unwrap_or(id).replace('_', "").to_ascii_lowercase()
    )]
}

fn navigation_graph<'a>(graph: &Place<'a>, map: &mut Map<'a>) {
    for (index, element) in graph.within().filter(|node| node.kind == Kind::Element).enumerate() {
        let id = element.attribute("id").unwrap_or_default();
        match (
            &*element.name,
            element.attribute("startDestination").or(element.attribute("destination")),
        ) {
            ("navigation" | "action", Some(next)) => {
                map.routes.forward(&graph_key(id), graph_key(next));
                if index == 0 {
                    map.routes.forward(&graph_key(stem(&graph.file().path)), graph_key(next));
                }
            }
            ("fragment" | "dialog" | "activity", _) => {
                let screen: Option<ScreenId> =
                    class_of(&element, "name").map(|class| map.add(&class, High));
                map.routes.add(
                    &[id.rsplit('/').next().unwrap_or(id).to_owned()],
                    element.source(),
                    screen,
                );
                let Some(screen) = screen else { continue };
                map.routes.alias(&graph_key(id), screen);
                map.screens[screen].sites.push(element.clone());
            }
            _ => {}
        }
    }
}

/// The layout that a class shows, then its menus and preferences.
fn layouts<'a>(class: &Place<'a>) -> Vec<Place<'a>> {
    let named = |name: &str| class.project.file_named(name, Role::Layout);
    let layout =
        |node: &Node| match node.name.strip_suffix("Binding").filter(|_| node.is_capitalized()) {
            Some(binding) => named(&snake_case(binding)),
            None => named(node.resource("layout")?),
        };
    // Other methods inflate dialogs and rows.
    let sets_content = |member: &&Node| match member.kind {
        Kind::Function => {
            member.is(&["onCreate", "onCreateView", "onCreateDialog"])
                || member.name.contains("ayout")
                || member.name.contains("inding")
        }
        kind => kind != Kind::Type,
    };
    let own = || class.node.children.iter().filter(sets_content).flat_map(Node::all);
    let given =
        own().filter(|node| &*node.name == "setContentView").flat_map(Node::all).find_map(layout);
    let extras =
        class.node.all().filter_map(|node| named(node.resource("menu").or(node.resource("xml"))?));
    given.or_else(|| own().find_map(layout)).into_iter().chain(extras).collect()
}

fn snake_case(name: &str) -> String {
    let spaced = name.chars().flat_map(|letter| {
        letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase())
    });
    spaced.skip(1).collect()
}
