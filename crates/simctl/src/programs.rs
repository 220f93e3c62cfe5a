//! Finds the programs, and says how to get one that is missing.

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{Config, programs};
use mobiloop_runner::Command;

const INSTALL_XCODE: &str = "iOS needs a Mac with Xcode. Install it, then run `sudo xcode-select -s /Applications/Xcode.app`.";
const INSTALL_AXE: &str =
    "Run `brew install cameroncooke/axe/axe`, or use an Appium XCUITest session.";

pub fn xcrun(config: &Config) -> Result<Command> {
    find(config, &config.xcrun_path, INSTALL_XCODE)
}

pub fn xcodebuild(config: &Config) -> Result<Command> {
    find(config, &config.xcodebuild_path, INSTALL_XCODE)
}

pub fn axe(config: &Config) -> Result<Command> {
    find(config, &config.axe_path, INSTALL_AXE)
}

fn find(config: &Config, program: &str, remedy: &str) -> Result<Command> {
    let path = programs::find(&config.env, program).map_err(|error| error.next(remedy))?;
    Ok(Command::new(config, path))
}

/// Every Mac has `xcrun` and `xcodebuild`. Without Xcode they only say that it is missing.
pub fn missing_xcode(said: &str) -> Option<Error> {
    const SIGNS: [&str; 5] = [
        "unable to find utility",
        "requires Xcode",
        "invalid active developer path",
        "No developer tools were found",
        "agreed to the Xcode",
    ];
    let line = said.lines().find(|line| SIGNS.iter().any(|sign| line.contains(sign)))?;
    Some(Error::new(Code::EnvironmentMissing, line.trim()).next(INSTALL_XCODE))
}
