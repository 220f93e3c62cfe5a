//! Jetpack Compose: Navigation 2 and 3, Compose Destinations, and functions named as screens.

use std::collections::HashSet;

use super::{
    Destination, Map, SCREEN_WORDS, ScreenId, destinations, is_named_screen, is_view, name_stem,
    route_name,
};
use crate::files::Role;
use crate::model::Confidence::{High, Medium};
use crate::outline::{Kind, TYPE_ARGUMENT};
use crate::project::{Place, Project};
use crate::syntax::Language;

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let is_kotlin = |role| role == Role::Code(Language::Kotlin);
    for call in project.nodes(is_kotlin).filter(|place| place.kind == Kind::Call) {
        // Apps wrap `composable` to add their animations.
        let is_route = call.is(&["entry", "dialog", "bottomSheet", "scene", "NavEntry"])
            || call.name.to_ascii_lowercase().contains("composable");
        let name = || {
            call.argument(&[TYPE_ARGUMENT, "route"])
                .or_else(|| call.content().next())
                .map(|name| route_name(&name))
        };
        if let (true, Some(start)) =
            (&*call.name == "navigation", call.argument(&["startDestination"]))
        {
            map.routes.forward(&name().unwrap_or_default(), route_name(&start));
        } else if is_route
            && let Some(body) = call.argument(&["content"]).or_else(|| call.content().next_back())
            && body.kind == Kind::Lambda
        {
            route(&call, &name().unwrap_or_default(), &body, map);
        }
    }
    // Overloads of one function are one screen.
    let mut known: HashSet<_> = map
        .screens
        .iter()
        .map(|screen| (screen.source.file.clone(), name_stem(&screen.name).to_owned()))
        .collect();
    // With Voyager a class is the screen, and a function of the same name draws it.
    let is_class = |name: &str| {
        project.named(name).iter().any(|&decl| {
            project.decls[decl].node.kind == Kind::Type && is_view(&project.place(decl))
        })
    };
    for function in project.places().filter(|place| {
        place.kind == Kind::Function && is_kotlin(place.file().role) && is_view(place)
    }) {
        if function.has_mark("Destination") {
            let screen = map.add(&function, High);
            map.routes.add(
                &[format!("@{}Destination", function.name)],
                function.source(),
                Some(screen),
            );
        } else if is_named_screen(&function, &SCREEN_WORDS)
            && !is_class(&function.name)
            && known.insert((function.file().path.clone(), name_stem(&function.name).to_owned()))
        {
            map.add(&function, Medium);
        }
    }
}

fn route<'a>(call: &Place<'a>, keys: &[String], body: &Place<'a>, map: &mut Map<'a>) {
    let mut found = destinations(body);
    // Dialogs and trackers stand beside the screen.
    if found.iter().any(|found| found.view.ends_with(&["Screen", "Page", "Route"])) {
        found.retain(|found| found.view.ends_with(&["Screen", "Page", "Route"]));
    }
    let screens: Vec<_> = found.iter().map(|found| add(found, map)).collect();
    let inline = || keys.first().map(|name| map.add_inline(name.trim_start_matches('@'), body));
    let Some(screen) = screens.first().copied().or_else(inline) else { return };
    map.screens[screen].is_dialog |= call.is(&["dialog", "bottomSheet"]);
    map.screens[screen].sites.push(body.clone());
    map.routes.add(keys, call.source(), Some(screen));
}

/// `LoginRoute` holds the state and `LoginScreen` the views. They are one screen, under the second name.
fn add<'a>(found: &Destination<'a>, map: &mut Map<'a>) -> ScreenId {
    let screen = map.add_destination(found, High);
    let is_inner = |call: &Place| {
        call.kind == Kind::Call
            && call.ends_with(&["Screen"])
            && name_stem(&call.name) == name_stem(&found.view.name)
    };
    if let Some(inner) =
        found.view.within().find(is_inner).and_then(|call| call.definition()).filter(is_view)
    {
        map.by_decl.entry(inner.decl).or_insert(screen);
        (map.screens[screen].name, map.screens[screen].source) =
            (inner.name.to_string(), inner.source());
    }
    screen
}
