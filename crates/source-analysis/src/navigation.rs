//! Code that takes the user to another screen.

use crate::files::Role;
use crate::outline::{Kind, Node};
use crate::project::Place;
use crate::screens::{Map, ScreenId, destinations, graph_key, presented, route_name, scene_key};
use crate::syntax::Language;

#[derive(Clone)]
pub struct Navigation {
    pub trigger: &'static str,
    /// The route, as the code writes it.
    pub route: Option<String>,
    /// Empty when the route is not known; several when the code chooses.
    pub targets: Vec<ScreenId>,
}

impl<'a> Map<'a> {
    pub fn navigation(&self, place: &Place<'a>) -> Option<Navigation> {
        match (place.file().role, place.kind) {
            (Role::Code(Language::Swift), Kind::Call | Kind::Assignment) => self.on_ios(place),
            (_, kind) if !matches!(kind, Kind::Call | Kind::Element) => None,
            (Role::Code(Language::Dart), _) => self.in_flutter(place),
            (Role::Code(Language::Kotlin | Language::Java), _) => self.on_android(place),
            (Role::Code(_), _) => self.in_react_native(place),
            (Role::NavigationGraph, _) if &*place.name == "action" => {
                self.to_known("android.navigation", &graph_key(place.attribute("destination")?))
            }
            (Role::Storyboard, _)
                if &*place.name == "segue"
                    && place
                        .attribute("relationship")
                        .is_none_or(|role| role == "viewControllers") =>
            {
                self.to_known("ios.segue", &scene_key(place, place.attribute("destination")?))
            }
            _ => None,
        }
    }

    /// A call such as `navigateToTopic()`, whose function navigates.
    pub fn navigation_by_helper(&self, call: &Place<'a>) -> Option<Navigation> {
        let is_likely = ["navigate", "open", "show", "goTo", "start", "launch"]
            .iter()
            .any(|verb| call.name.starts_with(verb));
        let helper = call.callee().filter(|helper| is_likely && helper.kind == Kind::Function);
        let helper = helper
            .filter(|helper| call.project.unit(helper.decl) != call.project.unit(call.decl))?
            .entered_by(call);
        let mut inner = helper.within().filter_map(|place| self.navigation(&place));
        inner.next().filter(|only| !only.targets.is_empty() && inner.next().is_none())
    }

    fn to_route(&self, trigger: &'static str, route: &Place) -> Option<Navigation> {
        let keys = route_name(route);
        let route = keys.first()?.trim_start_matches('@').to_owned();
        Some(Navigation {
            trigger,
            route: Some(route),
            targets: self.routes.find(&keys).into_iter().collect(),
        })
    }

    fn to_known(&self, trigger: &'static str, keys: &[String]) -> Option<Navigation> {
        Some(Navigation { trigger, route: None, targets: vec![self.routes.find(keys)?] })
    }

    fn to_views(
        &self,
        trigger: &'static str,
        built: impl IntoIterator<Item = Place<'a>>,
    ) -> Option<Navigation> {
        let views = built.into_iter().flat_map(|argument| destinations(&argument));
        let targets: Vec<_> = views.filter_map(|found| self.screen_of(found.view.decl)).collect();
        (!targets.is_empty()).then_some(Navigation { trigger, route: None, targets })
    }

    fn in_flutter(&self, call: &Place<'a>) -> Option<Navigation> {
        let is_move = call.name.starts_with("push")
            || call.name.ends_with("Named") && call.child(".").is_some()
            || call.is(&["go", "replace", "replaceAll", "navigate", "to", "off", "offAll"]);
        if !is_move {
            return None;
        }
        let is_navigator =
            call.chain().any(|node| node.is(&["Navigator", "navigator", "Get", "currentState"]));
        let trigger = if is_navigator { "navigator.pushNamed" } else { "go_router" };
        // `Navigator.pushNamed(context, route)`.
        let is_static = call.receiver().is_some_and(|class| class.is(&["Navigator"]));
        let route = call.content().nth(usize::from(is_static)).or_else(|| call.receiver())?;
        let has_router = is_navigator
            || route.phrase().is_some_and(|path| path.text.starts_with('/'))
            || call.chain().any(|node| {
                node.is(&["context", "ctx"]) || node.name.to_ascii_lowercase().contains("route")
            });
        let by_route = || {
            self.to_route(trigger, &route).filter(|found| {
                has_router && (route.phrase().is_some() || !found.targets.is_empty())
            })
        };
        match call.name.contains("Named") {
            true => by_route(),
            false => self.to_views("navigator.push", call.content()).or_else(by_route),
        }
    }

