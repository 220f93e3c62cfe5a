//! Gathers screens, routes, transitions, fields, ids and texts into the analysis.

use std::collections::{BTreeMap, HashMap, HashSet};

use mobiloop_outcome::Result;

use crate::content::{self, Content, Role};
use crate::files::Role as FileRole;
use crate::load::Sources;
use crate::model::{
    Analysis, Confidence, Field, Framework, Options, Route, Screen, TestId, Totals, Transition,
    VisibleText,
};
use crate::navigation::Navigation;
use crate::outline::Node;
use crate::project::{DeclId, Place, Project};
use crate::screens::{Map, ScreenId};
use crate::syntax::Language;

const MAX_TEXT_CHARS: usize = 200;
/// A move in a component that more screens share, such as a drawer, is listed once, with no `from`.
const MAX_OWNERS: usize = 8;

/// The screens that a piece of code belongs to.
struct Owners<'m, 'a> {
    map: &'m Map<'a>,
    of_unit: HashMap<DeclId, Vec<ScreenId>>,
    of_node: HashMap<*const Node, ScreenId>,
}

impl<'m, 'a> Owners<'m, 'a> {
    fn of(&self, place: &Place) -> Vec<ScreenId> {
        let project = place.project;
        let around = || {
            std::iter::successors(Some(place.decl), |&id| project.decls[id].owner)
                .find_map(|id| self.map.screen_of(project.decls[id].subject))
        };
        match self.of_node.get(&std::ptr::from_ref(place.node)).copied().or_else(around) {
            Some(screen) => vec![screen],
            None => self
                .of_unit
                .get(&project.unit(place.decl))
                .filter(|all| all.len() <= MAX_OWNERS)
                .cloned()
                .unwrap_or_default(),
        }
    }

    fn only(&self, place: &Place) -> Option<String> {
        <[ScreenId; 1]>::try_from(self.of(place))
            .ok()
            .map(|[screen]| self.map.screens[screen].name.clone())
    }
}

pub fn analysis<'a>(
    sources: &Sources,
    project: &'a Project<'a>,
    map: &Map<'a>,
    options: &Options,
) -> Result<Analysis> {
    let mut owners = Owners { map, of_unit: HashMap::new(), of_node: HashMap::new() };
    let mut hints = HashMap::new();
    for (id, screen) in map.screens.iter().enumerate() {
        options.go_on()?;
        let content = Content::of(map, id);
        content.units.iter().for_each(|unit| owners.of_unit.entry(*unit).or_default().push(id));
        // The call that opens a screen is not a part of it, but the callbacks handed to it are.
        let written = screen
            .sites
            .iter()
            .chain(&screen.bodies)
            .filter(|site| site.file().role != FileRole::Layout);
        let inner = written.flat_map(|site| site.node.all().skip(1));
        owners.of_node.extend(inner.map(|node| (std::ptr::from_ref(node), id)));
        let fields = content.controls.into_iter().filter(|control| control.role == Role::Field);
        hints.extend(fields.map(|field| (std::ptr::from_ref(field.place.node), field)));
    }
    let name = |screen: ScreenId| map.screens[screen].name.clone();
    let first: Vec<_> = map.first_screens().iter().map(|first| first.screen).collect();
    let mut analysis = Analysis {
        framework: framework(sources, map),
        scanned_files: sources.scanned,
        first_screens: first.iter().copied().map(name).collect(),
        totals: Totals::default(),
        limitations: limitations(sources, map),
        screens: screens(map, &first),
        routes: Vec::new(),
        transitions: Vec::new(),
        fields: Vec::new(),
        test_ids: Vec::new(),
        visible_texts: Vec::new(),
    };
    for (route, screen) in &map.routes.listed {
        let screen = screen.or_else(|| map.routes.find(std::slice::from_ref(&route.name)));
        let confidence = if screen.is_some() { Confidence::High } else { Confidence::Medium };
        analysis.routes.push(Route {
            route: route.name.clone(),
            target: screen.map(name),
            source: route.source.clone(),
            confidence,
        });
    }
    let (mut texts, mut moves) = (HashSet::new(), HashSet::new());
    for place in project.nodes(|role| role != FileRole::Manifest) {
        if let Some(navigation) =
            map.navigation(&place).or_else(|| map.navigation_by_helper(&place))
        {
            let found = transitions(&place, &navigation, &owners).into_iter();
            analysis.transitions.extend(found.filter(|new| {
                moves.insert((new.from.clone(), new.to.clone(), new.source.file.clone()))
            }));
        }
        for part in content::text_arguments(&place).iter().flat_map(choices) {
            let Some(phrase) =
                part.shown_phrase().filter(|phrase| phrase.text.chars().count() <= MAX_TEXT_CHARS)
            else {
                continue;
            };
            if texts.insert((project.decls[place.decl].file, phrase.text.clone())) {
                analysis.visible_texts.push(VisibleText {
                    text: phrase.text,
                    template: phrase.is_template,
                    screen: owners.only(&place),
                    source: part.source(),
                });
            }
        }
        let own = || content::control(&place).filter(|control| control.role == Role::Field);
        if let Some(field) = hints.remove(&std::ptr::from_ref(place.node)).or_else(own) {
            let label = field.label.map(|label| label.text);
            analysis.fields.push(Field {
                label,
                id: field.id,
                secure: field.is_secure,
                screen: owners.only(&place),
                source: place.source(),
            });
        }
        if let Some((id, _)) = content::test_id(&place).filter(|_| place.is_call()) {
            analysis.test_ids.push(TestId {
                id,
                screen: owners.only(&place),
                source: place.source(),
            });
        }
    }
    analysis.finish();
    Ok(analysis)
}

