//! What is gathered from a build's log, line by line and within bounds.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};

use mobiloop_outcome::Status;
use regex::Captures;

use super::blame::{self, Blame};
use super::details::{self, MESSAGE_BYTES, bare_path};
use super::rules::{Meaning, TABLE};
use crate::text::{clip, contains_any, regex, starts_with_any};
use crate::{Diagnostic, FailedTest};

const KEPT: usize = 20;
/// Distinct entries are counted up to here.
const COUNTED: usize = 100_000;
const EXPLANATION_LINES: usize = 30;

/// The first entries of a list, and a count of the distinct ones.
pub struct Firsts<T> {
    pub kept: Vec<T>,
    seen: HashSet<u64>,
}

impl<T> Default for Firsts<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), seen: HashSet::new() }
    }
}

impl<T> Firsts<T> {
    fn add(&mut self, key: impl Hash, entry: T) {
        let is_new =
            self.seen.len() < COUNTED && self.seen.insert(self.seen.hasher().hash_one(key));
        if is_new && self.kept.len() < KEPT {
            self.kept.push(entry);
        }
    }

    pub fn count(&self) -> usize {
        self.seen.len()
    }
}

/// How sure it is that a line tells why the build failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// In Gradle's own account of the failure.
    Explanation,
    ErrorLine,
    Elsewhere,
}

pub struct Suspect {
    pub blame: Blame,
    pub rank: usize,
    pub line: String,
}

/// An error that may yet get its message or place from the lines below it.
struct Pending {
    meaning: Meaning,
    found: Diagnostic,
    test: Option<String>,
    lines_left: usize,
}

#[derive(Default)]
pub struct Facts {
    pub is_build: bool,
    /// The first line that says the build failed.
    pub failure: Option<String>,
    /// The first line that tells of a failure which the build may have got past.
    pub trouble: Option<String>,
    /// The last word was success: no error and no more work came after it.
    pub succeeded: bool,
    /// Errors at a line of a file.
    pub located: Firsts<Diagnostic>,
    pub unlocated: Firsts<Diagnostic>,
    pub warnings: Firsts<Diagnostic>,
    pub tests: Firsts<FailedTest>,
    pub script: Option<Diagnostic>,
    /// Gradle's first "What went wrong".
    pub explanation: Vec<String>,
    /// The likeliest cause of each standing.
    pub suspects: [Option<Suspect>; 3],
    /// Lines left of the explanation that is being read.
    explaining: usize,
    explanations: usize,
    pending: Option<Pending>,
    test_output: Option<Diagnostic>,
    /// The file that Jest's failures are in.
    pub suite: Option<String>,
    /// The file that ESLint's rows are about.
    heading: String,
}

impl Facts {
    pub fn read(&mut self, line: &str) {
        let line = line.trim_end();
        if line.trim_start().is_empty() {
            return;
        }
        let hit = TABLE.hits(line).next();
        let meaning = hit.as_ref().map(|hit| *hit.meaning);
        if meaning.is_none_or(|meaning| meaning == Meaning::Routine) {
            self.complete(line);
        }
        let is_explanation = self.explain(line);
        let found = hit.as_ref().and_then(|hit| hit.captures(line));
        let has_line = found.as_ref().is_some_and(|found| {
            found.name("line").is_some()
                && !found.name("file").is_some_and(|file| details::is_toolchain(file.as_str()))
        });
        let standing = match meaning {
            _ if is_explanation => Some(Standing::Explanation),
            Some(
                Meaning::Error
                | Meaning::PlaceFollows
                | Meaning::Failure
                | Meaning::Remark
                | Meaning::Trouble,
            ) if !has_line => Some(Standing::ErrorLine),
            None if self.pending.as_ref().is_none_or(|pending| pending.test.is_none()) => {
                Some(Standing::Elsewhere)
            }
            _ => None,
        };
        if let Some(standing) = standing {
            self.suspect(line, standing);
        }
        match meaning {
            Some(meaning) => self.take(meaning, found.as_ref(), line),
            None if line.starts_with(['/', '.']) || line.get(1..3) == Some(":\\") => {
                line.clone_into(&mut self.heading)
            }
            None => {}
        }
    }