    fn in_react_native(&self, call: &Place<'a>) -> Option<Navigation> {
        let names =
            |word: &str| call.chain().any(|node| node.name.to_ascii_lowercase().contains(word));
        let route = match call.kind {
            Kind::Element if call.is(&["Link", "Redirect"]) => {
                call.argument(&["href", "screen", "to"])?
            }
            Kind::Call
                if call.is(&["navigate", "push", "replace", "reset", "jumpTo"])
                    && (names("nav") || names("router") || names("actions")) =>
            {
                let mut arguments = call.content();
                let (first, nested) = (
                    arguments.next()?,
                    arguments.next().and_then(|options| options.argument(&["screen"])),
                );
                nested.unwrap_or(first)
            }
            _ => return None,
        };
        let named = route
            .within()
            .find(|part| matches!(&*part.label, "name" | "pathname"))
            .filter(|_| &*route.name == "object");
        let is_expo = names("router") || call.child("href").is_some();
        self.to_route(
            if is_expo { "expo-router" } else { "react-navigation" },
            &named.unwrap_or(route),
        )
    }

    fn on_android(&self, call: &Place<'a>) -> Option<Navigation> {
        const COMPOSE: &str = "android.navigation";
        let arguments = || {
            call.children()
                .filter(|argument| &*argument.label != "." && argument.kind != Kind::Lambda)
        };
        if call.name.starts_with("startActivit") || &*call.name == "launch" {
            return self.to_views("android.startActivity", arguments());
        }
        if (call.name.contains("avigate") || call.is(&["push", "add", "goTo"]))
            && let Some(route) = call.first_or(&["route"])
        {
            let is_directions = route.chain().any(|node| node.name.ends_with("Directions"));
            let found = match route.resource("id").is_some() || is_directions {
                true => self.to_known(COMPOSE, &graph_key(&route.name)),
                false => self.to_route(COMPOSE, &route).filter(|found| {
                    !found.targets.is_empty()
                        || &*call.name == "navigate" && route.phrase().is_some()
                }),
            };
            if found.is_some() {
                return found;
            }
        }
        let is_transaction = call.is(&["replace", "push"])
            || !call.is_capitalized()
                && call.name.contains("Fragment")
                && !call.name.starts_with(['g', 'f']);
        match &*call.name {
            "show" => self.to_views("android.fragment", call.receiver()),
            _ => self.to_views("android.fragment", arguments().filter(|_| is_transaction)),
        }
    }

    fn on_ios(&self, place: &Place<'a>) -> Option<Navigation> {
        if let Some(content) = presented(place) {
            // A table of destinations shows nothing by itself.
            return self.to_views("swiftui", [content]).filter(|_| place.child("for").is_none());
        }
        if place.kind == Kind::Assignment {
            return self.by_state(place).or_else(|| {
                self.to_views(
                    "ios.present",
                    place.content().filter(|_| place.is(&["rootViewController"])),
                )
            });
        }
        match &*place.name {
            "performSegue" => self.to_route("ios.segue", &place.argument(&["withIdentifier"])?),
            "pushViewController"
            | "present"
            | "show"
            | "showDetailViewController"
            | "setViewControllers" => self.to_views("ios.present", place.content().take(1)),
            "NavigationLink" | "navigate" | "push" | "append" => self
                .to_route("swiftui", &place.first_or(&["value", "to"])?)
                .filter(|found| !found.targets.is_empty()),
            _ => None,
        }
    }

    /// `isShown = true`, where a sheet has `isPresented: $isShown`.
    fn by_state(&self, assignment: &Place<'a>) -> Option<Navigation> {
        assignment.only_content().filter(|value| value.is(&["true"]))?;
        let is_bound = |flag: &Node| flag.name.strip_prefix('$') == Some(&assignment.name);
        let view = assignment.beside(assignment.project.unit(assignment.decl));
        let mut calls = view.members().flat_map(|member| member.within());
        self.to_views(
            "swiftui",
            presented(&calls.find(|call| call.child("isPresented").is_some_and(is_bound))?),
        )
    }
}
