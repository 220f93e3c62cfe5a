//! Layouts, manifests, navigation graphs, string resources and storyboards.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::script::entity;
use super::{Kind, MAX_DEPTH, Node, Outline};

/// Attributes lose their namespace. Those of `tools:` exist only in the editor and are dropped.
pub fn from_xml(source: &str) -> Outline {
    let mut reader = Reader::from_str(source);
    let mut open = vec![Node::new(Kind::Group, "", 1, Vec::new())];
    let (mut line, mut counted) = (1, 0);
    let is_whole = loop {
        let at = usize::try_from(reader.buffer_position())
            .unwrap_or(counted)
            .clamp(counted, source.len());
        line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..at]).count() as u32;
        counted = at;
        let text = |text: &str| Node::new(Kind::Text, text, line, Vec::new());
        let node = match reader.read_event() {
            Ok(Event::Start(tag)) if open.len() < MAX_DEPTH => {
                open.push(element(&tag, line));
                continue;
            }
            Ok(Event::End(_)) if open.len() > 1 => open.pop(),
            Ok(Event::Empty(tag)) => Some(element(&tag, line)),
            Ok(Event::Text(words)) if words.trim().is_empty() && words.contains('\n') => None,
            Ok(Event::Text(words)) => Some(text(&words)),
            Ok(Event::CData(words)) => Some(text(&words)),
            Ok(Event::GeneralRef(name)) => Some(text(&entity(&format!("&{};", &*name)))),
            Ok(Event::Eof) => break open.len() == 1,
            Ok(Event::Start(_) | Event::End(_)) | Err(_) => break false,
            Ok(_) => None,
        };
        if let Some(parent) = open.last_mut() {
            parent.children.extend(node);
        }
    };
    let close = |inner: Node, mut outer: Node| {
        outer.children.push(inner);
        outer
    };
    let root = open.into_iter().rev().reduce(close).expect("the root is never closed");
    Outline { root, is_partial: !is_whole }
}

fn element(tag: &BytesStart, line: u32) -> Node {
    let attributes = tag.attributes().flatten().filter_map(|attribute| {
        let key: &str = attribute.key.as_ref();
        if key.starts_with("tools:") || key.starts_with("xmlns") {
            return None;
        }
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
        Some(Node::new(Kind::Text, value, line, Vec::new()).labelled(key.rsplit(':').next()?))
    });
    let name = tag.name();
    let name: &str = name.as_ref();
    Node::new(Kind::Element, name.rsplit('.').next().unwrap_or(name), line, attributes.collect())
}
