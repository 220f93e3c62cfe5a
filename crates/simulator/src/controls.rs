//! A phone's screen and input with no protocol in between, for stand-ins of other platforms' tools.

use std::time::Duration;

use jiff::Timestamp;
use mobiloop_outcome::{Error, Result};
use serde_json::{Value, json};

use crate::{
    Phone,
    os::{InstallFlags, keys, spend},
    view::{Rect, View},
};

/// Places are in pixels.
pub enum Input {
    Stroke {
        from: (i32, i32),
        to: (i32, i32),
        time: Duration,
    },
    Drag {
        from: (i32, i32),
        to: (i32, i32),
    },
    /// By its Android name, such as `ENTER`.
    Key(&'static str),
    Text(String),
    SelectAll,
    HideKeyboard,
}

pub struct LogLine {
    pub time: Timestamp,
    pub pid: u32,
    pub tag: String,
    pub text: String,
}

impl Phone {
    pub fn send(&self, input: Input) {
        let mut os = self.os();
        match input {
            Input::Stroke { from, to, time } => os.stroke(from, to, time),
            Input::Drag { from, to } => os.drag(from, to),
            Input::Key(name) => os.key(keys::code(name)),
            Input::Text(text) if !spend(&mut os.troubles.lost_inputs) => os.insert(&text),
            Input::Text(_) => {}
            Input::SelectAll => os.select_all(),
            Input::HideKeyboard => os.keyboard_shown = false,
        }
    }

    /// The window in front with its `package`, and the `keyboard`'s edges. `None` when a fault
    /// makes this read fail.
    pub fn views(&self) -> Option<Value> {
        let mut os = self.os();
        if spend(&mut os.troubles.rootless_dumps) {
            return None;
        }
        let (window, keyboard) = (os.window(), os.keyboard().map(edges));
        Some(json!({"package": window.package, "root": tree(&window.root), "keyboard": keyboard}))
    }

    pub fn screenshot(&self) -> Vec<u8> {
        let scene = self.os().scene();
        scene.png()
    }

    /// Installs an APK's bytes, and does not open it.
    pub fn install_bytes(&self, apk: Vec<u8>) -> Result<String> {
        let flags = InstallFlags { allow_test: true, allow_downgrade: true, grant_all: false };
        self.os().install(vec![apk], flags).map_err(Error::invalid)
    }

    pub fn stop(&self, package: &str) {
        self.os().force_stop(package, "from pid 1");
    }

    /// The process id and package of each running app.
    pub fn running(&self) -> Vec<(u32, String)> {
        self.os()
            .processes
            .iter()
            .map(|(package, process)| (process.pid, package.clone()))
            .collect()
    }

    pub fn log_lines(&self) -> Vec<LogLine> {
        let os = self.os();
        let lines = os.log.entries.iter();
        lines
            .map(|line| LogLine {
                time: line.time,
                pid: line.pid,
                tag: line.tag.clone(),
                text: line.text.clone(),
            })
            .collect()
    }
}

fn tree(view: &View) -> Value {
    json!({
        "class": view.class, "id": view.short_id(), "text": view.text, "description": view.description,
        "bounds": edges(view.bounds), "enabled": view.enabled, "checked": view.checked, "password": view.password,
        "clickable": view.clickable || view.long_clickable, "scrollable": view.scrollable,
        "children": view.children.iter().map(tree).collect::<Vec<_>>(),
    })
}

fn edges(area: Rect) -> [i32; 4] {
    [area.left, area.top, area.right, area.bottom]
}
