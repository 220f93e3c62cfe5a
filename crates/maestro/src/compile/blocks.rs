//! Commands that hold others.

use std::rc::Rc;

use mobiloop_flow::{Body, Command, Step};
use mobiloop_screen::Platform;

use super::screen::{OPTIONAL_LOOKUP_MS, sighting};
use super::{Compiler, Context, Names};
use crate::Action;
use crate::expression::{Value, expand};
use crate::fields::{Fields, Scope};
use crate::problem::{Checked, Problem};
use crate::yaml::Node;

pub const NAMES: Names = &[("runFlow", Some("file")), ("repeat", None), ("retry", None)];
const MOST_RETRIES: u64 = 3;

#[derive(Default)]
struct Condition {
    /// Its platform or its constant rules it out.
    is_never: bool,
    on_screen: Option<Step>,
}

impl Compiler<'_> {
    pub(super) fn nested(
        &mut self,
        fields: &mut Fields,
        context: &Context,
    ) -> Checked<Option<Body>> {
        let condition = match fields.name {
            "runFlow" => fields.node("when"),
            "repeat" => fields.node("while"),
            _ => None,
        };
        let condition = condition
            .map(|node| self.condition(node, &context.scope))
            .transpose()?
            .unwrap_or_default();
        // A block that never runs is still checked, but needs no variables.
        let missing =
            if condition.is_never { Rc::default() } else { context.scope.missing.clone() };
        let scope = Scope { missing, ..context.scope.clone() };
        let body = match fields.name {
            "runFlow" => Body::Group {
                commands: self.content(fields, context, scope)?,
                when: condition.on_screen,
                finally: Vec::new(),
            },
            "retry" => {
                let retries = fields.number("maxRetries")?.unwrap_or(1).min(MOST_RETRIES);
                Body::Retry { retries, commands: self.content(fields, context, scope)? }
            }
            _ => {
                if fields.node("times").is_none()
                    && condition.on_screen.is_none()
                    && !condition.is_never
                {
                    return Err(fields.invalid(
                        "would never end: give times, or a while that looks at the screen",
                    ));
                }
                let times = fields.number("times")?.unwrap_or(u64::MAX);
                let commands = self
                    .block(fields.required("commands")?, &Context { scope, ..context.clone() })?;
                Body::Repeat { times, condition: condition.on_screen, commands }
            }
        };
        Ok((!condition.is_never).then_some(body))
    }

    fn content(
        &mut self,
        fields: &mut Fields,
        context: &Context,
        scope: Scope,
    ) -> Checked<Vec<Command>> {
        let scope = scope.with(fields.node("env"))?;
        let file = match (fields.node("file"), fields.node("commands")) {
            (None, Some(commands)) => {
                return self.block(commands, &Context { scope, ..context.clone() });
            }
            (Some(file), None) => file,
            _ => return Err(fields.invalid("needs either file or commands")),
        };
        let Some(path) = scope.parsed(file, "file", "a path", |name| Some(context.beside(name)))?
        else {
            return Ok(Vec::new());
        };
        if self.open_files.contains(&path) {
            return Err(fields.invalid(format!(
                "leads back to {}, which is still running",
                file.scalar("file")?
            )));
        }
        match self.file(&path, &scope, true) {
            Ok(flow) => Ok(flow.commands),
            Err(error) => {
                Err(Problem { line: file.line, code: error.code, message: error.message })
            }
        }
    }

    fn condition(&self, node: &Node, scope: &Scope) -> Checked<Condition> {
        let mut fields = Fields::of(scope, "The condition", node, None)?;
        fields.ignore(&["label", "optional"]);
        let platforms =
            [("Android", Some(Platform::Android)), ("iOS", Some(Platform::Ios)), ("Web", None)];
        let is_elsewhere = fields.choice("platform", &platforms)?.is_some_and(|wanted| {
            wanted.is_none()
                || self.setting.device.is_some_and(|(platform, _)| wanted != Some(platform))
        });
        let is_false =
            fields.node("true").map(|node| is_false(node, scope)).transpose()?.unwrap_or(false);
        let on_screen = sighting(&mut fields, OPTIONAL_LOOKUP_MS)?
            .map(|seen| Action::Condition(seen).into_step());
        fields.finish()?;
        Ok(Condition { is_never: is_elsewhere || is_false, on_screen })
    }
}

fn is_false(node: &Node, scope: &Scope) -> Checked<bool> {
    let Value::Text(text) = expand(node.scalar("true")?, &scope.variables, node.line)? else {
        return Ok(true);
    };
    let text = text
        .fixed()
        .ok_or_else(|| Problem::refused(node.line, "A condition on copied text", "JavaScript"))?
        .trim();
    Ok(matches!(text, "" | "undefined" | "null")
        || text.eq_ignore_ascii_case("false")
        || text.parse() == Ok(0.0))
}
