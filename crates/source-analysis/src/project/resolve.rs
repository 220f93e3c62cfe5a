//! What a name stands for: a local, an argument, a member, an import or a global.

use super::{DeclId, Place};
use crate::outline::{Kind, Node};

const MAX_HOPS: usize = 8;

impl<'a> Place<'a> {
    /// The declaration that a name or call refers to, or the argument that a parameter was given.
    pub fn definition(&self) -> Option<Self> {
        self.definition_within(MAX_HOPS)
    }

    fn definition_within(&self, hops: usize) -> Option<Self> {
        let (name, hops) = (&*self.node.name, hops.checked_sub(1)?);
        if !self.is_reference() {
            return None;
        }
        let Some(receiver) = self.receiver() else { return self.lookup(name) };
        if receiver.is(&["props", "widget"]) {
            return self.given(name, self.project.unit(self.decl));
        }
        // `Strings.of(context)` gives a `Strings`.
        let receiver = receiver.receiver().filter(|_| receiver.is(&["of"])).unwrap_or(receiver);
        let Some(holder) = receiver.definition_within(hops) else {
            // An import's prefix or a package.
            let is_prefixed =
                self.is_capitalized() && !self.is_script() && !receiver.is_capitalized();
            return self.global(name).filter(|_| is_prefixed);
        };
        let holder = holder.value_within(hops);
        match holder.kind {
            Kind::Type => holder.member(holder.decl, name),
            _ if holder.decl < self.project.files.len() => holder.export(name),
            _ => holder.argument(&[name]).filter(|_| &*holder.name == "object"),
        }
    }

    /// What is left after following names, constants and getters.
    pub fn value(&self) -> Self {
        self.value_within(MAX_HOPS)
    }

    fn value_within(&self, hops: usize) -> Self {
        let next = match self.kind {
            _ if hops == 0 => None,
            Kind::Name => self.definition_within(hops),
            Kind::Constant | Kind::Return => self.only_content(),
            Kind::Call if self.is(&["defineMessage", "defineMessages"]) => self.only_content(),
            Kind::Function if self.node.of_kind(Kind::Parameter).next().is_none() => {
                self.only_content()
            }
            _ => None,
        };
        next.map_or_else(|| self.clone(), |next| next.value_within(hops - 1))
    }

    pub fn only_content(&self) -> Option<Self> {
        let mut content = self.content();
        content.next().filter(|_| content.next().is_none())
    }

    pub fn lookup(&self, name: &'a str) -> Option<Self> {
        let project = self.project;
        if let Some(locals) = project.locals.get(&(self.decl, name)) {
            let earlier = locals.partition_point(|local| local.line <= self.line);
            let local = locals[earlier.saturating_sub(1)];
            return match local.kind {
                Kind::Parameter => self
                    .given(name, self.decl)
                    .or_else(|| self.given(name, project.unit(self.decl))),
                _ => Some(self.at(local)),
            };
        }
        for scope in std::iter::successors(Some(self.decl), |&id| project.decls[id].owner) {
            let Some(member) = self.member(scope, name) else { continue };
            let is_field = matches!(member.kind, Kind::Constant | Kind::Variable)
                && scope >= project.files.len();
            return match member.kind {
                Kind::Import => member.imported(),
                // A constructor has the name of its type.
                Kind::Function if project.decls[scope].node.name == member.name => {
                    Some(self.beside(scope))
                }
                _ if is_field => self.given(name, project.decls[scope].subject).or(Some(member)),
                _ => Some(member),
            };
        }
        if self.is_script() { None } else { self.global(name) }
    }

    pub(super) fn member(&self, scope: DeclId, name: &'a str) -> Option<Self> {
        let found =
            self.project.pieces(scope).find_map(|piece| self.project.members.get(&(piece, name)));
        found.map(|&member| self.beside(member))
    }

    fn global(&self, name: &str) -> Option<Self> {
        let project = self.project;
        let is_visible = |decl: &super::Decl| match decl.node.kind {
            Kind::Type => {
                !decl.node.has_mark("extension")
                    && (decl.owner == Some(decl.file)
                        || !self.is_in(crate::syntax::Language::Swift))
            }
            _ => decl.owner == Some(decl.file),
        };
        project.nearest(name, self.decl, is_visible).map(|decl| project.place(decl))
    }

    /// The argument for a parameter or field of `callee`, if the way here led through a call of it.
    fn given(&self, name: &str, callee: DeclId) -> Option<Self> {
        let mut frames =
            std::iter::successors(self.frame.as_deref(), |frame| frame.call.frame.as_deref());
        let call = &frames.find(|frame| frame.callee == callee)?.call;
        call.argument(&[name]).or_else(|| {
            let declared = self.project.decls[callee].node;
            let is_signature = |node: &&Node| {
                node.kind == Kind::Lambda
                    || node.kind == Kind::Function && node.name == declared.name
            };
            let signature = declared
                .children
                .iter()
                .find(is_signature)
                .filter(|_| declared.kind != Kind::Function);
            let parameters: Vec<_> =
                signature.unwrap_or(declared).of_kind(Kind::Parameter).collect();
            let index = parameters.iter().position(|parameter| &*parameter.name == name);
            let trailing = call
                .content()
                .next_back()
                .filter(|last| last.kind == Kind::Lambda && !call.is_script());
            match index {
                Some(index) if index + 1 == parameters.len() && trailing.is_some() => trailing,
                Some(index) => call.content().nth(index).filter(|found| {
                    trailing.is_none_or(|last| !std::ptr::eq(last.node, found.node))
                }),
                None => trailing.filter(|_| name == "content"),
            }
        })
    }

    /// A function of the project that a call most likely means, even if its receiver's type is not known.
    pub fn callee(&self) -> Option<Self> {
        self.definition().or_else(|| match self.project.named(&self.name) {
            [only]
                if self.project.decls[*only].node.kind == Kind::Function && !self.is_script() =>
            {
                Some(self.project.place(*only))
            }
            _ => None,
        })
    }
}