    fn take(&mut self, meaning: Meaning, found: Option<&Captures>, line: &str) {
        let group = |name| found.and_then(|found| found.name(name)).map(|group| group.as_str());
        let diagnostic = || Diagnostic {
            file: group("file").map(bare_path),
            line: group("line").and_then(|line| line.parse().ok()).filter(|line| *line > 0),
            message: clip(group("message").unwrap_or_default(), MESSAGE_BYTES),
        };
        // A bare "Error:" could be anyone's.
        self.is_build |= !matches!(
            meaning,
            Meaning::Routine | Meaning::TestOutput | Meaning::Error | Meaning::Trouble
        ) || group("file").is_some();
        match meaning {
            Meaning::Error
            | Meaning::FinalError
            | Meaning::PlaceFollows
            | Meaning::TestOutput
            | Meaning::FailedTest => {
                self.settle();
                let (found, test) = (diagnostic(), group("name").map(|name| clip(name, 140)));
                let lines_left = match meaning {
                    Meaning::FailedTest | Meaning::TestOutput if line.contains("' failed ") => 0,
                    Meaning::FailedTest | Meaning::TestOutput => 200,
                    Meaning::PlaceFollows if found.file.is_some() => 16,
                    Meaning::PlaceFollows => 1,
                    _ if found.message == "cannot find symbol" => 3,
                    _ => usize::from(found.message.is_empty()),
                };
                self.pending = Some(Pending { meaning, found, test, lines_left });
            }
            Meaning::Row => {
                self.settle();
                let found = Diagnostic { file: Some(bare_path(&self.heading)), ..diagnostic() };
                self.pending = Some(Pending {
                    meaning: Meaning::FinalError,
                    found,
                    test: None,
                    lines_left: 0,
                });
            }
            Meaning::Suite => {
                self.fail(line);
                self.suite = diagnostic().file;
            }
            Meaning::Warning => self.warnings.add(line, diagnostic()),
            Meaning::Script => _ = self.script.get_or_insert_with(diagnostic),
            Meaning::ExplanationStarts => {
                self.fail(line);
                (self.explaining, self.explanations) = (200, self.explanations + 1);
            }
            Meaning::Remark if self.succeeded => {}
            Meaning::Failure | Meaning::Remark => self.fail(line),
            Meaning::Trouble => {
                self.settle();
                self.succeeded = false;
                self.trouble.get_or_insert_with(|| clip(line, MESSAGE_BYTES));
            }
            Meaning::Success => {
                self.settle();
                self.succeeded = true;
            }
            Meaning::Retry => *self = Self { is_build: true, ..Self::default() },
            Meaning::Work => self.succeeded = false,
            Meaning::Progress | Meaning::Routine => {}
        }
    }

    fn fail(&mut self, line: &str) {
        self.settle();
        self.failure.get_or_insert_with(|| clip(line, MESSAGE_BYTES));
    }

    fn complete(&mut self, line: &str) {
        let Some(pending) = self.pending.as_mut().filter(|pending| pending.lines_left > 0) else {
            return;
        };
        pending.lines_left -= 1;
        let lacks = details::complete(&mut pending.found, line);
        if !lacks && pending.found.message != "cannot find symbol" {
            pending.lines_left = 0;
        }
    }

    pub fn finish(&mut self) {
        self.settle();
        // A terminal may have wrapped the explanation in the middle of a cue.
        self.suspect(&self.explanation.join(" "), Standing::Explanation);
    }

    /// Files the pending error with whatever it has by now.
    fn settle(&mut self) {
        let Some(Pending { meaning, mut found, test, .. }) = self.pending.take() else { return };
        if found.file.as_deref().is_some_and(details::is_toolchain) {
            (found.file, found.line) = (None, None);
        }
        if meaning == Meaning::TestOutput {
            self.test_output.get_or_insert(found);
        } else if let Some(name) = test {
            found = self.test_output.take().unwrap_or(found);
            let Diagnostic { file, line, message } = found;
            let message = Some(message).filter(|message| !message.is_empty());
            let file = file.or_else(|| self.suite.clone());
            self.tests.add((name.clone(), &self.suite), FailedTest { name, message, file, line });
        } else if found.line.is_some() || (meaning == Meaning::PlaceFollows && found.file.is_some())
        {
            if meaning != Meaning::Error {
                self.failure.get_or_insert_with(|| found.message.clone());
            }
            self.succeeded = false;
            // Gradle and Flutter print an error again, under a longer or shorter path.
            let name = found.file.as_deref().map(crate::text::base_name).map(str::to_owned);
            let start: String = found.message.chars().take(18).collect();
            self.located.add((name, found.line, start), found);
        } else if !found.message.is_empty() {
            self.unlocated.add(found.message.clone(), found);
        }
    }

    /// Returns whether the line is part of a "What went wrong".
    fn explain(&mut self, line: &str) -> bool {
        if self.explaining == 0
            || starts_with_any(line, &["* Try:", "* Exception is:", "BUILD FAILED"])
        {
            self.explaining = 0;
            return false;
        }
        self.explaining -= 1;
        if self.explanations == 1 && self.explanation.len() < EXPLANATION_LINES {
            self.explanation.push(clip(line.trim_start_matches([' ', '>']), 300));
        }
        true
    }

    fn suspect(&mut self, line: &str, standing: Standing) {
        // An old Kotlin plugin that cannot parse the JDK's version says nothing but that version.
        let is_bare_version = standing == Standing::Explanation
            && regex!(r"^(?:.*IllegalArgumentException: )?[2-9][0-9](?:\.[0-9]+){0,3}(?:-ea)?$")
                .is_match(line);
        let spelled = is_bare_version
            .then(|| format!("Unsupported Java. The build cannot run on JDK {line}"));
        let line = spelled.as_deref().unwrap_or(line);
        let Some(hit) = blame::TABLE.hits(line).next() else { return };
        let is_aside = || {
            hit.meaning.status == Status::AppBug && !line.contains("rror")
                || contains_any(line, &["warning", "Warning", "WARN", "note:"])
        };
        let best = &mut self.suspects[standing as usize];
        if best.as_ref().is_none_or(|best| hit.rank < best.rank)
            && !(standing == Standing::Elsewhere && is_aside())
        {
            let line = clip(line.trim_start_matches([' ', '>']), 300);
            *best = Some(Suspect { blame: *hit.meaning, rank: hit.rank, line });
        }
    }
}
