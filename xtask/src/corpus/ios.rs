//! Reads captured output of Apple's tools and AXe, and compares with a plain reading of each file.

use std::{fs, path::Path, time::Instant};

use anyhow::{Context, Result, bail, ensure};
use mobiloop_outcome::Code;
use mobiloop_screen::{Screen, View};
use mobiloop_simctl::{
    Devices,
    project::{self, Listing, Target},
    test_results::{Summary, failed_tests},
};
use serde_json::{Value, json};

/// The largest trees that AXe is known to give.
const LARGE_TREE: usize = 480_000;

pub fn score(dir: &Path) -> Result<Vec<String>> {
    let (mut files, mut missed) = (Vec::new(), Vec::new());
    for tool in ["axe", "simctl", "xcodebuild", "xcresulttool"] {
        for file in fs::read_dir(dir.join(tool))? {
            files.push(file?.path());
        }
    }
    files.sort();
    for file in &files {
        if let Err(error) = check(file) {
            missed.push(format!("{}: {error:#}", file.strip_prefix(dir)?.display()));
        }
    }
    println!("ios: {} of {} files read correctly", files.len() - missed.len(), files.len());
    if let Some(tree) = files.iter().find(|file| file.to_string_lossy().contains("describe-ui")) {
        time_rows(&fs::read_to_string(tree)?)?;
    }
    Ok(missed)
}

fn check(file: &Path) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let plain: Value = serde_json::from_str(&text).unwrap_or_default();
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    match name.split('.').collect::<Vec<_>>()[..] {
        ["describe-ui", kind, _] => tree(&text, &plain, kind.starts_with("keyboard")),
        ["cli-cases", _] => has_flags(
            &text.replace("\\n", " "),
            "--udid --tap-style --down --up --delay --start-x --start-y --end-x --end-y --duration --delta --step --modifiers --key --stdin",
        ),
        ["list-all" | "list-devices", ..] => simulators(&text, &plain),
        ["recordvideo", ..] => has_flags(&text, "Recording started"),
        ["terminate-not-running", ..] => has_flags(&text, "code=3):"),
        ["list", kind, _] => same(json!(Listing::parse(&text)?.schemes), &plain[kind]["schemes"]),
        ["settings", ..] => settings(&text, &plain),
        ["bad-option-usage", _] => {
            has_flags(
                &text,
                "-project -workspace -scheme -configuration -sdk -destination -derivedDataPath -list -json -showBuildSettings -resultBundlePath -testPlan -only-testing -skip-testing",
            )?;
            failure(&text, "option")
        }
        ["bad-destination", ..] => failure(&text, "destination"),
        ["test-log", ..] => {
            let failed = mobiloop_triage::build_log(text.as_bytes())?.failed_tests;
            ensure!(failed.iter().any(|test| test.line.is_some()), "no failed test has a place");
            Ok(())
        }
        [_, "summary", _] => {
            let summary = Summary::parse(&text)?;
            same(
                json!([summary.passed_tests, summary.failed_tests]),
                &json!([plain["passedTests"], plain["failedTests"]]),
            )
        }
        [run, "tests", _] => tests(&text, &file.with_file_name(format!("{run}.summary.json"))),
        _ => bail!("nothing reads this kind of file"),
    }
}

fn same(read: Value, plain: &Value) -> Result<()> {
    ensure!(read == *plain, "read {read}, not {plain}");
    Ok(())
}

/// The words that MobiLoop sends to a tool, or looks for in its answer.
fn has_flags(text: &str, words: &str) -> Result<()> {
    for word in words.split(' ') {
        ensure!(text.split([' ', '\n', '[', ']']).any(|known| known == word), "it has no {word}");
    }
    Ok(())
}

