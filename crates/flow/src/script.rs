use mobiloop_outcome::{Error, Result};
use mobiloop_tool::{Call, Tool};
use serde_json::{Map, Value};

use crate::run::{Direct, Run};
use crate::{Command, OnFailure, Performer, Step, Trace};

/// Steps that all name a declared tool and give it valid arguments.
#[derive(Clone, Debug, Default)]
pub struct Script {
    commands: Vec<Command>,
    steps: Vec<Step>,
}

impl Script {
    pub const MOST_STEPS: usize = 1000;

    /// Checks every step against the tools that `call`'s tool declares. A name with no group is
    /// looked for in `group`. `shared` is as for [`run`](Self::run); stand-in values will do.
    pub fn check(call: &Call, steps: Vec<Step>, group: &str, shared: &Value) -> Result<Self> {
        if steps.len() > Self::MOST_STEPS {
            let (count, limit) = (steps.len(), Self::MOST_STEPS);
            return Err(Error::invalid(format!(
                "{count} steps are more than the limit of {limit}"
            )));
        }
        let commands = (1..).zip(steps).map(|(number, step)| Command::numbered(number, step));
        Self::check_commands(call, commands.collect(), group, shared)
    }

    /// [`check`](Self::check) for steps under conditions and loops.
    pub fn check_commands(
        call: &Call,
        mut commands: Vec<Command>,
        group: &str,
        shared: &Value,
    ) -> Result<Self> {
        let (declared, mut steps) = (call.tool().steps(), Vec::new());
        let mut check = |step: &mut Step| {
            let tool = match declared.get(&step.tool) {
                Some(tool) => tool,
                None if step.tool.contains('.') => declared.find(&step.tool)?,
                None => declared.find(&format!("{group}.{}", step.tool))?,
            };
            call.validate(tool.name, arguments(tool, &step.args, shared).into())?;
            tool.name.clone_into(&mut step.tool);
            steps.push(step.clone());
            Ok(())
        };
        for command in &mut commands {
            command.try_for_each_step(&mut |step, place| {
                check(step).map_err(|error: Error| error.within(place))
            })?;
        }
        Ok(Self { commands, steps })
    }

    /// Every step and condition, as written.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Runs the steps in order, up to the first that does not pass. Each field of `shared`, such as
    /// the session or device, goes to the steps that take it, in place of their own.
    pub async fn run(&self, call: &Call, shared: &Value) -> Trace {
        self.run_with(call, shared, OnFailure::Stop, &mut Direct).await
    }

    pub async fn run_with(
        &self,
        call: &Call,
        shared: &Value,
        on_failure: OnFailure,
        performer: &mut impl Performer,
    ) -> Trace {
        let mut run = Run { call, shared, on_failure, performer, trace: Trace::default() };
        let _ = run.block(&self.commands, false).await;
        run.trace
    }
}

pub(crate) fn arguments(
    tool: &Tool,
    own: &Map<String, Value>,
    shared: &Value,
) -> Map<String, Value> {
    let shared = shared.as_object().into_iter().flatten();
    let taken = shared.filter(|(name, value)| tool.takes(name) && !value.is_null());
    own.iter().chain(taken).map(|(name, value)| (name.clone(), value.clone())).collect()
}
