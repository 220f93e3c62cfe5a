//! `uiautomator dump`, `screencap` and `screenrecord`.

use std::time::Duration;

use super::{Exit, Running, operands, option};
use crate::{
    os::{Os, spend},
    shell::{Shell, Sink},
    view::{View, xml},
};

const SCREENCAP_WARNING: &str =
    "[Warning] Multiple displays were found, but no display id was specified!\n";

pub fn dump(shell: &Shell, args: &[&str]) -> Exit {
    let os = &mut *shell.phone.os();
    if os.is_slot_taken() {
        return Exit::fail(137, "Killed");
    }
    if spend(&mut os.troubles.restless_dumps) {
        return Exit::fail(0, "ERROR: could not get idle state.");
    }
    if spend(&mut os.troubles.rootless_dumps) {
        return Exit::fail(0, "ERROR: null root node returned by UiTestAutomationBridge.");
    }
    let path = operands(args, &[]).pop().unwrap_or("/sdcard/window_dump.xml");
    let xml = hierarchy(os);
    // A file that cannot be opened is not reported.
    let printed = match (path, &shell.streams.output) {
        ("/dev/tty", Sink::Wire { terminal: true, .. }) => xml,
        ("/dev/stdout" | "/proc/self/fd/1", sink)
            if !matches!(sink, Sink::Wire { terminal: false, .. }) =>
        {
            xml
        }
        _ => {
            _ = os.files.write(&shell.user, path, xml.into());
            String::new()
        }
    };
    Exit::line(format!("{printed}UI hierchary dumped to: {path}"))
}

fn hierarchy(os: &mut Os) -> String {
    let has_hints = os.api_level() >= 35;
    let extra = |view: &View, index: usize| match has_hints
        || (!view.hint.is_empty() && view.origin.is_none())
    {
        true => vec![("drawing-order", (index + 1).to_string()), ("hint", view.hint.clone())],
        false => Vec::new(),
    };
    xml::dump(&os.window(), os.rotation(), &extra)
}

pub fn screenshot(shell: &Shell, args: &[&str]) -> Option<Exit> {
    let path = operands(args, &["-d"]).pop();
    if !args.contains(&"-p") && !path?.ends_with(".png") {
        return None;
    }
    let scene = shell.phone.os().scene();
    let png = scene.png();
    let os = &mut *shell.phone.os();
    let errors =
        if os.troubles.screencap_warning { SCREENCAP_WARNING.into() } else { String::new() };
    let Some(path) = path else { return Some(Exit { errors, ..Exit::ok(png) }) };
    Some(match os.files.write(&shell.user, path, png) {
        Ok(()) => Exit { errors, ..Exit::default() },
        Err(error) => Exit::fail(1, format!("Error opening file: {path} ({error})")),
    })
}

/// Leaves an MP4 container with no frames. As on a phone, it gets its index only at the end.
pub async fn record(shell: &Shell, args: &[&str]) -> Option<Exit> {
    let path = operands(args, &["--time-limit", "--size", "--bit-rate", "--display-id"]).pop()?;
    let limit = option(args, "--time-limit").map_or(Some(180), |seconds| seconds.parse().ok())?;
    let start = b"\0\0\0\x18ftypmp42\0\0\0\0isommp42\0\0\0\x08mdat".to_vec();
    if let Err(error) = shell.phone.os().files.write(&shell.user, path, start) {
        return Some(Exit::fail(1, format!("Unable to open '{path}': {error}")));
    }
    let _index = Index { shell, path };
    let running = Running::new(shell, "screenrecord");
    _ = tokio::time::timeout(Duration::from_secs(limit), running.stop.cancelled()).await;
    Some(Exit::default())
}

/// Written on a drop, because a closed stream is a hang-up, which also stops it cleanly.
struct Index<'a> {
    shell: &'a Shell,
    path: &'a str,
}

impl Drop for Index<'_> {
    fn drop(&mut self) {
        _ = self.shell.phone.os().files.append(&self.shell.user, self.path, b"\0\0\0\x08moov");
    }
}
