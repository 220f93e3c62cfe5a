//! The verbs that are one tool call each, and so can be a script's line or be fanned out.

use std::path::PathBuf;

use clap::Parser;
use mobiloop_outcome::{Error, Result};

use super::options::{Acting, Aimed, Shared, millis};

#[derive(Clone, clap::Subcommand)]
pub enum Action {
    /// Show the screen as rows
    #[command(alias = "ui")]
    Look {
        /// Read a saved dump, or - for stdin
        #[arg(long, value_name = "FILE")]
        source: Option<PathBuf>,
        #[command(flatten)]
        shared: Shared,
    },
    /// List what matches a label or selector
    Find {
        #[command(flatten)]
        aimed: Aimed,
        /// Read a saved dump, or - for stdin
        #[arg(long, value_name = "FILE")]
        source: Option<PathBuf>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Tap something, and show what changed
    Tap {
        #[command(flatten)]
        aimed: Aimed,
        /// Press for this long
        #[arg(long, value_name = "TIME", value_parser = millis)]
        hold: Option<u64>,
        /// 2 for a double tap
        #[arg(long)]
        count: Option<u64>,
        #[command(flatten)]
        acting: Acting,
    },
    /// Replace a field's text, and read it back
    Fill {
        #[command(flatten)]
        aimed: Aimed,
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        acting: Acting,
    },
    /// Type into the focused field
    Type {
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        acting: Acting,
    },
    /// Swipe, drag, or scroll until something shows
    Swipe {
        /// The way the finger moves
        #[arg(value_parser = ["up", "down", "left", "right"], required_unless_present_any = ["to", "until"])]
        direction: Option<String>,
        /// Where it starts, or the area to scroll
        #[arg(long, value_name = "TARGET")]
        from: Option<String>,
        /// Where it ends
        #[arg(long, value_name = "TARGET", requires = "from")]
        to: Option<String>,
        /// Hold until the item lifts
        #[arg(long)]
        drag: bool,
        /// Repeat until this shows
        #[arg(long, value_name = "TARGET")]
        until: Option<String>,
        /// How long the finger moves
        #[arg(long, value_name = "TIME", value_parser = millis)]
        duration: Option<u64>,
        #[command(flatten)]
        acting: Acting,
    },
    /// Press a key: back, home, enter, hide_keyboard and others
    #[command(alias = "go")]
    Press {
        key: String,
        /// How many times
        #[arg(long)]
        count: Option<u64>,
        #[command(flatten)]
        acting: Acting,
    },
    /// Wait until something is present, absent or enabled
    Wait {
        #[command(flatten)]
        aimed: Aimed,
        #[arg(long, value_parser = ["present", "absent", "enabled"])]
        state: Option<String>,
        /// Such as 15s
        #[arg(long, value_parser = millis)]
        timeout: Option<u64>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Run a JSON list of ui steps, and answer once
    Batch {
        /// A file, or - for stdin
        steps: PathBuf,
        #[command(flatten)]
        shared: Shared,
    },
    /// Save a screenshot, with passwords and secrets painted out
    Screenshot {
        /// Copy the PNG here
        file: Option<PathBuf>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Open an app or a deep link
    Open {
        /// A package or a URL; by default the app last installed
        what: Option<String>,
        /// The app that should take the URL
        #[arg(long)]
        app: Option<String>,
        /// Stop the app first
        #[arg(long)]
        restart: bool,
        #[command(flatten)]
        acting: Acting,
    },
    /// Stop an app
    Close {
        app: Option<String>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Answer a permission prompt or dialog
    Dismiss {
        #[arg(value_parser = ["accept", "decline", "dismiss"], required_unless_present = "button")]
        choice: Option<String>,
        /// The whole label of the button
        #[arg(long, conflicts_with = "choice")]
        button: Option<String>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Show the end of the app's log, and the cause of a crash
    #[command(alias = "logcat")]
    Logs {
        app: Option<String>,
        /// Only lines with this text
        #[arg(long, value_name = "TEXT")]
        contains: Option<String>,
        /// How many lines
        #[arg(long, short = 'n')]
        lines: Option<usize>,
        #[command(flatten)]
        shared: Shared,
    },
    /// List the devices and who holds them
    Devices(Shared),
}

/// The field of an [`Action`] that holds its shared options, by reference of either kind.
macro_rules! shared_of {
    ($action:expr) => {
        match $action {
            Self::Look { shared, .. }
            | Self::Find { shared, .. }
            | Self::Wait { shared, .. }
            | Self::Batch { shared, .. }
            | Self::Screenshot { shared, .. }
            | Self::Close { shared, .. }
            | Self::Dismiss { shared, .. }
            | Self::Logs { shared, .. }
            | Self::Devices(shared)
            | Self::Tap { acting: Acting { shared, .. }, .. }
            | Self::Fill { acting: Acting { shared, .. }, .. }
            | Self::Type { acting: Acting { shared, .. }, .. }
            | Self::Swipe { acting: Acting { shared, .. }, .. }
            | Self::Press { acting: Acting { shared, .. }, .. }
            | Self::Open { acting: Acting { shared, .. }, .. } => shared,
        }
    };
}

impl Action {
    pub fn from_words(words: &[String]) -> Result<Self> {
        #[derive(Parser)]
        #[command(no_binary_name = true)]
        struct Line {
            #[command(subcommand)]
            action: Action,
        }
        Line::try_parse_from(words).map(|line| line.action).map_err(|error| {
            let message = error.to_string();
            Error::invalid(
                message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "),
            )
        })
    }

    pub fn shared(&self) -> &Shared {
        shared_of!(self)
    }

    pub fn shared_mut(&mut self) -> &mut Shared {
        shared_of!(self)
    }
}
