//! `logcat`.

use std::time::Duration;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::{Exit, Running};
use crate::{
    os::log::{Entry, Log},
    shell::Shell,
};

const PRIORITIES: &str = "VDIWEFS";
const BUFFERS: [&str; 6] = ["main", "system", "crash", "kernel", "events", "radio"];
const FORMATS: [&str; 7] = ["threadtime", "brief", "time", "tag", "process", "raw", "long"];
const MODIFIERS: [&str; 7] = ["epoch", "year", "usec", "UTC", "zone", "printable", "color"];
const POLL: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Query<'a> {
    dump: bool,
    clear: bool,
    resize: bool,
    since: Option<Timestamp>,
    tail: Option<usize>,
    pid: Option<u32>,
    buffers: Vec<&'a str>,
    styles: Vec<&'a str>,
    /// Tags, or `*`, with their least priority.
    filters: Vec<(&'a str, usize)>,
    begun: Vec<&'static str>,
    printed: u64,
}

pub async fn run(shell: &Shell, args: &[&str]) -> Option<Exit> {
    let now = shell.phone.os().log.now();
    let mut query = match Query::parse(args, now) {
        Ok(query) => query,
        Err(error) => return Some(Exit::fail(1, format!("logcat: {error}"))),
    };
    if query.clear {
        shell.phone.os().log.entries.retain(|entry| !query.buffers.contains(&entry.buffer));
    }
    if query.clear || query.resize {
        return Some(Exit::default());
    }
    let running = Running::new(shell, "logcat");
    loop {
        let text = query.print(&shell.phone.os().log);
        shell.streams.output.write(text).await;
        if query.dump || tokio::time::timeout(POLL, running.stop.cancelled()).await.is_ok() {
            return Some(Exit::default());
        }
    }
}

impl<'a> Query<'a> {
    fn parse(args: &[&'a str], now: Timestamp) -> Result<Self, String> {
        let (mut query, mut args) = (Self::default(), args.iter().copied());
        while let Some(arg) = args.next() {
            let (flag, attached) = arg.split_once('=').map_or((arg, None), |(f, v)| (f, Some(v)));
            let mut value = || {
                attached
                    .or_else(|| args.next())
                    .ok_or(format!("Option '{flag}' needs an argument."))
            };
            match flag {
                "-d" => query.dump = true,
                "-c" | "--clear" => query.clear = true,
                "-s" => query.filters.push(("*", PRIORITIES.len())),
                "-G" => query.resize = value().map(|_size| true)?,
                "--pid" => query.pid = Some(value()?.parse().map_err(|_| "pid out of range.")?),
                "-t" | "-T" => {
                    let start = value()?;
                    query.dump |= flag == "-t";
                    query.tail = start.parse().ok();
                    query.since = time(start, now);
                    if query.tail.is_none() && query.since.is_none() {
                        return Err(format!("{flag} '{start}' not in time format."));
                    }
                }
                "-b" | "--buffer" => {
                    for name in value()?.split(',') {
                        query.buffers.extend(match name {
                            "all" => BUFFERS.to_vec(),
                            "default" => BUFFERS[..3].to_vec(),
                            name if BUFFERS.contains(&name) => vec![name],
                            name => return Err(format!("Unknown -b buffer '{name}'.")),
                        });
                    }
                }
                "-v" | "--format" => query.styles.extend(value()?.split(',')),
                _ if arg.starts_with('-') => return Err(format!("Unknown option '{arg}'.")),
                _ => {
                    let (tag, least) = arg.split_once(':').unwrap_or((arg, "V"));
                    let least = PRIORITIES.find(&least.to_uppercase());
                    query
                        .filters
                        .push((tag, least.ok_or(format!("Invalid filter expression '{arg}'."))?));
                }
            }
        }
        if let Some(style) =
            query.styles.iter().find(|s| !FORMATS.contains(s) && !MODIFIERS.contains(s))
        {
            return Err(format!("Invalid -v '{style}'."));
        }
        if query.buffers.is_empty() {
            query.buffers.extend(&BUFFERS[..4]);
        }
        Ok(query)
    }

    /// The lines that have not been printed yet.
    fn print(&mut self, log: &Log) -> String {
        let unseen = log.entries.partition_point(|entry| entry.sequence <= self.printed);
        self.printed = log.entries.back().map_or(self.printed, |last| last.sequence);
        let wanted = |entry: &&Entry| {
            self.buffers.contains(&entry.buffer)
                && self.pid.is_none_or(|pid| pid == entry.pid)
                && self.since.is_none_or(|since| entry.time > since)
        };
        let entries: Vec<&Entry> = log.entries.range(unseen..).filter(wanted).collect();
        let skipped = self.tail.take().map_or(0, |tail| entries.len().saturating_sub(tail));
        let mut text = String::new();
        for entry in &entries[skipped..] {
            if self.buffers.len() > 1 && !self.begun.contains(&entry.buffer) {
                self.begun.push(entry.buffer);
                text += &format!("--------- beginning of {}\n", entry.buffer);
            }
            let rule = |tag: &str| self.filters.iter().rev().find(|(named, _)| *named == tag);
            let least = rule(&entry.tag).or_else(|| rule("*")).map(|(_, least)| *least);
            if PRIORITIES.find(entry.priority) >= least {
                text += &self.format(entry);
            }
        }
        text
    }

    fn format(&self, Entry { time, pid, priority, tag, text, .. }: &Entry) -> String {
        let has = |style| self.styles.contains(&style);
        let seconds = match (has("epoch"), has("year")) {
            (true, _) => format!("{:19}", time.as_second()),
            (_, true) => time.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            _ => time.strftime("%m-%d %H:%M:%S").to_string(),
        };
        let fraction = time.strftime(if has("usec") { "%.6f" } else { "%.3f" });
        let zone = if (has("zone") || has("UTC")) && !has("epoch") { " +0000" } else { "" };
        let time = format!("{seconds}{fraction}{zone}");
        match self.styles.iter().rev().find(|style| FORMATS.contains(style)).copied() {
            Some("brief") => format!("{priority}/{tag:8}({pid:5}): {text}\n"),
            Some("time") => format!("{time} {priority}/{tag:8}({pid:5}): {text}\n"),
            Some("tag") => format!("{priority}/{tag:8}: {text}\n"),
            Some("process") => format!("{priority}({pid:5}) {text}  ({tag})\n"),
            Some("raw") => format!("{text}\n"),
            Some("long") => format!("[ {time} {pid:5}:{pid:5} {priority}/{tag:8} ]\n{text}\n\n"),
            _ => format!("{time} {pid:5} {pid:5} {priority} {tag:8}: {text}\n"),
        }
    }
}

/// `MM-DD hh:mm:ss.mmm`, the same after a year, or `seconds.mmm`.
fn time(text: &str, now: Timestamp) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.')?;
    let nanoseconds = format!("{fraction:0<9}").get(..9)?.parse().ok()?;
    let civil = |text: &str| {
        let time = DateTime::strptime("%Y-%m-%d %H:%M:%S", text).ok()?;
        Some(TimeZone::UTC.to_timestamp(time).ok()?.as_second())
    };
    let this_year = || civil(&format!("{}-{whole}", now.strftime("%Y")));
    Timestamp::new(whole.parse().ok().or_else(this_year).or_else(|| civil(whole))?, nanoseconds)
        .ok()
}
