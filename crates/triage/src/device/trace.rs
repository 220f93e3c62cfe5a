//! The lines after an event's first: its exception, cause chain and frames.

use super::rules::Failure;
use crate::frame::{Frame, Language, file_line_and_column};
use crate::text::{clip, regex, starts_with_any};

const MESSAGE_BYTES: usize = 400;
const OWN_FRAMES: usize = 24;
const LINKS: usize = 8;

/// One exception of a cause chain.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub message: String,
    /// The frame that threw, then those outside well-known libraries.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug)]
pub struct Trace {
    failure: Option<Failure>,
    /// From the outermost exception to the root.
    links: Vec<Link>,
    /// Lines since the last frame, or since the start.
    prose: usize,
    /// Inside a part whose frames are not the failure's: a suppressed exception, another thread.
    aside: bool,
    has_frames: bool,
}

impl Trace {
    pub fn new(failure: Option<Failure>, message: &str) -> Self {
        let link = Link { message: clip(message, MESSAGE_BYTES), frames: Vec::new() };
        Self { failure, links: vec![link], prose: 0, aside: false, has_frames: false }
    }

    pub fn of(message: &str, frames: impl Iterator<Item = Frame>) -> Self {
        let mut trace = Self::new(Some(Failure::Fatal), message);
        frames.for_each(|frame| trace.push(frame));
        trace
    }

    /// Swift prints a trap's place with its message: before it, or in older versions after it.
    pub fn note_place(&mut self, line: &str) {
        if line.contains(".swift")
            && let Some(found) = regex!(r"([^ :()]+\.swift)(?::|, line )([0-9]+)").captures(line)
            && !found[1].starts_with("Swift/")
        {
            let frame = Frame::new(Language::Native, "", &found[1], found[2].parse().ok());
            self.last().frames.push(frame);
        }
    }

    pub fn has_frames(&self) -> bool {
        self.has_frames
    }

    /// The root exception.
    pub fn message(&self) -> &str {
        self.links
            .iter()
            .rev()
            .map(|link| link.message.as_str())
            .find(|m| !m.is_empty())
            .unwrap_or("")
    }

    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.links.iter().rev().map(|link| link.message.as_str())
    }

    /// The root's frames first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.links.iter().rev().flat_map(|link| &link.frames)
    }

    /// Takes the next line of the same writer. False when the line is past the trace's end.
    pub fn take(&mut self, line: &str) -> bool {
        // A suppressed exception's causes are indented; the chain's own are not.
        self.aside &= !line.starts_with("Caused by");
        let line = line.trim().trim_start_matches(['│', ' ']);
        if line.is_empty() {
            return true;
        }
        if let Some(frame) = Frame::parse(line) {
            self.push(frame);
            return true;
        }
        if let Some(cause) =
            line.strip_prefix("Caused by: ").or_else(|| line.strip_prefix("Caused by "))
        {
            // The system's side of a failed call has frames but no message of its own.
            self.aside |= cause.ends_with("Remote stack trace:");
            if !self.aside {
                self.links.truncate(LINKS - 1);
                self.links.push(Link { message: clip(cause, MESSAGE_BYTES), frames: Vec::new() });
                (self.prose, self.has_frames) = (0, false);
            }
            return true;
        }
        if starts_with_any(line, &["... ", "...\t", "<asynchronous suspension>", "(elided "]) {
            return true;
        }
        self.take_prose(line)
    }

    fn take_prose(&mut self, line: &str) -> bool {
        self.prose += 1;
        let Some(failure) = self.failure else {
            return line.starts_with("Suppressed: ") && self.set_aside(true);
        };
        match failure {
            _ if line.starts_with("Suppressed: ") => self.set_aside(true),
            Failure::Jvm | Failure::Remnant => {
                if !self.has_frames && !starts_with_any(line, &["Process: ", "PID: "]) {
                    self.append(line);
                }
                self.prose < 200
            }
            Failure::Signal => self.take_tombstone(line),
            Failure::NotResponding => {
                if line.starts_with("Reason: ") {
                    self.append(line);
                }
                self.prose < 4
            }
            Failure::Framed => self.take_framed(line),
            Failure::Fatal => self.take_report(line),
            Failure::Unhandled | Failure::Notice => {
                if self.message().is_empty() {
                    self.append(line);
                }
                !self.has_frames && self.prose < 30
            }
        }
    }

    fn take_tombstone(&mut self, line: &str) -> bool {
        if line.starts_with("signal ") && self.message().is_empty() {
            self.append(line);
        } else if starts_with_any(line, &["Abort message: ", "Cause: "]) {
            let signal = self.message().split(", ").next().unwrap_or_default().to_owned();
            let reason =
                regex!(r"^(?:Abort message: '|Cause: )(?:terminating .*? of type [^ ]+ )?")
                    .replace(line, "");
            self.last().message =
                clip(&format!("{signal}: {}", reason.trim_end_matches('\'')), MESSAGE_BYTES);
        }
        !self.has_frames && self.prose < 60
    }

    fn take_framed(&mut self, line: &str) -> bool {
        if line.len() > 40 && line.chars().all(|c| c == '═' || c == '=') {
            return false;
        }
        if starts_with_any(line, &["The relevant error-causing", "When the exception was thrown"]) {
            self.prose = self.prose.max(10);
        } else if line.contains("file:///") {
            // The widget's place is all that a layout error has, but a real frame is better.
            if let Some(found) = regex!(r"file:///[^ ]+\.dart:[0-9]+").find(line) {
                let (file, number) = file_line_and_column(found.as_str());
                let frames = vec![Frame::new(Language::Dart, "widget", file, number)];
                if self.links.len() == 1 {
                    self.links.insert(0, Link { message: String::new(), frames });
                }
            }
        } else if self.prose <= 4 && !line.starts_with("The following ") {
            let introduction_goes_on =
                self.message().is_empty() && self.prose <= 2 && line.ends_with("):");
            if !introduction_goes_on {
                self.append(line);
            }
        }
        self.prose < 120
    }

    /// Apple's crash report lists every thread; the one that crashed holds the cause.
    fn take_report(&mut self, line: &str) -> bool {
        if line.starts_with("Thread ") && line.ends_with(':') {
            self.prose = 0;
            return !self.has_frames && self.set_aside(!line.contains("Crashed"));
        }
        if starts_with_any(
            line,
            &["Termination Reason:", "Termination Description:", "*** Terminating app"],
        ) {
            self.append(line);
        }
        !self.has_frames && self.prose < 60
    }

    fn set_aside(&mut self, aside: bool) -> bool {
        self.aside = aside;
        true
    }

    fn append(&mut self, line: &str) {
        let link = self.last();
        if link.message.len() < MESSAGE_BYTES / 2 {
            link.message = clip(&format!("{} {line}", link.message), MESSAGE_BYTES);
        }
    }

    fn push(&mut self, frame: Frame) {
        if self.aside {
            return;
        }
        (self.has_frames, self.prose) = (true, 10);
        let frames = &mut self.last().frames;
        let is_new = frames.len() < OWN_FRAMES && !frames.contains(&frame);
        if is_new && (frames.is_empty() || !frame.is_library()) {
            frames.push(frame);
        }
    }

    fn last(&mut self) -> &mut Link {
        self.links.last_mut().expect("a trace starts with a link")
    }
}
