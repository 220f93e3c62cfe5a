//! What the screen loop costs an agent: calls, bytes, several phones, and very large trees.

use std::{fs, time::Duration};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench, Section,
    client::Client,
    figures::{median, millis, table, target, time},
    peers::{Contender, PEERS},
    phones::Phones,
};
use crate::install::{ADB, NODE};

pub const SECTION: Section = Section {
    name: "ui",
    binaries: &["mobiloop", "mobiloop-mcp", SERVER],
    tools: &[ADB, NODE, PEERS],
    run,
};

const SERVER: &str = "mobiloop-ui-mcp";
const PHONES: usize = 8;

fn run(bench: &Bench) -> Result<()> {
    logins(bench)?;
    side_by_side(bench)?;
    large_trees(bench)
}

fn logins(bench: &Bench) -> Result<()> {
    let (mut rows, mut login_bytes) = (Vec::new(), 0);
    for contender in Contender::PEERS.into_iter().chain([Contender::MobiLoop(SERVER)]) {
        let mut phones = Phones::start(bench, 1)?;
        let mut client = contender.start(&phones)?;
        let replies = contender.sign_in(&mut client, &mut phones)?;
        login_bytes = replies.iter().map(|reply| reply.bytes).sum();
        let listing = match contender {
            Contender::MobiLoop(binary) => listed(bench, binary, None)?,
            _ => client.request("tools/list", json!({}))?.bytes,
        };
        let figures = [replies.len(), login_bytes, listing].map(|figure| figure.to_string());
        rows.push([&[contender.name().to_owned()], &figures[..]].concat());
    }
    table(&["Server", "Login, calls", "Login, reply bytes", "tools/list, bytes"], &rows);
    let at_most = |what, bytes: usize, most| {
        target(what, format!("{bytes} bytes"), &format!("at most {most}"), bytes <= most)
    };
    at_most("Login replies", login_bytes, 1_000);
    at_most("The ui server's tools/list", listed(bench, SERVER, None)?, 8_000);
    at_most("The agent preset's tools/list", listed(bench, "mobiloop-mcp", Some("agent"))?, 13_000);
    Ok(())
}

/// With nothing granted, so that every action lists its `approval` argument.
fn listed(bench: &Bench, binary: &str, tools: Option<&str>) -> Result<usize> {
    let mut server = bench.command(bench.binary(binary));
    server.envs(tools.map(|tools| ("MOBILOOP_TOOLS", tools)));
    Ok(Client::start(&mut server)?.request("tools/list", json!({}))?.bytes)
}

fn side_by_side(bench: &Bench) -> Result<()> {
    let mut phones = Phones::start(bench, PHONES)?;
    let mut client = Client::start(&mut phones.server(SERVER))?;
    let steps = json!([
        {"action": "fill", "target": "#email", "text": "ada@example.com"},
        {"action": "fill", "target": "#password", "text": "correct horse"},
        {"action": "tap", "target": "Sign in", "waitFor": "Home"},
    ]);
    let batches: Vec<Value> =
        phones.serials.iter().map(|serial| json!({"device": serial, "steps": steps})).collect();
    phones.order("latency 50")?;
    let mut sign_in = |count: usize| -> Result<Duration> {
        phones.order("launch")?;
        client.call_together("ui_batch", &batches[..count])
    };
    // The first call to a phone also connects to it.
    sign_in(PHONES)?;
    let mut median_of =
        |count| (0..5).map(|_| sign_in(count)).collect::<Result<Vec<_>>>().map(median);
    let (one, all) = (median_of(1)?, median_of(PHONES)?);
    let ratio = all.as_secs_f64() / one.as_secs_f64();
    let measured = format!("{ratio:.2}x one ({} and {})", millis(all), millis(one));
    target("Eight logins at once, with 50 ms of latency", measured, "under 1.3x", ratio < 1.3);
    Ok(())
}

fn large_trees(bench: &Bench) -> Result<()> {
    let mut client = Client::start(&mut bench.command(bench.binary(SERVER)))?;
    let mut measure = |nodes: usize| -> Result<(Duration, usize)> {
        fs::write(bench.workspace().join("large.xml"), list_of(nodes))?;
        let mut bytes = 0;
        let taken = time(5, || {
            let reply = client.call("ui_look", json!({"sourcePath": "large.xml"}))?;
            ensure!(reply.text().contains("more rows"), "the reply was not cut");
            bytes = reply.bytes;
            Ok(())
        })?;
        Ok((taken, bytes))
    };
    let ((small, bytes), (large, _)) = (measure(10_000)?, measure(100_000)?);
    let ratio = large.as_secs_f64() / small.as_secs_f64();
    println!("- A look at 10,000 nodes: {}, {bytes} reply bytes", millis(small));
    target(
        "Ten times the nodes",
        format!("{ratio:.1}x the time"),
        "linear, under 15x",
        ratio < 15.0,
    );
    Ok(())
}

/// Items of four nodes: a row, a name, a status and a button.
fn list_of(nodes: usize) -> String {
    let item = |number: usize| {
        let node = |class: &str, rest: &str| {
            format!(
                "<node class=\"android.widget.{class}\" bounds=\"[0,{number}][1080,{}]\" {rest}>",
                number + 1
            )
        };
        let parts = [
            ("TextView", format!("Person {number}")),
            ("TextView", "Online".into()),
            ("Button", "Delete".into()),
        ];
        let parts = parts.map(|(class, text)| node(class, &format!("text=\"{text}\"/")));
        format!("{}{}</node>", node("LinearLayout", ""), parts.concat())
    };
    let items: String = (0..nodes / 4).map(item).collect();
    format!(
        "<hierarchy><node class=\"android.widget.ListView\" scrollable=\"true\" bounds=\"[0,0][1080,{nodes}]\">{items}</node></hierarchy>"
    )
}
