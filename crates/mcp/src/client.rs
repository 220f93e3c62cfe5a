//! The client's side of MCP, for a server that runs as a child process.

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_runner::{Command, Life, Piped};
use rmcp::model::{CallToolRequestParams, ClientConfig, Implementation};
use rmcp::service::{RunningService, ServiceError};
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Map, Value};
use tokio::io::AsyncReadExt;

const KEPT_OF_STDERR: u64 = 2000;
const LAST_WORDS: std::time::Duration = std::time::Duration::from_secs(1);

/// Dropping it ends the server.
pub struct Client {
    service: RunningService<RoleClient, ClientConfig>,
    _life: Life,
}

pub struct Offered {
    pub name: String,
    pub input_schema: Map<String, Value>,
}

impl Client {
    /// It waits for as long as the server takes to answer.
    pub async fn start(command: Command) -> Result<Self> {
        let line = command.line();
        let Piped { stdin, stdout, mut stderr, life } = command.start_piped()?;
        let said = tokio::spawn(async move {
            let mut start = Vec::new();
            let _ = (&mut stderr).take(KEPT_OF_STDERR).read_to_end(&mut start).await;
            let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
            mobiloop_policy::text::decode(&start)
        });
        let mut ours = ClientConfig::default();
        ours.client_info = Implementation::new("MobiLoop", env!("CARGO_PKG_VERSION"));
        match ours.serve((stdout, stdin)).await {
            Ok(service) => Ok(Self { service, _life: life }),
            Err(error) => {
                let said = tokio::time::timeout(LAST_WORDS, said).await.ok().and_then(Result::ok);
                let why = said.filter(|said| !said.trim().is_empty()).unwrap_or(error.to_string());
                Err(Error::new(Code::EnvironmentMissing, format!("{line} ended: {}", why.trim())))
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.service.is_transport_closed()
    }

    pub async fn tools(&self) -> Result<Vec<Offered>> {
        let tools = self.service.list_all_tools().await.map_err(failure)?.into_iter();
        Ok(tools
            .map(|tool| Offered {
                name: tool.name.into(),
                input_schema: (*tool.input_schema).clone(),
            })
            .collect())
    }

    /// The structured result, else the text as JSON, else the text. A tool's own failure is a
    /// `CommandFailed`.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Value> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self.service.call_tool(request).await.map_err(failure)?;
        let texts = result.content.iter().filter_map(|item| Some(item.as_text()?.text.as_str()));
        let text = texts.collect::<Vec<_>>().join("\n");
        if result.is_error == Some(true) {
            return Err(Error::new(Code::CommandFailed, format!("{tool}: {text}")));
        }
        let from_text = || serde_json::from_str(&text).unwrap_or(Value::from(text.as_str()));
        Ok(result.structured_content.unwrap_or_else(from_text))
    }
}

fn failure(error: ServiceError) -> Error {
    match error {
        ServiceError::McpError(refusal) => Error::new(Code::AutomationError, refusal.message),
        gone => Error::new(Code::EnvironmentMissing, format!("The MCP server went away: {gone}")),
    }
}
