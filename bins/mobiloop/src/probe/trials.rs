//! The record of what was tried.

use std::time::Instant;

use mobiloop_outcome::{Outcome, Result};
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Trial {
    name: &'static str,
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms: Option<f64>,
    detail: String,
}

pub struct Trials<'a> {
    call: &'a Call,
    pub done: Vec<Trial>,
}

impl<'a> Trials<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self { call, done: Vec::new() }
    }

    /// Tells whether it worked. `work` says what it saw.
    pub async fn run(
        &mut self,
        name: &'static str,
        work: impl Future<Output = Result<String>>,
    ) -> bool {
        self.call.progress(format!("Trying: {name}"));
        let start = Instant::now();
        let (outcome, detail) = match work.await {
            Ok(detail) => (Outcome::Passed, detail),
            Err(error) => (Outcome::Failed, error.message),
        };
        let ms = Some((start.elapsed().as_secs_f64() * 10_000.0).round() / 10.0);
        self.done.push(Trial { name, outcome, ms, detail });
        outcome.passed()
    }

    /// Keeps the median run, or the first that fails.
    pub async fn repeat<F: Future<Output = Result<String>>>(
        &mut self,
        name: &'static str,
        times: usize,
        work: impl Fn() -> F,
    ) {
        let mut runs = Self::new(self.call);
        for _ in 0..times {
            if !runs.run(name, work()).await {
                return self.done.extend(runs.done.pop());
            }
        }
        runs.done.sort_by(|a, b| a.ms.unwrap_or_default().total_cmp(&b.ms.unwrap_or_default()));
        self.done.push(runs.done.swap_remove(times / 2));
    }

    pub fn skip(&mut self, names: &[&'static str], why: &str) {
        let untried = |&name| Trial {
            name,
            outcome: Outcome::CouldNotCheck,
            ms: None,
            detail: why.to_owned(),
        };
        self.done.extend(names.iter().map(untried));
    }

    pub fn outcome(&self) -> Outcome {
        let occurs = |outcome: &Outcome| self.done.iter().any(|trial| trial.outcome == *outcome);
        [Outcome::Failed, Outcome::CouldNotCheck]
            .into_iter()
            .find(occurs)
            .unwrap_or(Outcome::Passed)
    }
}
