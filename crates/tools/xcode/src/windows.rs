//! Xcode's open projects. Tools work only on those inside the workspace.

use std::{path::Path, time::Duration};

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_tool::{Call, NoInput, no};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bridge::{Bridge, LIST_WINDOWS, takes};

pub const QUICK: Duration = Duration::from_secs(45);
const ID_ARGUMENTS: [&str; 2] = ["workspaceIdentifier", "tabIdentifier"];

#[derive(Serialize, JsonSchema)]
pub struct Windows {
    windows: Vec<Window>,
}

#[derive(Serialize, JsonSchema)]
struct Window {
    id: String,
    path: String,
    /// Of another workspace, so no tool works on it.
    #[serde(skip_serializing_if = "no")]
    outside: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct InWindow {
    /// An id from xcode.windows, if there are several
    window: Option<String>,
}

pub async fn list(call: Call, _: NoInput) -> Result<Windows> {
    Ok(Windows { windows: open(&call, &*Bridge::of(&call).await?).await? })
}

/// Xcode answers in lines of `* tabIdentifier: windowtab1, workspacePath: /path`.
async fn open(call: &Call, bridge: &Bridge) -> Result<Vec<Window>> {
    let answer = bridge.call(bridge.offer(LIST_WINDOWS)?, json!({}), QUICK).await?;
    let window = |line: &str| {
        let (id, path) = line.split_once("Identifier: ")?.1.split_once(", workspacePath: ")?;
        let path = path.trim_end();
        let outside = call.config().workspace.readable(Path::new(path)).is_err();
        Some(Window { id: id.to_owned(), path: path.to_owned(), outside })
    };
    Ok(answer["message"]
        .as_str()
        .or(answer.as_str())
        .unwrap_or_default()
        .lines()
        .filter_map(window)
        .collect())
}

impl InWindow {
    /// Calls the first of `names` that this Xcode has.
    pub async fn call(
        &self,
        call: &Call,
        names: &[&str],
        mut arguments: Value,
        limit: Duration,
    ) -> Result<Value> {
        let bridge = Bridge::of(call).await?;
        let tool = bridge.offer(names)?;
        let id = self.choose(open(call, &bridge).await?)?;
        if let Some(argument) = ID_ARGUMENTS.into_iter().find(|argument| takes(tool, argument)) {
            arguments[argument] = id.into();
        }
        bridge.call(tool, arguments, limit).await
    }

    fn choose(&self, mut windows: Vec<Window>) -> Result<String> {
        if let Some(named) = &self.window {
            windows.retain(|window| window.id == *named);
            match windows.first() {
                None => {
                    return Err(Error::new(Code::NotFound, format!("Xcode has no window {named}"))
                        .next("See xcode.windows."));
                }
                Some(window) if window.outside => {
                    return Err(Error::refused(format!(
                        "{} is outside the workspace",
                        window.path
                    )));
                }
                Some(_) => {}
            }
        }
        windows.retain(|window| !window.outside);
        match &windows[..] {
            [] => Err(Error::new(
                Code::EnvironmentMissing,
                "No project of this workspace is open in Xcode",
            )
            .next("Open it in Xcode.")),
            // Tabs of one project share its issues, builds and tests.
            [first, others @ ..] if others.iter().all(|other| other.path == first.path) => {
                Ok(first.id.clone())
            }
            _ => Err(Error::new(Code::Ambiguous, "Several projects are open in Xcode")
                .next("Name one in window.")
                .with("candidates", windows)),
        }
    }
}
