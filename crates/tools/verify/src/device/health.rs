use mobiloop_outcome::{Code, Result, Status};
use mobiloop_tool::{Call, Cause, Conclusion, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Session, SessionEcho};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(flatten)]
    cause: Cause,
    health: Health,
    #[serde(flatten)]
    session: SessionEcho,
}

#[derive(Serialize, JsonSchema)]
struct Health {
    healthy: bool,
    detail: String,
}

/// It says nothing of the app, so it has no say in the run's verdict.
pub(super) async fn check(call: Call, session: Session) -> Result<Output> {
    let read = async { mobiloop_driver::observe(&call, session.target()).await?.snapshot().await };
    let (cause, detail) = match read.await {
        Ok(snapshot) => {
            (Cause::none(), format!("The screen has {} nodes", snapshot.screen.nodes.len()))
        }
        Err(error) if matches!(error.code, Code::Refused | Code::InvalidArgument) => {
            return Err(error);
        }
        Err(error) => {
            (Cause { status: Status::AutomationError, ..Cause::from(&error) }, error.message)
        }
    };
    let healthy = cause.status == Status::Passed;
    let verdict = call.conclude(Conclusion::of(healthy).because(cause.clone())).await?;
    Ok(Output { verdict, cause, health: Health { healthy, detail }, session: session.echo(&call) })
}
