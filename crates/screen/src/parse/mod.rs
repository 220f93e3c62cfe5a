//! Reads `uiautomator dump` XML, Appium's Android and iOS page source, and AXe's JSON.

mod axe;
mod element;
mod entities;

use mobiloop_outcome::{Code, Error, Result};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::{NodeId, Platform, Rect, Screen};
pub use axe::AxeTree;
use element::{Element, IOS_PREFIX};

pub const MAX_SOURCE_BYTES: usize = 128 << 20;
pub const MAX_NODES: usize = 250_000;
pub const MAX_DEPTH: usize = 2_000;

/// Elements that wrap a tree and are no part of it.
const WRAPPERS: [&str; 5] = ["hierarchy", "AppiumAUT", "displays", "display", "window"];

impl Screen {
    /// Text before and after the XML, such as a title or uiautomator's own messages, is skipped.
    /// A dump that is cut off or holds no element is an error, never an empty screen.
    pub fn parse(source: &str) -> Result<Self> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(too_large(format!("larger than {} MiB", MAX_SOURCE_BYTES >> 20)));
        }
        let unwrapped = match AxeTree::offset(source) {
            Some(start) => Some(AxeTree::parse(&source[start..])?.to_xml(None)),
            None => webdriver_value(source),
        };
        let source = unwrapped.as_deref().unwrap_or(source);
        let start = root_offset(source).ok_or_else(|| not_a_dump(source))?;
        let (screen, length) = read(source, start)?;
        if root_offset(&source[start + length..]).is_some() {
            return Err(Error::invalid("The text holds more than one screen dump")
                .next("Save each dump in a file of its own"));
        }
        if screen.nodes.is_empty() {
            return Err(Error::invalid("The screen dump holds no elements"));
        }
        Ok(screen)
    }
}

/// Appium's `/source` reply as `curl` saves it.
fn webdriver_value(source: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Reply {
        value: String,
    }
    serde_json::from_str::<Reply>(source).ok().map(|reply| reply.value)
}

fn root_offset(source: &str) -> Option<usize> {
    source.match_indices('<').map(|(at, _)| at).find(|&at| {
        let rest = &source[at + 1..];
        let is_tag = |name: &&str| {
            let after = rest.strip_prefix(name).and_then(|after| after.chars().next());
            after.is_some_and(|next| next.is_whitespace() || next == '>' || next == '/')
        };
        ["hierarchy", "AppiumAUT", "displays"].iter().any(is_tag)
            || [IOS_PREFIX, "node index=", "android.widget.", "android.view."]
                .iter()
                .any(|start| rest.starts_with(start))
    })
}

fn not_a_dump(source: &str) -> Error {
    let said = source.lines().map(str::trim).find(|line| line.starts_with("ERROR:"));
    let cause = match said {
        Some(line) => {
            format!("uiautomator said \"{}\"", line.chars().take(120).collect::<String>())
        }
        None if source.trim().is_empty() => "it is empty".to_owned(),
        None => "it has no <hierarchy>, <AppiumAUT> or XCUIElementType element".to_owned(),
    };
    Error::invalid(format!("Not a screen dump: {cause}"))
        .next("Give the XML of `uiautomator dump` or of Appium's page source, or AXe's JSON")
}

fn too_large(how: String) -> Error {
    Error::new(Code::TooLarge, format!("The screen dump is {how}"))
}

/// Returns the tree and the length of its XML.
fn read(source: &str, start: usize) -> Result<(Screen, usize)> {
    let mut reader = Reader::from_str(&source[start..]);
    let mut builder = Builder::default();
    loop {
        let at = start + reader.buffer_position() as usize;
        let malformed = |cause: &dyn std::fmt::Display| {
            let line = source.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count() + 1;
            Error::invalid(format!(
                "The screen dump is malformed or cut off at line {line}: {cause}"
            ))
        };
        match reader.read_event().map_err(|error| malformed(&error))? {
            Event::Start(tag) => {
                builder.open(&tag, Element::read(&tag).map_err(|e| malformed(&e))?)?
            }
            Event::Empty(tag) => {
                builder.open(&tag, Element::read(&tag).map_err(|e| malformed(&e))?)?;
                builder.close();
            }
            Event::End(_) => builder.close(),
            Event::Eof => return Err(malformed(&"an element is never closed")),
            _ => {}
        }
        if builder.open.is_empty() {
            return Ok((builder.screen, reader.buffer_position() as usize));
        }
    }
}

#[derive(Default)]
struct Builder {
    screen: Screen,
    open: Vec<Open>,
}

/// An element whose end tag is still to come, and what its descendants inherit.
#[derive(Clone, Copy, Default)]
struct Open {
    is_node: bool,
    nearest_node: Option<NodeId>,
    window: Option<Rect>,
    web_view: Option<Rect>,
}

impl Builder {
    fn open(&mut self, tag: &BytesStart, element: Element) -> Result<()> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_large(format!("nested deeper than {MAX_DEPTH} levels")));
        }
        if self.screen.nodes.len() >= MAX_NODES {
            return Err(too_large(format!("larger than {MAX_NODES} elements")));
        }
        let outer = self.open.last().copied().unwrap_or_default();
        if WRAPPERS.contains(&tag.name().0) {
            if tag.name().0 == "hierarchy" {
                self.screen.display = element.bounds.filter(|area| !area.is_empty());
            } else if element.node.class.ends_with("INPUT_METHOD") {
                self.screen.keyboard = element.bounds;
            }
            self.open.push(Open { is_node: false, ..outer });
        } else {
            let open = self.add(element, outer);
            self.open.push(open);
        }
        Ok(())
    }

    fn add(&mut self, element: Element, outer: Open) -> Open {
        let Element { mut node, bounds, platform, .. } = element;
        let screen = &mut self.screen;
        node.parent = outer.nearest_node;
        if let Some(parent) = node.parent.filter(|_| node.package.is_empty()) {
            node.package.clone_from(&screen.nodes[parent].package);
        }
        if let Some(bounds) = bounds.filter(|_| node.simple_class() != "Toast") {
            let meets = |area: Rect| !bounds.within(area).is_empty();
            // A WebView flags content that is in plain sight as invisible.
            let displayed = node.visible || outer.web_view.is_some_and(meets);
            node.visible = displayed && meets(outer.window.unwrap_or(bounds));
        }
        let shown_area = bounds.filter(|_| node.visible);
        match (platform, node.simple_class()) {
            (Platform::Ios, "Application") => screen.display = screen.display.or(shown_area),
            (Platform::Ios, "Keyboard") => screen.keyboard = screen.keyboard.or(shown_area),
            _ => {}
        }
        let is_web_view = platform == Platform::Android && node.class.ends_with("WebView");
        let open = Open {
            is_node: true,
            nearest_node: Some(screen.nodes.len()),
            window: outer.window.or(shown_area.filter(|_| node.parent.is_none())),
            web_view: outer.web_view.or(shown_area.filter(|_| is_web_view)),
        };
        if screen.nodes.is_empty() {
            screen.platform = platform;
        }
        screen.nodes.push(node);
        open
    }

    fn close(&mut self) {
        if let Some(Open { is_node: true, nearest_node: Some(id), .. }) = self.open.pop() {
            self.screen.nodes[id].end = self.screen.nodes.len();
        }
    }
}
