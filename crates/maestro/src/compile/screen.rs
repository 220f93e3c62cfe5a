//! Commands that touch the screen or look at it.

use super::{Context, Names};
use crate::fields::Fields;
use crate::problem::Checked;
use crate::yaml::Content;
use crate::{Action, Direction, Element, Place, Random, Scroll, Sighting, Stroke, Tap, Text};

pub const NAMES: Names = &[
    ("tapOn", Some("text")),
    ("doubleTapOn", Some("text")),
    ("longPressOn", Some("text")),
    ("assertVisible", Some("text")),
    ("assertNotVisible", Some("text")),
    ("extendedWaitUntil", None),
    ("assertScreenshot", Some("path")),
    ("takeScreenshot", Some("path")),
    ("waitForAnimationToEnd", None),
    ("inputText", Some("text")),
    ("inputRandomText", None),
    ("inputRandomNumber", None),
    ("inputRandomEmail", None),
    ("inputRandomPersonName", None),
    ("inputRandomCityName", None),
    ("inputRandomCountryName", None),
    ("inputRandomColorName", None),
    ("eraseText", Some("charactersToErase")),
    ("copyTextFrom", Some("text")),
    ("setClipboard", Some("text")),
    ("pasteText", None),
    ("pressKey", Some("key")),
    ("back", None),
    ("hideKeyboard", None),
    ("swipe", None),
    ("scroll", None),
    ("scrollUntilVisible", None),
];

const LOOKUP_MS: u64 = 17_000;
pub const OPTIONAL_LOOKUP_MS: u64 = 7000;
const SWIPE_MS: u64 = 400;
const LONGEST_WAIT_MS: u64 = 3_600_000;
const BACK: u16 = 4;

const DIRECTIONS: [(&str, Direction); 4] = [
    ("UP", Direction::Up),
    ("DOWN", Direction::Down),
    ("LEFT", Direction::Left),
    ("RIGHT", Direction::Right),
];

/// Each with its Android key code.
const KEYS: [(&str, u16); 30] = [
    ("Enter", 66),
    ("Backspace", 67),
    ("Back", BACK),
    ("Home", 3),
    ("Lock", 223),
    ("Power", 26),
    ("Escape", 111),
    ("Tab", 61),
    ("Volume Up", 24),
    ("Volume Down", 25),
    ("Remote Dpad Up", 19),
    ("Remote Dpad Down", 20),
    ("Remote Dpad Left", 21),
    ("Remote Dpad Right", 22),
    ("Remote Dpad Center", 23),
    ("Remote Media Play Pause", 85),
    ("Remote Media Stop", 86),
    ("Remote Media Next", 87),
    ("Remote Media Previous", 88),
    ("Remote Media Rewind", 89),
    ("Remote Media Fast Forward", 90),
    ("Remote System Navigation Up", 280),
    ("Remote System Navigation Down", 281),
    ("Remote Button A", 96),
    ("Remote Button B", 97),
    ("Remote Menu", 82),
    ("TV Input", 178),
    ("TV Input HDMI 1", 243),
    ("TV Input HDMI 2", 244),
    ("TV Input HDMI 3", 245),
];

