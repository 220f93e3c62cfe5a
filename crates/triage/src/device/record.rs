//! One entry of a device log.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    /// The layout has no level.
    #[default]
    Unstated,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// No header: a tool's own output, or a pasted trace.
    #[default]
    Console,
    Android,
    Apple,
    /// An Appium server or one of its clients.
    Driver,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record<'a> {
    pub origin: Origin,
    pub level: Level,
    pub pid: Option<u32>,
    /// A package on Android, an executable's name on iOS. Empty in most layouts.
    pub process: &'a str,
    pub tag: &'a str,
    pub message: &'a str,
    /// The line had no header. It may continue the last record, whose header it borrows, or be
    /// a tool's own output.
    pub is_loose: bool,
}

/// A record's header, kept beyond its line.
#[derive(Default)]
pub struct Header {
    pub origin: Origin,
    pub level: Level,
    pub pid: Option<u32>,
    pub process: String,
    pub tag: String,
}

impl Header {
    pub fn set(&mut self, record: &Record) {
        // Android Studio can leave out a tag that repeats.
        let repeats =
            record.origin == Origin::Android && record.tag.is_empty() && record.pid == self.pid;
        if !repeats {
            bounded(record.tag).clone_into(&mut self.tag);
        }
        bounded(record.process).clone_into(&mut self.process);
        (self.origin, self.level, self.pid) = (record.origin, record.level, record.pid);
    }

    pub fn with<'a>(&'a self, message: &'a str) -> Record<'a> {
        let Self { origin, level, pid, process, tag } = self;
        Record { origin: *origin, level: *level, pid: *pid, process, tag, message, is_loose: false }
    }
}

/// Names are short, unless a line only looked like a record.
pub fn bounded(name: &str) -> &str {
    &name[..name.floor_char_boundary(160)]
}
