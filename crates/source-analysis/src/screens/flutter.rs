//! Flutter: Navigator, route maps, go_router, auto_route and GetX.

use std::collections::HashSet;

use super::destinations::is_wrapper;
use super::{
    Map, Root, SCREEN_WORDS, destinations, is_handler, is_named_screen, is_view, name_stem,
    route_name,
};
use crate::files::Role;
use crate::model::Confidence::{High, Medium};
use crate::outline::{CONDITION, Kind, Node};
use crate::project::{Place, Project};
use crate::syntax::Language;

const BUILDERS: [&str; 4] = ["builder", "pageBuilder", "page", "child"];

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let is_dart = |role| role == Role::Code(Language::Dart);
    let mut nested = HashSet::new();
    for place in project.nodes(is_dart) {
        match place.kind {
            Kind::Pair => mapped_route(&place, map),
            Kind::Arm => generated_route(&place, map),
            Kind::Call
                if place.is(&["GoRoute", "GetPage", "AutoRoute"])
                    && !nested.contains(&std::ptr::from_ref(place.node)) =>
            {
                route_tree(&place, "", map, &mut nested);
            }
            Kind::Call => call(&place, map),
            _ => {}
        }
    }
    let widgets: Vec<_> = project
        .places()
        .filter(|place| is_dart(place.file().role) && is_view(place) && !place.has_mark("abstract"))
        .collect();
    for widget in &widgets {
        if widget.has_mark("RoutePage") {
            let screen = map.add(widget, High);
            map.routes.alias(&[format!("@{}Route", name_stem(&widget.name))], screen);
        } else if is_named_screen(widget, &SCREEN_WORDS) {
            map.add(widget, Medium);
        }
    }
    // A page often only provides state to a view of the same name, which holds the scaffold.
    let stems: HashSet<String> =
        map.screens.iter().map(|screen| name_stem(&screen.name).to_owned()).collect();
    for widget in widgets.iter().filter(|widget| !stems.contains(name_stem(&widget.name))) {
        if has_scaffold(widget) && !takes_a_body(widget) {
            map.add(widget, Medium);
        }
    }
}

fn has_scaffold(widget: &Place) -> bool {
    fn builds(node: &Node) -> bool {
        node.kind == Kind::Call && node.ends_with(&["Scaffold"])
            || node.children.iter().any(|child| !is_handler(child) && builds(child))
    }
    widget.members().any(|member| &*member.name == "build" && builds(&member))
}

fn takes_a_body(widget: &Place) -> bool {
    is_wrapper(widget)
        || widget.ends_with(&["Scaffold", "Shell", "Wrapper", "Layout"])
        || widget
            .members()
            .any(|member| member.kind != Kind::Function && member.is(&["body", "navigationShell"]))
}

fn call<'a>(call: &Place<'a>, map: &mut Map<'a>) {
    let class = call.chain().find(|node| node.is_capitalized()).map_or("", |node| &*node.name);
    let is_route = ["Route", "RouteBuilder", "MaterialPage", "CupertinoPage", "TransitionPage"]
        .iter()
        .any(|ending| call.name.ends_with(ending));
    if &*call.name == "runApp" {
        map.roots.extend(call.content().next().map(Root::View));
    } else if class.ends_with("App") {
        let Some(home) = call.argument(&["home"]) else { return };
        let screens = map.add_destinations(&home, High);
        if let [only] = screens[..] {
            map.routes.alias(&["/".to_owned()], only);
        } else if screens.is_empty() && home.all().any(|node| node.ends_with(&["Scaffold"])) {
            map.add(&call.beside(call.project.unit(call.decl)), High);
        }
    } else if is_route && !call.name.contains("Shell") && !call.is(&["GoRoute"]) {
        call.argument(&BUILDERS).map(|builder| map.add_destinations(&builder, High));
    } else if class == "Get" && call.is(&["to", "off", "offAll"]) || call.name.starts_with("push") {
        call.content().for_each(|argument| drop(map.add_destinations(&argument, High)));
    } else if call.is(&["TabBarView", "PageView", "IndexedStack"]) {
        let pages =
            call.argument(&["children"]).map(|pages| destinations(&pages)).unwrap_or_default();
        for page in
            pages.iter().filter(|page| page.view.ends_with(&["Tab", "Page", "Screen", "View"]))
        {
            map.add_destination(page, Medium);
        }
    }
    if call.is(&["GoRouter", "GoRoute", "ShellRoute"]) && call.child("redirect").is_some() {
        map.guard.get_or_insert_with(|| call.source());
    }
}

/// `'/home': (context) => HomePage()`.
fn mapped_route<'a>(pair: &Place<'a>, map: &mut Map<'a>) {
    let mut sides = pair.children();
    let (Some(key), Some(builder)) = (sides.next(), sides.next()) else { return };
    let holder = pair.project.decls[pair.decl].node;
    let is_route = |keys: &[String]| {
        keys.first().is_some_and(|key| key.starts_with('/'))
            || holder.name.to_ascii_lowercase().contains("route")
            || holder.all().any(|node| &*node.label == "routes")
    };
    if builder.kind == Kind::Lambda
        && let keys = route_name(&key)
        && is_route(&keys)
    {
        let screens = map.add_destinations(&builder, High);
        map.routes.add(&keys, pair.source(), screens.first().copied());
    }
}

/// A `case` of `onGenerateRoute`.
fn generated_route<'a>(arm: &Place<'a>, map: &mut Map<'a>) {
    let builds_route = |node: &Node| node.kind == Kind::Call && node.name.contains("Route");
    let Some(pattern) = arm.argument(&[CONDITION]).filter(|pattern| pattern.phrase().is_some())
    else {
        return;
    };
    if arm.all().any(builds_route)
        && let Some(&screen) = map.add_destinations(arm, High).first()
    {
        map.routes.add(&route_name(&pattern), arm.source(), Some(screen));
    }
}

/// A route and those below it, whose paths continue its own.
fn route_tree<'a>(
    route: &Place<'a>,
    parent: &str,
    map: &mut Map<'a>,
    nested: &mut HashSet<*const Node>,
) {
    let mut keys =
        route.argument(&["path", "name"]).map(|path| route_name(&path)).unwrap_or_default();
    if let Some(path) =
        keys.first_mut().filter(|path| !path.starts_with(['/', '@']) && !parent.is_empty())
    {
        *path = format!("{}/{path}", parent.trim_end_matches('/'));
    }
    keys.extend(route.argument(&["name"]).iter().flat_map(route_name));
    let builder = route.argument(&BUILDERS);
    let mut screen =
        builder.as_ref().and_then(|builder| map.add_destinations(builder, High).first().copied());
    if let (None, Some(builder), Some(name)) = (screen, &builder, keys.first())
        && builder.kind == Kind::Lambda
    {
        screen = Some(map.add_inline(name.trim_start_matches('@'), builder));
    }
    if route.child("initial").is_some() {
        map.routes.forward(&["/".to_owned()], builder.iter().flat_map(route_name).collect());
    }
    map.routes.add(&keys, route.source(), screen);
    call(route, map);
    let below =
        route.argument(&["routes", "children"]).into_iter().flat_map(|routes| routes.within());
    for child in below.filter(|child| child.kind == Kind::Call && child.name == route.name) {
        if nested.insert(std::ptr::from_ref(child.node)) {
            route_tree(&child, keys.first().map_or("", String::as_str), map, nested);
        }
    }
}
