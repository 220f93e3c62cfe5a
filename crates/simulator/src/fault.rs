//! Things that go wrong with a phone, on request.

use std::{str::FromStr, time::Duration};

use mobiloop_outcome::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The app in front dies. As on Android, only a repeated crash brings up a dialog.
    Crash,
    /// The app in front dies, and the "keeps stopping" dialog shows.
    CrashDialog,
    Anr,
    /// The app in front asks for the camera.
    PermissionPrompt,
    /// From now on the app reacts this much later to a touch.
    Slow(Duration),
    /// The content slides for this long.
    Moving(Duration),
    /// The next reads of the screen fail with "could not get idle state".
    DumpFails(u32),
    /// The next reads of the screen fail with "null root node".
    NullRoot(u32),
    /// The next touches, keys or texts are accepted and have no effect.
    LoseInput(u32),
    /// From now on `screencap` prints a warning before the image.
    ScreencapWarning,
    /// The next install fails with this `CODE: text`.
    InstallFails(String),
    /// Every list of the app in front is put in another order, by this seed.
    Shuffle(u64),
    /// The device's clock is this far behind the host's.
    ClockBehind(Duration),
    /// From now on each request takes this much longer.
    Latency(Duration),
    /// The on-device agent dies at once.
    KillAgent,
    /// From now on the agent fails to start, with this exception.
    AgentFails(String),
    /// This process holds the automation slot from now on; none does for an empty name.
    SlotTaken(String),
    Unplug,
    Offline,
    Unauthorized,
    Plug,
    /// The phone is away for this long and comes back at the launcher.
    Reboot(Duration),
    /// The phone is unplugged when it next gets a command that contains the text.
    GoneOn(String),
    /// The fault strikes just before the next command that contains the text.
    On(String, Box<Fault>),
}

/// Reads `crash`, `slow 300`, `on input crash` and so on. Times are in milliseconds.
impl FromStr for Fault {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let (name, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let rest = rest.trim();
        let number = || {
            let expected =
                |_| Error::invalid(format!("`{name}` needs a whole number, not `{rest}`"));
            rest.parse::<u32>().map_err(expected)
        };
        let time = || number().map(|millis| Duration::from_millis(millis.into()));
        Ok(match (name, rest.is_empty()) {
            ("crash", true) => Self::Crash,
            ("crash-dialog", true) => Self::CrashDialog,
            ("anr", true) => Self::Anr,
            ("permission", true) => Self::PermissionPrompt,
            ("screencap-warning", true) => Self::ScreencapWarning,
            ("kill-agent", true) => Self::KillAgent,
            ("agent-fails", false) => Self::AgentFails(rest.into()),
            ("slot-taken", _) => Self::SlotTaken(rest.into()),
            ("unplug", true) => Self::Unplug,
            ("offline", true) => Self::Offline,
            ("unauthorized", true) => Self::Unauthorized,
            ("plug", true) => Self::Plug,
            ("slow", _) => Self::Slow(time()?),
            ("moving", _) => Self::Moving(time()?),
            ("clock-behind", _) => Self::ClockBehind(time()?),
            ("latency", _) => Self::Latency(time()?),
            ("reboot", _) => Self::Reboot(time()?),
            ("dump-fails", _) => Self::DumpFails(number()?),
            ("null-root", _) => Self::NullRoot(number()?),
            ("lose-input", _) => Self::LoseInput(number()?),
            ("shuffle", _) => Self::Shuffle(number()?.into()),
            ("install-fails", false) => Self::InstallFails(rest.into()),
            ("gone-on", false) => Self::GoneOn(rest.into()),
            ("on", false) => match rest.split_once(' ') {
                Some((word, fault)) if !fault.trim().starts_with("on ") => {
                    Self::On(word.into(), Box::new(fault.parse()?))
                }
                _ => return Err(Error::invalid("`on` needs a word and then one fault")),
            },
            _ => {
                return Err(Error::invalid(format!("Unknown command `{}`", line.trim())).next(
                    "Use crash, crash-dialog, anr, permission, screencap-warning, unplug, offline, \
                     unauthorized or plug; slow, moving, clock-behind, latency or reboot MS; \
                     dump-fails, null-root, lose-input or shuffle N; kill-agent; install-fails, \
                     agent-fails, slot-taken or gone-on TEXT; or on WORD FAULT",
                ));
            }
        })
    }
}
