//! Locators that Appium resolves to its own elements.

use std::time::Duration;

use mobiloop_appium_client::{Element, Reply, Session};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Platform, Point};

use super::{
    Entry, Locator, ReadBack, Sighting, Strategy,
    act::keyboard_if_known,
    read_back::{self, judge},
};
use crate::{
    Controller, Keyboard, Observer, appium,
    wait::{Allowance, Pace},
};

/// Looks at a screen that is being redrawn, before it counts as restless.
const STALE_ATTEMPTS: u32 = 4;

/// The first `limit` visible matches.
async fn visible(session: &Session, locator: &Locator, limit: usize) -> Result<Vec<Element>> {
    let using = match locator.strategy {
        Strategy::Id => "id",
        Strategy::AccessibilityId => "accessibility id",
        Strategy::Xpath | Strategy::Text => "xpath",
        Strategy::ClassName => "class name",
        Strategy::AndroidUiautomator => "-android uiautomator",
        Strategy::IosPredicateString => "-ios predicate string",
    };
    let look = async || -> Reply<Vec<Element>> {
        let mut shown = Vec::new();
        for element in session.find_all(using, &locator.value).await? {
            if shown.len() < limit && session.is_displayed(&element).await? {
                shown.push(element);
            }
        }
        Ok(shown)
    };
    // An element that was redrawn between two requests is not an absent one.
    for _ in 1..STALE_ATTEMPTS {
        match look().await {
            Err(failure) if failure.is_stale() => {}
            seen => return Ok(seen?),
        }
    }
    Ok(look().await?)
}

pub async fn wait_until(
    device: &Observer,
    session: &Session,
    locator: &Locator,
    timeout: Duration,
    is_awaited: fn(&Sighting) -> bool,
) -> Result<Sighting> {
    let allowance = Allowance::new(device.identity(), timeout);
    let mut pace = Pace::until(allowance.deadline);
    loop {
        let first = allowance.look(visible(session, locator, 1)).await?.pop();
        let sighting = first.map_or(Sighting::Absent, |element| Sighting::Visible(element.0));
        if is_awaited(&sighting) || !pace.again().await {
            return Ok(sighting);
        }
    }
}

pub async fn tap(device: &Controller, session: &Session, locator: &Locator) -> Result<()> {
    click(device, session, locator, first(session, locator).await?).await.map(drop)
}

/// Returns the element that was clicked, which is another if it had to be found again.
async fn click(
    device: &Controller,
    session: &Session,
    locator: &Locator,
    mut element: Element,
) -> Result<Element> {
    if is_under_keyboard(device, session, &element).await? {
        device.hide_keyboard().await?;
        element = first(session, locator).await?;
    }
    match session.click(&element).await {
        Err(failure) if failure.is_stale() => {
            element = found_again(session, locator).await?;
            session.click(&element).await?;
        }
        clicked => clicked?,
    }
    Ok(element)
}

pub async fn fill(
    device: &Controller,
    session: &Session,
    locator: &Locator,
    text: &str,
    entry: Entry,
) -> Result<ReadBack> {
    // Flutter takes text only in a focused field, and may rebuild the field as it gains the focus.
    // Anything else is not clicked: a locator that names a button by mistake would press it.
    let mut field = first(session, locator).await?;
    if is_field(device.identity().platform, session, &field).await {
        field = click(device, session, locator, field).await?;
    }
    let write = async |field: &Element| match entry {
        Entry::Replace => appium::replace(session, field, text).await,
        Entry::Append => appium::append(session, device.identity().platform, field, text).await,
    };
    match write(&field).await {
        Err(failure) if failure.is_stale() => {
            field = found_again(session, locator).await?;
            write(&field).await?;
        }
        written => written?,
    }

    let mut pace = Pace::lasting(read_back::LIMIT);
    loop {
        let held = match session.text(&field).await {
            Err(failure) if failure.is_stale() || failure.code() == Code::Unsupported => None,
            held => held?,
        };
        let Some(held) = held else { return Ok(ReadBack::Unreadable) };
        let is_hidden = held.is_empty()
            && session.attribute(&field, "password").await.is_ok_and(|flag| flag == "true");
        let verdict = judge(text, entry, &held, is_hidden);
        if verdict.is_ok() || !pace.again().await {
            return verdict;
        }
    }
}

async fn is_field(platform: Platform, session: &Session, element: &Element) -> bool {
    let (attribute, endings) = match platform {
        Platform::Android => ("class", ["EditText", "AutoCompleteTextView"]),
        Platform::Ios => ("type", ["Field", "TextView"]),
    };
    let class = session.attribute(element, attribute).await.unwrap_or_default();
    endings.iter().any(|ending| class.ends_with(ending))
}

async fn first(session: &Session, locator: &Locator) -> Result<Element> {
    visible(session, locator, 1).await?.pop().ok_or_else(|| locator.not_found())
}

/// The screen has changed, so the first of several matches may no longer be the one that was meant.
async fn found_again(session: &Session, locator: &Locator) -> Result<Element> {
    let mut found = visible(session, locator, 2).await?;
    if found.len() > 1 {
        let message = format!("The element went stale, and several now have {locator}");
        return Err(Error::new(Code::Ambiguous, message).next("Look at the screen again."));
    }
    found.pop().ok_or_else(|| locator.not_found())
}

async fn is_under_keyboard(
    device: &Controller,
    session: &Session,
    element: &Element,
) -> Result<bool> {
    // XCUITest scrolls an element into reach by itself.
    if device.identity().platform == Platform::Ios {
        return Ok(false);
    }
    let keyboard = keyboard_if_known(device).await?;
    if keyboard == Keyboard::Hidden {
        return Ok(false);
    }
    let Ok([left, top, width, height]) = session.rect(element).await else { return Ok(true) };
    let center = Point { x: left + width / 2, y: top + height / 2 };
    Ok(match keyboard {
        Keyboard::Shown(Some(area)) => area.contains(center),
        _ => keyboard.covers(center, &device.snapshot().await?.screen),
    })
}
