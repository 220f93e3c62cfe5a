//! Follows the screen.

use std::io::Write;
use std::time::{Duration, Instant};

use mobiloop_outcome::{Code, Result};
use mobiloop_tools_ui::Report;
use serde::Deserialize;
use serde_json::json;

use super::options::{Answer, Shared, millis};
use crate::session::Session;

const ONE_CALL: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Print nothing until this shows, then end
    #[arg(long, value_name = "TARGET")]
    until: Option<String>,
    /// End after this long
    #[arg(long, value_parser = millis)]
    timeout: Option<u64>,
    /// End after this many reports, the first screen included
    #[arg(long, short = 'n', conflicts_with = "until")]
    count: Option<usize>,
    /// Also report when rows only moved
    #[arg(long)]
    moves: bool,
    #[command(flatten)]
    shared: Shared,
}

pub async fn run(session: &Session, args: Args) -> Result<u8> {
    let shared = &args.shared;
    if args.until.is_some() {
        let arguments = shared.with(json!({"until": args.until, "timeoutMs": args.timeout}));
        return Ok(Answer::from(session.call("ui.watch", arguments).await).print(shared.json));
    }
    let started = Instant::now();
    let left = || {
        args.timeout
            .map_or(ONE_CALL, |all| Duration::from_millis(all).saturating_sub(started.elapsed()))
    };
    let mut reply = session.call_quietly("ui.look", shared.with(json!({}))).await;
    let mut printed = 0;
    loop {
        let is_news = match &reply.result {
            Ok(output) => Report::deserialize(output)
                .is_ok_and(|report| !report.is_unchanged() || args.moves && report.moved),
            Err(error) if error.code == Code::Cancelled => return Ok(0),
            Err(error) if error.code == Code::AppCrashed => true,
            Err(_) => return Ok(Answer::from(reply).print(shared.json)),
        };
        if is_news {
            printed += 1;
            let line = if shared.json {
                reply.json().to_string()
            } else {
                format!("#{printed} {}", reply.text())
            };
            // The reader may have gone, as with `| head`.
            if writeln!(std::io::stdout(), "{line}").is_err() {
                return Ok(0);
            }
        }
        if args.count.is_some_and(|count| printed >= count) || left().is_zero() {
            return Ok(0);
        }
        let patience = left().min(ONE_CALL).as_millis() as u64;
        reply =
            session.call_quietly("ui.watch", shared.with(json!({ "timeoutMs": patience }))).await;
    }
}
