//! Turns a syntax tree into an outline. The grammars name things alike, so one table serves all.

use std::cell::Cell;

use tree_sitter::Node as Syntax;

use super::{Kind, MAX_DEPTH, Node, Outline};
use crate::syntax::{self, Language};

/// A named child, with the field that it fills or `""`.
pub type Part<'t> = (&'t str, Syntax<'t>);

pub struct Lowering<'s> {
    pub source: &'s str,
    pub language: Language,
    depth: Cell<usize>,
    is_cut: Cell<bool>,
}

pub fn from_code(language: Language, source: &str) -> Option<Outline> {
    let tree = syntax::parse(language, source)?;
    let lowering = Lowering { source, language, depth: Cell::new(0), is_cut: Cell::new(false) };
    let root = Node::new(Kind::Group, "", 1, lowering.inside(tree.root_node()));
    Some(Outline { root, is_partial: tree.root_node().has_error() || lowering.is_cut.get() })
}

pub fn parts(syntax: Syntax<'_>) -> Vec<Part<'_>> {
    let (mut cursor, mut parts) = (syntax.walk(), Vec::new());
    let mut has_more = cursor.goto_first_child();
    while has_more {
        let child = cursor.node();
        if child.is_named() && (!child.is_extra() || child.is_error()) {
            parts.push((cursor.field_name().unwrap_or_default(), child));
        }
        has_more = cursor.goto_next_sibling();
    }
    parts
}

pub fn line(syntax: Syntax) -> u32 {
    u32::try_from(syntax.start_position().row + 1).unwrap_or(u32::MAX)
}

pub fn is_identifier(syntax: Syntax) -> bool {
    syntax.kind().contains("identifier") && syntax.named_child_count() == 0
}

impl Lowering<'_> {
    pub fn text(&self, syntax: Syntax) -> &str {
        self.source.get(syntax.byte_range()).unwrap_or_default()
    }

    /// The outlines of all children, as siblings.
    pub fn inside(&self, syntax: Syntax) -> Vec<Node> {
        let mut nodes = Vec::new();
        parts(syntax).into_iter().for_each(|(_, child)| self.add(child, &mut nodes));
        nodes
    }

    /// The outline as one node.
    pub fn one(&self, syntax: Syntax) -> Node {
        let mut nodes = Vec::with_capacity(1);
        self.add(syntax, &mut nodes);
        match nodes.len() {
            1 => nodes.remove(0),
            _ => Node::new(Kind::Group, "", line(syntax), nodes),
        }
    }

    pub fn field(&self, syntax: Syntax, name: &str) -> Option<Node> {
        syntax.child_by_field_name(name).map(|child| self.one(child))
    }

    pub fn add(&self, syntax: Syntax, out: &mut Vec<Node>) {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
            return self.is_cut.set(true);
        }
        self.depth.set(depth + 1);
        self.dispatch(syntax, out);
        self.depth.set(depth);
    }

    fn wrap(&self, kind: Kind, name: &str, syntax: Syntax) -> Node {
        Node::new(kind, name, line(syntax), self.inside(syntax))
    }

    #[rustfmt::skip]
    fn dispatch(&self, syntax: Syntax, out: &mut Vec<Node>) {
        let is_script = self.language.is_script();
        let node = match syntax.kind() {
            "import_statement" | "export_statement" => return self.module_item(syntax, out),
            "import_list" | "import_declaration" | "import_or_export" | "package_header" | "package_declaration"
            | "type_annotation" | "type_parameters" | "type_alias_declaration" | "interface_declaration"
            | "protocol_declaration" | "macro_invocation" | "directive" | "break_statement" | "try_operator" => return,

            "class_declaration" | "abstract_class_declaration" | "object_declaration" | "enum_declaration"
            | "extension_declaration" | "mixin_declaration" | "class" => self.type_declaration(syntax),
            "function_declaration" | "method_declaration" | "method_definition" | "constructor_declaration"
            | "init_declaration" | "secondary_constructor" | "local_function_declaration"
            | "constructor_signature" | "constant_constructor_signature" => self.function(syntax),
            "lambda_literal" | "lambda_expression" | "arrow_function" | "function_expression"
            | "anonymous_function" => self.wrap(Kind::Lambda, "", syntax),
            "formal_parameter" | "required_parameter" | "optional_parameter" | "parameter" | "class_parameter"
            | "lambda_parameter" | "variable_declaration" if !is_script || syntax.kind().ends_with("parameter") => {
                return self.parameters(syntax, out);
            }
            "property_declaration" | "variable_declarator" | "static_final_declaration" | "initialized_identifier"
            | "initialized_variable_declaration" | "public_field_definition" | "enum_assignment" | "enum_entry"
            | "enum_constant" => return self.binding(syntax, out),
            "assignment" | "assignment_expression" => self.assignment(syntax),
            "annotation" | "marker_annotation" | "attribute" | "decorator" => self.mark(syntax),
            "modifiers" => {
                let marks = parts(syntax).into_iter().filter(|(_, part)| !part.kind().ends_with("modifier"));
                return marks.for_each(|(_, mark)| self.add(mark, out));
            }

            "call_expression" | "method_invocation" | "new_expression" | "object_creation_expression"
            | "const_object_expression" | "constructor_expression" | "constructor_invocation" => self.call(syntax),
            "member_expression" | "null_aware_member_expression" | "navigation_expression" | "field_access"
            | "method_reference" | "callable_reference" | "directly_assignable_expression" | "assignable_expression"
            | "constant_pattern" | "nested_identifier" | "instantiation_expression" | "type" | "user_type"
            | "generic_type" | "scoped_type_identifier" => self.member(syntax),
            "cast_expression" => return out.extend(self.field(syntax, "value")),
            // In Swift a cast is often all that names a controller from a storyboard.
            "as_expression" | "satisfies_expression" if self.language != Language::Swift => {
                return out.extend(syntax.named_child(0).map(|value| self.one(value)));
            }

            "string_literal" | "string" | "template_string" | "line_string_literal"
            | "multi_line_string_literal" => self.string(syntax),
            "jsx_element" | "jsx_self_closing_element" => self.element(syntax),
            "object" => self.object(syntax),
            "map_element" => self.wrap(Kind::Pair, "", syntax),
            "binary_expression" | "additive_expression" => self.operation(syntax),
            "logical_and_expression" => self.wrap(Kind::Group, "&&", syntax),
            "unary_expression" if self.text(syntax).starts_with('!') => self.wrap(Kind::Group, "!", syntax),
            "await_expression" => self.wrap(Kind::Group, "await", syntax),
            "list_literal" | "set_or_map_literal" | "array" | "array_literal" | "index_expression"
            | "subscript_expression" | "indexing_expression" => self.wrap(Kind::Group, "list", syntax),

            "if_statement" | "if_expression" | "if_element" | "guard_statement" | "ternary_expression"
            | "conditional_expression" => self.choice(syntax),
            "switch_statement" | "switch_expression" | "when_expression" => self.switch(syntax),
            "elvis_expression" | "if_null_expression" | "nil_coalescing_expression" => self.alternatives(syntax),
            "try_statement" | "do_statement" => self.alternatives(syntax),
            "try_expression" if self.language == Language::Kotlin => self.alternatives(syntax),
            "for_statement" | "for_element" | "for_in_statement" | "enhanced_for_statement"
            | "while_statement" => self.wrap(Kind::Loop, "", syntax),
            "return_statement" | "jump_expression" | "control_transfer_statement" | "throw_statement"
            | "throw_expression" => self.wrap(Kind::Return, "", syntax),

            kind if syntax.named_child_count() == 0 => {
                let is_value = kind.contains("identifier") || kind.ends_with("literal")
                    || matches!(kind, "true" | "false" | "null" | "number" | "import" | "this" | "this_expression" | "self_expression");
                return out.extend(is_value.then(|| Node::new(Kind::Name, self.text(syntax), line(syntax), Vec::new())));
            }
            _ => return parts(syntax).into_iter().for_each(|(_, child)| self.add(child, out)),
        };
        out.push(node);
    }
}
