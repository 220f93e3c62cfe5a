//! `input`.

use std::time::Duration;

use super::Exit;
use crate::os::{Os, keys};

pub fn run(os: &mut Os, args: &[&str]) -> Option<Exit> {
    let args = match args {
        ["touchscreen" | "keyboard", rest @ ..] => rest,
        _ => args,
    };
    let (verb, args) = match args {
        ["-d", _display, rest @ ..] => rest.split_first()?,
        _ => args.split_first()?,
    };
    let numbers: Vec<i32> =
        args.iter().map_while(|arg| arg.parse::<f32>().ok()).map(|number| number as i32).collect();
    let codes = || args.iter().filter(|arg| !arg.starts_with('-')).map(|key| keys::code(key));
    match (*verb, numbers.as_slice()) {
        ("tap", &[x, y, ..]) => os.tap((x, y)),
        ("swipe", &[x, y, to_x, to_y, ref millis @ ..]) => {
            let millis = millis.first().map_or(300, |millis| millis.unsigned_abs());
            os.stroke((x, y), (to_x, to_y), Duration::from_millis(millis.into()));
        }
        ("draganddrop", &[x, y, to_x, to_y, ..]) => os.drag((x, y), (to_x, to_y)),
        ("keyevent", _) if !args.is_empty() => codes().for_each(|code| os.key(code)),
        ("keycombination", _) => {
            if let [.., keys::CTRL_LEFT | keys::CTRL_RIGHT, keys::A] =
                codes().collect::<Vec<_>>()[..]
            {
                os.select_all();
            }
        }
        // Only the first word is typed, and only if the virtual keyboard has all of its keys.
        ("text", _) if !args.is_empty() => {
            if !args[0].chars().all(|c| matches!(c, ' '..='~' | '\n' | '\t')) {
                let error = "NullPointerException: Attempt to get length of null array";
                return Some(Exit::exception(verb, error));
            }
            os.type_keys(&args[0].replace("%s", " "));
        }
        ("tap" | "swipe" | "draganddrop" | "keyevent" | "text", _) => {
            let error = format!("IllegalArgumentException: Invalid arguments for command: {verb}");
            return Some(Exit::exception(verb, &error));
        }
        _ => return None,
    }
    Some(Exit::default())
}
