use crate::Step;

/// A step, or a block of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Where it was written, such as `Step 2` or `login.yaml:14`.
    pub place: String,
    /// What it does, in words that hold no secret.
    pub label: String,
    /// Its failure does not fail the script.
    pub optional: bool,
    pub body: Body,
}

/// A condition is a step that holds when it passes.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Step(Step),
    /// `finally` runs whether or not `commands` pass.
    Group {
        when: Option<Step>,
        commands: Vec<Command>,
        finally: Vec<Command>,
    },
    Repeat {
        times: u64,
        condition: Option<Step>,
        commands: Vec<Command>,
    },
    Retry {
        retries: u64,
        commands: Vec<Command>,
    },
}

impl Command {
    pub fn numbered(number: usize, step: Step) -> Self {
        Self {
            place: format!("Step {number}"),
            label: step.tool.clone(),
            optional: false,
            body: Body::Step(step),
        }
    }

    /// Visits every step and condition in it, with its place, until `visit` fails.
    pub fn try_for_each_step<E>(
        &mut self,
        visit: &mut impl FnMut(&mut Step, &str) -> Result<(), E>,
    ) -> Result<(), E> {
        let (step, commands, finally): (_, &mut [_], &mut [_]) = match &mut self.body {
            Body::Step(step) => (Some(step), &mut [], &mut []),
            Body::Group { when, commands, finally } => (when.as_mut(), commands, finally),
            Body::Repeat { condition, commands, .. } => (condition.as_mut(), commands, &mut []),
            Body::Retry { commands, .. } => (None, commands, &mut []),
        };
        step.map_or(Ok(()), |step| visit(step, &self.place))?;
        commands.iter_mut().chain(finally).try_for_each(|inner| inner.try_for_each_step(visit))
    }
}
