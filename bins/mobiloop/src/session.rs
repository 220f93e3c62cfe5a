//! Calling tools from the command line.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mobiloop_outcome::Result;
use mobiloop_policy::{Config, Env, redact};
use mobiloop_tool::{Caller, CancellationToken, Lifetime, Registry, Reply, Runtime};
use serde_json::Value;

/// A call that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

/// Every tool, in this process. End it with [`Session::close`].
#[derive(Clone)]
pub struct Session {
    pub runtime: Runtime,
    /// Cancelled by Ctrl-C or SIGTERM, which no longer end the process by themselves.
    pub interrupted: CancellationToken,
}

impl Session {
    pub fn open(lifetime: Lifetime) -> Result<Self> {
        Self::with_env(Env::of_process(), lifetime)
    }

    pub fn with_env(env: Env, lifetime: Lifetime) -> Result<Self> {
        let config = Arc::new(Config::load(env)?);
        config.warnings.iter().for_each(|warning| eprintln!("{warning}"));
        let (stop, interrupted) = (mobiloop_runner::stop_signal()?, CancellationToken::new());
        let token = interrupted.clone();
        tokio::spawn(async move {
            stop.await;
            token.cancel();
        });
        let runtime = Runtime::new(config, Registry::new(mobiloop_tools_all::tools()), lifetime);
        Ok(Self { runtime, interrupted })
    }

    /// For a verb whose tool no server lists.
    pub fn with_only(self, tool: mobiloop_tool::Tool) -> Self {
        let (config, registry) = (self.runtime.config().clone(), Registry::new(vec![tool]));
        Self { runtime: Runtime::new(config, registry, Lifetime::OneCall), ..self }
    }

    /// For a verb: typing it is the approval.
    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.with_progress(tool, arguments, self.caller(true)).await
    }

    /// Like [`call`](Self::call), leaving the terminal alone.
    pub async fn call_quietly(&self, tool: &str, arguments: Value) -> Reply {
        self.runtime.call(tool, arguments, self.caller(true)).await
    }

    /// For `mobiloop call`, which is what an agent without MCP uses, and so approves nothing.
    pub async fn call_unapproved(&self, tool: &str, arguments: Value) -> Reply {
        self.with_progress(tool, arguments, self.caller(false)).await
    }

    /// Ends whatever the calls started.
    pub async fn close(self) {
        self.runtime.shutdown().await;
    }

    fn caller(&self, is_host: bool) -> Caller {
        Caller { is_host, cancel: self.interrupted.clone(), ..Caller::default() }
    }

    async fn with_progress(&self, tool: &str, arguments: Value, caller: Caller) -> Reply {
        let mut messages = caller.progress.subscribe();
        let display = async {
            if std::io::stderr().is_terminal() {
                tokio::time::sleep(PATIENCE).await;
                let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
                let spinner = ProgressBar::new_spinner()
                    .with_style(style.expect("a valid template"))
                    .with_message(tool.to_owned());
                spinner.enable_steady_tick(Duration::from_millis(100));
                while messages.changed().await.is_ok() {
                    spinner.set_message(redact::text(&messages.borrow_and_update()).into_owned());
                }
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            reply = self.runtime.call(tool, arguments, caller) => reply,
            never = display => never,
        }
    }
}

/// Prints a reply, as one JSON line or as text with an error on stderr, and gives its exit code.
pub fn show(reply: &Reply, as_json: bool) -> ExitCode {
    match (as_json, &reply.result) {
        (true, _) => say(reply.json()),
        (false, Ok(_)) => say(reply.text()),
        (false, Err(_)) => eprintln!("{}", reply.text()),
    }
    ExitCode::from(reply.exit_code())
}

/// Prints a line. Unlike `println!`, it is quiet when the reader has gone, as with `| head`.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
