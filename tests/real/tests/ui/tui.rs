//! `mobiloop tui` under tmux.

use std::process::Command;

use mobiloop_real_tests::{Rig, binary, eventually, output};
use mobiloop_simulator::sample;

/// A tmux server of this test's own.
struct Terminal(Rig);

impl Terminal {
    fn tmux(&self, arguments: &[&str]) -> Command {
        let mut command = self.0.command("tmux");
        command
            .env("LANG", "C.UTF-8")
            .env("SHELL", "/bin/sh")
            .arg("-S")
            .arg(self.0.path("tmux"))
            .args(arguments);
        command
    }

    fn press(&self, keys: &[&str]) {
        output(&mut self.tmux(&[&["send-keys"], keys].concat()));
    }

    fn text(&self) -> String {
        output(&mut self.tmux(&["capture-pane", "-p"]))
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        eventually(text, || self.text().contains(text));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.text());
        }
        let _ = self.tmux(&["kill-server"]).output();
    }
}

#[test]
fn it_signs_in_scrolls_goes_back_follows_the_phone_and_restores_the_terminal() {
    let terminal = Terminal(Rig::simulated());
    let shell =
        format!("'{}' tui; echo \"ended with $?\"; read line", binary("mobiloop").display());
    output(&mut terminal.tmux(&[
        "-f",
        "/dev/null",
        "new-session",
        "-d",
        "-x",
        "100",
        "-y",
        "50",
        &shell,
    ]));
    terminal.shows("> \"Sample\"");
    terminal.0.phone().set("error", ["Offline"]);
    terminal.shows("\"Offline\"");

    terminal.press(&["j", "Enter", sample::EMAIL, "Enter"]);
    terminal.shows("fill '#email' ");
    terminal.press(&["Down", "Enter", sample::PASSWORD]);
    terminal.shows("Text: •••••••••••••");
    terminal.press(&["Enter"]);
    terminal.shows("<password>");
    terminal.press(&["j", "j", "j", "Enter"]);
    terminal.shows("Welcome, Ada");
    terminal.press(&["j", "j", "Enter"]);
    terminal.shows("\"Order 1\"");
    terminal.press(&["NPage"]);
    terminal.shows("swipe up");
    assert!(!terminal.text().contains("\"Order 1\""));
    terminal.press(&["Escape"]);
    terminal.shows("Welcome, Ada");

    terminal.press(&["q"]);
    terminal.shows("ended with 0");
    assert!(!terminal.text().contains("Welcome"));
}