/// Both texts of `busy ? "Wait" : "Send"`.
fn choices<'a>(text: &Place<'a>) -> Vec<Place<'a>> {
    use crate::outline::Kind::{Arm, Branch, Group};
    match text.kind {
        Branch | Arm => text.content().flat_map(|choice| choices(&choice)).collect(),
        Group if text.phrase().is_none() => {
            text.content().flat_map(|choice| choices(&choice)).collect()
        }
        _ => vec![text.clone()],
    }
}

fn transitions(place: &Place, navigation: &Navigation, owners: &Owners) -> Vec<Transition> {
    let name = |screen: &ScreenId| Some(owners.map.screens[*screen].name.clone());
    let or_unknown = |names: Vec<Option<String>>| if names.is_empty() { vec![None] } else { names };
    let froms = or_unknown(owners.of(place).iter().map(name).collect());
    let targets = or_unknown(navigation.targets.iter().map(name).collect());
    let pairs = froms
        .iter()
        .flat_map(|from| targets.iter().map(move |target| (from.clone(), target.clone())));
    let transition = |(from, target): (Option<String>, Option<String>)| {
        let confidence = match (&from, &target) {
            (Some(_), Some(_)) => Confidence::High,
            (None, Some(_)) => Confidence::Medium,
            (_, None) => Confidence::Low,
        };
        let to = navigation.route.clone().or(target.clone())?;
        Some(Transition {
            from,
            to,
            target,
            trigger: navigation.trigger,
            source: place.source(),
            confidence,
        })
    };
    pairs.filter_map(transition).collect()
}

fn screens(map: &Map, first: &[ScreenId]) -> Vec<Screen> {
    let mut order: Vec<_> = map.screens.iter().enumerate().collect();
    order.sort_by_key(|(id, screen)| {
        (!first.contains(id), screen.is_dialog, std::cmp::Reverse(screen.confidence))
    });
    let listed = |(_, screen): (_, &crate::screens::Screen)| Screen {
        name: screen.name.clone(),
        source: screen.source.clone(),
        confidence: screen.confidence,
        dialog: screen.is_dialog,
    };
    order.into_iter().map(listed).collect()
}

fn framework_of(path: &str) -> Framework {
    match Language::of(path) {
        Some(Language::Dart) => Framework::Flutter,
        Some(Language::Kotlin | Language::Java) => Framework::Android,
        Some(Language::TypeScript | Language::Tsx) => Framework::ReactNative,
        None if path.ends_with(".xml") => Framework::Android,
        _ => Framework::Ios,
    }
}

/// How many screens each framework has; with no screens, how many files.
fn frameworks(sources: &Sources, map: &Map) -> BTreeMap<Framework, usize> {
    let files = sources.files.iter().filter(|_| map.screens.is_empty()).map(|file| &file.path);
    let mut counts = BTreeMap::new();
    for path in map.screens.iter().map(|screen| &screen.source.file).chain(files) {
        *counts.entry(framework_of(path)).or_default() += 1;
    }
    counts
}

pub fn framework(sources: &Sources, map: &Map) -> Framework {
    frameworks(sources, map)
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map_or(Framework::Unknown, |(framework, _)| framework)
}

pub fn limitations(sources: &Sources, map: &Map) -> Vec<String> {
    let mut sentences = sources.left_out.sentences();
    if map.screens.is_empty() {
        sentences.push("No screen was found. Check that the workspace or projectPath holds a Flutter, React Native, Android or iOS app.".to_owned());
    } else if frameworks(sources, map).len() > 1 {
        sentences
            .push("These screens are of several apps. Give projectPath to read one.".to_owned());
    }
    if let Some(language) = &sources.catalog.language {
        sentences.push(format!("Texts are those of the language \"{language}\"."));
    }
    sentences
}
