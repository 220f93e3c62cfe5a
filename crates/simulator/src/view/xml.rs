//! A window as XML, in the forms of `uiautomator dump` and of UiAutomator2; and a saved dump read back.

use mobiloop_outcome::{Error, Result};
use sxd_document::dom::Element;

use super::{Rect, Shape, View, Window};
use crate::markup::{children, parse, root};

const DECLARATION: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";
const END: &str = "</hierarchy>";
const MAX_DEPTH: usize = 500;

type Attributes = Vec<(&'static str, String)>;

/// A view's attributes, in the order of `uiautomator dump`.
pub fn attributes(view: &View, package: &str) -> [(&'static str, String); 16] {
    [
        ("text", view.text.clone()),
        ("resource-id", view.id.clone()),
        ("class", view.class.clone()),
        ("package", package.to_owned()),
        ("content-desc", view.description.clone()),
        ("checkable", view.checkable.to_string()),
        ("checked", view.checked.to_string()),
        ("clickable", view.clickable.to_string()),
        ("enabled", view.enabled.to_string()),
        ("focusable", view.focusable.to_string()),
        ("focused", view.focused.to_string()),
        ("scrollable", view.scrollable.to_string()),
        ("long-clickable", view.long_clickable.to_string()),
        ("password", view.password.to_string()),
        ("selected", view.selected.to_string()),
        ("bounds", view.bounds.to_string()),
    ]
}

/// `extra` gives the attributes that only some dumpers write.
pub fn dump(window: &Window, rotation: u8, extra: &dyn Fn(&View, usize) -> Attributes) -> String {
    let mut xml = format!("{DECLARATION}<hierarchy rotation=\"{rotation}\">");
    element(&mut xml, &window.root, 0, "", &|view, index| {
        let all = attributes(view, &window.package).into_iter().chain(extra(view, index));
        ("node".into(), all.collect())
    });
    xml + END
}

/// UiAutomator2 names tags after classes, and leaves out attributes that have no value.
pub fn page_source(window: &Window, toast: Option<&View>, rotation: u8, display: Rect) -> String {
    let mut xml = format!(
        "{DECLARATION}\r\n<hierarchy index=\"0\" class=\"hierarchy\" rotation=\"{rotation}\" \
         width=\"{}\" height=\"{}\">",
        display.width(),
        display.height()
    );
    let describe = |view: &View, _| {
        let more = [
            ("displayed", "true".to_owned()),
            ("hint", view.hint.clone()),
            ("showing-hint", view.showing_hint.to_string()),
        ];
        let all = attributes(view, &window.package).into_iter().chain(more);
        let tag = view.class.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', ".");
        let tag =
            if tag.starts_with(char::is_alphabetic) { tag } else { "android.view.View".into() };
        (tag, all.filter(|(name, value)| *name == "text" || !value.is_empty()).collect())
    };
    for (index, view) in std::iter::once(&window.root).chain(toast).enumerate() {
        element(&mut xml, view, index, "\r\n  ", &describe);
    }
    xml + "\r\n</hierarchy>"
}

type Describe<'a> = &'a dyn Fn(&View, usize) -> (String, Attributes);

fn element(xml: &mut String, view: &View, index: usize, indent: &str, describe: Describe) {
    let (tag, attributes) = describe(view, index);
    *xml += &format!("{indent}<{tag} index=\"{index}\"");
    for (name, value) in attributes {
        *xml += &format!(" {name}=\"{}\"", escape(&value));
    }
    if view.children.is_empty() {
        return xml.push_str(" />");
    }
    xml.push('>');
    let inner = if indent.is_empty() { String::new() } else { format!("{indent}  ") };
    for (index, child) in view.children.iter().enumerate() {
        element(xml, child, index, &inner, describe);
    }
    *xml += &format!("{indent}</{tag}>");
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\t' | '\n' | '\r' | '\u{10000}'.. => escaped += &format!("&#{};", c as u32),
            ..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push('.'),
            c => escaped.push(c),
        }
    }
    escaped
}

/// Reads either XML form, with its rotation. Several windows become children of one frame.
pub fn read(text: &str) -> Result<(Window, u8)> {
    // A dump saved from a terminal has other lines around it.
    let xml =
        text.find("<hierarchy").and_then(|start| text.get(start..text.rfind(END)? + END.len()));
    let xml = xml
        .ok_or_else(|| Error::invalid("Not an Android screen dump: it has no whole <hierarchy>"))?;
    let package = parse(xml).map_err(|_| Error::invalid("The dump's XML is not well formed"))?;
    let hierarchy = root(&package);
    let rotation = hierarchy.and_then(|top| top.attribute_value("rotation")?.parse().ok());
    let tops = hierarchy.map(children).unwrap_or_default();
    let Some(first) = tops.first() else {
        return Err(Error::invalid("The dump has no nodes"));
    };
    let package = first.attribute_value("package").unwrap_or("android").to_owned();
    let mut roots = read_all(&tops, "saved", 0)?;
    let root = if roots.len() == 1 {
        roots.remove(0)
    } else {
        let far = |edge: fn(&View) -> i32| roots.iter().map(edge).max().unwrap_or_default();
        let bounds = Rect::new(0, 0, far(|view| view.bounds.right), far(|view| view.bounds.bottom));
        View { bounds, children: roots, ..View::of("android.widget.FrameLayout", "") }
    };
    let title = format!("{package}/{package}.MainActivity");
    Ok((Window { title, package, root }, rotation.unwrap_or(0)))
}

fn read_all(elements: &[Element], parent: &str, depth: usize) -> Result<Vec<View>> {
    if depth > MAX_DEPTH {
        return Err(Error::invalid(format!("The dump is nested more than {MAX_DEPTH} deep")));
    }
    let mut views = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        let mut view = read_one(*element);
        view.key = format!("{parent}/{index}");
        view.children = read_all(&children(*element), &view.key, depth + 1)?;
        if element.attribute_value("displayed") != Some("false") {
            views.push(view);
        }
    }
    Ok(views)
}

fn read_one(element: Element) -> View {
    let text = |name: &str| element.attribute_value(name).unwrap_or_default();
    let flag = |name: &str| text(name) == "true";
    let edges: Vec<i16> = text("bounds").split(['[', ']', ',']).flat_map(str::parse).collect();
    let edge = |index: usize| edges.get(index).copied().map_or(0, i32::from);
    View {
        text: text("text").into(),
        description: text("content-desc").into(),
        hint: text("hint").into(),
        checkable: flag("checkable"),
        checked: flag("checked"),
        clickable: flag("clickable"),
        enabled: flag("enabled"),
        focusable: flag("focusable"),
        focused: flag("focused"),
        scrollable: flag("scrollable"),
        long_clickable: flag("long-clickable"),
        password: flag("password"),
        selected: flag("selected"),
        bounds: Rect::new(edge(0), edge(1), edge(2), edge(3)),
        shape: match text("class") {
            class if class.ends_with("EditText") => Shape::Field,
            class if class.ends_with(".Button") => Shape::Button,
            _ if flag("checkable") => Shape::Toggle,
            _ => Shape::Text,
        },
        ..View::of(text("class"), text("resource-id"))
    }
}
