//! The device's log buffers, and its clock.

use std::{collections::VecDeque, time::Duration};

use jiff::Timestamp;

pub const SYSTEM_PID: u32 = 612;
const MAX_LINES: usize = 200_000;

pub struct Entry {
    pub sequence: u64,
    pub time: Timestamp,
    pub buffer: &'static str,
    pub pid: u32,
    pub priority: char,
    pub tag: String,
    pub text: String,
}

#[derive(Default)]
pub struct Log {
    pub entries: VecDeque<Entry>,
    /// How far the device's clock is behind the host's.
    pub clock_lag: Duration,
    written: u64,
}

impl Log {
    pub fn now(&self) -> Timestamp {
        Timestamp::now().checked_sub(self.clock_lag).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    pub fn write(&mut self, buffer: &'static str, pid: u32, priority: char, tag: &str, text: &str) {
        let time = self.now();
        for line in text.lines() {
            self.written += 1;
            if self.entries.len() == MAX_LINES {
                self.entries.pop_front();
            }
            let (sequence, tag, text) = (self.written, tag.to_owned(), line.to_owned());
            self.entries.push_back(Entry { sequence, time, buffer, pid, priority, tag, text });
        }
    }

    pub fn system(&mut self, priority: char, tag: &str, text: &str) {
        self.write("system", SYSTEM_PID, priority, tag, text);
    }
}
