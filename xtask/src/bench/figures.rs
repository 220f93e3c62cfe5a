//! Medians, memory and tables.

use std::{
    collections::BTreeSet,
    fs,
    time::{Duration, Instant},
};

use anyhow::Result;

pub fn median<T: Ord>(mut samples: Vec<T>) -> T {
    samples.sort();
    samples.swap_remove(samples.len() / 2)
}

/// The median time of `runs` runs, after one that warms the caches.
pub fn time(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    work()?;
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    Ok(median((0..runs).map(timed).collect::<Result<_>>()?))
}

pub fn millis(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

/// A field of a process's status, such as `VmRSS` or `VmHWM`, in MiB.
pub fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

/// The processes of this run, which are all that its namespace shows.
pub fn processes() -> BTreeSet<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Prints a Markdown table.
pub fn table(header: &[&str], rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .fold(header[column].chars().count(), usize::max)
    };
    let line = |cell: &dyn Fn(usize) -> String| {
        let cells: Vec<_> =
            (0..header.len()).map(|at| format!("{:1$}", cell(at), width(at))).collect();
        println!("| {} |", cells.join(" | "));
    };
    line(&|column| header[column].to_owned());
    line(&|column| "-".repeat(width(column)));
    rows.iter().for_each(|row| line(&|column| row[column].clone()));
    println!();
}

/// Prints a measured figure beside its target.
pub fn target(what: &str, measured: String, wanted: &str, met: bool) {
    println!("- {what}: {measured} (target {wanted}: {})", if met { "met" } else { "MISSED" });
}
