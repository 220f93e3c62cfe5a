use mobiloop_outcome::{Error, Outcome, Result};
use mobiloop_tool::{Call, Returned, Tool};
use serde_json::{Map, Value};

use crate::Step;

const MOST_STEPS: usize = 1000;

/// Steps that all name a declared tool and give it valid arguments.
#[derive(Clone, Debug, Default)]
pub struct Script {
    steps: Vec<Step>,
}

/// Nothing in it is redacted yet, and `step.args` may hold typed secrets: never echo them.
#[derive(Clone, Debug)]
pub struct StepResult {
    /// With the tool's full name.
    pub step: Step,
    pub returned: Returned,
}

/// The steps that ran. Only the last can be one that did not pass.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub steps: Vec<StepResult>,
}

impl Trace {
    pub fn failure(&self) -> Option<&StepResult> {
        self.steps.last().filter(|last| !last.returned.outcome().passed())
    }

    pub fn outcome(&self) -> Outcome {
        self.failure().map_or(Outcome::Passed, |failure| failure.returned.outcome())
    }
}

impl Script {
    /// Checks every step against the tools that `call`'s tool declares. A name with no group is
    /// looked for in `group`. `shared` is as for [`run`](Self::run); stand-in values will do.
    pub fn check(call: &Call, steps: Vec<Step>, group: &str, shared: &Value) -> Result<Self> {
        if steps.len() > MOST_STEPS {
            return Err(Error::invalid(format!(
                "{} steps are more than the limit of {MOST_STEPS}",
                steps.len()
            )));
        }
        let declared = call.tool().steps();
        let check = |step: Step| {
            let in_group = format!("{group}.{}", step.tool);
            let tool = match declared.get(&step.tool) {
                Some(tool) => tool,
                None => {
                    declared.find(if step.tool.contains('.') { &step.tool } else { &in_group })?
                }
            };
            call.validate(tool.name, arguments(tool, &step.args, shared))?;
            Ok(Step { tool: tool.name.to_owned(), args: step.args })
        };
        let checked = steps.into_iter().zip(1..).map(|(step, number)| {
            check(step).map_err(|error: Error| error.within(format_args!("Step {number}")))
        });
        Ok(Self { steps: checked.collect::<Result<_>>()? })
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Runs the steps in order, up to the first that does not pass. Each field of `shared`, such as
    /// the session or device, goes to the steps that take it, in place of their own.
    pub async fn run(&self, call: &Call, shared: &Value) -> Trace {
        let mut trace = Trace::default();
        for (step, number) in self.steps.iter().zip(1..) {
            call.progress(format!("Step {number} of {}: {}", self.steps.len(), step.tool));
            let returned = match call.tool().steps().find(&step.tool) {
                Ok(tool) => call.invoke(tool.name, arguments(tool, &step.args, shared)).await,
                Err(error) => error.into(),
            };
            trace.steps.push(StepResult { step: step.clone(), returned });
            if trace.failure().is_some() {
                break;
            }
        }
        trace
    }
}

fn arguments(tool: &Tool, own: &Map<String, Value>, shared: &Value) -> Value {
    let shared = shared.as_object().into_iter().flatten();
    let taken = shared.filter(|(name, value)| tool.takes(name) && !value.is_null());
    own.iter().chain(taken).map(|(name, value)| (name.clone(), value.clone())).collect()
}
