use std::time::Duration;

use mobiloop_driver::{
    Observer,
    locate::{self, Locator, Sighting},
    subject,
};
use mobiloop_outcome::{Result, Status};
use mobiloop_tool::{Call, Cause, Conclusion, Kind, Tool, Verdict, no, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FromSession, OnSession, READS};

pub fn tools() -> Vec<Tool> {
    let waits = READS.long();
    let tools = [
        Tool::new("appium.wait_for_visible", "Waits for an element.", waits, wait_for_visible),
        Tool::new(
            "appium.assert_visible",
            "Checks that an element shows in time.",
            waits,
            assert_visible,
        )
        .check(),
        Tool::new(
            "appium.assert_not_visible",
            "Checks that an element is gone in time.",
            waits,
            assert_not_visible,
        )
        .check(),
    ];
    tools.map(|tool| tool.about(&["locator"])).into()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Input<const TIMEOUT_MS: u64> {
    #[serde(flatten)]
    on: OnSession,
    locator: Locator,
    #[serde(default = "number::<TIMEOUT_MS>")]
    #[schemars(range(min = 0, max = 600_000))]
    timeout_ms: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Checked {
    #[serde(flatten)]
    verdict: Verdict,
    locator: Locator,
    timeout_ms: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Awaited {
    found: bool,
    /// The app is older than the source.
    #[serde(skip_serializing_if = "no")]
    stale: bool,
    element_id: Option<String>,
    locator: Locator,
    timeout_ms: u64,
}

impl<const TIMEOUT_MS: u64> Input<TIMEOUT_MS> {
    fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    async fn conclude(
        &self,
        call: &Call,
        device: &Observer,
        held: bool,
        failure: &str,
    ) -> Result<Verdict> {
        if held {
            mobiloop_driver::fail_if_app_crashed(call, &**device, None).await?;
        }
        let cause = Cause::new(
            Status::UnknownFailure,
            format!("The element with {} {failure} after {} ms", self.locator, self.timeout_ms),
            "Look at the screen and the log with verify.collect_evidence.",
        );
        call.conclude(Conclusion::of(held).because(cause).on(subject(call, &**device, None).await))
            .await
    }

    fn checked(self, call: &Call, verdict: Verdict) -> Result<FromSession<Checked>> {
        self.on.reply(call, Checked { verdict, locator: self.locator, timeout_ms: self.timeout_ms })
    }
}

async fn wait_for_visible(call: Call, input: Input<10_000>) -> Result<FromSession<Awaited>> {
    let device = input.on.observe(&call).await?;
    let element_id = match locate::wait_visible(&device, &input.locator, input.timeout()).await? {
        Sighting::Visible(id) => Some(id),
        Sighting::Absent => None,
    };
    let found = element_id.is_some();
    // A wait is also used to probe, so only one that holds has a say in the run's verdict.
    if found {
        call.note(|entry| entry.kind = Kind::Check);
    }
    let stale = input.conclude(&call, &device, found, "is not visible").await?.stale;
    let Input { on, locator, timeout_ms } = input;
    on.reply(&call, Awaited { found, stale, element_id, locator, timeout_ms })
}

async fn assert_visible(call: Call, input: Input<5000>) -> Result<FromSession<Checked>> {
    let device = input.on.observe(&call).await?;
    let sighting = locate::wait_visible(&device, &input.locator, input.timeout()).await?;
    let verdict =
        input.conclude(&call, &device, sighting != Sighting::Absent, "is not visible").await?;
    input.checked(&call, verdict)
}

async fn assert_not_visible(call: Call, input: Input<2000>) -> Result<FromSession<Checked>> {
    let device = input.on.observe(&call).await?;
    let sighting = locate::wait_absent(&device, &input.locator, input.timeout()).await?;
    let verdict =
        input.conclude(&call, &device, sighting == Sighting::Absent, "is still visible").await?;
    input.checked(&call, verdict)
}
