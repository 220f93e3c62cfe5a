//! Ten steps replayed in one call, beside mobile-mcp's batch of the same ten.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench, Section,
    client::Client,
    figures::{median, millis, table, target},
    peers::{Contender, PEERS, mobile_mcp_click},
    phones::Phones,
};
use crate::install::{ADB, NODE};

pub const SECTION: Section =
    Section { name: "replay", binaries: &["mobiloop", SERVER], tools: &[ADB, NODE, PEERS], run };

const SERVER: &str = "mobiloop-flow-mcp";
const ROUNDS: usize = 9;

#[derive(Clone, Copy)]
enum Step {
    Tap(&'static str),
    Type(&'static str),
    Back,
}

/// They end on the list of orders, which only a good sign-in leads to.
const STEPS: [Step; 10] = [
    Step::Tap("email"),
    Step::Type("ada@example.com"),
    Step::Tap("password"),
    Step::Type("correct horse"),
    Step::Tap("sign_in"),
    Step::Tap("notifications"),
    Step::Tap("orders"),
    Step::Back,
    Step::Tap("notifications"),
    Step::Tap("orders"),
];

fn run(bench: &Bench) -> Result<()> {
    let (ours, settling) = replay(bench)?;
    let mut rows = vec![vec![SERVER.to_owned(), millis(ours), millis(settling)]];
    let mut fastest = Duration::MAX;
    for peer in [Contender::MobileMcp, Contender::MobileMcpLegacy] {
        let theirs = batch(bench, peer)?;
        fastest = fastest.min(theirs);
        rows.push(vec![peer.name().to_owned(), millis(theirs), "none".to_owned()]);
    }
    table(&["Server", "Ten steps, settling aside", "Settling"], &rows);
    let ratio = ours.as_secs_f64() / fastest.as_secs_f64();
    target(
        "A replay beside the faster batch",
        format!("{ratio:.2}x its time"),
        "under 0.5x",
        ratio < 0.5,
    );
    Ok(())
}

/// The median of the time spent working, and of that spent waiting for the screen.
fn replay(bench: &Bench) -> Result<(Duration, Duration)> {
    let mut phones = Phones::start(bench, 1)?;
    let mut client = Client::start(phones.server(SERVER).env("MOBILOOP_GRANT", "flow.*"))?;
    let mut steps = STEPS.map(|step| match step {
        Step::Tap(id) => json!({"action": "tap", "target": format!("#{id}")}),
        Step::Type(text) => json!({"action": "type", "text": text}),
        Step::Back => json!({"action": "press", "key": "back"}),
    });
    steps[9]["waitFor"] = "Order 1".into();
    let mut round = || -> Result<(Duration, Duration)> {
        phones.order("launch")?;
        let reply = client.call("flow_run_script", json!({ "steps": steps }))?;
        let output: Value = serde_json::from_str(reply.text())?;
        ensure!(output["verified"] == true, "the replay did not pass: {output}");
        require_orders(&mut phones)?;
        let settling = Duration::from_millis(output["settleMs"].as_u64().context("no settleMs")?);
        Ok((reply.time.saturating_sub(settling), settling))
    };
    round()?;
    let (working, settling) = (0..ROUNDS).map(|_| round()).collect::<Result<(Vec<_>, Vec<_>)>>()?;
    Ok((median(working), median(settling)))
}

fn batch(bench: &Bench, peer: Contender) -> Result<Duration> {
    let mut phones = Phones::start(bench, 1)?;
    let (mut client, device) = (peer.start(&phones)?, phones.serials[0].clone());
    // It clicks by coordinates, which a first pass, not timed, finds.
    let mut steps = Vec::new();
    for step in STEPS {
        let step = match step {
            Step::Tap(id) => mobile_mcp_click(peer.look(&mut client, &phones)?.text(), id)?,
            Step::Type(text) => {
                json!({"name": "mobile_type_keys", "arguments": {"text": text, "submit": false}})
            }
            Step::Back => json!({"name": "mobile_press_button", "arguments": {"button": "BACK"}}),
        };
        client.call("mobile_batch_commands", json!({"device": device, "steps": [step]}))?;
        steps.push(step);
    }
    let round = |_| {
        phones.order("launch")?;
        let reply = client.call(
            "mobile_batch_commands",
            json!({"device": device, "steps": steps, "listElementsAtEnd": true}),
        )?;
        require_orders(&mut phones).map(|()| reply.time)
    };
    Ok(median((0..ROUNDS).map(round).collect::<Result<_>>()?))
}

fn require_orders(phones: &mut Phones) -> Result<()> {
    let state = phones.order("state")?;
    ensure!(
        state["phones"][0]["screen"] == "OrdersActivity",
        "the steps did not reach the orders: {state}"
    );
    Ok(())
}
