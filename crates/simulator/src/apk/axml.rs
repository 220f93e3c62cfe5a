//! Writes a manifest in Android's binary XML.

use sxd_document::dom::{Attribute, Element};

use crate::markup::children;

const ANDROID: &str = "http://schemas.android.com/apk/res/android";
const NONE: u32 = u32::MAX;

/// Android finds attributes by resource id, and wants them in this order.
const RESOURCES: &[(&str, u32)] = &[
    ("label", 0x0101_0001),
    ("name", 0x0101_0003),
    ("hasCode", 0x0101_000c),
    ("debuggable", 0x0101_000f),
    ("exported", 0x0101_0010),
    ("targetPackage", 0x0101_0021),
    ("scheme", 0x0101_0027),
    ("host", 0x0101_0028),
    ("minSdkVersion", 0x0101_020c),
    ("versionCode", 0x0101_021b),
    ("versionName", 0x0101_021c),
    ("targetSdkVersion", 0x0101_0270),
    ("testOnly", 0x0101_0272),
    ("allowBackup", 0x0101_0280),
    ("usesCleartextTraffic", 0x0101_04ec),
];

struct Writer {
    /// Starts with the names in `RESOURCES`, as the resource map is indexed like the pool.
    strings: Vec<String>,
    nodes: Vec<u8>,
}

pub fn encode(manifest: Element) -> Vec<u8> {
    let strings = RESOURCES.iter().map(|(name, _)| (*name).to_owned()).collect();
    let mut writer = Writer { strings, nodes: Vec::new() };
    let namespace = [writer.string("android"), writer.string(ANDROID)];
    writer.node(0x0100, &namespace);
    writer.element(manifest);
    writer.node(0x0101, &namespace);
    let ids: Vec<u32> = RESOURCES.iter().map(|(_, id)| *id).collect();
    let map = chunk(0x0180, &[], &words(&ids));
    chunk(0x0003, &[], &[writer.pool(), map, writer.nodes].concat())
}

impl Writer {
    fn string(&mut self, text: &str) -> u32 {
        self.strings.iter().position(|known| known == text).unwrap_or_else(|| {
            self.strings.push(text.to_owned());
            self.strings.len() - 1
        }) as u32
    }

    fn node(&mut self, kind: u16, body: &[u32]) {
        let line_and_comment = [1, NONE];
        self.nodes.extend(chunk(kind, &line_and_comment, &words(body)));
    }

    fn element(&mut self, element: Element) {
        let name = self.string(element.name().local_part());
        let mut attributes: Vec<_> =
            element.attributes().into_iter().map(|attribute| self.attribute(attribute)).collect();
        attributes.sort_by_key(|[_namespace, name, ..]| *name);
        let start_and_size = 0x0014_0014;
        let header = [NONE, name, start_and_size, attributes.len() as u32, 0];
        self.node(0x0102, &[&header, attributes.as_flattened()].concat());
        children(element).into_iter().for_each(|child| self.element(child));
        self.node(0x0103, &[NONE, name]);
    }

    fn attribute(&mut self, attribute: Attribute) -> [u32; 5] {
        let (name, value) = (attribute.name().local_part(), attribute.value());
        let namespace = attribute.name().namespace_uri().map_or(NONE, |uri| self.string(uri));
        let number =
            value.parse().ok().filter(|_| name.ends_with("Version") || name == "versionCode");
        let (raw, kind, data) = match (value, number) {
            ("true", _) => (NONE, 0x12, u32::MAX),
            ("false", _) => (NONE, 0x12, 0),
            (_, Some(number)) => (NONE, 0x10, number),
            _ => (self.string(value), 0x03, self.string(value)),
        };
        [namespace, self.string(name), raw, kind << 24 | 8, data]
    }

    fn pool(&self) -> Vec<u8> {
        let (mut offsets, mut data) = (Vec::new(), Vec::new());
        for string in &self.strings {
            offsets.push(data.len() as u32);
            let units: Vec<u16> = string.encode_utf16().take(0x7fff).collect();
            let framed = [&[units.len() as u16], units.as_slice(), &[0]].concat();
            data.extend(framed.into_iter().flat_map(u16::to_le_bytes));
        }
        data.resize(data.len().next_multiple_of(4), 0);
        let count = offsets.len() as u32;
        chunk(0x0001, &[count, 0, 0, 28 + 4 * count, 0], &[words(&offsets), data].concat())
    }
}

fn chunk(kind: u16, header: &[u32], body: &[u8]) -> Vec<u8> {
    let header_size = 8 + 4 * header.len() as u32;
    let start = [header_size << 16 | u32::from(kind), header_size + body.len() as u32];
    [&words(&start), &words(header), body].concat()
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
