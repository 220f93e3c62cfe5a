//! The tools that have Xcode build and run code.

use std::{path::PathBuf, time::Duration};

use mobiloop_outcome::{Code, Error, IoContext, Outcome, Result, Status};
use mobiloop_tool::{Call, Cause, Conclusion, Image, Verdict, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    bridge::{Bridge, takes},
    reading::Answer,
    windows::{InWindow, QUICK},
};

const SNIPPET: &[&str] = &["RunCodeSnippet", "ExecuteSnippet"];
const LARGEST_PREVIEW: u64 = 64 << 20;
const LARGEST_SHOWN: usize = 1 << 20;
const UNMASKED: &str = "A preview is not masked: it has no accessibility tree";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct InFile {
    /// As in Xcode's navigator: App/Views/Login.swift
    file_path: String,
    #[serde(default = "number::<120000>")]
    #[schemars(range(min = 1, max = 3_600_000))]
    timeout_ms: u64,
    #[serde(flatten)]
    at: InWindow,
}

impl InFile {
    async fn call(&self, call: &Call, tools: &[&str], mut arguments: Value) -> Result<Value> {
        let bridge = Bridge::of(call).await?;
        if takes(bridge.offer(tools)?, "timeout") {
            arguments["timeout"] = self.timeout_ms.div_ceil(1000).into();
        }
        arguments["sourceFilePath"] = self.file_path.as_str().into();
        let limit = Duration::from_millis(self.timeout_ms) + QUICK;
        let answer = self.at.call(call, tools, arguments, limit).await?;
        // A compile error comes as a field of an answer that is not marked as a failure.
        let error = ["error", "errors"].into_iter().map(|name| answer[name].clone()).find(is_set);
        match error {
            Some(error) => Err(Error::new(Code::CommandFailed, "Xcode could not build or run it")
                .with("xcode", Answer::new(call, error)?)),
            None => Ok(answer),
        }
    }
}

fn is_set(value: &Value) -> bool {
    ![Value::Null, json!([]), json!({}), json!("")].contains(value)
}

#[derive(Deserialize, JsonSchema)]
pub struct Preview {
    #[serde(flatten)]
    file: InFile,
    /// Which of the file's previews, from 0
    index: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    preview_path: PathBuf,
    unmasked: &'static str,
}

pub async fn preview(call: Call, input: Preview) -> Result<Rendered> {
    let arguments = json!({"previewDefinitionIndexInFile": input.index});
    let answer = input.file.call(&call, &["RenderPreview"], arguments).await?;
    let no_picture = || Error::new(Code::AutomationError, "Xcode gave no picture of the preview");
    let path = PathBuf::from(answer["previewSnapshotPath"].as_str().ok_or_else(no_picture)?);
    // The file is in Xcode's temporary folder, so only a picture is taken from there.
    let fits = path.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_PREVIEW);
    let bytes = if fits { std::fs::read(path).cannot("read the preview")? } else { Vec::new() };
    if !bytes.starts_with(b"\x89PNG\r\n\x1a\n") {
        return Err(no_picture());
    }
    let preview_path = call.save("screenshots", "preview", "png", &bytes)?;
    call.attach(&preview_path, Some(UNMASKED.to_owned()));
    if bytes.len() <= LARGEST_SHOWN {
        call.show(Image { mime_type: "image/png", bytes });
    }
    Ok(Rendered { preview_path, unmasked: UNMASKED })
}

#[derive(Deserialize, JsonSchema)]
pub struct Snippet {
    code: String,
    #[serde(flatten)]
    file: InFile,
    /// Xcode 27 shows it to the user
    purpose: Option<String>,
}

pub async fn snippet(call: Call, input: Snippet) -> Result<Answer> {
    let mut arguments = json!({"codeSnippet": input.code});
    if takes(Bridge::of(&call).await?.offer(SNIPPET)?, "purpose") {
        arguments["purpose"] =
            input.purpose.as_deref().unwrap_or("Run a snippet for MobiLoop").into();
    }
    Answer::new(&call, input.file.call(&call, SNIPPET, arguments).await?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tests {
    /// Each Target/Class or Target/Class/test(); default: all
    #[serde(default)]
    tests: Vec<String>,
    #[serde(default = "number::<1800000>")]
    timeout_ms: u64,
    #[serde(flatten)]
    at: InWindow,
}

#[derive(Serialize, JsonSchema)]
pub struct Tested {
    #[serde(flatten)]
    verdict: Verdict,
    xcode: Answer,
}

/// Xcode may build unsaved edits, so this has no say in the run's verdict.
pub async fn run_tests(call: Call, input: Tests) -> Result<Tested> {
    let specifier =
        |test: &String| match test.split_once('/') {
            Some((target, test)) => Ok(json!({"targetName": target, "testIdentifier": test})),
            None => Err(Error::invalid(format!("{test:?} names no target"))
                .next("Give Target/Class/test().")),
        };
    let tests = input.tests.iter().map(specifier).collect::<Result<Vec<_>>>()?;
    let (tool, arguments) = match tests.is_empty() {
        true => ("RunAllTests", json!({})),
        false => ("RunSomeTests", json!({ "tests": tests })),
    };
    let answer =
        input.at.call(&call, &[tool], arguments, Duration::from_millis(input.timeout_ms)).await?;
    let count = |name: &str| answer["counts"][name].as_u64();
    let conclusion = match (count("failed"), count("passed")) {
        (Some(0), Some(1..)) if count("notRun").unwrap_or(0) == 0 => Conclusion::of(true),
        (Some(failed @ 1..), _) => Conclusion::of(false).because(Cause::new(
            Status::AppBug,
            format!("{failed} of the tests failed"),
            "Read their results.",
        )),
        _ => Conclusion::new(Outcome::CouldNotCheck).because(Cause::new(
            Status::UnknownFailure,
            "Xcode did not say that the tests ran",
            "Check their names, and xcode.build_log.",
        )),
    };
    Ok(Tested { verdict: call.conclude(conclusion).await?, xcode: Answer::new(&call, answer)? })
}
