//! Reads and parses the files, each through the workspace's guard, on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::Workspace;

use crate::catalog::{self, Catalog};
use crate::files::{self, Listed, Role};
use crate::model::{LeftOut, Options};
use crate::outline::{self, Kind, Node, Outline};
use crate::syntax::Language;

const MAX_CODE_BYTES: u64 = 1 << 20;
const MAX_RESOURCE_BYTES: u64 = 64 << 20;
/// Outlines take several times the room of their source.
const MAX_PARSED_BYTES: usize = 128 << 20;
/// A module this small may be a route that only passes another one on.
const RE_EXPORT_BYTES: usize = 1_000;
const MAX_THREADS: usize = 8;
/// Room for recursion over the deepest outline, in a build without optimization too.
const STACK_BYTES: usize = 64 << 20;

/// A file whose path has one of these words is parsed for its constants.
const TELLING_PATHS: [&str; 14] = [
    "locali",
    "screen",
    "page",
    "route",
    "nav",
    "const",
    "string",
    "text",
    "label",
    "l10n",
    "path",
    "key",
    "destination",
    "index.",
];

pub struct SourceFile {
    pub path: String,
    pub role: Role,
    pub root: Node,
}

#[derive(Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
    pub catalog: Catalog,
    pub scanned: usize,
    pub left_out: LeftOut,
}

enum Read {
    Parsed(Outline),
    Strings(Vec<(String, String)>),
    Irrelevant,
    OverLimit,
}

/// Runs recursive work on a stack whose size does not depend on the caller.
pub fn on_large_stack<'scope, T: Send + 'scope>(
    scope: &'scope std::thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> impl FnOnce() -> Result<T> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
    || {
        thread
            .map_err(Error::internal)?
            .join()
            .map_err(|_| Error::internal("The source analysis failed"))
    }
}

pub fn load(workspace: &Workspace, options: &Options) -> Result<Sources> {
    let mut sources = Sources::default();
    let mut listed = files::list(workspace, options.root, options.include_tests);
    sources.catalog = Catalog::choosing_language(&mut listed);
    let is_code = |file: &Listed| matches!(file.role, Role::Code(_) | Role::ObjectiveC);
    let (mut code, resources): (Vec<_>, Vec<_>) = listed.into_iter().partition(is_code);
    if code.len() > options.max_files {
        code.sort_by_cached_key(|file| !is_entry_or_screen(&file.path));
        code.drain(options.max_files..).for_each(|file| sources.left_out.over_limit.add(file.path));
        code.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }
    let listed: Vec<_> = resources.into_iter().chain(code).collect();
    let results = read_all(workspace, &listed, options)?;
    for (Listed { path, role }, result) in listed.into_iter().zip(results) {
        sources.scanned += usize::from(result.is_ok());
        let left_out = &mut sources.left_out;
        match result {
            Ok(Read::Parsed(Outline { root, is_partial })) => {
                if is_partial {
                    left_out.partly_parsed.add(path.clone());
                }
                if role == Role::ObjectiveC {
                    left_out.objective_c.add(path.clone());
                }
                sources.files.push(SourceFile { path, role, root });
            }
            Ok(Read::Strings(entries)) => sources.catalog.extend(entries),
            Ok(Read::Irrelevant) => {}
            Ok(Read::OverLimit) => left_out.over_limit.add(path),
            Err(error) if error.code == Code::Refused => left_out.forbidden.add(path),
            Err(error) if error.code == Code::TooLarge => left_out.too_large.add(path),
            Err(_) => left_out.unreadable.add(path),
        }
    }
    Ok(sources)
}

fn is_entry_or_screen(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    matches!(files::stem(&path), "main" | "app")
        || ["screen", "page", "view", "activity", "fragment", "rout", "nav"]
            .iter()
            .any(|word| path.contains(word))
}

