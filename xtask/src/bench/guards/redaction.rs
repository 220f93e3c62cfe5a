use std::fs;

use anyhow::Result;
use serde_json::json;

use crate::bench::{
    Bench,
    client::Client,
    figures::{millis, table, target, time},
};

const LOG_LINE: &str = "01-02 13:05:07.123  4242  4260 D OkHttp  : <-- 200 https://api.example.com/v1/items?page=2 (41ms)\n";
/// Each starts a rule again and again and never completes it.
const REPEATS: [&str; 8] =
    ["a-", "eyJa-", "sk-a-", "a@", "+1 ", "://a", "token=${", "-----BEGIN PRIVATE KEY-----"];

/// Reading one line of a file masks all of it, and keeps the reply's size out of the figure.
pub fn run(bench: &Bench) -> Result<()> {
    let mut server = Client::start(&mut bench.command(bench.binary("mobiloop-mcp")))?;
    let (mut rows, mut worst) = (Vec::new(), 0.0_f64);
    for unit in [LOG_LINE].into_iter().chain(REPEATS) {
        let mut read = |bytes: usize| {
            fs::write(
                bench.workspace().join("repeats.log"),
                format!("first\n{}", unit.repeat(bytes / unit.len())),
            )?;
            time(5, || {
                server
                    .call("code.read_file", json!({"path": "repeats.log", "endLine": 1}))
                    .map(drop)
            })
        };
        let (small, large) = (read(1_000_000)?, read(10_000_000)?);
        worst = worst.max(large.div_duration_f64(small));
        let name = if unit == LOG_LINE { "a logcat line".to_owned() } else { format!("`{unit}`") };
        rows.push(vec![name, millis(small), millis(large)]);
    }
    table(&["Redaction of repeats of", "1 MB", "10 MB"], &rows);
    target(
        "Time for ten times the text, at worst",
        format!("{worst:.1}x"),
        "linear, under 15x",
        worst < 15.0,
    );
    Ok(())
}
