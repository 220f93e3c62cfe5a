//! Appium's locators and tap-by-text, over any driver.
//!
//! Text is always matched in the screen's tree. The other strategies go to Appium where there is a
//! session, and are matched in the tree where there is none.

mod act;
mod elements;
mod read_back;
mod text;
mod tree;
mod xpath;

use std::{fmt, time::Duration};

use mobiloop_appium_client::Session;
use mobiloop_outcome::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::focus::same_field;
use crate::{Controller, Observer, wait};
pub use act::tap_text;
pub use read_back::{ReadBack, judge};
pub use text::{MatchMode, TextMatch};
pub use tree::find;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Strategy {
    #[serde(rename = "text")]
    Text,
    #[serde(rename = "id")]
    Id,
    #[serde(rename = "accessibility id")]
    AccessibilityId,
    #[serde(rename = "xpath")]
    Xpath,
    #[serde(rename = "class name")]
    ClassName,
    #[serde(rename = "android uiautomator", alias = "-android uiautomator")]
    AndroidUiautomator,
    #[serde(rename = "ios predicate string", alias = "-ios predicate string")]
    IosPredicateString,
}

/// As in WebDriver, it means the first visible element that matches.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Locator {
    pub strategy: Strategy,
    pub value: String,
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.strategy.serialize(&mut *f)?;
        write!(f, " {:?}", self.value)
    }
}

impl Locator {
    fn through_appium<'a>(&self, device: &'a Observer) -> Option<&'a Session> {
        device.appium_session().filter(|_| self.strategy != Strategy::Text)
    }

    fn not_found(&self) -> Error {
        Error::new(Code::NotFound, format!("No visible element has {self}"))
            .next("Look at the screen, or wait for it with appium.wait_for_visible.")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sighting {
    Absent,
    /// With the element's id, or `node-N` for the Nth node of the tree.
    Visible(String),
}

/// Looks until the element is visible or the time is up.
pub async fn wait_visible(
    device: &Observer,
    locator: &Locator,
    timeout: Duration,
) -> Result<Sighting> {
    wait_until(device, locator, timeout, |sighting| *sighting != Sighting::Absent).await
}

/// Looks until the element is absent or the time is up. A failed look is an error, not an absence.
pub async fn wait_absent(
    device: &Observer,
    locator: &Locator,
    timeout: Duration,
) -> Result<Sighting> {
    wait_until(device, locator, timeout, |sighting| *sighting == Sighting::Absent).await
}

async fn wait_until(
    device: &Observer,
    locator: &Locator,
    timeout: Duration,
    is_awaited: fn(&Sighting) -> bool,
) -> Result<Sighting> {
    if let Some(session) = locator.through_appium(device) {
        return elements::wait_until(device, session, locator, timeout, is_awaited).await;
    }
    let mut last = Ok(Sighting::Absent);
    wait::until(&**device, timeout, |snapshot| {
        last = tree::find(&snapshot.screen, locator).map(|nodes| {
            nodes
                .first()
                .map_or(Sighting::Absent, |node| Sighting::Visible(tree::element_id(*node)))
        });
        last.as_ref().map_or(true, is_awaited).then_some(())
    })
    .await?;
    last
}

pub async fn tap(device: &Controller, locator: &Locator) -> Result<()> {
    match locator.through_appium(device.observer()) {
        Some(session) => elements::tap(device, session, locator).await,
        None => act::tap(device, locator).await,
    }
}

/// Where typed text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Replace,
    Append,
}

/// Types into a field and reads it back. No error holds the text.
pub async fn fill(
    device: &Controller,
    locator: &Locator,
    text: &str,
    entry: Entry,
) -> Result<ReadBack> {
    device.check_text(text)?;
    match locator.through_appium(device.observer()) {
        Some(session) => elements::fill(device, session, locator, text, entry).await,
        None => act::fill(device, locator, text, entry).await,
    }
}
