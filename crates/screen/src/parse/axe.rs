//! AXe's JSON, rewritten as XCUITest's XML so that one parser, one XPath and one kind of evidence
//! serve both iOS drivers.

use std::{borrow::Cow, fmt::Write, ops::RangeInclusive};

use mobiloop_outcome::{Error, Result};
use quick_xml::escape::escape;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{IOS_PREFIX, MAX_DEPTH, MAX_NODES, too_large};

/// Ids that iOS gives its keys in every language. An app's own keypad has at most `delete`.
const KEY_IDS: [&str; 4] = ["space", "shift", "dictation", "emoji"];
const FEWEST_KEYS: usize = 10;

/// What `axe describe-ui` prints.
pub struct AxeTree {
    /// In document order.
    elements: Vec<Element>,
}

#[derive(Default)]
struct Element {
    depth: usize,
    kind: String,
    subrole: String,
    id: String,
    label: String,
    value: String,
    frame: Frame,
    is_disabled: bool,
    traits: Vec<String>,
    pid: Option<u32>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Frame {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl AxeTree {
    /// Where AXe's JSON starts in a text that may have a title above it.
    pub(super) fn offset(source: &str) -> Option<usize> {
        let mut lines = source.split_inclusive(['\n', '\r']).scan(0, |at, line| {
            *at += line.len();
            Some((*at - line.trim_start().len(), line.trim()))
        });
        let is_json = |line: &str| {
            line.trim_start_matches(['[', '{', ' ']).chars().next().is_none_or(|c| c == '"')
        };
        let (start, line) = lines.find(|(_, line)| {
            line.starts_with('<') || line.starts_with(['[', '{']) && is_json(line)
        })?;
        let is_axes =
            ["\"AXFrame\"", "\"AXLabel\""].iter().any(|key| source[start..].contains(key));
        (!line.starts_with('<') && is_axes).then_some(start)
    }

    /// Follows the nesting by hand, as real trees are deeper than serde_json recurses.
    pub fn parse(json: &str) -> Result<Self> {
        let mut reader = Reader { json, rest: json };
        let (mut elements, mut open) = (Vec::<Element>::new(), Vec::new());
        // Whether elements come next, rather than the fields of one.
        let mut is_in_list = true;
        let is_lone = !reader.skip('[');
        loop {
            reader.skip(',');
            if is_in_list && reader.skip('{') {
                if open.len() >= MAX_DEPTH || elements.len() >= MAX_NODES {
                    return Err(too_large(format!(
                        "above {MAX_DEPTH} levels or {MAX_NODES} elements"
                    )));
                }
                elements.push(Element { depth: open.len(), ..Element::default() });
                open.push(elements.len() - 1);
                is_in_list = false;
            } else if is_in_list {
                reader.expect(']')?;
                if open.is_empty() {
                    return Ok(Self { elements });
                }
                is_in_list = false;
            } else if reader.skip('}') {
                open.pop();
                if is_lone && open.is_empty() {
                    return Ok(Self { elements });
                }
                is_in_list = true;
            } else {
                is_in_list = reader.field(&mut elements[open[open.len() - 1]])?;
            }
        }
    }

    /// The process that is in front.
    pub fn pid(&self) -> Option<u32> {
        self.elements.first()?.pid
    }

    /// While apps change places, AXe gives no root, or one with no size.
    pub fn is_blank(&self) -> bool {
        self.elements.iter().all(|element| element.frame.width * element.frame.height <= 0.0)
    }

    /// AXe does not tell the `bundle_id` of the app in front.
    pub fn to_xml(&self, bundle_id: Option<&str>) -> String {
        let mut xml = String::with_capacity(self.elements.len() * 200) + "<AppiumAUT>";
        let keyboard = self.keyboard();
        let mut open: Vec<(usize, Cow<str>)> = Vec::new();
        let close = |xml: &mut String, open: &mut Vec<(usize, Cow<str>)>, depth| {
            while let Some((_, kind)) = open.pop_if(|(at, _)| *at >= depth) {
                _ = write!(xml, "</{IOS_PREFIX}{kind}>");
            }
        };
        for (index, element) in self.elements.iter().enumerate() {
            close(&mut xml, &mut open, element.depth);
            if let Some((_, area)) = keyboard.as_ref().filter(|(keys, _)| *keys.start() == index) {
                Element { frame: *area, ..Element::default() }.write(&mut xml, "Keyboard", None);
            }
            let kind = element.xcui_kind();
            element.write(&mut xml, &kind, bundle_id.filter(|_| index == 0));
            open.push((element.depth, kind));
            if keyboard.as_ref().is_some_and(|(keys, _)| *keys.end() == index) {
                close(&mut xml, &mut open, element.depth);
                _ = write!(xml, "</{IOS_PREFIX}Keyboard>");
            }
        }
        close(&mut xml, &mut open, 0);
        xml + "</AppiumAUT>"
    }

    /// AXe lists the keys as plain buttons among the app's. Gives them, and the area they cover.
    fn keyboard(&self) -> Option<(RangeInclusive<usize>, Frame)> {
        let all = &self.elements;
        let at = all.iter().rposition(|key| key.kind == "Button" && key.id == "delete")?;
        let delete = &all[at];
        let is_leaf =
            |index: usize| all.get(index + 1).is_none_or(|next| next.depth <= delete.depth);
        let is_beside = |index: &usize| all[*index].depth == delete.depth && is_leaf(*index);
        let first = (0..=at).rev().take_while(is_beside).last()?;
        let beside = || (first..all.len()).take_while(is_beside);
        let is_key = |index: &usize| {
            let Element { kind, frame, .. } = &all[*index];
            kind == "Button"
                && (frame.height - delete.frame.height).abs() <= 1.0
                && (frame.y - delete.frame.y).abs() <= 4.0 * frame.height
        };
        let keys: Vec<_> = beside().filter(is_key).collect();
        let named = beside().filter(|index| KEY_IDS.contains(&all[*index].id.as_str())).last()?;
        let (screen, enough) = (all[0].frame, keys.get(FEWEST_KEYS - 1..)?);
        let y = keys.iter().map(|key| all[*key].frame.y).fold(f64::MAX, f64::min);
        let last = named.max(*enough.last()?);
        Some((keys[0]..=last, Frame { y, height: screen.height - y, ..screen }))
    }
}

impl Element {
    fn xcui_kind(&self) -> Cow<'_, str> {
        match (self.kind.as_str(), self.subrole.as_str()) {
            (_, "AXSecureTextField") => "SecureTextField",
            (_, "AXSearchField") => "SearchField",
            (_, "AXSwitch") => "Switch",
            (_, "AXTabButton") | ("PopUpButton", _) => "Button",
            ("TextArea", _) => "TextView",
            ("ScrollArea", _) => "ScrollView",
            ("Heading", _) => "StaticText",
            ("" | "Group" | "GenericElement", _) => "Other",
            (kind, _) => return kind.replace(|c: char| !c.is_ascii_alphanumeric(), "").into(),
        }
        .into()
    }

    fn write(&self, xml: &mut String, kind: &str, bundle_id: Option<&str>) {
        _ = write!(xml, "<{IOS_PREFIX}{kind} type=\"{IOS_PREFIX}{kind}\"");
        // An empty field's value is its placeholder, and a filled password's is bullets.
        let is_placeholder = match kind {
            "SecureTextField" => !self.value.contains(['•', '●']),
            _ => kind.ends_with("Field") && self.value == self.label,
        };
        let traits = if self.kind == "Heading" { "Header".into() } else { self.traits.join(", ") };
        let attributes = [
            ("name", if self.id.is_empty() { &self.label } else { &self.id }.as_str()),
            ("label", &self.label),
            ("value", &self.value),
            ("placeholderValue", if is_placeholder { &self.value } else { "" }),
            ("traits", &traits),
            ("enabled", if self.is_disabled { "false" } else { "true" }),
            ("bundleId", bundle_id.unwrap_or_default()),
        ];
        for (name, value) in attributes.into_iter().filter(|(_, value)| !value.is_empty()) {
            _ = write!(xml, " {name}=\"");
            for c in escape(value).chars() {
                match c {
                    '\n' | '\r' | '\t' => _ = write!(xml, "&#{};", u32::from(c)),
                    ..' ' => xml.push(' '),
                    _ => xml.push(c),
                }
            }
            xml.push('"');
        }
        let Frame { x, y, width, height } = self.frame;
        let [x, y, width, height] = [x, y, width, height].map(|points| points.round() as i32);
        _ = write!(xml, " x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\">");
    }
}

struct Reader<'a> {
    json: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn skip(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        if self.skip(mark) { Ok(()) } else { Err(self.malformed()) }
    }

