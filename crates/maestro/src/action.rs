//! What a step of a flow does.

use std::path::PathBuf;

use mobiloop_flow::Step;
use mobiloop_screen::{Point, Rect};
use serde::{Deserialize, Serialize};

use crate::{Element, Random, Text};

/// The step tool for actions that change the device.
pub const ACT: &str = "maestro.act";
/// The step tool for assertions.
pub const ASSERT: &str = "maestro.assert";
/// The step tool for conditions, and for whatever else only looks.
pub const LOOK: &str = "maestro.look";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Tap(Tap),
    Swipe(Stroke),
    Scroll(Scroll),
    Type(Text),
    TypeRandom(Random),
    Erase(usize),
    /// An Android key code.
    Press(u16),
    HideKeyboard,
    Expect(Sighting),
    ExpectDarkMode(bool),
    ExpectScreenshot {
        baseline: PathBuf,
        least_match: f64,
        crop: Option<Element>,
    },
    Condition(Sighting),
    Copy(Element),
    SetCopied(Text),
    AwaitStillness {
        timeout_ms: u64,
    },
    Screenshot {
        name: String,
        crop: Option<Element>,
    },
    Launch(Launch),
    Stop(String),
    /// As the system does when it needs the memory.
    Kill(String),
    ClearState(String),
    ClearKeychain,
    Permit {
        app: String,
        permissions: Vec<(String, bool)>,
    },
    OpenLink {
        link: Text,
        in_browser: bool,
    },
    /// Latitudes and longitudes, passed at a speed in metres a second.
    Travel {
        points: Vec<(f64, f64)>,
        speed: f64,
    },
    Orient(String),
    /// `None` toggles.
    AirplaneMode(Option<bool>),
    DarkMode(Option<bool>),
    AddMedia(Vec<PathBuf>),
    StartRecording,
    StopRecording,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tap {
    pub element: Option<Element>,
    /// Within the element, or else the screen.
    pub place: Option<Place>,
    pub long: bool,
    pub count: u32,
    pub delay_ms: u64,
    pub timeout_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stroke {
    Between {
        start: Place,
        end: Place,
        duration_ms: u64,
    },
    Toward {
        element: Element,
        start: Place,
        direction: Direction,
        duration_ms: u64,
        timeout_ms: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scroll {
    pub element: Element,
    /// The way the finger moves.
    pub direction: Direction,
    pub duration_ms: u64,
    pub timeout_ms: u64,
    pub least_visible: f64,
    pub centre: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub visible: Option<Element>,
    pub not_visible: Option<Element>,
    pub timeout_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub app: String,
    pub stop_first: bool,
    pub clear_state: bool,
    pub clear_keychain: bool,
    /// Android's names, or `all`, each with whether it is granted. Later ones win.
    pub permissions: Vec<(String, bool)>,
    pub extras: Vec<(String, Extra)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Extra {
    Text(String),
    Whole(i64),
    Decimal(f64),
    Flag(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    Percent(i32, i32),
    Offset(i32, i32),
}

impl Action {
    pub(crate) fn into_step(self) -> Step {
        let tool = match self {
            Self::Expect(_) | Self::ExpectDarkMode(_) | Self::ExpectScreenshot { .. } => ASSERT,
            Self::Condition(_)
            | Self::Copy(_)
            | Self::SetCopied(_)
            | Self::AwaitStillness { .. }
            | Self::Screenshot { .. } => LOOK,
            _ => ACT,
        };
        let action = serde_json::to_value(self).unwrap_or_default();
        Step { tool: tool.to_owned(), args: [("command".to_owned(), action)].into_iter().collect() }
    }
}

impl Place {
    pub const CENTRE: Self = Self::Percent(50, 50);

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (x, y) = text.split_once(',')?;
        let number = |part: &str| part.replace('%', "").trim().parse::<u16>().ok().map(i32::from);
        match (number(x)?, number(y)?) {
            (x, y) if text.contains('%') => (x.max(y) <= 100).then_some(Self::Percent(x, y)),
            (x, y) => Some(Self::Offset(x, y)),
        }
    }

    pub fn within(self, area: Rect) -> Point {
        // 100% is the last pixel, not the first one outside.
        let share =
            |length: i32, percent: i32| (length.saturating_mul(percent) / 100).min(length - 1);
        let (x, y) = match self {
            Self::Percent(x, y) => (share(area.width(), x), share(area.height(), y)),
            Self::Offset(x, y) => (x, y),
        };
        Point { x: area.left + x, y: area.top + y }
    }
}

impl Direction {
    /// Where a swipe from `start` ends: a tenth short of the screen's edge.
    pub fn end(self, start: Point, screen: Rect) -> Point {
        let (near, far) =
            (Place::Percent(10, 10).within(screen), Place::Percent(90, 90).within(screen));
        match self {
            Self::Up => Point { y: near.y, ..start },
            Self::Down => Point { y: far.y, ..start },
            Self::Left => Point { x: near.x, ..start },
            Self::Right => Point { x: far.x, ..start },
        }
    }
}
