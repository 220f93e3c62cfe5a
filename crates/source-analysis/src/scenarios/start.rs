//! The screen that scenarios begin on.

use super::goal::mentions;

use crate::screens::{Map, ScreenId};

pub struct Start {
    pub screen: ScreenId,
    /// Why the app may open elsewhere.
    pub doubt: Option<String>,
}

/// When the source does not settle it, the screen that a fresh install most likely shows.
pub fn start(map: &Map) -> Option<Start> {
    let first = map.first_screens();
    let leaves = first.iter().find_map(|first| map.leaves_by_itself(first.screen));
    if let ([only], None) = (&first[..], &leaves)
        && only.is_certain
    {
        return Some(Start { screen: only.screen, doubt: None });
    }
    let mut candidates: Vec<_> = first.iter().map(|first| first.screen).collect();
    let around = leaves.iter().flat_map(|call| call.beside(call.decl).within());
    let onward =
        around.filter_map(|place| map.navigation(&place)).flat_map(|navigation| navigation.targets);
    let is_passing = |screen: &ScreenId| {
        ["Splash", "Loading", "Error"].iter().any(|word| map.screens[*screen].name.contains(word))
    };
    if candidates.iter().any(is_passing) {
        candidates.extend(onward);
    }
    let named = |screens: &[ScreenId], word: &str| {
        screens
            .iter()
            .copied()
            .find(|screen| !is_passing(screen) && mentions(&map.screens[*screen].name, &[word]))
    };
    let all: Vec<_> =
        (0..map.screens.len()).filter(|screen| !map.screens[*screen].is_dialog).collect();
    // A guard, or a splash screen that leads nowhere known, most likely asks for a sign-in.
    let is_open = map.guard.is_some() || candidates.iter().all(is_passing);
    let screen = named(&candidates, "onboarding")
        .or_else(|| named(&candidates, "login"))
        .or_else(|| named(&all, "login").filter(|_| is_open))
        .or_else(|| candidates.iter().copied().find(|screen| !is_passing(screen)))
        .or(candidates.first().or(all.first()).copied())?;
    let reason = match (map.guard.clone().or(leaves.map(|call| call.source())), first.len()) {
        (Some(rule), _) => format!("{rule} may lead elsewhere"),
        (None, 0) => "the source does not say where it starts".to_owned(),
        (None, _) => "that is decided at run time".to_owned(),
    };
    Some(Start {
        screen,
        doubt: Some(format!("The app opens on {}; {reason}.", map.screens[screen].name)),
    })
}
