//! A node together with all that is needed to resolve the names in it.

use std::ops::Deref;
use std::rc::Rc;

use super::{DeclId, Project};
use crate::files::Role;
use crate::load::SourceFile;
use crate::model::Source;
use crate::outline::{Kind, MODIFIER, Node, RECEIVER};
use crate::syntax::Language;

#[derive(Clone)]
pub struct Place<'a> {
    pub project: &'a Project<'a>,
    pub node: &'a Node,
    pub decl: DeclId,
    pub(super) frame: Option<Rc<Frame<'a>>>,
}

/// The call through which a component or function was entered; it gives the parameters' values.
pub(super) struct Frame<'a> {
    pub call: Place<'a>,
    pub callee: DeclId,
}

impl Deref for Place<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node
    }
}

impl<'a> Place<'a> {
    pub(super) fn of(project: &'a Project<'a>, decl: DeclId) -> Self {
        Self { project, node: project.decls[decl].node, decl, frame: None }
    }

    pub fn at(&self, node: &'a Node) -> Self {
        Self { node, ..self.clone() }
    }

    /// Another declaration, entered by the same calls as this one.
    pub fn beside(&self, decl: DeclId) -> Self {
        Self { node: self.project.decls[decl].node, decl, ..self.clone() }
    }

    pub fn entered_by(&self, call: &Self) -> Self {
        if !self.is_whole_declaration() {
            return self.clone();
        }
        let frame = Frame { call: call.clone(), callee: self.project.decls[self.decl].subject };
        Self { frame: Some(Rc::new(frame)), ..self.clone() }
    }

    pub fn is_whole_declaration(&self) -> bool {
        std::ptr::eq(self.node, self.project.decls[self.decl].node)
    }

    pub fn file(&self) -> &'a SourceFile {
        &self.project.files[self.project.decls[self.decl].file]
    }

    pub fn source(&self) -> Source {
        Source { file: self.file().path.clone(), line: self.line }
    }

    pub fn language(&self) -> Option<Language> {
        match self.file().role {
            Role::Code(language) => Some(language),
            _ => None,
        }
    }

    pub fn is_in(&self, language: Language) -> bool {
        self.language() == Some(language)
    }

    pub fn is_script(&self) -> bool {
        self.language().is_some_and(Language::is_script)
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = Self> + use<'a> {
        let parent = self.clone();
        self.node.children.iter().map(move |child| parent.at(child))
    }

    /// Unlabelled arguments, statements, or a declaration's value.
    pub fn content(&self) -> impl DoubleEndedIterator<Item = Self> + use<'a> {
        self.children().filter(|child| child.is_content())
    }

    /// This place and all below it.
    pub fn within(&self) -> impl Iterator<Item = Self> + use<'a> {
        let top = self.clone();
        self.node.all().map(move |node| top.at(node))
    }

    /// The argument with the first of these labels that is present.
    pub fn argument(&self, labels: &[&str]) -> Option<Self> {
        labels.iter().find_map(|label| self.node.child(label)).map(|node| self.at(node))
    }

    /// A named argument that may also be given first, with no name.
    pub fn first_or(&self, labels: &[&str]) -> Option<Self> {
        self.argument(labels).or_else(|| self.content().next())
    }

    pub fn receiver(&self) -> Option<Self> {
        self.argument(&[RECEIVER])
    }

    /// The Compose or SwiftUI modifiers of a view.
    pub fn modifiers(&self) -> impl Iterator<Item = Self> + use<'a> {
        let view = self.clone();
        let chains = self.node.children.iter().filter(|child| &*child.label == MODIFIER);
        chains
            .flat_map(Node::chain)
            .filter(|node| node.kind == Kind::Call)
            .map(move |node| view.at(node))
    }

    /// The members of a type, with those of its extensions and states.
    pub fn members(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (project, this) = (self.project, self.clone());
        let of_piece = move |piece: DeclId| {
            let later =
                (piece + 1..project.decls.len()).map(move |id| (id, project.decls[id].owner));
            // Members follow their type directly, and the next sibling has an earlier owner.
            let inside = later.take_while(move |(_, owner)| *owner >= Some(piece));
            inside.filter(move |(_, owner)| *owner == Some(piece)).map(|(id, _)| id)
        };
        project.pieces(self.decl).flat_map(of_piece).map(move |id| this.beside(id))
    }
}