pub fn action(fields: &mut Fields, context: &Context) -> Checked<Action> {
    let timeout_ms = if context.is_optional { OPTIONAL_LOOKUP_MS } else { LOOKUP_MS };
    let length = |fields: &mut Fields| {
        Ok(fields.number("length")?.filter(|length| *length > 0).unwrap_or(8))
    };
    Ok(match fields.name {
        "tapOn" | "doubleTapOn" | "longPressOn" => Action::Tap(tap(fields, timeout_ms)?),
        "assertVisible" => Action::Expect(Sighting {
            visible: Some(element(fields)?),
            not_visible: None,
            timeout_ms: LOOKUP_MS,
        }),
        "assertNotVisible" => Action::Expect(Sighting {
            visible: None,
            not_visible: Some(element(fields)?),
            timeout_ms: LOOKUP_MS,
        }),
        "extendedWaitUntil" => {
            let timeout_ms = timeout(fields, LOOKUP_MS)?;
            Action::Expect(
                sighting(fields, timeout_ms)?
                    .ok_or_else(|| fields.invalid("needs visible or notVisible"))?,
            )
        }
        "assertScreenshot" => {
            let mut baseline = context.beside(&path(fields)?);
            if baseline.extension().is_none_or(|extension| extension != "png") {
                baseline.as_mut_os_string().push(".png");
            }
            let percent =
                |text: &str| text.parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
            let least_match = fields
                .parsed("thresholdPercentage", "a number up to 100", percent)?
                .unwrap_or(95.0)
                / 100.0;
            Action::ExpectScreenshot { baseline, least_match, crop: inner(fields, "cropOn")? }
        }
        "takeScreenshot" => {
            Action::Screenshot { name: path(fields)?, crop: inner(fields, "cropOn")? }
        }
        "waitForAnimationToEnd" => Action::AwaitStillness { timeout_ms: timeout(fields, 15_000)? },
        "inputText" => Action::Type(fields.required_text("text")?),
        "inputRandomText" => Action::TypeRandom(Random::Letters(length(fields)?)),
        "inputRandomNumber" => Action::TypeRandom(Random::Digits(length(fields)?)),
        "inputRandomEmail" => Action::TypeRandom(Random::Email),
        "inputRandomPersonName" => Action::TypeRandom(Random::Person),
        "inputRandomCityName" => Action::TypeRandom(Random::City),
        "inputRandomCountryName" => Action::TypeRandom(Random::Country),
        "inputRandomColorName" => Action::TypeRandom(Random::Colour),
        "eraseText" => {
            Action::Erase(fields.number::<u16>("charactersToErase")?.unwrap_or(50).into())
        }
        "copyTextFrom" => Action::Copy(element(fields)?),
        "setClipboard" => Action::SetCopied(fields.required_text("text")?),
        "pasteText" => Action::Type(Text::copied()),
        "pressKey" => {
            fields.required("key")?;
            Action::Press(fields.choice("key", &KEYS)?.unwrap_or(BACK))
        }
        "back" => Action::Press(BACK),
        "hideKeyboard" => Action::HideKeyboard,
        "swipe" => Action::Swipe(swipe(fields, timeout_ms)?),
        "scroll" => Action::Swipe(across(Direction::Up, SWIPE_MS)),
        _ => Action::Scroll(scroll(fields)?),
    })
}

/// What the action is aimed at, for its label.
pub fn subject(action: &Action) -> String {
    let element = match action {
        Action::Tap(tap) => tap.element.as_ref(),
        Action::Expect(seen) => seen.visible.as_ref().or(seen.not_visible.as_ref()),
        Action::Copy(element)
        | Action::Scroll(Scroll { element, .. })
        | Action::Swipe(Stroke::Toward { element, .. }) => Some(element),
        _ => None,
    };
    element.map(|element| element.written.clone()).unwrap_or_default()
}

pub fn sighting(fields: &mut Fields, timeout_ms: u64) -> Checked<Option<Sighting>> {
    let (visible, not_visible) = (inner(fields, "visible")?, inner(fields, "notVisible")?);
    Ok((visible.is_some() || not_visible.is_some()).then_some(Sighting {
        visible,
        not_visible,
        timeout_ms,
    }))
}

fn element(fields: &mut Fields) -> Checked<Element> {
    let element = Element::read(fields)?;
    fields.finish()?;
    element.ok_or_else(|| fields.invalid("needs a selector"))
}

fn inner(fields: &mut Fields, key: &'static str) -> Checked<Option<Element>> {
    fields.node(key).map(|node| Element::within(fields.scope, key, node)).transpose()
}

fn path(fields: &mut Fields) -> Checked<String> {
    fields.required("path")?;
    Ok(fields.string("path")?.unwrap_or_default())
}

