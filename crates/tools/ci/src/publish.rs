//! Markdown for a job's summary or a pull request.

use std::path::{Path, PathBuf};

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{
    Config, ReadPath,
    redact::{self, Syntax},
    text,
};
use mobiloop_runner::Command;
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// GitHub drops a larger summary and refuses a larger comment.
const MAX_SUMMARY_BYTES: usize = 1 << 20;
const MAX_COMMENT_BYTES: usize = 65_536;
const CUT: &str = "\n\n… (cut to fit GitHub's limit)";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SummaryInput {
    /// A Markdown file; wins over markdown.
    source_path: Option<ReadPath>,
    markdown: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    summary_path: PathBuf,
    bytes: usize,
    #[serde(skip_serializing_if = "mobiloop_tool::no")]
    truncated: bool,
}

pub async fn write_summary(call: Call, input: SummaryInput) -> Result<Summary> {
    call.blocking(move |call| {
        let markdown =
            markdown(call.config(), input.source_path, input.markdown, "sourcePath or markdown")?;
        let summary_path = match call.config().env.path("GITHUB_STEP_SUMMARY") {
            Some(path) => path,
            None => call.store().folder("reports")?.join("github-step-summary.md"),
        };
        let used = summary_path.metadata().map_or(0, |file| file.len() as usize);
        let (markdown, truncated) = fitted(markdown, MAX_SUMMARY_BYTES.saturating_sub(used + 2))?;
        mobiloop_artifacts::append_line(&summary_path, &markdown)?;
        Ok(Summary { summary_path, bytes: markdown.len(), truncated })
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommentInput {
    /// A Markdown file; wins over body.
    body_path: Option<ReadPath>,
    body: Option<String>,
    /// Default: the current branch's pull request.
    pr_number: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pr_number: Option<String>,
    #[serde(skip_serializing_if = "mobiloop_tool::no")]
    truncated: bool,
    stdout: String,
    stderr: String,
}

pub async fn comment(call: Call, input: CommentInput) -> Result<Comment> {
    let CommentInput { body_path, body, pr_number } = input;
    // gh would also take an option here, or the address of another repository's pull request.
    let parse = |text: &str| {
        text.trim().trim_start_matches('#').parse::<u64>().map(|number| number.to_string())
    };
    let pr_number = (pr_number.filter(|text| !text.is_empty()))
        .map(|text| {
            parse(&text).map_err(|_| Error::invalid(format!("prNumber is not a number: {text:?}")))
        })
        .transpose()?;
    let body = call
        .blocking(move |call| markdown(call.config(), body_path, body, "bodyPath or body"))
        .await?;
    let (body, truncated) = fitted(body, MAX_COMMENT_BYTES)?;
    let gh = Command::new(call.config(), "gh").args(["pr", "comment"]).args(&pr_number);
    let output = gh.args(["--body-file", "-"]).stdin(body).run().await?.success()?;
    Ok(Comment { pr_number, truncated, stdout: output.stdout.text(), stderr: output.stderr.text() })
}

/// The file's text, else the given one, redacted.
fn markdown(
    config: &Config,
    file: Option<ReadPath>,
    given: Option<String>,
    arguments: &str,
) -> Result<String> {
    let content = file
        .as_ref()
        .map_or(Ok(given.unwrap_or_default()), |file| file.read_text(MAX_SOURCE_BYTES))?;
    if content.trim().is_empty() || content.contains('\0') {
        return Err(Error::invalid(format!("There is no text to publish in {arguments}")));
    }
    let content = text::strip_ansi(content.trim_end()).replace("\r\n", "\n");
    if !config.redact_artifacts {
        return Ok(content);
    }
    // By its own syntax first, so that this shows no more of a file than code.read_file does.
    let syntax = file.map_or(Syntax::Text, |file| Syntax::of(Path::new(&file.relative())));
    Ok(redact::text(&redact::with_syntax(&content, syntax)).into_owned())
}

fn fitted(markdown: String, room: usize) -> Result<(String, bool)> {
    if markdown.len() <= room {
        return Ok((markdown, false));
    }
    let kept = room
        .checked_sub(CUT.len())
        .ok_or_else(|| Error::new(Code::TooLarge, "The job's summary is full (1 MiB)"))?;
    Ok((format!("{}{CUT}", &markdown[..markdown.floor_char_boundary(kept)]), true))
}
