//! Types, functions, parameters and variables.

use tree_sitter::Node as Syntax;

use super::lower::{Lowering, is_identifier, line, parts};
use super::{Kind, Node, RECEIVER};
use crate::syntax::Language;

const HEADER_BYTES: usize = 200;

impl Lowering<'_> {
    /// Whether a keyword stands before `name` in its declaration. Grammars hide keywords in many ways.
    fn is_after(&self, name: Syntax, keywords: &[&str]) -> bool {
        let end = name.start_byte().min(self.source.len());
        let before = &self.source.as_bytes()[end.saturating_sub(HEADER_BYTES)..end];
        let header = before.rsplit(|byte| b";{}(\n".contains(byte)).next().unwrap_or_default();
        header
            .split(u8::is_ascii_whitespace)
            .any(|word| keywords.iter().any(|keyword| keyword.as_bytes() == word))
    }

    pub(super) fn type_declaration(&self, syntax: Syntax) -> Node {
        let (mut name, mut children) = (None, Vec::new());
        let is_dart_extension = syntax.kind() == "extension_declaration";
        for (field, part) in parts(syntax) {
            match part.kind() {
                _ if is_dart_extension && field == "name" => {}
                kind if name.is_none()
                    && (matches!(field, "name" | "class") || kind == "type_identifier") =>
                {
                    name = Some(self.one(part).name);
                    let marks = ["abstract", "interface", "extension"]
                        .into_iter()
                        .filter(|mark| self.is_after(part, &[mark]));
                    children.extend(
                        marks.map(|mark| Node::new(Kind::Mark, mark, line(part), Vec::new())),
                    );
                }
                "superclass"
                | "interfaces"
                | "super_interfaces"
                | "delegation_specifier"
                | "inheritance_specifier"
                | "class_heritage" => {
                    let bases = self.inside(part).into_iter().filter(Node::is_reference);
                    children.extend(bases.map(|base| Node { kind: Kind::Base, ..base }));
                }
                _ => self.add(part, &mut children),
            }
        }
        // Field types are left over from declarations.
        children.retain(|child| child.kind != Kind::Name);
        Node::new(Kind::Type, name.unwrap_or_default(), name_line(syntax), children)
    }

    pub(super) fn function(&self, syntax: Syntax) -> Node {
        let mut node = Node::new(Kind::Function, "", line(syntax), Vec::new());
        let mut waiting: Vec<_> = parts(syntax).into_iter().rev().collect();
        while let Some((field, part)) = waiting.pop() {
            let kind = part.kind();
            if kind.ends_with("_signature") {
                waiting.extend(parts(part).into_iter().rev());
            } else if is_identifier(part) && field != "type" {
                if node.name.is_empty() || self.language == Language::Dart {
                    (node.name, node.line) = (self.text(part).into(), line(part));
                }
            } else if !kind.ends_with("type") && !field.ends_with("type") {
                self.add(part, &mut node.children);
            }
        }
        node
    }

    /// One parameter, or each name of a pattern that takes an object apart.
    pub(super) fn parameters(&self, syntax: Syntax, out: &mut Vec<Node>) {
        let mut waiting = vec![syntax];
        while let Some(syntax) = waiting.pop() {
            if is_identifier(syntax) {
                out.push(Node::new(Kind::Parameter, self.text(syntax), line(syntax), Vec::new()));
                continue;
            }
            let names = parts(syntax).into_iter().filter(|(field, part)| {
                let kind = part.kind();
                !matches!(*field, "external_name" | "right" | "key" | "type")
                    && (kind.ends_with("identifier") && kind != "type_identifier"
                        || kind.ends_with("pattern")
                        || kind.ends_with("parameter"))
            });
            let count = if syntax.kind().ends_with("t_pattern") || syntax.kind() == "array_pattern"
            {
                usize::MAX
            } else {
                1
            };
            waiting.extend(
                names.take(count).map(|(_, part)| part).collect::<Vec<_>>().into_iter().rev(),
            );
        }
    }

    pub(super) fn binding(&self, syntax: Syntax, out: &mut Vec<Node>) {
        let (mut name, mut children, mut is_computed) = (None, Vec::new(), false);
        for (field, part) in parts(syntax) {
            match part.kind() {
                "object_pattern" | "array_pattern" => self.parameters(part, out),
                "variable_declaration" | "pattern" if name.is_none() => {
                    name = part.named_child(0).or(Some(part));
                }
                kind if kind.ends_with("type") || kind == "enum_type_parameters" => {}
                _ if name.is_none() && is_identifier(part) => name = Some(part),
                _ if field == "name" => {}
                kind => {
                    is_computed |= matches!(kind, "computed_property" | "getter");
                    self.add(part, &mut children);
                }
            }
        }
        let Some(name) = name else { return out.append(&mut children) };
        let keywords: &[&str] = match self.language {
            Language::Swift => &["let"],
            _ => &["const", "final", "val", "readonly"],
        };
        let kind = if is_computed {
            Kind::Function
        } else if syntax.kind().starts_with("enum") || self.is_after(name, keywords) {
            Kind::Constant
        } else {
            Kind::Variable
        };
        out.push(Node::new(kind, self.text(name), line(name), children));
    }

    pub(super) fn assignment(&self, syntax: Syntax) -> Node {
        let mut sides = parts(syntax).into_iter().map(|(_, side)| self.one(side));
        let mut target = sides.next().unwrap_or_else(|| Node::new(Kind::Name, "", 0, Vec::new()));
        target.children.retain(|child| &*child.label == RECEIVER);
        target.children.extend(sides);
        Node::new(Kind::Assignment, target.name, line(syntax), target.children)
    }

    pub(super) fn mark(&self, syntax: Syntax) -> Node {
        let name = self.inside(syntax).into_iter().next().map(|first| first.name);
        Node::new(Kind::Mark, name.unwrap_or_default(), line(syntax), Vec::new())
    }
}

/// The line of the name, since annotations may come lines before it.
fn name_line(syntax: Syntax) -> u32 {
    let name =
        parts(syntax).into_iter().find(|(field, part)| *field == "name" || is_identifier(*part));
    line(name.map_or(syntax, |(_, part)| part))
}
