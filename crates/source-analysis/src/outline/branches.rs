//! Everything that runs only sometimes becomes a branch with arms.

use tree_sitter::Node as Syntax;

use super::lower::{Lowering, line, parts};
use super::{CONDITION, EXHAUSTIVE, Kind, Node};

fn branch(syntax: Syntax, is_exhaustive: bool, children: Vec<Node>) -> Node {
    Node::new(Kind::Branch, if is_exhaustive { EXHAUSTIVE } else { "" }, line(syntax), children)
}

impl Lowering<'_> {
    fn arm(&self, syntax: Syntax) -> Node {
        let mut body = Vec::new();
        self.add(syntax, &mut body);
        Node::new(Kind::Arm, "", line(syntax), body)
    }

    /// `if`, `guard` and `a ? b : c`.
    pub(super) fn choice(&self, syntax: Syntax) -> Node {
        let mut children = Vec::new();
        for (field, part) in parts(syntax) {
            if matches!(field, "consequence" | "alternative" | "if_true" | "if_false")
                || matches!(part.kind(), "statements" | "if_statement")
            {
                children.push(self.arm(part));
            } else if field == "bound_identifier" {
                self.parameters(part, &mut children);
            } else {
                children.push(self.one(part).labelled(CONDITION));
            }
        }
        let arms = children.iter().filter(|child| child.kind == Kind::Arm).count();
        branch(syntax, arms > 1, children)
    }

    pub(super) fn switch(&self, syntax: Syntax) -> Node {
        let (mut children, mut has_default) = (Vec::new(), false);
        let entries = parts(syntax).into_iter().flat_map(|(field, part)| match part.kind() {
            "switch_block" | "switch_body" => parts(part),
            _ => vec![(field, part)],
        });
        for (_, entry) in entries {
            if !entry.kind().starts_with("switch_") && entry.kind() != "when_entry" {
                children.push(self.one(entry).labelled(CONDITION));
                continue;
            }
            let mut arm = Vec::new();
            for (field, part) in parts(entry) {
                let kind = part.kind();
                if field == "value"
                    || kind.ends_with("pattern")
                    || matches!(kind, "when_condition" | "switch_label")
                {
                    arm.push(self.one(part).labelled(CONDITION));
                } else {
                    self.add(part, &mut arm);
                }
            }
            has_default |=
                ["default", "else"].iter().any(|word| self.text(entry).starts_with(word));
            children.push(Node::new(Kind::Arm, "", line(entry), arm));
        }
        branch(syntax, has_default, children)
    }

    /// `a ?? b` and `try … catch`: any part may be the one that counts.
    pub(super) fn alternatives(&self, syntax: Syntax) -> Node {
        branch(syntax, false, parts(syntax).into_iter().map(|(_, part)| self.arm(part)).collect())
    }

    pub(super) fn operation(&self, syntax: Syntax) -> Node {
        let [(_, left), .., (_, right)] = parts(syntax)[..] else {
            return Node::new(Kind::Group, "", line(syntax), self.inside(syntax));
        };
        match self.source.get(left.end_byte()..right.start_byte()).unwrap_or_default().trim() {
            "&&" => {
                branch(syntax, false, vec![self.one(left).labelled(CONDITION), self.arm(right)])
            }
            "||" | "??" => self.alternatives(syntax),
            operator => Node::new(
                Kind::Group,
                operator,
                line(syntax),
                vec![self.one(left), self.one(right)],
            ),
        }
    }
}