fn read_all(
    workspace: &Workspace,
    listed: &[Listed],
    options: &Options,
) -> Result<Vec<Result<Read>>> {
    let (next, parsed_bytes) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let mine = indexes.take_while(|&index| index < listed.len() && !(options.is_cancelled)());
        mine.map(|index| (index, read(workspace, &listed[index], &parsed_bytes)))
            .collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let shares = std::thread::scope(|scope| {
        let joins: Vec<_> = (0..threads).map(|_| on_large_stack(scope, work)).collect();
        joins.into_iter().map(|join| join()).collect::<Result<Vec<_>>>()
    })?;
    options.go_on()?;
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

fn read(workspace: &Workspace, file: &Listed, parsed_bytes: &AtomicUsize) -> Result<Read> {
    let limit =
        if matches!(file.role, Role::Code(_)) { MAX_CODE_BYTES } else { MAX_RESOURCE_BYTES };
    let text = workspace.readable(&file.path)?.read_text(limit)?;
    Ok(match file.role {
        Role::Strings(format) => Read::Strings(catalog::read(format, &file.path, &text)?),
        _ if is_for_mac(file.role, &text) => Read::Irrelevant,
        Role::ObjectiveC => interfaces(&text).map_or(Read::Irrelevant, Read::Parsed),
        Role::Code(language) if !may_matter(language, &file.path, &text) => Read::Irrelevant,
        _ if parsed_bytes.fetch_add(text.len(), Ordering::Relaxed) > MAX_PARSED_BYTES => {
            Read::OverLimit
        }
        Role::Code(language) => Read::Parsed(
            outline::from_code(language, &text)
                .ok_or_else(|| Error::new(Code::Timeout, "Parsing took too long"))?,
        ),
        _ => Read::Parsed(outline::from_xml(&text)),
    })
}

fn is_for_mac(role: Role, text: &str) -> bool {
    let imports =
        |names: [&str; 2]| names.iter().any(|name| text.contains(&format!("import {name}")));
    match role {
        Role::Code(Language::Swift) => {
            imports(["AppKit", "Cocoa"]) && !imports(["UIKit", "SwiftUI"])
        }
        Role::Storyboard => {
            text.contains("targetRuntime=\"MacOSX") || text.contains("targetRuntime=\"watchKit")
        }
        _ => false,
    }
}

/// Parsing is most of the cost, and about half of an app has nothing to do with its screens.
fn may_matter(language: Language, path: &str, text: &str) -> bool {
    let cues: &[&str] = match language {
        Language::Dart => &["Widget", "Route", "Navigator", "runApp", "Text(", "Page", "Screen"],
        Language::Java | Language::Kotlin => {
            &["Composable", "Activity", "Fragment", "Nav", "Route", "R.layout"]
        }
        Language::Swift => &["View", "Controller", "@main"],
        Language::Tsx | Language::TypeScript => {
            &["</", "/>", "Navigat", "Component", "Screen", " as default"]
        }
    };
    let path = path.to_ascii_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    cues.iter().any(|cue| memchr::memmem::find(text.as_bytes(), cue.as_bytes()).is_some())
        || TELLING_PATHS.iter().any(|word| name.contains(word))
        || path.contains("constants/")
        || language.is_script() && text.len() <= RE_EXPORT_BYTES
}

/// Objective-C has no grammar here. Its `@interface Name : Base` lines still name the controllers.
fn interfaces(text: &str) -> Option<Outline> {
    let name = |words: &str| {
        words
            .trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .map(Box::<str>::from)
    };
    let types = text.lines().zip(1..).filter_map(|(words, line)| {
        let (class, base) = words.strip_prefix("@interface ")?.split_once(':')?;
        let base = Node::new(Kind::Base, name(base)?, line, Vec::new());
        Some(Node::new(Kind::Type, name(class)?, line, vec![base]))
    });
    let root = Node::new(Kind::Group, "", 1, types.collect());
    (!root.children.is_empty() && text.contains("Controller"))
        .then_some(Outline { root, is_partial: false })
}
