use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{Config, ReadPath, redact};
use mobiloop_tool::{Call, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::{Text, secrets_in, syntax_of};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    path: ReadPath,
    /// From 1.
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    /// Inclusive.
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    /// More text than this is an error.
    #[serde(default = "number::<200_000>")]
    max_bytes: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    path: String,
    /// The size of the whole file.
    bytes: u64,
    #[serde(flatten)]
    range: Option<Lines>,
    content: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Lines {
    start_line: usize,
    end_line: usize,
    total_lines: usize,
}

pub async fn read_file(call: Call, input: Input) -> Result<Output> {
    call.blocking(move |call| read(call.config(), &input)).await
}

fn read(config: &Config, input: &Input) -> Result<Output> {
    let path = input.path.relative();
    let text = Text::read(&input.path)?.bytes;
    // The whole file is masked first: a range could start in the middle of a private key.
    let masked = redact::mask(&text, &secrets_in(&text, syntax_of(config, &path)));
    let lines = || masked.split_inclusive(|byte| *byte == b'\n');
    let total_lines = lines().count();

    let (content, size, range) = if input.start_line.or(input.end_line).is_some() {
        let range = range(input, total_lines).map_err(|error| error.within(&path))?;
        let offset = |line: usize| lines().take(line).map(<[u8]>::len).sum::<usize>();
        let content = &masked[offset(range.start_line - 1)..offset(range.end_line)];
        (content, content.len(), Some(range))
    } else {
        (&*masked, text.len(), None)
    };
    if size as u64 > input.max_bytes {
        let message = format!("{path}: {size} bytes is more than maxBytes ({})", input.max_bytes);
        return Err(Error::new(Code::TooLarge, message)
            .next(format!("Read part of its {total_lines} lines with startLine and endLine.")));
    }
    let bytes = input.path.path().metadata().map_or(text.len() as u64, |file| file.len());
    Ok(Output { path, bytes, range, content: String::from_utf8_lossy(content).into_owned() })
}

fn range(input: &Input, total_lines: usize) -> Result<Lines> {
    let (start_line, end_line) =
        (input.start_line.unwrap_or(1), input.end_line.unwrap_or(usize::MAX));
    if end_line < start_line {
        return Err(Error::invalid(format!("endLine {end_line} is before startLine {start_line}")));
    }
    if start_line > total_lines.max(1) {
        return Err(Error::invalid(format!(
            "startLine is {start_line}, but there are {total_lines} lines"
        )));
    }
    Ok(Lines { start_line, end_line: end_line.min(total_lines), total_lines })
}
