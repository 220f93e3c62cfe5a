//! Views that show whichever route comes first.

use super::walk::Walk;
use crate::outline::Kind;
use crate::project::Place;
use crate::screens::{component, graph_key, route_name};
use crate::syntax::Language;

impl<'a> Walk<'_, 'a> {
    /// Whether `view` is a navigator; its first screen is then noted.
    pub(super) fn navigator(&mut self, view: &Place<'a>, is_certain: bool) -> bool {
        if view.is_in(Language::Dart)
            && view.chain().any(|node| node.ends_with(&["MaterialApp", "CupertinoApp"]))
        {
            self.flutter_app(view, is_certain);
        } else if view.is_in(Language::Kotlin)
            && view.name.ends_with("NavHost")
            && view.definition().is_none()
        {
            let start = view.argument(&["startDestination"]).or_else(|| view.content().nth(1));
            start.into_iter().for_each(|start| self.start_at(&start, is_certain));
        } else if let Some(graph) = view.attribute("navGraph") {
            self.show_route(&graph_key(graph), is_certain);
        } else if view.kind == Kind::Element
            && view.is_script()
            && &*view.name == "Navigator"
            && view.child(".").is_some()
        {
            self.react_navigator(view, is_certain);
        } else if view.kind == Kind::Element
            && let Some(config) = static_navigation(view)
        {
            let initial = config.argument(&["initialRouteName"]).map(|name| route_name(&name));
            let first = || {
                Some(vec![
                    config
                        .within()
                        .find(|part| &*part.label == "screens")?
                        .children()
                        .next()?
                        .label
                        .to_string(),
                ])
            };
            let is_chosen = config.all().any(|node| &*node.label == "if");
            self.show_route(&initial.or_else(first).unwrap_or_default(), is_certain && !is_chosen);
        } else {
            return false;
        }
        self.content.is_host = true;
        true
    }

    fn show_route(&mut self, keys: &[String], is_certain: bool) {
        self.map.routes.find(keys).into_iter().for_each(|screen| self.show(screen, is_certain));
    }

    fn start_at(&mut self, route: &Place<'a>, is_certain: bool) {
        let value = route.value();
        if value.kind != Kind::Branch {
            return self.show_route(&route_name(route), is_certain);
        }
        for arm in value.within().filter(|part| part.kind == Kind::Arm) {
            self.show_route(
                &arm.content().next_back().map(|route| route_name(&route)).unwrap_or_default(),
                false,
            );
        }
    }

    fn flutter_app(&mut self, app: &Place<'a>, is_certain: bool) {
        let project = app.project;
        // A builder can put a lock screen or a spinner over every route.
        let is_certain = is_certain
            && app
                .child("builder")
                .is_none_or(|builder| builder.all().all(|node| node.kind != Kind::Branch));
        let routers = project.nodes(|role| role == app.file().role);
        let location = || {
            routers
                .filter(|call| call.is(&["GoRouter"]))
                .find_map(|router| router.argument(&["initialLocation"]))
        };
        let initial =
            app.argument(&["initialRoute"]).or_else(|| app.is(&["router"]).then(location)?);
        match (initial, app.argument(&["home"])) {
            (Some(route), None) => self.start_at(&route, is_certain),
            (Some(route), Some(_)) if route.phrase().is_none_or(|path| path.text != "/") => {
                self.start_at(&route, is_certain)
            }
            (_, Some(home)) => self.visit(&home, is_certain),
            (None, None) => self.show_route(&["/".to_owned()], is_certain),
        }
    }

    fn react_navigator(&mut self, navigator: &Place<'a>, is_certain: bool) {
        let Some(children) = navigator.argument(&["children"]) else { return };
        let Some(initial) = navigator.argument(&["initialRouteName"]) else {
            self.first_screen(&children, is_certain);
            return;
        };
        let keys = route_name(&initial);
        let is_named = |element: &Place| {
            element.is(&["Screen"])
                && element.argument(&["name"]).is_some_and(|name| route_name(&name) == keys)
        };
        let is_fixed = children.all().all(|node| {
            node.kind != Kind::Branch || node.all().all(|inner| !inner.is(&["Screen"]))
        });
        match children.within().find(is_named) {
            Some(element) if is_fixed => self.screen_element(&element, is_certain),
            _ => {
                self.start_at(&initial, false);
                self.first_screen(&children, false);
            }
        }
    }

    /// Notes the first screen of each branch, and says whether one was sure to be there.
    fn first_screen(&mut self, place: &Place<'a>, mut is_certain: bool) -> bool {
        if place.kind == Kind::Element && place.is(&["Screen"]) {
            self.screen_element(place, is_certain);
            return true;
        }
        if place.kind == Kind::Branch {
            let arms: Vec<_> = place.content().map(|arm| self.first_screen(&arm, false)).collect();
            return arms.len() > 1 && arms.iter().all(|has_one| *has_one);
        }
        place.children().any(|child| {
            let has_one = self.first_screen(&child, is_certain);
            is_certain &= child.kind != Kind::Branch;
            has_one
        })
    }

    fn screen_element(&mut self, element: &Place<'a>, is_certain: bool) {
        let inner =
            element.argument(&["component", "getComponent"]).and_then(|built| component(&built));
        match inner.filter(|inner| self.map.screen_of(inner.decl).is_none()) {
            Some(navigator) => self.component(&navigator, is_certain),
            None => self.show_route(
                &element.argument(&["name"]).map(|name| route_name(&name)).unwrap_or_default(),
                is_certain,
            ),
        }
    }
}

/// The configuration behind `const Navigation = createStaticNavigation(RootStack)`.
fn static_navigation<'a>(element: &Place<'a>) -> Option<Place<'a>> {
    let made = element
        .definition()?
        .only_content()
        .filter(|call| call.is(&["createStaticNavigation", "createAppContainer"]))?;
    made.content().next()?.value().content().next()
}
