//! What only JavaScript and TypeScript have: JSX, objects and modules.

use tree_sitter::Node as Syntax;

use super::lower::{Lowering, is_identifier, line, parts};
use super::{Kind, Node, SPREAD};

impl Lowering<'_> {
    pub(super) fn element(&self, syntax: Syntax) -> Node {
        let tag = syntax.child_by_field_name("open_tag").unwrap_or(syntax);
        let name = self
            .field(tag, "name")
            .unwrap_or_else(|| Node::new(Kind::Name, "Fragment", 0, Vec::new()));
        let mut element = Node { kind: Kind::Element, line: line(syntax), ..name };
        for (_, attribute) in
            parts(tag).into_iter().filter(|(_, part)| part.kind() == "jsx_attribute")
        {
            let pair = parts(attribute);
            let Some((_, key)) = pair.first() else { continue };
            let value = match pair.get(1) {
                Some((_, value)) => self.one(*value),
                None => Node::new(Kind::Name, "true", line(attribute), Vec::new()),
            };
            element.children.push(value.labelled(self.text(*key)));
        }
        let spreads = parts(tag)
            .into_iter()
            .filter(|(field, part)| *field == "attribute" && part.kind() == "jsx_expression");
        element.children.extend(spreads.map(|(_, spread)| self.one(spread).labelled(SPREAD)));
        if tag != syntax {
            element.children.push(
                Node::new(Kind::Group, "+", line(syntax), self.content(syntax))
                    .labelled("children"),
            );
        }
        element
    }

    fn content(&self, element: Syntax) -> Vec<Node> {
        let mut content = Vec::new();
        for (_, part) in parts(element).into_iter().filter(|(field, _)| field.is_empty()) {
            let text = match part.kind() {
                "jsx_text" => jsx_text(self.text(part)),
                "html_character_reference" => entity(self.text(part)),
                _ => {
                    self.add(part, &mut content);
                    continue;
                }
            };
            if !text.is_empty() {
                content.push(Node::new(Kind::Text, text, line(part), Vec::new()));
            }
        }
        content
    }

    pub(super) fn object(&self, syntax: Syntax) -> Node {
        let entry = |(_, entry): (_, Syntax)| match entry
            .child_by_field_name("key")
            .zip(self.field(entry, "value"))
        {
            Some((key, value)) if key.kind() == "computed_property_name" => {
                Node::new(Kind::Pair, "", line(key), vec![self.one(key), value])
            }
            Some((key, value)) => value.labelled(&self.one(key).name),
            None if entry.kind() == "spread_element" => self.one(entry),
            None => {
                let short = self.one(entry);
                Node { label: short.name.clone(), ..short }
            }
        };
        Node::new(
            Kind::Group,
            "object",
            line(syntax),
            parts(syntax).into_iter().map(entry).collect(),
        )
    }

    /// An export from another module is an import under the exported name.
    pub(super) fn module_item(&self, syntax: Syntax, out: &mut Vec<Node>) {
        let at = line(syntax);
        let module = self.field(syntax, "source").map(|source| source.name);
        let name = |name: &str| Node::new(Kind::Name, name, at, Vec::new());
        let link = |local: &str, original: &str| match &module {
            Some(module) => {
                let module = Node::new(Kind::Text, module.clone(), at, Vec::new());
                Some(Node::new(Kind::Import, local, at, vec![module, name(original)]))
            }
            None => (local != original)
                .then(|| Node::new(Kind::Constant, local, at, vec![name(original)])),
        };
        let is_default = syntax.child(1).is_some_and(|word| word.kind() == "default");
        if syntax.child(1).is_some_and(|word| word.kind() == "*") {
            out.extend(link("*", "*"));
        }
        let mut waiting = parts(syntax);
        while let Some((field, part)) = waiting.pop() {
            match (field, part.kind()) {
                ("source", _) => {}
                ("value", _) => {
                    out.push(Node::new(Kind::Constant, "default", at, vec![self.one(part)]))
                }
                ("declaration", _) => {
                    self.add(part, out);
                    let declared = out
                        .last()
                        .filter(|_| is_default)
                        .and_then(|last| link("default", &last.name));
                    out.extend(declared);
                }
                (_, "import_specifier" | "export_specifier") => {
                    let text = |field| part.child_by_field_name(field).map(|word| self.text(word));
                    let original = text("name").unwrap_or_default();
                    out.extend(link(text("alias").unwrap_or(original), original));
                }
                (_, "namespace_import") => out.extend(link(&self.one(part).name, "*")),
                _ if is_identifier(part) => out.extend(link(self.text(part), "default")),
                _ => waiting.extend(parts(part)),
            }
        }
    }
}

/// JSX drops white space around line breaks, and joins the lines with a space.
fn jsx_text(raw: &str) -> String {
    let last = raw.matches('\n').count();
    let lines = raw.split('\n').enumerate().map(|(index, line)| {
        let line = if index > 0 { line.trim_start() } else { line };
        if index < last { line.trim_end() } else { line }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// An entity that is not known stays as a placeholder, so that its text is never asserted.
pub(super) fn entity(reference: &str) -> String {
    let known = match reference {
        "&nbsp;" => "\u{a0}",
        "&rsquo;" => "’",
        "&copy;" => "©",
        "&hellip;" => "…",
        _ => {
            return quick_xml::escape::unescape(reference)
                .map_or(format!("{{{reference}}}"), String::from);
        }
    };
    known.to_owned()
}
