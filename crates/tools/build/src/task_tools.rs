//! Dependencies, lint and unit tests.

use mobiloop_artifacts::Kind as Recorded;
use mobiloop_outcome::{Outcome, Result};
use mobiloop_tool::{Call, Conclusion};

use crate::commands::Task;
use crate::project::Kind;
use crate::run::{Input, Job, Ran, test_results};
use crate::steps::note_source;

pub async fn install_dependencies(call: Call, input: Input) -> Result<Ran> {
    let ran = Job::new(&call, input, Task::Dependencies).await?.run(&call, |_| ()).await?;
    call.conclude(Conclusion::new(Outcome::Passed)).await?;
    Ok(ran)
}

pub async fn run_lint(call: Call, input: Input) -> Result<Ran> {
    let job = Job::new(&call, input, Task::Lint).await?;
    note_source(&call).await?;
    let ran = job.run(&call, |_| ()).await?;
    conclude_unless_skipped(&call, ran).await
}

pub async fn run_unit_tests(call: Call, input: Input) -> Result<Ran> {
    let job = Job::new(&call, input, Task::UnitTests).await?;
    note_source(&call).await?;
    let mut ran = job.run(&call, |_| ()).await?;
    // Flutter and jest fail when they find no test; Gradle succeeds.
    if job.project.kind == Kind::Android && test_results(&job.project).is_empty() {
        (ran.skipped, ran.reason) = (true, Some("Gradle succeeded, and left no test results"));
        call.conclude(Conclusion::new(Outcome::Passed)).await?;
    } else if !ran.skipped {
        call.note(|entry| entry.kind = Recorded::Check);
    }
    conclude_unless_skipped(&call, ran).await
}

async fn conclude_unless_skipped(call: &Call, ran: Ran) -> Result<Ran> {
    match ran.reason {
        Some(reason) => call.note(|entry| entry.data = serde_json::json!({"skipped": reason})),
        None => drop(call.conclude(Conclusion::new(Outcome::Passed)).await?),
    }
    Ok(ran)
}
