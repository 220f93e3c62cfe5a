//! Files that the user names. Unlike a tool's arguments, they may lie outside the workspace.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::{Config, text};
use mobiloop_screen::{MAX_SOURCE_BYTES, Target};
use serde_json::{Value, json};

use super::options::Answer;

/// `-` is stdin.
pub fn read(file: &Path) -> Result<String> {
    let reading = format!("read {}", file.display());
    let source: Box<dyn Read> = if file == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file).cannot(&reading)?)
    };
    let mut bytes = Vec::new();
    source.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes).cannot(&reading)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Error::new(
            Code::TooLarge,
            format!("{} is larger than {} MiB", file.display(), MAX_SOURCE_BYTES >> 20),
        ));
    }
    Ok(text::decode(&bytes))
}

pub fn rows(config: &Config, file: &Path, target: Option<&Target>) -> Result<Answer> {
    let report = mobiloop_tools_ui::read_dump(config, &read(file)?, target)
        .map_err(|error| error.within(file.display()))?;
    Ok(Answer { text: report.text(), json: json!(report), exit_code: 0 })
}

/// A list of steps, alone or under `steps`.
pub fn steps(file: &Path) -> Result<Value> {
    let parsed = serde_json::from_str::<Value>(&read(file)?);
    let steps = parsed
        .map_err(|error| Error::invalid(format!("{} is not JSON: {error}", file.display())))?;
    Ok(steps.get("steps").cloned().unwrap_or(steps))
}
