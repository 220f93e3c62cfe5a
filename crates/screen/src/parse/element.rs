//! One XML element's attributes, in the terms of [`Node`].

use quick_xml::events::BytesStart;
use quick_xml::events::attributes::AttrError;

use super::entities::decode;
use crate::{Node, Platform, Rect};

pub const IOS_PREFIX: &str = "XCUIElementType";

/// Far beyond any display, and small enough that sums of coordinates cannot overflow.
const FARTHEST: f64 = 16_000_000.0;

const ANDROID_FIELDS: [&str; 3] = ["EditText", "AutoCompleteTextView", "SearchAutoComplete"];
const IOS_FIELDS: [&str; 4] = ["TextField", "SecureTextField", "SearchField", "TextView"];
const IOS_TOGGLES: [&str; 4] = ["Switch", "Toggle", "CheckBox", "RadioButton"];
const IOS_SCROLLERS: [&str; 4] = ["ScrollView", "Table", "CollectionView", "WebView"];
const IOS_CONTROLS: [&str; 10] = [
    "Button",
    "Cell",
    "Link",
    "Key",
    "Tab",
    "Icon",
    "MenuItem",
    "Slider",
    "PickerWheel",
    "PageIndicator",
];

#[derive(Default)]
pub struct Element {
    pub node: Node,
    /// `None` when the dump does not say.
    pub bounds: Option<Rect>,
    pub platform: Platform,
    showing_hint: Option<bool>,
}

impl Element {
    pub fn read(tag: &BytesStart) -> Result<Self, AttrError> {
        let mut element = Self::default();
        let node = &mut element.node;
        (node.visible, node.enabled) = (true, true);
        let mut frame = [None; 4];
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.value.as_ref();
            let is_set = value == "true";
            match attribute.key.0 {
                "class" | "type" => node.class = decode(value),
                "package" | "bundleId" => node.package = decode(value),
                "resource-id" | "name" => node.id = decode(value),
                "text" | "value" => node.text = decode(value),
                "content-desc" | "label" => node.description = decode(value),
                "hint" | "placeholderValue" => node.hint = decode(value),
                "error" => node.error = decode(value),
                "bounds" => element.bounds = corners(value),
                "x" => frame[0] = coordinate(value),
                "y" => frame[1] = coordinate(value),
                "width" => frame[2] = coordinate(value),
                "height" => frame[3] = coordinate(value),
                "displayed" | "visible" | "visible-to-user" => node.visible = value != "false",
                "enabled" => node.enabled = value != "false",
                "clickable" => node.clickable = is_set,
                "long-clickable" => node.long_clickable = is_set,
                "editable" => node.editable = is_set,
                "checkable" => node.checkable = is_set,
                "checked" => node.checked = is_set,
                "selected" => node.selected |= is_set,
                "focusable" => node.focusable = is_set,
                "focused" => node.focused = is_set,
                "scrollable" => node.scrollable = is_set,
                "password" => node.password = is_set,
                "heading" => node.heading = is_set,
                "showing-hint" => element.showing_hint = Some(is_set),
                "traits" => {
                    node.selected |= value.contains("Selected");
                    node.heading |= value.contains("Header");
                    node.clickable |= value.contains("Button");
                }
                _ => {}
            }
        }
        if let [x, y, Some(width), Some(height)] = frame {
            let (left, top) = (x.unwrap_or(0), y.unwrap_or(0));
            let framed = Rect { left, top, right: left + width, bottom: top + height };
            element.bounds = element.bounds.or(Some(framed));
        }
        if node.class.is_empty() && tag.name().0 != "node" {
            node.class = tag.name().0.to_owned();
        }
        node.bounds = element.bounds.unwrap_or_default();
        if node.class.starts_with(IOS_PREFIX) || tag.name().0.starts_with(IOS_PREFIX) {
            element.platform = Platform::Ios;
            derive_ios_state(node);
        } else {
            node.editable |= ANDROID_FIELDS.iter().any(|field| node.class.ends_with(field));
        }
        element.separate_hint();
        Ok(element)
    }

    /// An empty field reports its hint as its text.
    fn separate_hint(&mut self) {
        let node = &mut self.node;
        let looks_like_hint = || {
            node.text == node.hint
                || node.password && node.hint.is_empty() && asks_for_password(&node.text)
        };
        if node.editable
            && !node.text.is_empty()
            && self.showing_hint.unwrap_or_else(looks_like_hint)
        {
            node.hint = std::mem::take(&mut node.text);
        }
    }
}

/// Older dumps have no `hint`, so a password field's text is shown only when it is plainly a prompt.
fn asks_for_password(text: &str) -> bool {
    const WORDS: [&str; 16] = [
        "password",
        "passcode",
        "pin",
        "passwort",
        "kennwort",
        "contraseña",
        "senha",
        "passe",
        "wachtwoord",
        "hasło",
        "пароль",
        "şifre",
        "parola",
        "sandi",
        "khẩu",
        "المرور",
    ];
    const UNSPACED: [&str; 6] = ["密码", "密碼", "パスワード", "비밀번호", "รหัสผ่าน", "पासवर्ड"];
    let text = text.to_lowercase();
    let mut words = text.split_whitespace().map(|word| word.trim_end_matches([':', '*', '.', '…']));
    words.any(|word| WORDS.contains(&word)) || UNSPACED.iter().any(|word| text.contains(word))
}

/// iOS tells what an element can do by its type, and a control's state by its value.
fn derive_ios_state(node: &mut Node) {
    let kind = node.simple_class().to_owned();
    let kind = kind.as_str();
    node.editable = IOS_FIELDS.contains(&kind);
    node.password = kind == "SecureTextField";
    node.checkable = IOS_TOGGLES.contains(&kind);
    node.scrollable = IOS_SCROLLERS.contains(&kind);
    node.clickable |= node.editable || node.checkable || IOS_CONTROLS.contains(&kind);
    let is_flag = matches!(node.text.as_str(), "0" | "1") && node.text != node.description;
    if is_flag && (node.checkable || kind == "Button") {
        let is_on = std::mem::take(&mut node.text) == "1";
        *(if node.checkable { &mut node.checked } else { &mut node.selected }) |= is_on;
    }
}

/// `[left,top][right,bottom]`
fn corners(bounds: &str) -> Option<Rect> {
    let mut numbers = bounds.split(['[', ']', ',']).filter(|part| !part.is_empty()).map(coordinate);
    let mut next = || numbers.next().flatten();
    Some(Rect { left: next()?, top: next()?, right: next()?, bottom: next()? })
}

fn coordinate(number: &str) -> Option<i32> {
    number.trim().parse::<f64>().ok().map(|value| value.clamp(-FARTHEST, FARTHEST).round() as i32)
}
