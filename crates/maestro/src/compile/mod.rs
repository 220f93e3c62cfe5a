//! From a flow's files to the engine's commands.

mod blocks;
mod device;
mod screen;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use mobiloop_flow::{Body, Command};
use mobiloop_outcome::{Error, Result, nearest};
use mobiloop_screen::Platform;

use crate::expression::Value;
use crate::fields::{Fields, Scope};
use crate::problem::{self, Checked, Problem};
use crate::suite::names;
use crate::yaml::{self, Content, Node};

/// With sub-flows spelt out.
const MOST_COMMANDS: usize = 10_000;
const DEEPEST_BLOCK: usize = 40;
/// Each command, with the option that a lone value stands for.
type Names = &'static [(&'static str, Option<&'static str>)];

const NOT_RUN: [(&str, &str); 7] = [
    ("runScript", "JavaScript"),
    ("evalScript", "JavaScript"),
    ("assertTrue", "JavaScript"),
    ("assertWithAI", "an AI command"),
    ("assertNoDefectsWithAI", "an AI command"),
    ("extractTextWithAI", "an AI command"),
    ("openBrowser", "a web command"),
];

/// What a flow is read with.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub read: &'a dyn Fn(&Path) -> Result<String>,
    /// Messages name files from here.
    pub root: &'a Path,
    pub variables: &'a BTreeMap<String, String>,
    /// The platform and the device's id. While they are unknown, no block is left out for them.
    pub device: Option<(Platform, &'a str)>,
}

#[derive(Clone, Debug, Default)]
pub struct Flow {
    pub name: String,
    pub tags: Vec<String>,
    /// The app under test.
    pub app: Option<String>,
    pub commands: Vec<Command>,
    /// Variables that have no value. The commands must not be run while there are any.
    pub missing: Vec<String>,
}

/// The error has a line for every fault, with its file and line.
pub fn compile(path: &Path, setting: Setting) -> Result<Flow> {
    let (platform, device) = setting.device.unwrap_or((Platform::Android, "unknown"));
    let own = [
        ("MAESTRO_FILENAME", &*stem(path)),
        ("MAESTRO_DEVICE_UDID", device),
        ("MAESTRO_SHARD_ID", "1"),
        ("MAESTRO_SHARD_INDEX", "0"),
        ("maestro.platform", if platform == Platform::Ios { "ios" } else { "android" }),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));
    let variables = setting.variables.clone().into_iter().chain(own);
    let variables =
        variables.map(|(name, value)| (name, Value::Text(value.as_str().into()))).collect();
    let scope = Scope { variables: Rc::new(variables), ..Scope::default() };

    let mut compiler =
        Compiler { setting, open_files: Vec::new(), errors: Vec::new(), commands: 0, depth: 0 };
    let mut flow = compiler.file(&without_dots(path), &scope, false)?;
    flow.missing = scope.missing.take().into_iter().collect();
    problem::all_of(&compiler.errors).map_or(Ok(flow), Err)
}

/// Only a flow's name and tags, which decide whether it is wanted at all.
pub fn header(path: &Path, source: &str) -> Result<Flow> {
    let read = || {
        let documents = yaml::documents(source)?;
        named(
            path,
            &mut Fields::of(&Scope::default(), "The header", sections(&documents)?.0, None)?,
        )
    };
    read().map_err(|problem| problem.in_file(&path.display().to_string()))
}

struct Compiler<'a> {
    setting: Setting<'a>,
    /// The flows being read, outermost first.
    open_files: Vec<PathBuf>,
    errors: Vec<Error>,
    commands: usize,
    depth: usize,
}

/// What the commands of a file share.
#[derive(Clone)]
struct Context<'a> {
    path: &'a Path,
    file: &'a str,
    app: &'a Node,
    scope: Scope,
    /// Elements are waited for less long where their absence is no failure.
    is_optional: bool,
}