    fn value<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value = values.next().and_then(Result::ok).ok_or_else(|| self.malformed())?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(value)
    }

    /// A slider's or a tab's value is a number.
    fn text(&mut self) -> Result<String> {
        Ok(match self.value()? {
            Value::String(text) => text,
            Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
            Value::Bool(is_on) => u8::from(is_on).to_string(),
            _ => String::new(),
        })
    }

    /// Reads one field. Returns `true` in front of the element's children.
    fn field(&mut self, element: &mut Element) -> Result<bool> {
        let name: &str = self.value()?;
        self.expect(':')?;
        match name {
            "children" if self.skip('[') => return Ok(true),
            "type" => element.kind = self.text()?,
            "subrole" => element.subrole = self.text()?,
            "AXUniqueId" => element.id = self.text()?,
            "AXLabel" => element.label = self.text()?,
            "AXValue" => element.value = self.text()?,
            "enabled" => element.is_disabled = self.text()? == "0",
            "pid" => element.pid = self.text()?.parse().ok(),
            "frame" => element.frame = self.value::<Option<_>>()?.unwrap_or_default(),
            "traits" => element.traits = serde_json::from_value(self.value()?).unwrap_or_default(),
            _ => _ = self.value::<IgnoredAny>()?,
        }
        Ok(false)
    }

    fn malformed(&self) -> Error {
        let line = self.json[..self.json.len() - self.rest.len()].matches('\n').count() + 1;
        Error::invalid(format!("AXe's JSON is malformed or cut off at line {line}"))
    }
}
