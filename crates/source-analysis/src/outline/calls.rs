//! Calls, their arguments, and dotted names.

use tree_sitter::Node as Syntax;

use super::lower::{Lowering, is_identifier, line, parts};
use super::{Kind, MODIFIER, Node, RECEIVER, TYPE_ARGUMENT};
use crate::syntax::Language;

impl Lowering<'_> {
    pub(super) fn member(&self, syntax: Syntax) -> Node {
        let node = parts(syntax).into_iter().fold(None, |node, (_, part)| self.extend(node, part));
        node.unwrap_or_else(|| Node::new(Kind::Name, "", line(syntax), Vec::new()))
    }

    /// Adds the next part of a dotted name.
    fn extend(&self, node: Option<Node>, part: Syntax) -> Option<Node> {
        let Some(mut node) = node else { return Some(self.one(part)) };
        let name = match part.kind() {
            "type_arguments" => {
                node.children.extend(self.type_arguments(part));
                return Some(node);
            }
            "navigation_suffix" => self.text(part).trim_start_matches(['?', '.', ':']).trim(),
            _ if is_identifier(part) => self.text(part),
            _ => return Some(node),
        };
        // `Home.self` and `Home::class.java` mean the type.
        if matches!(name, "self" | "class" | "java" | "init") {
            return Some(node);
        }
        let is_own = node.kind == Kind::Name && node.is(&["this", "self", "Self"]);
        let receiver = if is_own { Vec::new() } else { vec![node.labelled(RECEIVER)] };
        Some(Node::new(Kind::Name, name, line(part), receiver))
    }

    fn type_arguments(&self, syntax: Syntax) -> impl Iterator<Item = Node> {
        self.inside(syntax).into_iter().map(|argument| argument.labelled(TYPE_ARGUMENT))
    }

    pub(super) fn call(&self, syntax: Syntax) -> Node {
        let (mut callee, mut arguments) = (None, Vec::new());
        for (_, part) in parts(syntax) {
            match part.kind() {
                "arguments" | "argument_list" | "value_arguments" | "call_suffix"
                | "constructor_suffix" => {
                    self.arguments(part, &mut arguments);
                }
                "class_body" => {
                    arguments.push(Node::new(Kind::Lambda, "", line(part), self.inside(part)))
                }
                _ => callee = self.extend(callee, part),
            }
        }
        let mut call = match callee {
            Some(name) if name.kind == Kind::Name => Node { kind: Kind::Call, ..name },
            // A trailing lambda can be parsed as a second call.
            Some(call) if call.kind == Kind::Call && !self.language.is_script() => call,
            other => {
                let receiver = other.map(|callee| callee.labelled(RECEIVER));
                Node::new(Kind::Call, "", line(syntax), receiver.into_iter().collect())
            }
        };
        call.children.append(&mut arguments);
        if self.language == Language::Swift { hoist_view(call) } else { call }
    }

    fn arguments(&self, list: Syntax, out: &mut Vec<Node>) {
        let mut closure_label = "";
        for (field, part) in parts(list) {
            match part.kind() {
                "value_arguments" => self.arguments(part, out),
                "type_arguments" => out.extend(self.type_arguments(part)),
                "value_argument" | "named_argument" => out.extend(match parts(part)[..] {
                    [(_, value)] => Some(self.one(value)),
                    [(_, label), .., (_, value)] => Some(
                        self.one(value).labelled(self.text(label).trim_end_matches(':').trim()),
                    ),
                    [] => None,
                }),
                _ if field == "name" => closure_label = self.text(part),
                _ => out.push(self.one(part).labelled(std::mem::take(&mut closure_label))),
            }
        }
    }
}

/// `Text("a").bold()` becomes a `Text` that holds its modifiers, as in Compose.
fn hoist_view(mut call: Node) -> Node {
    let is_view =
        |node: &Node| &*node.label == RECEIVER && node.kind == Kind::Call && node.is_capitalized();
    if call.is_capitalized() || !call.children.first().is_some_and(is_view) {
        return call;
    }
    let mut view = call.children.remove(0).labelled("");
    view.children.push(call.labelled(MODIFIER));
    view
}
