//! Who else holds the device's one UiAutomation. Android does not say, but its processes show.

use mobiloop_adb::{Command, Device};
use mobiloop_outcome::Result;

/// A part of a command line, and the tool that it gives away.
const TOOLS: [(&str, &str); 7] = [
    ("io.appium.uiautomator2.server", "Appium"),
    ("dev.mobile.maestro", "Maestro"),
    ("mobilecli", "mobile-mcp"),
    ("mobileax", "mobileAX"),
    ("agentdevice", "agent-device"),
    ("uiautomator", "uiautomator"),
    ("com.android.commands.monkey", "Monkey"),
];

pub(crate) async fn name(adb: &Device) -> Result<String> {
    let processes = adb.shell(&Command::new("ps -A -o ARGS")).await?.stdout;
    Ok(among(&processes).unwrap_or_else(|| "Another tool".to_owned()))
}

fn among(processes: &str) -> Option<String> {
    let known = TOOLS.iter().find(|(part, _)| processes.contains(part));
    known.map(|(part, tool)| format!("{tool} ({part})")).or_else(|| {
        let test = processes.lines().find(|line| line.contains(" instrument "))?;
        let (package, _runner) = test.split_whitespace().last()?.split_once('/')?;
        Some(format!("An instrumented test ({package})"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_named_before_the_instrumentation_that_it_runs_in() {
        let am = "ARGS\napp_process /system/bin com.android.commands.am.Am instrument -w";
        let named = |rest: &str| among(&format!("{am} {rest}\nps -A -o ARGS\n"));
        assert_eq!(
            named("dev.mobile.maestro.test/a.Runner").unwrap(),
            "Maestro (dev.mobile.maestro)"
        );
        assert_eq!(
            named("com.shop.test/a.Runner").unwrap(),
            "An instrumented test (com.shop.test)"
        );
        assert_eq!(among("ARGS\nzygote64\ncom.android.systemui\n"), None);
    }
}
