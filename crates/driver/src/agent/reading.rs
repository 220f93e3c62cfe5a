//! Reads of the screen, and waits that follow the agent's events.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, PoisonError},
    time::Duration,
};

use mobiloop_android_agent::{Agent, Failure};
use mobiloop_outcome::{Code, Error, Result};
use tokio::time::Instant;

use super::{driver::AgentDriver, link::Retry};
use crate::{Observe, Snapshot, wait::Pace};

/// No window can be read for a moment while apps change places.
const PATIENCE: Duration = Duration::from_secs(2);
/// On a screen that never rests, every read may be torn.
const TORN_READS: u32 = 3;
/// A cancelled wait goes on at the far end for this long at most.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Where the agent's events stood at a read.
#[derive(Clone)]
pub(super) struct Mark {
    source: u64,
    agent: Arc<Agent>,
    events: u64,
    /// A change that no event will tell of.
    toast_ends: Option<Instant>,
}

impl AgentDriver {
    pub(super) async fn read(&self) -> Result<Snapshot> {
        let mut pace = Pace::lasting(PATIENCE);
        for attempt in 1.. {
            let look = |agent: Arc<Agent>| async move { Ok((agent.look().await?, agent)) };
            let Some(reply) = self.link.ask(Retry::Always, look).await? else {
                return self.adb.snapshot().await.map_err(|error| self.link.explain(error));
            };
            let (look, agent) = reply?;
            if look.is_readable() && (!look.torn || attempt >= TORN_READS) {
                let snapshot = Snapshot::parse(look.source())?;
                let toast_ends = look.toast_left().map(|left| Instant::now() + left);
                let mark = Mark { source: hash(&snapshot), agent, events: look.events, toast_ends };
                *self.mark.lock().unwrap_or_else(PoisonError::into_inner) = Some(mark);
                return Ok(snapshot);
            }
            if !look.is_readable() && !pace.again().await {
                break;
            }
        }
        Err(Error::new(Code::AutomationError, "No window could be read: null root node")
            .next("Wake and unlock the device. If it is awake, the app may be frozen."))
    }

    /// Reads only after an event, and once at the end, because not every change sends one.
    pub(super) async fn next_change(
        &self,
        seen: &Snapshot,
        timeout: Duration,
    ) -> Result<Option<Snapshot>> {
        let deadline = Instant::now() + timeout;
        let mut pace = Pace::until(deadline);
        let mut mark = self.mark_of(seen);
        loop {
            if let Some(mark) = &mark {
                mark.wait(deadline).await?;
            }
            let is_last = Instant::now() >= deadline;
            let now = self.read().await?;
            if now.screen != seen.screen {
                return Ok(Some(now));
            }
            // Paces events that change nothing, such as a spinner's, and the adb driver's polls.
            if is_last || !pace.again().await {
                return Ok(None);
            }
            mark = self.mark_of(&now);
        }
    }

    fn mark_of(&self, snapshot: &Snapshot) -> Option<Mark> {
        let last = self.mark.lock().unwrap_or_else(PoisonError::into_inner).clone();
        last.filter(|mark| mark.source == hash(snapshot))
    }
}

impl Mark {
    /// Returns when the screen may have changed, or at the deadline.
    async fn wait(&self, deadline: Instant) -> Result<()> {
        let until = self.toast_ends.map_or(deadline, |end| end.min(deadline));
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            match self.agent.wait(self.events, left.min(LONGEST_WAIT)).await {
                Ok(false) => {}
                // The read that follows starts another agent.
                Ok(true) | Err(Failure::Gone | Failure::Broke) => break,
                Err(failure) => return Err(failure.into()),
            }
        }
        Ok(())
    }
}

fn hash(snapshot: &Snapshot) -> u64 {
    let mut hasher = DefaultHasher::new();
    snapshot.source.hash(&mut hasher);
    hasher.finish()
}
