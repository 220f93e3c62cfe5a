//! React Navigation, in its JSX and its object form, and React Native Navigation.

use super::{Map, Root, ScreenId, component, destinations, is_named_screen, is_view, route_name};
use crate::files::{Role, stem};
use crate::model::Confidence::{self, High, Medium};
use crate::outline::{Kind, Node};
use crate::project::{Place, Project};

pub(super) fn is_script(role: Role) -> bool {
    matches!(role, Role::Code(language) if language.is_script())
}

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let has_root = !map.roots.is_empty();
    for place in project.nodes(is_script).filter(|place| place.is_call()) {
        if is_screen_element(&place) {
            screen_element(&place, map);
        } else if is_configured_navigator(&place) {
            configured_routes(&place).for_each(|(keys, entry)| {
                route(
                    &keys,
                    &entry,
                    &entry.argument(&["screen", "getScreen"]).unwrap_or(entry.clone()),
                    map,
                )
            });
        } else if place.is(&["registerComponent", "registerRootComponent"])
            && let Some(built) = place.content().next_back()
        {
            match place.path().starts_with("Navigation.") {
                true => route(
                    &place.content().next().map(|name| route_name(&name)).unwrap_or_default(),
                    &place,
                    &built,
                    map,
                ),
                false if !has_root => map.roots.extend(component(&built).map(Root::View)),
                false => {}
            }
        }
    }

    for place in project
        .places()
        .filter(|place| place.is_script() && is_named_screen(place, &["Screen"]) && is_view(place))
    {
        if first_route(&place).is_none() {
            map.add(&place, Medium);
        }
    }
    if map.roots.is_empty() {
        let apps = project
            .places()
            .take(project.files.len())
            .filter(|file| file.is_script() && stem(&file.file().path) == "App");
        map.roots.extend(
            apps.filter_map(|file| component(&file.export("default")?)).take(1).map(Root::View),
        );
    }
    if let (true, Some(Root::View(app))) = (map.screens.is_empty(), map.roots.first())
        && app.is_script()
    {
        let screen = add_component(&app.clone(), Medium, map);
        map.roots = vec![Root::Screen(screen)];
    }
}

fn is_screen_element(node: &Node) -> bool {
    let has_content = || {
        node.child("component").or(node.child("getComponent")).or(node.child("children")).is_some()
    };
    node.kind == Kind::Element
        && &*node.name == "Screen"
        && node.child("name").is_some()
        && has_content()
}

fn is_configured_navigator(node: &Node) -> bool {
    node.kind == Kind::Call
        && node.name.starts_with("create")
        && node.name.ends_with("Navigator")
        && node.children.iter().any(Node::is_content)
}

fn screen_element<'a>(element: &Place<'a>, map: &mut Map<'a>) {
    let (Some(name), Some(built)) =
        (element.argument(&["name"]), element.argument(&["component", "getComponent", "children"]))
    else {
        return;
    };
    let keys = route_name(&name);
    if !keys.is_empty() {
        return route(&keys, element, &built, map);
    }
    // `routes.map(route => <Screen name={route.name} …/>)`: the routes are objects somewhere else.
    let (name, built) = (&*name.node.name, &*built.node.name);
    let lists = element
        .beside(element.decl)
        .within()
        .filter(|call| &*call.name == "map")
        .filter_map(|call| call.receiver());
    for entry in lists.flat_map(|list| list.value().within()) {
        if let (Some(name), Some(built)) = (entry.argument(&[name]), entry.argument(&[built]))
            && &*entry.name == "object"
        {
            route(&route_name(&name), &entry, &built, map);
        }
    }
}

/// The entries of `createStackNavigator({screens: {…}, groups: {…}})`, or of its older flat form.
fn configured_routes<'a>(
    navigator: &Place<'a>,
) -> impl Iterator<Item = (Vec<String>, Place<'a>)> + use<'a> {
    let config = navigator.content().next().map(|config| config.value());
    let mut tables: Vec<_> =
        config.iter().flat_map(Place::within).filter(|part| &*part.label == "screens").collect();
    if tables.is_empty() {
        tables.extend(config);
    }
    let named = |entry: Place<'a>| match entry.kind {
        Kind::Pair => Some((route_name(&entry.children().next()?), entry.children().next_back()?)),
        _ => (!entry.label.is_empty()).then(|| (vec![entry.label.to_string()], entry)),
    };
    tables.into_iter().flat_map(|table| table.value().children()).filter_map(named)
}

fn route<'a>(keys: &[String], declared: &Place<'a>, built: &Place<'a>, map: &mut Map<'a>) {
    let is_inline = built.all().any(|node| node.kind == Kind::Element);
    let view = if is_inline {
        destinations(built).into_iter().next().map(|found| found.view)
    } else {
        component(built)
    };
    let screen = match &view {
        Some(view) if let Some(first) = first_route(view) => {
            map.routes.forward(keys, first);
            None
        }
        Some(view) if view.is_whole_declaration() => Some(add_component(view, High, map)),
        _ if built.all().any(|node| is_screen_element(node) || is_configured_navigator(node)) => {
            None
        }
        // The component is declared in place, or comes from a library.
        _ => keys.first().map(|name| {
            map.add_inline(name.trim_start_matches('@'), view.as_ref().unwrap_or(built))
        }),
    };
    map.routes.add(keys, declared.source(), screen);
}

/// A component with no name of its own is called after its file.
pub(super) fn add_component<'a>(
    view: &Place<'a>,
    confidence: Confidence,
    map: &mut Map<'a>,
) -> ScreenId {
    let screen = map.add(view, confidence);
    if &*view.name == "default" {
        let mut names = view.file().path.rsplit('/').map(stem);
        names
            .find(|name| *name != "index")
            .unwrap_or("index")
            .clone_into(&mut map.screens[screen].name);
    }
    screen
}

/// The keys of the route that a navigator shows first; `None` for any other component.
fn first_route(view: &Place) -> Option<Vec<String>> {
    let initial = view
        .within()
        .find_map(|part| part.argument(&["initialRouteName"]))
        .map(|name| route_name(&name));
    let first = view.within().find_map(|part| match is_configured_navigator(&part) {
        true => Some(configured_routes(&part).next()?.0),
        false => part
            .argument(&["name"])
            .filter(|_| is_screen_element(&part))
            .map(|name| route_name(&name)),
    })?;
    Some(initial.filter(|keys| !keys.is_empty()).unwrap_or(first))
}
