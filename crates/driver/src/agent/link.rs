//! One call's way to the agent, across the agent's restarts.

use std::sync::{Arc, OnceLock};

use mobiloop_android_agent::{Agent, CannotStart, Failure};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_tool::Call;

use super::keeper;
use crate::android::Phone;

/// One try on the agent that was known, and two on new ones.
const TRIES: u32 = 3;

/// When a request may go to a new agent, after the old one has gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retry {
    Always,
    IfUnsent,
}

pub(super) struct Link {
    call: Call,
    pub phone: Phone,
    /// Once set, the rest of the call is left to adb.
    missing: OnceLock<CannotStart>,
}

impl Link {
    pub fn new(call: Call, phone: Phone) -> Self {
        Self { call, phone, missing: OnceLock::new() }
    }

    /// The agent's answer, or `None` if there is no agent; the call's reply then says why.
    pub async fn ask<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        retry: Retry,
        request: impl Fn(Arc<Agent>) -> F,
    ) -> Result<Option<Result<T, Failure>>> {
        for _ in 0..TRIES {
            let Some(agent) = self.agent().await? else { return Ok(None) };
            let failure = match request(agent.clone()).await {
                Err(failure @ (Failure::Gone | Failure::Broke | Failure::Other(_))) => failure,
                answer => return Ok(Some(answer)),
            };
            keeper::forget(&self.phone, &agent).await;
            match failure {
                Failure::Other(error) => return Err(error),
                Failure::Broke if retry == Retry::IfUnsent => {
                    // A phone that is unplugged ends the connection in the same way.
                    self.phone.adb.ensure_ready().await?;
                    return Err(failure.into());
                }
                _ => {}
            }
        }
        Err(Failure::Gone.into())
    }

    async fn agent(&self) -> Result<Option<Arc<Agent>>> {
        if self.is_missing() {
            return Ok(None);
        }
        let found = keeper::connect(&self.call, &self.phone).await?.map_err(|why| {
            let reason = &self.missing.get_or_init(|| why).reason;
            self.call.remark(format!("adb alone was used, as the agent cannot start: {reason}"));
        });
        Ok(found.ok())
    }

    pub fn is_missing(&self) -> bool {
        self.missing.get().is_some()
    }

    /// While another tool holds the slot `uiautomator` fails too, and cannot say why.
    pub fn explain(&self, error: Error) -> Error {
        match self.missing.get() {
            Some(why) if why.is_slot_taken && error.code == Code::AutomationError => {
                Error::new(error.code, format!("The screen cannot be read: {}", why.reason))
                    .next("End it, or pass the sessionId of its Appium session.")
            }
            _ => error,
        }
    }
}
