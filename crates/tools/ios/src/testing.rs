//! A scheme's tests, with the verdict read from the result bundle.

use std::path::{Path, PathBuf};

use mobiloop_driver::{find_simulator, forget_simulators, take_turn};
use mobiloop_outcome::{Code, Error, Outcome, Result};
use mobiloop_runner::Keep;
use mobiloop_simctl::{
    LARGEST_ANSWER, programs,
    test_results::{Summary, failed_tests},
};
use mobiloop_tool::{Call, Conclusion, Kind, no};
use mobiloop_tools_build::steps::{explain, note_source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::xcodebuild::{Job, Options, run_logged};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    #[serde(flatten)]
    options: Options,
    /// A UDID or a unique name; default: the booted one
    device: Option<String>,
    test_plan: Option<String>,
    /// Each Target, Target/Class or Target/Class/test
    #[serde(default)]
    only_testing: Vec<String>,
    #[serde(default)]
    skip_testing: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tested {
    /// No test ran, so this is no pass; `reason` says why.
    #[serde(skip_serializing_if = "no")]
    skipped: bool,
    reason: Option<&'static str>,
    #[serde(flatten)]
    summary: Summary,
    scheme: String,
    udid: String,
    result_bundle_path: PathBuf,
    log_path: PathBuf,
}

pub async fn run(call: Call, mut input: Input) -> Result<Tested> {
    let named = input.device.as_deref().or(input.options.destined_simulator());
    let udid = find_simulator(&call, named).await?.0.udid;
    // xcodebuild would settle a name that several simulators have by a guess.
    input.options.destination = Some(format!("platform=iOS Simulator,id={udid}"));
    let job = Job::new(&call, input.options).await?;
    let _derived_data = job.lock(&call).await?;
    let _turn = take_turn(&call, &udid).await?;
    note_source(&call).await?;

    // xcodebuild refuses a path that exists, so old results are never read as new ones.
    let name = mobiloop_artifacts::now().replace(':', "-");
    let results = call.store().folder("test-results")?.join(format!("{name}.xcresult"));
    let command = job
        .command()
        .args(input.test_plan.iter().flat_map(|plan| ["-testPlan", plan]))
        .args(input.only_testing.iter().map(|test| format!("-only-testing:{test}")))
        .args(input.skip_testing.iter().map(|test| format!("-skip-testing:{test}")))
        .arg("-resultBundlePath")
        .arg(&results)
        .arg("test");
    let (log_path, exit_code) = run_logged(&call, command, "test").await?;
    forget_simulators(&call).await;

    let summary = read(&call, "summary", &results).await.and_then(|json| Summary::parse(&json));
    if exit_code != 0 || summary.as_ref().is_ok_and(|summary| summary.failed_tests > 0) {
        // A build that failed leaves no results, and its log says why.
        let failed = read(&call, "tests", &results).await.and_then(|json| failed_tests(&json));
        let error = explain(&call, exit_code, log_path, failed.unwrap_or_default()).await?;
        return Err(if results.exists() { error.with("resultBundlePath", results) } else { error });
    }
    let summary = summary?;
    let skipped = summary.passed_tests + summary.expected_failures == 0;
    let reason = skipped.then_some("xcodebuild succeeded, and ran no test");
    call.note(|entry| entry.kind = if skipped { Kind::Build } else { Kind::Check });
    call.conclude(Conclusion::new(Outcome::Passed)).await?;
    Ok(Tested {
        skipped,
        reason,
        summary,
        scheme: job.scheme,
        udid,
        result_bundle_path: results,
        log_path,
    })
}

async fn read(call: &Call, part: &str, results: &Path) -> Result<String> {
    let get = programs::xcrun(call.config())?.args([
        "xcresulttool",
        "get",
        "test-results",
        part,
        "--path",
    ]);
    let unread = |error: Error| Error {
        code: Code::AutomationError,
        ..error.next("Reading test results needs Xcode 16 or later.")
    };
    let output = get.arg(results).keep(Keep::Head, LARGEST_ANSWER).run().await?;
    Ok(output.success().map_err(unread)?.stdout.text())
}
