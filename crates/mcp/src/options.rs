//! A server's few command-line options.

use std::io::Write;

use mobiloop_outcome::{Error, IoContext, Result};
use mobiloop_tool::Registry;

#[derive(Default)]
pub struct Options {
    pub tools: Option<String>,
    pub sandbox: bool,
    pub help: bool,
    pub version: bool,
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self::default();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--sandbox" => options.sandbox = true,
                "--help" | "-h" => options.help = true,
                "--version" | "-V" => options.version = true,
                "--tools" => {
                    let list =
                        words.next().ok_or_else(|| Error::invalid("--tools needs a list"))?;
                    options.tools = Some(list);
                }
                other => {
                    let unknown =
                        || Error::invalid(format!("Unknown option: {other}")).next("See --help.");
                    options.tools =
                        Some(other.strip_prefix("--tools=").ok_or_else(unknown)?.to_owned());
                }
            }
        }
        Ok(options)
    }
}

pub fn usage(name: &str, registry: &Registry) -> String {
    let tools: Vec<_> = registry.tools().iter().map(|tool| tool.name).collect();
    format!(
        "{name}: an MCP server on stdin and stdout

Options:
  --tools LIST  Offer only these groups, tools or the preset `agent` (or MOBILOOP_TOOLS)
  --sandbox     Say what the server gives up and what this machine enforces, and exit
  --version

Tools:
  {}",
        tools.join("\n  ")
    )
}

/// Only for options that exit instead of serving.
pub fn print(text: &str) -> Result<()> {
    writeln!(std::io::stdout(), "{}", text.trim_end()).cannot("write to stdout")
}
