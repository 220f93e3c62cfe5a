use std::path::PathBuf;

use mobiloop_artifacts::Iteration;
use mobiloop_outcome::{Error, Result};
use mobiloop_tool::{Call, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

fn unknown() -> String {
    "unknown".to_owned()
}

#[derive(Deserialize, JsonSchema)]
pub struct RecordInput {
    iteration: i64,
    goal: String,
    /// Such as passed or failed
    test_result: String,
    /// How the build went
    #[serde(default = "unknown")]
    build: String,
    #[serde(default = "unknown")]
    device: String,
    failure: Option<String>,
    root_cause: Option<String>,
    fix: Option<String>,
    /// How the retest went
    retest: Option<String>,
    /// Paths of evidence
    #[serde(default)]
    artifacts: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recorded {
    recorded: bool,
    file_path: PathBuf,
    record: Iteration,
}

pub async fn record(call: Call, input: RecordInput) -> Result<Recorded> {
    call.blocking(move |call| {
        let RecordInput {
            iteration,
            goal,
            test_result,
            build,
            device,
            failure,
            root_cause,
            fix,
            retest,
            artifacts,
        } = input;
        let mut missing_artifacts = Vec::new();
        for artifact in &artifacts {
            match call.config().workspace.readable(artifact) {
                Ok(file) if file.path().is_file() => call.attach(file.path(), None),
                Ok(folder) if folder.path().is_dir() => {}
                // A path that the guard refuses is not looked at, so it cannot count as present.
                _ => missing_artifacts.push(artifact.clone()),
            }
        }
        let mut record = Iteration {
            iteration,
            goal,
            build,
            device,
            test_result,
            failure,
            root_cause,
            fix,
            retest,
            artifacts,
            missing_artifacts,
            ..Iteration::default()
        };
        call.store().append_iteration(&mut record)?;
        let data = serde_json::to_value(&record).map_err(Error::internal)?;
        call.note(|entry| entry.data = data);
        Ok(Recorded { recorded: true, file_path: call.store().iterations_path(), record })
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
pub struct ReadInput {
    /// How many of the latest
    #[serde(default = "number::<100>")]
    last: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Records {
    iterations: Vec<Iteration>,
    /// How many earlier records are not listed.
    omitted: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub async fn read(call: Call, input: ReadInput) -> Result<Records> {
    let (mut iterations, warnings) = call.blocking(|call| call.store().iterations()).await?;
    let earlier =
        iterations.len().saturating_sub(usize::try_from(input.last).unwrap_or(usize::MAX));
    iterations.drain(..earlier);
    Ok(Records { iterations, omitted: Some(earlier).filter(|&count| count > 0), warnings })
}