fn place(fields: &mut Fields, key: &'static str) -> Checked<Option<Place>> {
    let place = fields.parsed(key, "x,y in pixels or percentages", Place::parse)?;
    Ok(fields.node(key).map(|_| place.unwrap_or(Place::CENTRE)))
}

fn timeout(fields: &mut Fields, default: u64) -> Checked<u64> {
    let given = fields.number::<i64>("timeout")?.and_then(|timeout| timeout.try_into().ok());
    Ok(given.unwrap_or(default).min(LONGEST_WAIT_MS))
}

fn tap(fields: &mut Fields, timeout_ms: u64) -> Checked<Tap> {
    let (element, place) = (Element::read(fields)?, place(fields, "point")?);
    fields.finish()?;
    if element.is_none() && place.is_none() {
        return Err(fields.invalid("needs a selector or a point"));
    }
    let repeats = fields.number::<i16>("repeat")?.unwrap_or(1).max(1).unsigned_abs();
    let count = if fields.name == "doubleTapOn" { 2 } else { repeats.into() };
    let delay_ms =
        fields.number::<i32>("delay")?.and_then(|delay| delay.try_into().ok()).unwrap_or(100);
    Ok(Tap { element, place, long: fields.name == "longPressOn", count, delay_ms, timeout_ms })
}

fn swipe(fields: &mut Fields, timeout_ms: u64) -> Checked<Stroke> {
    fields.ignore(&["waitToSettleTimeoutMs"]);
    let duration_ms = fields.number("duration")?.unwrap_or(SWIPE_MS);
    let direction = fields.choice("direction", &DIRECTIONS)?.unwrap_or(Direction::Up);
    let has_direction = fields.node("direction").is_some();
    match (place(fields, "start")?, place(fields, "end")?, has_direction, fields.node("from")) {
        (Some(start), Some(end), false, None) => Ok(Stroke::Between { start, end, duration_ms }),
        (None, None, true, None) => Ok(across(direction, duration_ms)),
        (None, None, true, Some(from)) => {
            let start = match from.content {
                Content::Map(_) => {
                    place(&mut Fields::of(fields.scope, "from", from, None)?, "point")?
                }
                _ => None,
            };
            let (element, start) =
                (Element::within(fields.scope, "from", from)?, start.unwrap_or(Place::CENTRE));
            Ok(Stroke::Toward { element, start, direction, duration_ms, timeout_ms })
        }
        _ => Err(fields.invalid("needs either start and end, or a direction")),
    }
}

fn across(direction: Direction, duration_ms: u64) -> Stroke {
    let ((x, y), (to_x, to_y)) = match direction {
        Direction::Up => ((50, 50), (50, 10)),
        Direction::Down => ((50, 20), (50, 90)),
        Direction::Left => ((90, 50), (10, 50)),
        Direction::Right => ((10, 50), (90, 50)),
    };
    Stroke::Between { start: Place::Percent(x, y), end: Place::Percent(to_x, to_y), duration_ms }
}

fn scroll(fields: &mut Fields) -> Checked<Scroll> {
    fields.ignore(&["waitToSettleTimeoutMs"]);
    // The flow names the way that the view moves, which is against the finger.
    let direction = match fields.choice("direction", &DIRECTIONS)?.unwrap_or(Direction::Down) {
        Direction::Up => Direction::Down,
        Direction::Down => Direction::Up,
        Direction::Left => Direction::Right,
        Direction::Right => Direction::Left,
    };
    let speed = fields
        .number::<i64>("speed")?
        .filter(|speed| (0..=100).contains(speed))
        .map_or(40, i64::unsigned_abs);
    Ok(Scroll {
        element: Element::within(fields.scope, "element", fields.required("element")?)?,
        direction,
        duration_ms: (100 - speed) * 10 + 1,
        timeout_ms: timeout(fields, 20_000)?,
        least_visible: f64::from(
            fields.number::<i32>("visibilityPercentage")?.unwrap_or(100).clamp(0, 100),
        ) / 100.0,
        centre: fields.flag("centerElement")?.unwrap_or(false),
    })
}
