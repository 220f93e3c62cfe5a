//! Recognizes a text, button, field or toggle in any of the frameworks.

use crate::files::Role as FileRole;
use crate::model::Source;
use crate::outline::{CONDITION, Kind, MODIFIER, Node, RECEIVER};
use crate::project::{Phrase, Place};
use crate::screens::{component, is_handler};
use crate::syntax::Language;

const LABELS: [&str; 8] =
    ["text", "label", "labelText", "title", "titleText", "buttonText", "verbatim", "children"];
const HINTS: [&str; 7] =
    ["labelText", "label", "hintText", "hint", "placeholder", "prompt", "title"];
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
const TAPS: [&str; 5] = ["onPressed", "onPress", "onTap", "onClick", "action"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Text,
    Button,
    Field,
    Toggle,
}

#[derive(Clone)]
pub struct Control<'a> {
    pub role: Role,
    pub label: Option<Phrase>,
    pub id: Option<String>,
    /// A Flutter key or a Compose test tag is not seen from outside the app.
    pub is_id_on_device: bool,
    pub is_secure: bool,
    /// What a field says of its keyboard and purpose, in lower case.
    pub input_hints: String,
    /// It is there whenever its screen is.
    pub is_certain: bool,
    /// It stands under a condition or in a loop, or its layout hides it.
    pub is_conditional: bool,
    /// What the code calls a view of a layout or scene.
    pub(super) key: Option<String>,
    /// The app's own component, which may do anything with its label.
    pub is_custom: bool,
    pub may_be_disabled: bool,
    pub handler: Option<Place<'a>>,
    pub place: Place<'a>,
}

impl<'a> Control<'a> {
    pub(super) fn bare(role: Role, place: &Place<'a>) -> Self {
        Self {
            role,
            label: None,
            id: None,
            is_id_on_device: false,
            is_secure: false,
            input_hints: String::new(),
            is_certain: false,
            is_conditional: false,
            key: None,
            is_custom: false,
            may_be_disabled: false,
            handler: None,
            place: place.clone(),
        }
    }

    /// What a Flutter field's validator says when the field is empty.
    pub fn message_when_empty(&self) -> Option<(String, Source)> {
        let validator = self.place.argument(&["validator"])?.value();
        let first = validator.content().next()?;
        let check = first.within().find(|part| part.kind == Kind::Branch)?;
        let tests: Vec<_> = check
            .children()
            .filter(|part| &*part.label == CONDITION)
            .flat_map(|part| part.node.all())
            .collect();
        let is_test_for_empty = tests.iter().any(|node| node.is(&["isEmpty"]))
            && tests.iter().all(|node| !node.is(&["!", "&&"]));
        let message = check.content().next().filter(|_| is_test_for_empty)?.only_content()?.value();
        Some((message.shown_phrase().filter(Phrase::is_exact)?.text, message.source()))
    }

    pub fn source(&self) -> Source {
        self.place.source()
    }
}

pub(super) fn role_by_name(view: &Node) -> Option<Role> {
    // `TextButton.icon(…)` is a `TextButton`.
    let class = view.child(RECEIVER).filter(|class| {
        class.is_capitalized() && view.is(&["icon", "tonal", "extended", "filled", "adaptive"])
    });
    let name = class.unwrap_or(view);
    if !name.is_capitalized() && name.kind != Kind::Element {
        return None;
    }
    let fields = [
        "TextField",
        "textField",
        "FormField",
        "EditText",
        "Input",
        "SecureField",
        "AutoCompleteTextView",
        "TextEditor",
        "InputField",
        "PasswordField",
        "EmailField",
    ];
    let buttons = [
        "Button",
        "button",
        "ButtonItem",
        "Chip",
        "Link",
        "Pressable",
        "TouchableOpacity",
        "TouchableHighlight",
        "Preference",
        "NavigationBarItem",
    ];
    let roles: [(&[&str], Role); 4] = [
        (
            &[
                "Switch",
                "SwitchCompat",
                "SwitchMaterial",
                "switch",
                "CheckBox",
                "Checkbox",
                "Toggle",
                "RadioButton",
                "SwitchListTile",
                "CheckboxListTile",
            ],
            Role::Toggle,
        ),
        (&fields, Role::Field),
        (&buttons, Role::Button),
        (&["Text", "TextView", "Label", "label"], Role::Text),
    ];
    roles.into_iter().find(|(endings, _)| name.ends_with(endings)).map(|(_, role)| role)
}

