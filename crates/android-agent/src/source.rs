//! A look as XML in the form of `uiautomator dump`, so that one parser, one XPath and one kind of
//! evidence serve every driver.

use std::fmt::Write;

use crate::{
    Bounds, Look,
    look::{APP_WINDOW, FLAGS, Node},
};

const DISPLAYED: usize = 10;
const SHOWING_HINT: usize = 12;
const BYTES_PER_NODE: usize = 420;

impl Look {
    pub fn source(&self) -> String {
        let count: usize = self.shown().flat_map(|window| &window.nodes).map(Vec::len).sum();
        let mut xml = Xml(String::with_capacity((count + 1) * BYTES_PER_NODE));
        let Self { rotation, width, height, .. } = *self;
        _ = write!(
            xml.0,
            "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\
             <hierarchy rotation=\"{rotation}\" width=\"{width}\" height=\"{height}\">"
        );
        for window in self.shown() {
            xml.0.push_str("<window");
            xml.attribute("type", if window.kind == APP_WINDOW { "APPLICATION" } else { "SYSTEM" });
            xml.bounds(window.bounds);
            xml.0.push('>');
            self.write_nodes(&mut xml, window.nodes.as_deref().unwrap_or_default());
            xml.0.push_str("</window>");
        }
        if let Some(bounds) = self.keyboard() {
            xml.0.push_str("<window type=\"INPUT_METHOD\"");
            xml.bounds(bounds);
            xml.0.push_str("/>");
        }
        if let Some(toast) = self.toast.as_ref().filter(|_| self.toast_left().is_some()) {
            xml.0.push_str("<node index=\"0\" class=\"android.widget.Toast\"");
            xml.attribute("package", &toast.package);
            xml.attribute("text", &toast.text);
            xml.0.push_str("/>");
        }
        xml.0 + "</hierarchy>"
    }

    fn write_nodes(&self, xml: &mut Xml, nodes: &[Node]) {
        // For each open element, its depth and how many children it has had.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (node, _) in nodes.iter().zip(worth_writing(nodes)).filter(|(_, is_kept)| *is_kept) {
            while open.pop_if(|(depth, _)| *depth >= node.depth).is_some() {
                xml.0.push_str("</node>");
            }
            let index =
                open.last_mut().map_or(0, |(_, count)| std::mem::replace(count, *count + 1));
            open.push((node.depth, 0));
            _ = write!(xml.0, "<node index=\"{index}\"");
            self.write_attributes(xml, node);
            xml.0.push('>');
        }
        open.iter().for_each(|_| xml.0.push_str("</node>"));
    }

    fn write_attributes(&self, xml: &mut Xml, node: &Node) {
        xml.attribute("text", &node.text);
        xml.attribute("resource-id", &node.id);
        xml.attribute("class", &node.class);
        xml.attribute("package", &node.package);
        xml.attribute("content-desc", &node.description);
        for (bit, name) in FLAGS.iter().enumerate() {
            let is_written = match bit {
                ..DISPLAYED => true,
                DISPLAYED => !node.has(bit),
                // Without it, a field that holds the very words of its hint would read as empty.
                SHOWING_HINT => node.has(bit) || !node.hint.is_empty(),
                _ => node.has(bit),
            };
            if is_written {
                xml.attribute(name, if node.has(bit) { "true" } else { "false" });
            }
        }
        for (name, value) in [("hint", &node.hint), ("error", &node.error)] {
            if !value.is_empty() {
                xml.attribute(name, value);
            }
        }
        let x = |value: i32| value.min(self.width).max(0);
        let y = |value: i32| value.min(self.height).max(0);
        let [left, top, right, bottom] = node.bounds;
        xml.bounds([x(left), y(top), x(right), y(bottom)]);
    }
}

impl Node {
    fn has(&self, bit: usize) -> bool {
        self.flags >> bit & 1 == 1
    }
}

/// Hidden nodes are left out, as by `uiautomator`, unless they hold a displayed one or lie in a
/// WebView, which flags content in plain sight as hidden.
fn worth_writing(nodes: &[Node]) -> Vec<bool> {
    let mut kept = vec![false; nodes.len()];
    let mut path: Vec<usize> = Vec::new();
    let mut web_view_depth = None;
    for (index, node) in nodes.iter().enumerate() {
        while path.pop_if(|above| nodes[*above].depth >= node.depth).is_some() {}
        path.push(index);
        web_view_depth.take_if(|depth| *depth >= node.depth);
        if node.has(DISPLAYED) && node.class.ends_with("WebView") {
            web_view_depth.get_or_insert(node.depth);
        }
        if node.has(DISPLAYED) || web_view_depth.is_some() || index == 0 {
            for &above in path.iter().rev() {
                if std::mem::replace(&mut kept[above], true) {
                    break;
                }
            }
        }
    }
    kept
}

struct Xml(String);

impl Xml {
    fn attribute(&mut self, name: &str, value: &str) {
        self.0.extend([" ", name, "=\""]);
        for c in value.chars() {
            match c {
                '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => _ = write!(self.0, "&#{};", c as u32),
                // XML has no way to write these.
                ..' ' | '\u{fffe}' | '\u{ffff}' => self.0.push(char::REPLACEMENT_CHARACTER),
                c => self.0.push(c),
            }
        }
        self.0.push('"');
    }

    fn bounds(&mut self, [left, top, right, bottom]: Bounds) {
        _ = write!(self.0, " bounds=\"[{left},{top}][{right},{bottom}]\"");
    }
}
