use std::{fmt::Write, fs};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{RUNS, call, stdout};
use crate::bench::{
    Bench,
    figures::{millis, table, target, time},
};

const FILES: usize = 10_000;
const WORDS: [&str; 12] = [
    "login",
    "Screen",
    "state",
    "View",
    "model",
    "user",
    "Repository",
    "load",
    "Item",
    "list",
    "Theme",
    "route",
];

pub fn run(bench: &Bench) -> Result<()> {
    write_project(bench)?;
    let (mut rows, mut worst) = (Vec::new(), 0.0_f64);
    for query in ["notInAnyFile", "checkoutTotal", r"fun \w+Total\("] {
        let arguments = json!({"query": query, "path": "project", "maxResults": 500});
        let ripgrep = || {
            stdout(bench.command("rg").args(["--column", "--no-heading", "--", query, "project"]))
        };
        let mut expected: Vec<_> = ripgrep()?.lines().map(str::to_owned).collect();
        let mut found: Vec<String> =
            serde_json::from_value(call(bench, "code.search_code", &arguments)?["results"].take())?;
        expected.sort();
        found.sort();
        ensure!(
            found == expected,
            "{query}: {} hits, but ripgrep has {}",
            found.len(),
            expected.len()
        );

        let peer = time(RUNS, || ripgrep().map(drop))?;
        let own = time(RUNS, || call(bench, "code.search_code", &arguments).map(drop))?;
        worst = worst.max(own.div_duration_f64(peer));
        rows.push(vec![format!("`{query}`"), found.len().to_string(), millis(peer), millis(own)]);
    }
    table(
        &[&format!("Search, {FILES} files"), "Hits (= ripgrep)", "ripgrep", "mobiloop call"],
        &rows,
    );
    target("Slowest case against ripgrep", format!("{worst:.2}x its time"), "1.5x", worst <= 1.5);
    println!();
    Ok(())
}

fn write_project(bench: &Bench) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for file in 0..FILES {
        let mut code = String::new();
        for _ in 0..random.usize(20..200) {
            let [a, b, c, d] = [(); 4].map(|()| WORDS[random.usize(..WORDS.len())]);
            writeln!(code, "    fun {a}{b}({c}: {d}) = {c}.{a}({})", random.u16(..))?;
        }
        if file % 200 == 0 {
            code.push_str("    fun checkoutTotal() = 0\n");
        }
        let path = bench.workspace().join(format!(
            "project/feature{}/src/main/kotlin/com/example/part{}/File{file}.kt",
            file / 200,
            file / 10
        ));
        fs::create_dir_all(path.parent().context("no folder")?)?;
        fs::write(path, code)?;
    }
    Ok(())
}
