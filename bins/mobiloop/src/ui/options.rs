//! Options that several verbs share, and the answer that each prints.

use mobiloop_outcome::{Error, Result};
use mobiloop_screen::Target;
use mobiloop_tool::Reply;
use serde_json::{Value, json};

use crate::session::say;

#[derive(Clone, Default, clap::Args)]
pub struct Shared {
    /// The device's serial; by default the one from `use`, or the only one
    #[arg(short = 's', long, alias = "serial")]
    pub device: Option<String>,
    /// Go through this Appium session
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// The token of a lease on the device
    #[arg(long, value_name = "TOKEN", env = "MOBILOOP_LEASE", hide_env_values = true)]
    pub lease: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
}

impl Shared {
    /// A tool's arguments with the device added.
    pub fn with(&self, mut arguments: Value) -> Value {
        for (name, value) in
            [("device", &self.device), ("sessionId", &self.session), ("lease", &self.lease)]
        {
            arguments[name] = json!(value);
        }
        arguments
    }

    /// Takes from `outer` what this leaves open.
    pub fn inherit(&mut self, outer: &Self) {
        if self.device.is_none() && self.session.is_none() {
            (self.device, self.session) = (outer.device.clone(), outer.session.clone());
        }
        self.lease = self.lease.take().or(outer.lease.clone());
        self.json |= outer.json;
    }
}

#[derive(Clone, clap::Args)]
pub struct Acting {
    /// The expected result: a label or selector, with ! before it for its absence
    #[arg(long, value_name = "TARGET")]
    wait_for: Option<String>,
    /// How long to wait for the target and for the result, such as 5s or 500ms
    #[arg(long, value_parser = millis)]
    timeout: Option<u64>,
    #[command(flatten)]
    pub shared: Shared,
}

impl Acting {
    pub fn with(&self, mut arguments: Value) -> Value {
        (arguments["waitFor"], arguments["timeoutMs"]) =
            (json!(self.wait_for), json!(self.timeout));
        arguments
    }
}

#[derive(Clone, clap::Args)]
pub struct Aimed {
    /// A label, a selector, or x,y
    target: String,
    /// Take the Nth match, from 1
    #[arg(long, value_name = "N")]
    nth: Option<std::num::NonZeroUsize>,
    /// Only what is visible, as actions always require
    #[arg(long)]
    visible: bool,
    /// Only what is, or lies in, something clickable
    #[arg(long)]
    clickable: bool,
    /// Only what is enabled
    #[arg(long)]
    enabled: bool,
    /// Fail if several match, as actions always do
    #[arg(long)]
    pub unique: bool,
}

impl Aimed {
    /// The target with its filters. An action needs no `:visible`, and keeps a label's own rules without it.
    pub fn text(&self, is_action: bool) -> Result<String> {
        let filters = [
            (self.visible && !is_action, ":visible"),
            (self.clickable, ":is(:clickable, :in(:clickable))"),
            (self.enabled, ":enabled"),
        ];
        let filters: String =
            filters.into_iter().filter_map(|(is_on, part)| is_on.then_some(part)).collect();
        let mut text = self.target.clone();
        if !filters.is_empty() {
            let selector = Target::parse(&text)?.as_selector();
            text = selector.ok_or_else(|| Error::invalid("Filters need a label or a selector"))?
                + &filters;
        }
        Ok(text + &self.nth.map(|nth| format!(":nth({nth})")).unwrap_or_default())
    }
}

pub fn millis(text: &str) -> Result<u64, String> {
    let units = [("ms", 1.0), ("s", 1e3), ("m", 6e4), ("", 1.0)];
    let in_unit =
        |(unit, scale): (&str, f64)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale);
    let millis =
        units.into_iter().find_map(in_unit).filter(|millis| millis.is_finite() && *millis >= 0.0);
    millis
        .map(|millis| millis as u64)
        .ok_or_else(|| "expected a time such as 5s or 500ms".to_owned())
}

/// How a verb ended, in both forms.
pub struct Answer {
    pub text: String,
    pub json: Value,
    pub exit_code: u8,
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { text: reply.text(), json: reply.json(), exit_code: reply.exit_code() }
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self {
            text: error.to_string(),
            exit_code: error.code.exit_code(),
            json: json!({ "error": error }),
        }
    }
}

impl Answer {
    pub fn print(&self, as_json: bool) -> u8 {
        match (as_json, self.exit_code) {
            (true, _) => say(&self.json),
            (false, 0) => say(&self.text),
            (false, _) => eprintln!("{}", self.text),
        }
        self.exit_code
    }
}
