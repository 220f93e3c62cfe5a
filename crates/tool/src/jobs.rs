//! Calls that outlast a host's patience carry on as jobs.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mobiloop_outcome::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{Call, Caller, Effects, Reply, Runtime, Tool};

/// How many finished jobs keep their result.
const REMEMBERED: usize = 100;

#[derive(Clone)]
struct Job {
    id: String,
    cancel: CancellationToken,
    progress: watch::Receiver<String>,
    reply: watch::Receiver<Option<Reply>>,
}

#[derive(Default)]
struct Jobs(Mutex<VecDeque<Job>>);

impl Jobs {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, job: Job) {
        let mut jobs = self.lock();
        if jobs.len() >= REMEMBERED
            && let Some(oldest) = jobs.iter().position(|job| job.reply.borrow().is_some())
        {
            jobs.remove(oldest);
        }
        jobs.push_back(job);
    }

    fn find(&self, id: &str) -> Result<Job> {
        self.lock().iter().find(|job| job.id == id).cloned().ok_or_else(|| {
            Error::new(Code::NotFound, format!("No job has the callId {id}"))
                .next("A job belongs to the server that started it, and ends with that server.")
        })
    }
}

impl Job {
    async fn ended(&mut self) -> Option<Reply> {
        self.reply.wait_for(Option::is_some).await.ok()?.clone()
    }

    /// Has no verdict, so that it cannot be taken for one.
    fn running(&self) -> Value {
        let progress = Some(self.progress.borrow().clone()).filter(|text| !text.is_empty());
        json!({"status": "running", "callId": self.id, "progress": progress, "next": "job.wait"})
    }
}

impl Runtime {
    /// Like [`call`](Self::call), but answers `running` when the budget is spent.
    pub async fn call_within(
        &self,
        budget: Duration,
        name: &str,
        arguments: Value,
        caller: Caller,
    ) -> Reply {
        let is_job_tool = self.registry().get(name).is_some_and(|tool| tool.group() == "job");
        if is_job_tool || self.registry().get("job.wait").is_none() {
            return self.call(name, arguments, caller).await;
        }
        // The request's own token is not the job's: it ends with the request.
        let request = caller.cancel.clone();
        let caller = Caller { cancel: CancellationToken::new(), ..caller };
        let (finished, reply) = watch::channel(None);
        let (cancel, progress) = (caller.cancel.clone(), caller.progress.subscribe());
        let mut job = Job { id: self.next_call_id(), cancel: cancel.clone(), progress, reply };
        let (runtime, id, name) = (self.clone(), job.id.clone(), name.to_owned());
        tokio::spawn(async move {
            finished.send_replace(Some(runtime.call_as(id, &name, arguments, caller).await));
        });

        let ended = async {
            if let Some(reply) = request.run_until_cancelled(job.ended()).await {
                return reply;
            }
            cancel.cancel();
            job.ended().await
        };
        if let Ok(Some(reply)) = tokio::time::timeout(budget, ended).await {
            return reply;
        }
        let running = Reply::new(self.config(), None, Ok(job.running()));
        self.service::<Jobs>().add(job);
        running
    }
}

pub(crate) fn tools() -> [Tool; 2] {
    [
        Tool::new(
            "job.wait",
            "Get the result of a call that answered `running`.",
            Effects::read(),
            wait,
        ),
        Tool::new("job.cancel", "Stop a running call.", Effects::read(), cancel),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WaitInput {
    call_id: String,
    timeout_ms: Option<u64>,
}

async fn wait(call: Call, input: WaitInput) -> Result<Value> {
    let mut job = call.service::<Jobs>().find(&input.call_id)?;
    let budget = call.config().call_budget;
    let patience = input.timeout_ms.map_or(budget, Duration::from_millis).min(budget);
    let mut progress = job.progress.clone();
    let relay = async {
        while progress.changed().await.is_ok() {
            call.progress(progress.borrow_and_update().clone());
        }
        std::future::pending().await
    };
    let reply = tokio::select! {
        biased;
        reply = job.ended() => reply,
        () = tokio::time::sleep(patience) => None,
        never = relay => never,
    };
    // Its time for asking a person has passed.
    call.draft().forwarded = reply.map(|mut reply| {
        reply.question = None;
        reply
    });
    Ok(job.running())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CancelInput {
    call_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CancelOutput {
    /// False if it had already ended; `job.wait` has its result either way.
    cancelled: bool,
    call_id: String,
}

async fn cancel(call: Call, input: CancelInput) -> Result<CancelOutput> {
    let mut job = call.service::<Jobs>().find(&input.call_id)?;
    let cancelled = job.reply.borrow().is_none();
    job.cancel.cancel();
    job.ended().await;
    Ok(CancelOutput { cancelled, call_id: input.call_id })
}
