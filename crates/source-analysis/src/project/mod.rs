//! The declarations of all files, and how names in one lead to another.

mod modules;
mod phrase;
mod place;
mod resolve;

use std::collections::HashMap;

pub use phrase::Phrase;
pub use place::Place;

use crate::catalog::Catalog;
use crate::files::{Role, stem};
use crate::load::{SourceFile, Sources};
use crate::outline::{Kind, Node, TYPE_ARGUMENT};

const MAX_ANCESTORS: usize = 32;

/// The first ones are the files themselves.
pub type DeclId = usize;

/// A file, a type, or a function or variable of one of them.
pub struct Decl<'a> {
    pub node: &'a Node,
    pub file: DeclId,
    pub owner: Option<DeclId>,
    /// The type that an extension or a Flutter `State` belongs to; else the declaration itself.
    pub subject: DeclId,
    /// The extensions and states of a type.
    pub additions: Vec<DeclId>,
}

pub struct Project<'a> {
    pub files: &'a [SourceFile],
    pub catalog: &'a Catalog,
    pub decls: Vec<Decl<'a>>,
    named: HashMap<&'a str, Vec<DeclId>>,
    members: HashMap<(DeclId, &'a str), DeclId>,
    locals: HashMap<(DeclId, &'a str), Vec<&'a Node>>,
    /// By the last name of their path, without extension or `/index`.
    by_stem: HashMap<&'a str, Vec<DeclId>>,
}

impl<'a> Project<'a> {
    pub fn index(sources: &'a Sources) -> Self {
        let mut project = Self {
            files: &sources.files,
            catalog: &sources.catalog,
            decls: Vec::new(),
            named: HashMap::new(),
            members: HashMap::new(),
            locals: HashMap::new(),
            by_stem: HashMap::new(),
        };
        for (id, file) in sources.files.iter().enumerate() {
            project.decls.push(Decl {
                node: &file.root,
                file: id,
                owner: None,
                subject: id,
                additions: Vec::new(),
            });
            let name = modules::module_path(&file.path).rsplit('/').next().unwrap_or_default();
            project.by_stem.entry(name).or_default().push(id);
        }
        (0..sources.files.len()).for_each(|file| project.declare_members(file));
        project.join_additions();
        project
    }

    fn declare_members(&mut self, owner: DeclId) {
        let Decl { node, file, .. } = self.decls[owner];
        for member in node
            .children
            .iter()
            .filter(|child| child.is_declaration() || child.kind == Kind::Import)
        {
            if is_preview(member) {
                continue;
            }
            let id = self.decls.len();
            self.decls.push(Decl {
                node: member,
                file,
                owner: Some(owner),
                subject: id,
                additions: Vec::new(),
            });
            self.members.entry((owner, &member.name)).or_insert(id);
            if member.kind != Kind::Import {
                self.named.entry(&member.name).or_default().push(id);
            }
            if member.kind == Kind::Type {
                self.declare_members(id);
                continue;
            }
            for local in member
                .all()
                .skip(1)
                .filter(|node| node.is_declaration() || node.kind == Kind::Parameter)
            {
                self.locals.entry((id, &local.name)).or_default().push(local);
            }
        }
    }

    fn join_additions(&mut self) {
        for id in 0..self.decls.len() {
            let node = self.decls[id].node;
            let state_of = node.of_kind(Kind::Base).find(|base| base.name.ends_with("State"));
            let name = match state_of.and_then(|base| base.child(TYPE_ARGUMENT)) {
                Some(widget) if self.files[self.decls[id].file].path.ends_with(".dart") => {
                    &widget.name
                }
                _ if node.has_mark("extension") => &node.name,
                _ => continue,
            };
            if let Some(subject) = self.type_named(name, id) {
                self.decls[id].subject = subject;
                self.decls[subject].additions.push(id);
            }
        }
    }

    pub fn place(&'a self, decl: DeclId) -> Place<'a> {
        Place::of(self, decl)
    }

    pub fn places(&'a self) -> impl Iterator<Item = Place<'a>> {
        (0..self.decls.len()).map(|decl| self.place(decl))
    }

    pub fn files_of(&'a self, role: Role) -> impl Iterator<Item = Place<'a>> {
        (0..self.files.len())
            .filter(move |&file| self.files[file].role == role)
            .map(|file| self.place(file))
    }

    /// Every node of the chosen files, once, in the declaration that holds it.
    pub fn nodes(&'a self, is_chosen: impl Fn(Role) -> bool) -> impl Iterator<Item = Place<'a>> {
        self.places().filter(move |place| is_chosen(place.file().role)).flat_map(|place| {
            let has_members = place.kind == Kind::Type || place.decl < self.files.len();
            let own = place
                .node
                .children
                .iter()
                .filter(move |child| !(has_members && child.is_declaration()));
            std::iter::once(place.node)
                .chain(own.flat_map(Node::all))
                .map(move |node| place.at(node))
        })
    }

    /// A layout, graph or storyboard by its name.
    pub fn file_named(&'a self, name: &str, role: Role) -> Option<Place<'a>> {
        let is_it = |file: &&DeclId| {
            self.files[**file].role == role && stem(&self.files[**file].path) == name
        };
        self.by_stem.get(name)?.iter().find(is_it).map(|&file| self.place(file))
    }

    pub fn named(&self, name: &str) -> &[DeclId] {
        self.named.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn type_named(&self, name: &str, from: DeclId) -> Option<DeclId> {
        self.nearest(name, from, |decl| {
            decl.node.kind == Kind::Type && !decl.node.has_mark("extension")
        })
    }

    /// Of several declarations with one name, the one whose path is most like that of `from`.
    fn nearest(&self, name: &str, from: DeclId, suits: impl Fn(&Decl) -> bool) -> Option<DeclId> {
        // Thousands of files may each have a `_Body`.
        const COMPARED: usize = 64;
        let file = self.decls[from].file;
        let own = self.members.get(&(file, name)).filter(|&&id| suits(&self.decls[id]));
        let others = self.named(name).iter().take(COMPARED).filter(|&&id| suits(&self.decls[id]));
        own.or_else(|| others.rev().max_by_key(|&&id| self.closeness(file, self.decls[id].file)))
            .copied()
    }

    fn closeness(&self, a: DeclId, b: DeclId) -> usize {
        self.files[a]
            .path
            .bytes()
            .zip(self.files[b].path.bytes())
            .take_while(|(a, b)| a == b)
            .count()
    }

    /// A type with its extensions and states.
    pub fn pieces(&self, decl: DeclId) -> impl Iterator<Item = DeclId> {
        let subject = self.decls[decl].subject;
        std::iter::once(subject).chain(self.decls[subject].additions.iter().copied())
    }

    /// The names of all base types, each with its declaration if the project has it.
    pub fn ancestors(&self, decl: DeclId) -> Vec<(&'a str, Option<DeclId>)> {
        let bases = |decl: DeclId| {
            let nodes = self.pieces(decl).filter(move |&piece| {
                piece == decl || self.decls[piece].node.has_mark("extension")
            });
            let bases = nodes.flat_map(|piece| self.decls[piece].node.of_kind(Kind::Base));
            bases.map(move |base| {
                (&*base.name, self.type_named(&base.name, decl).filter(|&found| found != decl))
            })
        };
        let mut ancestors: Vec<_> = bases(decl).collect();
        for index in 0..MAX_ANCESTORS {
            let Some(&(_, found)) = ancestors.get(index) else { break };
            ancestors.extend(found.into_iter().flat_map(bases));
        }
        ancestors
    }

    /// Whether it descends from a library's type whose name has one of these endings.
    pub fn descends_from(&self, decl: DeclId, endings: &[&str]) -> bool {
        let is_it = |name: &str| endings.iter().any(|ending| name.ends_with(ending));
        self.ancestors(decl).iter().any(|(name, found)| found.is_none() && is_it(name))
    }

    /// The top-level function or outermost type around a declaration.
    pub fn unit(&self, decl: DeclId) -> DeclId {
        let outer = std::iter::successors(Some(decl), |&id| {
            self.decls[id].owner.filter(|&owner| owner >= self.files.len())
        });
        self.decls[outer.last().unwrap_or(decl)].subject
    }
}

/// Code that only an editor shows.
fn is_preview(node: &Node) -> bool {
    // A real composable may carry the annotation too.
    node.of_kind(Kind::Mark).any(|mark| mark.name.contains("Preview"))
        && !node.ends_with(&["App", "Screen"])
        || node.of_kind(Kind::Base).any(|base| &*base.name == "PreviewProvider")
}
