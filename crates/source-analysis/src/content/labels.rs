//! The words and ids that name a view.

use super::control::{Role, handler, role_by_name};
use crate::files::Role as FileRole;
use crate::outline::{Kind, MODIFIER, RECEIVER, SPREAD};
use crate::project::{Phrase, Place};
use crate::screens::{is_handler, is_view};
use crate::syntax::Language;

const LABELS: [&str; 11] = [
    "tx",
    "i18nKey",
    "defaultMessage",
    "text",
    "label",
    "labelText",
    "title",
    "titleText",
    "buttonText",
    "verbatim",
    "children",
];
const HINTS: [&str; 9] = [
    "labelTx",
    "placeholderTx",
    "labelText",
    "label",
    "hintText",
    "hint",
    "placeholder",
    "prompt",
    "title",
];
const DESCRIPTIONS: [&str; 5] =
    ["accessibilityLabel", "contentDescription", "semanticsLabel", "semanticLabel", "tooltip"];
const OTHER_TEXTS: [&str; 10] = [
    "subtitle",
    "summary",
    "message",
    "helperText",
    "errorText",
    "headerTitle",
    "tabBarLabel",
    "description",
    "header",
    "footer",
];

pub(super) fn label(view: &Place, role: Role) -> Option<Phrase> {
    let names: &[&str] = if role == Role::Field { &HINTS } else { &LABELS };
    let holders = view.children().filter(|part| {
        matches!(&*part.label, "decoration") || part.is(&["state", "buttonConfiguration"])
    });
    let holders: Vec<_> = std::iter::once(view.clone()).chain(holders).collect();
    let given = || {
        names.iter().flat_map(|name| holders.iter().filter_map(|holder| holder.argument(&[name])))
    };
    // In Compose a field's first argument is its value.
    let first =
        view.content().next().filter(|_| role != Role::Field || view.is_in(Language::Swift));
    let own = given()
        .chain(first)
        .filter(|part| !part.all().any(|node| node.kind == Kind::Element))
        .find_map(|part| part.shown_phrase());
    let inner = || match role {
        Role::Field => given().find_map(|part| inner_text(&part)),
        _ => {
            let skipped = handler(view, Some(role)).map(|handler| std::ptr::from_ref(handler.node));
            let is_shown = |part: &Place| {
                Some(std::ptr::from_ref(part.node)) != skipped && &*part.label != "destination"
            };
            let labelled = view.argument(&["label", "title"]).and_then(|part| inner_text(&part));
            labelled.or_else(|| view.children().filter(is_shown).find_map(|part| inner_text(&part)))
        }
    };
    let described = || {
        let parts = view.within().filter(|part| DESCRIPTIONS.contains(&&*part.label));
        parts
            .chain(
                view.modifiers()
                    .filter(|call| call.is(&DESCRIPTIONS))
                    .flat_map(|call| call.content()),
            )
            .find_map(|part| part.shown_phrase())
    };
    own.or_else(inner).or_else(|| described().filter(|_| role != Role::Text))
}

/// The first text below a control. Under a condition, as beside a spinner, it is not sure to show.
fn inner_text(place: &Place) -> Option<Phrase> {
    if is_handler(place) || &*place.label == MODIFIER {
        return None;
    }
    if place.is_call() && role_by_name(place) == Some(Role::Text) {
        return label(place, Role::Text);
    }
    let found = place.children().find_map(|child| inner_text(&child))?;
    Some(Phrase { is_sure: found.is_sure && place.kind != Kind::Branch, ..found })
}

/// The id, and whether a driver can see it.
pub fn test_id(view: &Place) -> Option<(String, bool)> {
    let exact = |place: Place| place.phrase().filter(Phrase::is_exact).map(|phrase| phrase.text);
    match view.file().role {
        FileRole::Layout => Some((view.attribute("id")?.rsplit('/').next()?.to_owned(), true)),
        FileRole::Storyboard => Some((
            view.of_kind(Kind::Element)
                .find(|part| &*part.name == "accessibility")?
                .attribute("identifier")?
                .to_owned(),
            true,
        )),
        FileRole::Code(Language::Dart) if &*view.name == "Semantics" => {
            Some((exact(view.argument(&["identifier"])?)?, true))
        }
        FileRole::Code(Language::Dart) => {
            Some((exact(view.argument(&["key"])?.value().content().next()?)?, false))
        }
        FileRole::Code(language) if language.is_script() => match view.argument(&["testID"]) {
            Some(id) => Some((exact(id)?, true)),
            // `{...testProps("id")}` sets another attribute on each platform.
            None => Some((
                exact(
                    view.argument(&[SPREAD])
                        .filter(|call| call.name.starts_with("test"))?
                        .content()
                        .next()?,
                )?,
                false,
            )),
        },
        FileRole::Code(language) => {
            let tag =
                view.modifiers().find(|call| call.is(&["testTag", "accessibilityIdentifier"]))?;
            Some((exact(tag.content().next()?)?, language == Language::Swift))
        }
        _ => None,
    }
}

/// The expressions in which a call, element or assignment hands text to the user.
pub fn text_arguments<'a>(place: &Place<'a>) -> Vec<Place<'a>> {
    let is_text = |name: &str| {
        [&LABELS[..], &HINTS, &DESCRIPTIONS, &OTHER_TEXTS].iter().any(|names| names.contains(&name))
    };
    let setters = [
        "setText",
        "setTitle",
        "setHint",
        "setMessage",
        "setError",
        "navigationTitle",
        "navigationBarTitle",
        "alert",
    ];
    match place.kind {
        Kind::Assignment if is_text(&place.name) && place.child(RECEIVER).is_some() => {
            place.content().collect()
        }
        Kind::Name if place.resource("string").is_some() => vec![place.clone()],
        Kind::Call
            if place.is(&setters)
                || place.is(&["t", "tr", "NSLocalizedString", "formatMessage"]) =>
        {
            match place.is(&setters) {
                true => place.content().take(1).collect(),
                false => vec![place.clone()],
            }
        }
        Kind::Call | Kind::Element
            if place.is_capitalized()
                || place.language().is_none()
                || role_by_name(place).is_some() =>
        {
            let role = role_by_name(place);
            let takes_first = role == Some(Role::Text)
                || place.is_in(Language::Swift)
                    && (role.is_some() || place.is(&["Section", "Picker"]));
            // The app's own views often take their words first.
            let is_prose = |first: Place| {
                first.phrase().is_some_and(|phrase| {
                    phrase.text.starts_with(char::is_uppercase)
                        && phrase.text.contains(char::is_lowercase)
                })
            };
            let takes_first = takes_first
                || place.content().next().is_some_and(is_prose)
                    && place.definition().is_some_and(|view| is_view(&view));
            let is_failure = place.ends_with(&["Exception", "Error"]);
            let options =
                place.argument(&["options"]).into_iter().flat_map(|options| options.children());
            let named =
                place.children().chain(options).filter(|part| is_text(&part.label) && !is_failure);
            place
                .content()
                .take(usize::from(takes_first && place.language().is_some()))
                .chain(named)
                .collect()
        }
        _ => Vec::new(),
    }
}
