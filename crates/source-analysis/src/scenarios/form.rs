//! A screen's fields and the button that submits them.

use super::draft::{Draft, slug};
use super::goal::mentions;
use crate::content::{Control, Role};

const MAX_FIELDS: usize = 12;
const SUBMITS: [&str; 13] = [
    "login", "signup", "submit", "save", "continue", "next", "create", "send", "confirm", "done",
    "add", "connect", "search",
];
/// These lead away from a form, though they name signing in or a password.
const DETOURS: [&str; 12] = [
    "option", "forgot", "with", "google", "apple", "facebook", "cancel", "back", "skip", "already",
    "have", "show",
];

pub struct Form<'c, 'a> {
    pub fields: Vec<(String, &'c Control<'a>)>,
    pub submit: (String, &'c Control<'a>),
    pub is_sign_in: bool,
}

impl<'c, 'a> Form<'c, 'a> {
    /// `usable` is the screen's controls that a step can name, with their targets.
    pub fn find(usable: &[(String, &'c Control<'a>)], screen: &str) -> Option<Self> {
        let last_field = usable.iter().rposition(|(_, control)| control.role == Role::Field)?;
        // Fields under different conditions may never show together.
        let first = usable.iter().find(|(_, control)| control.role == Role::Field)?.1;
        let is_beside_first = |field: &Control| field.arm.is_none() || field.arm == first.arm;
        let fields: Vec<_> = usable
            .iter()
            .filter(|(_, control)| {
                control.role == Role::Field && !control.may_be_disabled && is_beside_first(control)
            })
            .cloned()
            .collect();
        let words = |control: &Control| {
            format!("{} {}", control.name(), control.id.as_deref().unwrap_or_default())
        };
        let is_button = |(_, control): &&(String, &Control)| {
            control.role == Role::Button && !mentions(&words(control), &DETOURS)
        };
        let (before, after) = usable.split_at(last_field);
        let named = after
            .iter()
            .chain(before)
            .filter(is_button)
            .find(|(_, button)| mentions(&words(button), &SUBMITS));
        let is_prominent = |(_, button): &&(String, &Control)| {
            !button.place.ends_with(&["TextButton", "IconButton", "Link", "TextView", "ImageView"])
        };
        let submit = named.or_else(|| after.iter().filter(is_button).find(is_prominent))?.clone();
        let secrets = fields.iter().filter(|(_, field)| field.is_secure).count();
        let says = |word| mentions(&words(submit.1), &[word]) || mentions(screen, &[word]);
        let is_sign_in = secrets == 1 && fields.len() <= 3 && says("login") && !says("signup");
        (1..=MAX_FIELDS).contains(&fields.len()).then_some(Self { fields, submit, is_sign_in })
    }

    pub fn submit_empty(&self, draft: &mut Draft) {
        // The app may have filled some in.
        self.fields.iter().for_each(|(target, field)| draft.fill(target, field, ""));
        draft.tap(&self.submit.0, self.submit.1);
    }

    pub fn submit_made_up(&self, draft: &mut Draft) {
        self.fields.iter().for_each(|(target, field)| draft.fill(target, field, made_up(field)));
        draft.tap(&self.submit.0, self.submit.1);
    }

    /// An account is never taken from the source, even if one is written there.
    pub fn submit_inputs(&self, draft: &mut Draft) {
        let mut names: Vec<String> = Vec::new();
        for (target, field) in &self.fields {
            let known = ["email", "username", "phone", "name"]
                .into_iter()
                .find(|word| mentions(field.name(), &[word]));
            let name = if field.is_secure { Some("password") } else { known }
                .map_or_else(|| slug(field.name()), str::to_owned);
            let name =
                if names.contains(&name) { format!("{name}{}", names.len() + 1) } else { name };
            draft.fill_from(target, field, name.clone());
            names.push(name);
        }
        draft.assume(format!(
            "The inputs {} are those of an account that the app accepts.",
            names.join(" and ")
        ));
        draft.tap(&self.submit.0, self.submit.1);
    }
}

/// Addresses and numbers are from the ranges that are reserved for examples.
fn made_up(field: &Control) -> &'static str {
    let about = format!(
        "{} {} {}",
        field.input_hints,
        field.name(),
        field.id.as_deref().unwrap_or_default()
    )
    .to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| about.contains(word));
    let is_numeric = has(&["number", "numeric", "decimal"]);
    match () {
        () if field.is_secure && is_numeric => "918273",
        () if field.is_secure => "Made-up-4821",
        () if has(&["email", "e-mail"]) => "nobody@example.com",
        () if has(&["phone"]) => "5550100",
        () if has(&["url", "texturi", "server"]) => "https://example.com",
        () if is_numeric => "12",
        () => "Example",
    }
}
