//! SwiftUI views that are presented, and UIKit view controllers.

use std::collections::HashSet;

use super::destinations::is_wrapper;
use super::{Map, Root, destinations, is_named_screen, is_view};
use crate::files::Role;
use crate::model::Confidence::{High, Medium};
use crate::outline::{CONDITION, Kind, Node};
use crate::project::{Place, Project};
use crate::syntax::Language;

const TITLES: [&str; 2] = ["navigationTitle", "navigationBarTitle"];

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let mut built = HashSet::new();
    let is_apple = |role| matches!(role, Role::Code(Language::Swift) | Role::ObjectiveC);
    for place in project.nodes(is_apple) {
        built.extend((place.kind == Kind::Call).then_some(&*place.node.name));
        if let Some(content) = presented(&place) {
            map.add_destinations(&content, High);
            case_routes(&content, map);
        } else if place.kind == Kind::Call
            && place.is(&[
                "TabView",
                "Tab",
                "NavigationStack",
                "NavigationView",
                "NavigationSplitView",
            ])
        {
            for content in place
                .children()
                .filter(|content| content.kind == Kind::Lambda && &*content.label != "label")
            {
                map.add_destinations(&content, Medium);
            }
        } else if place.kind == Kind::Call && place.is(&["WindowGroup"])
            || place.kind == Kind::Assignment && place.is(&["rootViewController"])
        {
            let Some(content) = place.content().next_back() else { continue };
            map.add_destinations(&content, High);
            // A window for a value is opened later.
            map.roots.extend(place.child("for").is_none().then_some(Root::View(content)));
        }
    }
    let views: Vec<_> = project
        .places()
        .filter(|place| {
            is_apple(place.file().role)
                && place.kind == Kind::Type
                && !place.has_mark("extension")
                && is_view(place)
        })
        .collect();
    let bases: HashSet<&str> = views
        .iter()
        .flat_map(|view| view.node.of_kind(Kind::Base))
        .map(|base| &*base.name)
        .collect();
    for view in &views {
        let is_base = bases.contains(&*view.name)
            && (view.name.contains("Base") || !built.contains(&*view.name));
        let has_title = || view.members().any(|member| sets_title(&member));
        if is_controller(view) && !is_base
            || !is_wrapper(view) && (is_named_screen(view, &["Screen"]) || has_title())
        {
            map.add(view, Medium);
        }
    }
}

/// A title inside a link belongs to the screen that the link opens.
fn sets_title(place: &Place) -> bool {
    let opened = presented(place).map(|content| std::ptr::from_ref(content.node));
    place.kind == Kind::Call && place.is(&TITLES)
        || place
            .children()
            .any(|child| Some(std::ptr::from_ref(child.node)) != opened && sets_title(&child))
}

/// Containers such as navigation controllers only show other screens, and AppKit is not iOS.
pub(super) fn is_controller(class: &Place) -> bool {
    let shows_content = |name: &str| {
        (name.ends_with("ViewController") || name == "UIHostingController")
            && !name.starts_with("NS")
            && name != "UISplitViewController"
    };
    class
        .project
        .ancestors(class.decl)
        .iter()
        .any(|(name, found)| found.is_none() && shows_content(name))
}

/// The content that a SwiftUI call shows as a screen of its own.
pub fn presented<'a>(call: &Place<'a>) -> Option<Place<'a>> {
    if call.kind != Kind::Call || !call.is_in(Language::Swift) {
        return None;
    }
    let closure = || call.content().find(|content| content.kind == Kind::Lambda);
    match &*call.name {
        "NavigationLink" if call.child("value").is_none() => {
            call.argument(&["destination"]).or_else(closure)
        }
        "navigationDestination" | "sheet" | "fullScreenCover" | "popover" => {
            call.argument(&["destination", "content"]).or_else(closure)
        }
        "UIHostingController" => call.argument(&["rootView"]),
        _ => None,
    }
}

/// `case .settings: SettingsView()`.
fn case_routes<'a>(content: &Place<'a>, map: &mut Map<'a>) {
    for arm in content.within().filter(|node| node.kind == Kind::Arm) {
        let is_case = |node: &&Node| node.kind == Kind::Name && !node.is_capitalized();
        let Some(case) = arm.child(CONDITION).and_then(|pattern| pattern.all().find(is_case))
        else {
            continue;
        };
        let screen = destinations(&arm).first().and_then(|found| map.screen_of(found.view.decl));
        map.routes.add(&[format!("@{}", case.name)], arm.source(), screen);
    }
}
