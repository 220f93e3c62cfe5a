//! Recognizes a text, button, field or toggle in any of the frameworks.

use super::labels::{label, test_id};
use crate::files::Role as FileRole;
use crate::model::Source;
use crate::outline::{CONDITION, Kind, Node, RECEIVER};
use crate::project::{Phrase, Place};
use crate::screens::component;
use crate::syntax::Language;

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
    /// How many conditions, loops and hiding views stand around it.
    pub conditions: usize,
    /// The innermost arm of a branch that it stands in.
    pub arm: Option<*const Node>,
    /// It is in a dialog, menu or drawer.
    pub is_put_away: bool,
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
            conditions: 0,
            arm: None,
            is_put_away: false,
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
    // Interface Builder leaves these on views that show an image or are filled in later.
    let is_leftover = |label: &Phrase| {
        view.file().role == FileRole::Storyboard
            && ["Button", "Label", "Item", "Title"].contains(&&*label.text)
    };
    control.label = label(view, role).filter(|label| !is_leftover(label));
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

pub(super) fn handler<'a>(view: &Place<'a>, role: Option<Role>) -> Option<Place<'a>> {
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