impl Compiler<'_> {
    fn file(&mut self, path: &Path, scope: &Scope, is_sub_flow: bool) -> Result<Flow> {
        let source = (self.setting.read)(path)?;
        let file = path.strip_prefix(self.setting.root).unwrap_or(path).display().to_string();
        self.open_files.push(path.to_owned());
        let flow = self.flow(path, &file, &source, scope, is_sub_flow);
        self.open_files.pop();
        flow.map_err(|problem| problem.in_file(&file))
    }

    fn flow(
        &mut self,
        path: &Path,
        file: &str,
        source: &str,
        outer: &Scope,
        is_sub_flow: bool,
    ) -> Checked<Flow> {
        let documents = yaml::documents(source)?;
        let (header, body) = sections(&documents)?;
        let mut fields = Fields::of(outer, "The header", header, None)?;
        if let Some(url) = fields.node("url") {
            return Err(Problem::refused(url.line, "url", "for a web flow"));
        }
        let (app, scope) = (fields.required("appId")?, outer.with(fields.node("env"))?);
        let id = app.scalar("appId")?;
        if ["http:", "https:", "data:", "file:"].iter().any(|scheme| id.starts_with(scheme)) {
            return Err(Problem::refused(app.line, "An appId that is a URL", "for a web flow"));
        }
        let context = Context { path, file, app, scope, is_optional: false };
        let mut flow = named(path, &mut fields)?;
        if !is_sub_flow {
            // It is missing only if a command needs it.
            let apart = Scope { missing: Rc::default(), ..context.scope.clone() };
            flow.app = apart.parsed(app, "appId", "an id", |id| Some(id.to_owned()))?;
        }

        let mut block =
            |node: Option<&Node>| node.map_or(Ok(Vec::new()), |node| self.block(node, &context));
        let mut commands = block(fields.node("onFlowStart"))?;
        commands.extend(block(Some(body))?);
        let finally = block(fields.node("onFlowComplete"))?;
        let body = Body::Group { when: None, commands, finally };
        flow.commands = vec![Command {
            place: file.to_owned(),
            label: flow.name.clone(),
            optional: false,
            body,
        }];
        Ok(flow)
    }

    /// Goes on past a faulty command, so that one check reports them all.
    fn block(&mut self, list: &Node, context: &Context) -> Checked<Vec<Command>> {
        let mut commands = Vec::new();
        for node in list.items() {
            self.commands += 1;
            if self.commands > MOST_COMMANDS || self.depth > DEEPEST_BLOCK {
                let message = format!(
                    "A flow may have {MOST_COMMANDS} commands, in blocks {DEEPEST_BLOCK} deep"
                );
                return Err(Problem::invalid(node.line, message));
            }
            self.depth += 1;
            match self.command(node, context) {
                Ok(command) => commands.extend(command),
                Err(problem) => self.report(problem.in_file(context.file)),
            }
            self.depth -= 1;
        }
        Ok(commands)
    }

    fn report(&mut self, error: Error) {
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// `None` for a block whose condition cannot hold.
    fn command(&mut self, node: &Node, context: &Context) -> Checked<Option<Command>> {
        let nothing = Node { line: node.line, content: Content::Null };
        let (name, options) = match &node.content {
            Content::Scalar { text, .. } if &**text == "hide keyboard" => {
                ("hideKeyboard", &nothing)
            }
            Content::Scalar { text, .. } => (&**text, &nothing),
            Content::Map(entries) => match &entries[..] {
                [(name, action)] if &**name == "action" => (action.scalar(name)?, &nothing),
                [(name, options)] => (&**name, options),
                [(name, _), (stray, value), ..] => {
                    return Err(Problem::invalid(
                        value.line,
                        format!("{stray} stands beside {name}; indent it under that"),
                    ));
                }
                [] => ("", &nothing),
            },
            _ => return Err(Problem::invalid(node.line, "Expected a command")),
        };
        if let Some((_, kind)) = NOT_RUN.iter().find(|(refused, _)| *refused == name) {
            return Err(Problem::refused(node.line, name, kind));
        }
        let known = || [screen::NAMES, device::NAMES, blocks::NAMES].into_iter().flatten();
        let Some(&(_, short)) = known().find(|(known, _)| *known == name) else {
            let hint = nearest(name, known().map(|(name, _)| *name))
                .map(|near| format!("; did you mean {near}?"));
            return Err(Problem::invalid(
                node.line,
                format!("Unknown command {name}{}", hint.unwrap_or_default()),
            ));
        };

        let mut fields = Fields::of(&context.scope, name, options, short)?;
        let optional = fields.flag("optional")?.unwrap_or(false);
        let own_label = fields.node("label").map(|label| label.scalar("label")).transpose()?;
        let context = &Context { is_optional: optional, ..context.clone() };
        let is_in = |names: Names| names.iter().any(|(known, _)| *known == name);
        let (body, subject) = if is_in(blocks::NAMES) {
            (self.nested(&mut fields, context)?, String::new())
        } else {
            let read = if is_in(screen::NAMES) { screen::action } else { device::action };
            let action = read(&mut fields, context)?;
            let subject = screen::subject(&action);
            (Some(Body::Step(action.into_step())), subject)
        };
        fields.finish()?;
        let label = own_label
            .map_or_else(|| format!("{name} {subject}").trim_end().to_owned(), str::to_owned);
        Ok(body.map(|body| Command {
            place: format!("{}:{}", context.file, node.line),
            label,
            optional,
            body,
        }))
    }
}

impl Context<'_> {
    /// A file that a command names, from the flow's own folder.
    fn beside(&self, name: &str) -> PathBuf {
        without_dots(&self.path.with_file_name("").join(name))
    }
}

fn sections(documents: &[Node]) -> Checked<(&Node, &Node)> {
    match documents {
        [
            header @ Node { content: Content::Map(_), .. },
            body @ Node { content: Content::List(items), .. },
        ] if !items.is_empty() => Ok((header, body)),
        _ => {
            let line = documents.last().map_or(1, |last| last.line);
            Err(Problem::invalid(
                line,
                "A flow is a header with appId, a line of ---, and a list of commands",
            ))
        }
    }
}

fn named(path: &Path, header: &mut Fields) -> Checked<Flow> {
    let name = header.node("name").map(|name| name.scalar("name")).transpose()?;
    Ok(Flow {
        name: name.map_or_else(|| stem(path), str::to_owned),
        tags: names(header.node("tags"))?,
        ..Flow::default()
    })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// So that a flow that runs itself is recognised by its path.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components().filter(|component| *component != Component::CurDir) {
        match (component, plain.file_name()) {
            (Component::ParentDir, Some(_)) => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}