/// `None` for a view that is no control, or that nothing names.
pub fn control<'a>(view: &Place<'a>) -> Option<Control<'a>> {
    if !view.is_call() {
        return None;
    }
    let named = role_by_name(view);
    let handler = handler(view, named);
    let role = match (named, &handler) {
        (Some(Role::Text) | None, Some(_)) if !holds_controls(view) => Role::Button,
        _ => named?,
    };
    let (id, is_id_on_device) = test_id(view).unzip();
    let mut control = Control {
        id,
        is_id_on_device: is_id_on_device == Some(true),
        handler,
        ..Control::bare(role, view)
    };
    control.label = label(view, role);
    control.is_custom = view.language().is_some()
        && view.definition().is_some()
        && !(role == Role::Text && only_styles_text(view));
    let setting = |names: &[&str]| {
        view.argument(names)
            .or_else(|| view.modifiers().find(|call| call.is(names))?.content().next())
    };
    let is_switched =
        |names: &[&str], harmless: &[&str]| setting(names).is_some_and(|value| !value.is(harmless));
    control.may_be_disabled = is_switched(&["enabled", "editable"], &["true", "YES"])
        || is_switched(&["disabled", "readOnly"], &["false"])
        || control
            .handler
            .as_ref()
            .is_some_and(|handler| handler.kind == Kind::Branch || handler.is(&["null"]));
    if role == Role::Field {
        let kinds = [
            "inputType",
            "keyboardType",
            "keyboardOptions",
            "autofillHints",
            "autoComplete",
            "textContentType",
            "visualTransformation",
        ];
        let traits = view
            .within()
            .filter(|part| kinds.contains(&&*part.label) || part.is(&kinds))
            .flat_map(|part| part.node.all());
        control.input_hints =
            traits.chain([view.node]).map(|node| node.name.to_lowercase() + " ").collect();
        let hides = |node: &Node| {
            matches!(&*node.label, "obscureText" | "secureTextEntry") && !node.is(&["false", "NO"])
        };
        control.is_secure = view.all().any(hides)
            || ["password", "secure"].iter().any(|word| control.input_hints.contains(word));
    }
    let is_own_widget = role == Role::Field && !control.is_custom;
    (control.label.is_some() || control.id.is_some() || is_own_widget).then_some(control)
}

/// `ThemedText` and its like, which hand all that they get to one `Text`.
fn only_styles_text(view: &Place) -> bool {
    let Some(declared) = component(view).filter(|_| view.is_script()) else { return false };
    let mut elements = declared.all().filter(|node| node.kind == Kind::Element);
    let is_forwarded = |text: &Node| {
        text.child("children")
            .is_none_or(|inner| inner.children.iter().all(|part| part.is(&["children"])))
    };
    let returns = declared.all().filter(|node| node.kind == Kind::Return).count();
    elements.next().is_some_and(|text| text.ends_with(&["Text"]) && is_forwarded(text))
        && elements.next().is_none()
        && returns <= 1
}

/// A tappable view around a whole form only closes the keyboard.
fn holds_controls(view: &Place) -> bool {
    view.all().skip(1).any(|node| {
        node.is_call() && matches!(role_by_name(node), Some(Role::Field | Role::Button))
    })
}

fn handler<'a>(view: &Place<'a>, role: Option<Role>) -> Option<Place<'a>> {
    let is_tap = |call: &Place| call.is(&["clickable", "onTapGesture"]);
    if role != Some(Role::Button) {
        let by_modifier = || view.modifiers().find(is_tap)?.children().next_back();
        return view.argument(&TAPS).filter(|_| view.is_capitalized()).or_else(by_modifier);
    }
    let first = || view.content().find(|argument| argument.kind == Kind::Lambda);
    match view.language() {
        _ if view.is(&["NavigationLink", "Link"]) => Some(view.clone()),
        Some(Language::Swift) => view.argument(&TAPS).or_else(first),
        Some(Language::Kotlin) => view.first_or(&TAPS),
        None if view.file().role == FileRole::Storyboard => {
            view.within().find(|part| &*part.name == "segue")
        }
        _ => view.argument(&TAPS),
    }
}

fn label(view: &Place, role: Role) -> Option<Phrase> {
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
        FileRole::Code(language) if language.is_script() => {
            Some((exact(view.argument(&["testID"])?)?, true))
        }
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
        Kind::Call if place.is(&setters) || place.is(&["t", "tr", "NSLocalizedString"]) => {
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
