//! `axe`, with the flags of version 1.8.

use std::time::Duration;

use mobiloop_simulator::Input;

use crate::{
    Machine, UDID,
    process::{Exit, Flags, Process},
    tree,
};

const DELAYS: &str = "--pre-delay= --post-delay=";
const ENDS: &str = "--start-x= --start-y= --end-x= --end-y= --duration=";

fn usage(text: impl std::fmt::Display) -> (u8, String) {
    (64, format!("Error: {text}"))
}

fn flags<'a>(words: &[&'a str]) -> Exit<(&'a str, Flags<'a>)> {
    let known = match *words.first().unwrap_or(&"") {
        "describe-ui" | "sleep" => String::new(),
        "tap" => format!("-x= -y= --tap-style= {DELAYS}"),
        "touch" => "-x= -y= --down --up --delay=".into(),
        "swipe" => format!("{ENDS} --delta= {DELAYS}"),
        "type" => "--stdin".into(),
        "key" | "button" => "--duration=".into(),
        "key-combo" => "--modifiers= --key=".into(),
        "batch" => "--step=".into(),
        other => return Err(usage(format_args!("Unexpected argument '{other}'"))),
    };
    let flags = Flags::read(&words[1..], &format!("{known} --udid="));
    Ok((words[0], flags.map_err(|flag| usage(format_args!("Unknown option '{flag}'")))?))
}

pub fn run(machine: &Machine, process: &mut Process, words: &[&str]) -> Exit {
    let (verb, flags) = flags(words)?;
    let udid =
        flags.get("--udid").ok_or_else(|| usage("Missing expected argument '--udid <udid>'"))?;
    if udid != UDID || !machine.state().booted.iter().any(|booted| booted == udid) {
        return Err((1, format!("Error: Simulator {udid} is not booted. Current state: Shutdown")));
    }
    let input = match (verb, &flags.others[..]) {
        ("describe-ui", []) => {
            return process.say(format_args!("{:#}", tree::describe(machine.phone())?));
        }
        ("type", []) if flags.get("--stdin").is_some() => typed(&process.input())?,
        ("batch", []) => batch(flags.all("--step"))?,
        ("key", ["41"]) => Input::HideKeyboard,
        ("key", ["40"]) => Input::Key("ENTER"),
        ("key", ["42"]) => Input::Key("DEL"),
        ("key", ["43"]) => Input::Key("TAB"),
        ("button", ["home"]) => Input::Key("HOME"),
        ("key-combo", []) => match (flags.get("--modifiers"), flags.get("--key")) {
            (Some("227"), Some("4")) => Input::SelectAll,
            (Some("227"), Some("25")) => Input::Text(machine.state().pasteboard.clone()),
            _ => return Ok(()),
        },
        ("tap" | "touch", []) => {
            let at = pixel(&flags, "-x", "-y")?;
            Input::Stroke { from: at, to: at, time: seconds(&flags, "--delay")? }
        }
        ("swipe", []) => match ends(&flags)? {
            ((..=6, _), _) => Input::Key("BACK"),
            (from, to) => Input::Stroke { from, to, time: seconds(&flags, "--duration")? },
        },
        _ => return Err(usage("Unexpected arguments")),
    };
    machine.phone().send(input);
    process.say("✓ completed successfully")
}

fn typed(text: &str) -> Exit<Input> {
    match text.chars().find(|c| !(' '..='~').contains(c) && *c != '\n') {
        Some(c) => Err((1, format!("Error: No keycode found for character: '{c}'"))),
        None => Ok(Input::Text(text.to_owned())),
    }
}

/// A finger that rests before it moves drags; any other scrolls.
fn batch(steps: &[&str]) -> Exit<Input> {
    let steps: Vec<Vec<_>> = steps.iter().map(|step| step.split(' ').collect()).collect();
    match &steps.iter().map(|step| flags(step)).collect::<Exit<Vec<_>>>()?[..] {
        [("touch", down), ("sleep", _), ("swipe", moved)] if down.get("--up").is_none() => {
            ends(moved).map(|(from, to)| Input::Drag { from, to })
        }
        _ => Err(usage("The stand-in knows no such batch")),
    }
}

fn ends(flags: &Flags) -> Exit<((i32, i32), (i32, i32))> {
    let (from, to) = (pixel(flags, "--start-x", "--start-y")?, pixel(flags, "--end-x", "--end-y")?);
    if from == to { Err(usage("Start and end points must be different.")) } else { Ok((from, to)) }
}

fn pixel(flags: &Flags, x: &str, y: &str) -> Exit<(i32, i32)> {
    let [x, y] =
        [x, y].map(|name| flags.get(name)?.parse::<f64>().ok().filter(|points| *points >= 0.0));
    let place = x.zip(y).ok_or_else(|| usage("Coordinates must be non-negative values."))?;
    Ok(((place.0 * tree::SCALE) as i32, (place.1 * tree::SCALE) as i32))
}

fn seconds(flags: &Flags, name: &str) -> Exit<Duration> {
    let seconds =
        flags.get(name).unwrap_or("0").parse().ok().filter(|time| (0.0..=10.0).contains(time));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| usage("Delay must not exceed 10 seconds."))
}
