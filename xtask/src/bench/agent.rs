//! Host time for a look and for a tap, beside mobile-mcp, through the real adb server.

use std::{fs, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench, Section,
    client::Client,
    figures::{median, millis, table, target},
    peers::{Contender, PEERS},
    phones::Phones,
};
use crate::install::{ADB, NODE};

pub const SECTION: Section =
    Section { name: "agent", binaries: &["mobiloop", SERVER], tools: &[ADB, NODE, PEERS], run };

const SERVER: &str = "mobiloop-ui-mcp";
const OURS: Contender = Contender::MobiLoop(SERVER);
const LOOKS: usize = 200;
/// Odd, so that the checkbox ends up checked.
const TAPS: usize = 41;

struct Times {
    look: Duration,
    tap: Duration,
    settling: Duration,
}

fn run(bench: &Bench) -> Result<()> {
    let contenders = [Contender::MobileMcp, Contender::MobileMcpLegacy, OURS];
    let times = contenders.iter().map(|contender| measure(bench, *contender));
    let times = times.collect::<Result<Vec<_>>>()?;
    let row = |(contender, times): (&Contender, &Times)| {
        let figures = [times.look, times.tap, times.settling].map(millis);
        [&[contender.name().to_owned()], &figures[..]].concat()
    };
    let rows: Vec<_> = contenders.iter().zip(&times).map(row).collect();
    table(&["Server", "Look", "Tap, settling aside", "Settling"], &rows);

    let compare = |what: &str, time: fn(&Times) -> Duration| {
        let ratio =
            time(&times[0]).min(time(&times[1])).as_secs_f64() / time(&times[2]).as_secs_f64();
        target(
            what,
            format!("{ratio:.1}x faster than mobile-mcp's faster mode"),
            "5x",
            ratio >= 5.0,
        );
    };
    compare("A look", |times| times.look);
    compare("A tap", |times| times.tap);
    Ok(())
}

fn measure(bench: &Bench, contender: Contender) -> Result<Times> {
    let mut phones = Phones::start(bench, 1)?;
    let mut client = contender.start(&phones)?;
    let first = contender.look(&mut client, &phones)?;
    let look = |_| {
        let reply = contender.look(&mut client, &phones)?;
        ensure!(reply.text().contains("Remember me"), "{} saw {}", contender.name(), reply.text());
        Ok(reply.time)
    };
    let look = median((0..LOOKS).map(look).collect::<Result<_>>()?);

    let tap = |_| tap(bench, contender, &mut client, &phones, first.text());
    let (taps, waits) = (0..TAPS).map(tap).collect::<Result<_>>()?;
    let state = phones.order("state")?;
    let landed = state["phones"][0]["taps"].as_array().into_iter().flatten();
    let landed = landed.filter(|tap| tap["id"] == "remember").count();
    ensure!(landed == TAPS, "{landed} of {}'s {TAPS} taps landed", contender.name());
    Ok(Times { look, tap: median(taps), settling: median(waits) })
}

/// The time of one tap without its settling, and that of the settling. MobiLoop reads the screen,
/// finds the target and records the tap; mobile-mcp is given the place and does not settle.
fn tap(
    bench: &Bench,
    contender: Contender,
    client: &mut Client,
    phones: &Phones,
    look: &str,
) -> Result<(Duration, Duration)> {
    if contender != OURS {
        let (x, y) = super::peers::mobile_mcp_center(look, "remember")?;
        let place = json!({"device": phones.serials[0], "x": x, "y": y});
        return Ok((
            client.call("mobile_click_on_screen_at_coordinates", place)?.time,
            Duration::ZERO,
        ));
    }
    let reply =
        client.call("ui_tap", json!({"device": phones.serials[0], "target": "#remember"}))?;
    let settling = last_settling(bench)?;
    Ok((reply.time.saturating_sub(settling), settling))
}

fn last_settling(bench: &Bench) -> Result<Duration> {
    let mut files = fs::read_dir(bench.workspace().join(".mobiloop/ledger"))?.flatten();
    let ledger = files.find(|file| file.path().extension().is_some_and(|end| end == "jsonl"));
    let entries = fs::read_to_string(ledger.context("there is no ledger")?.path())?;
    let entry: Value = serde_json::from_str(entries.lines().last().unwrap_or_default())?;
    let millis = entry["data"]["settleMs"].as_f64().context("the ledger has no settleMs")?;
    Ok(Duration::from_secs_f64(millis / 1000.0))
}