fn failure(text: &str, word: &str) -> Result<()> {
    let cause = mobiloop_triage::failed_build_log(text.as_bytes(), Vec::new())?.likely_root_cause;
    ensure!(cause.contains(word), "the cause is {cause:?}");
    Ok(())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn tree(text: &str, plain: &Value, has_keyboard: bool) -> Result<()> {
    let screen = Screen::parse(text)?;
    same(
        json!(screen.size()),
        &json!(
            ["width", "height"]
                .map(|side| plain[0]["frame"][side].as_f64().map(|points| points as i32))
        ),
    )?;
    same(screen.keyboard.is_some().into(), &has_keyboard.into())?;
    let mut nodes = screen.nodes.iter().filter(|node| node.simple_class() != "Keyboard");
    let mut pending: Vec<_> = items(plain).collect();
    pending.reverse();
    while let Some(element) = pending.pop() {
        let node = nodes.next().context("an element is lost")?;
        same(json!(node.description), &json!(element["AXLabel"].as_str().unwrap_or_default()))?;
        same(node.selected.into(), &(element["AXValue"] == 1).into())?;
        pending.extend(items(&element["children"]).collect::<Vec<_>>().into_iter().rev());
    }
    let view = View::new(screen.clone());
    ensure!(!view.rows.is_empty() && view.interrupt.is_none(), "it has no rows, or an interrupt");
    Ok(())
}

fn simulators(text: &str, plain: &Value) -> Result<()> {
    let devices = Devices::parse(text)?;
    let all: Vec<_> = plain["devices"]
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(_, list)| items(list))
        .collect();
    same(devices.0.len().into(), &all.len().into())?;
    for device in &all {
        let usable: Vec<_> = all
            .iter()
            .filter(|other| other["name"] == device["name"] && other["isAvailable"] == true)
            .collect();
        let expected = match usable[..] {
            [] => json!(Code::DeviceUnavailable),
            [only] => only["udid"].clone(),
            _ => json!(Code::Ambiguous),
        };
        let chosen = devices.choose(&device["name"].as_str().unwrap_or_default().to_uppercase());
        same(
            chosen.map_or_else(|error| json!(error.code), |device| json!(device.udid)),
            &expected,
        )?;
    }
    Ok(())
}

fn settings(text: &str, plain: &Value) -> Result<()> {
    let apps = project::apps(&Target::parse_all(text)?, "");
    let wrapped = items(plain)
        .map(|target| &target["buildSettings"])
        .filter(|all| all["WRAPPER_EXTENSION"] == "app");
    let expected: Vec<_> = wrapped
        .map(|all| [&all["CODESIGNING_FOLDER_PATH"], &all["PRODUCT_BUNDLE_IDENTIFIER"]])
        .collect();
    same(apps.iter().map(|app| json!([app.app_path, app.bundle_id])).collect(), &json!(expected))
}

fn tests(text: &str, summary: &Path) -> Result<()> {
    let summary: Value = serde_json::from_str(&fs::read_to_string(summary)?)?;
    let failed = failed_tests(text)?;
    ensure!(
        failed.iter().all(|test| test.file.is_some() && test.line.is_some()),
        "a failure has no place"
    );
    let expected = items(&summary["testFailures"]).map(|failure| {
        let name = ["targetName", "testIdentifierString"]
            .map(|part| failure[part].as_str().unwrap_or_default());
        json!([name.join("/"), failure["failureText"]])
    });
    same(failed.iter().map(|test| json!([test.name, test.message])).collect(), &expected.collect())
}

/// Repeats a real tree's content until it is large, and then ten times that.
fn time_rows(text: &str) -> Result<()> {
    for size in [LARGE_TREE, LARGE_TREE * 10] {
        let mut tree: Value = serde_json::from_str(text)?;
        let content: Vec<_> = items(&tree[0]["children"]).cloned().collect();
        tree[0]["children"] =
            (0..size.div_ceil(text.len())).flat_map(|_| content.clone()).collect();
        let large = format!("{tree:#}");
        let mut times = Vec::new();
        for _ in 0..21 {
            let started = Instant::now();
            std::hint::black_box(View::new(Screen::parse(&large)?));
            times.push(started.elapsed());
        }
        times.sort();
        let build = if cfg!(debug_assertions) { ", unoptimized" } else { "" };
        println!(
            "ios: a {} KB tree becomes rows in {:.2?} (median{build})",
            large.len() / 1000,
            times[10]
        );
    }
    Ok(())
}
