//! Build, lint and test logs: lines become errors, failed tests and the tool's own explanation.

mod blame;
mod details;
mod facts;
mod junit;
mod powershell;
mod rules;
mod verdict;

pub use junit::junit_failures;
use mobiloop_outcome::Outcome;

use self::facts::Facts;
use self::powershell::Unwrapper;
use crate::lines::{Line, Shape};
use crate::{BuildTriage, FailedTest};

#[derive(Default)]
pub struct Scanner {
    unwrapper: Unwrapper,
    facts: Facts,
}

impl Scanner {
    pub fn read(&mut self, line: Line) {
        self.unwrapper.push(line.text, &mut |text| self.facts.read(text));
    }

    /// Reads the lines still held back, and says whether a build tool wrote any of the log.
    pub fn flush(&mut self) -> bool {
        self.unwrapper.finish(&mut |text| self.facts.read(text));
        self.facts.finish();
        self.facts.is_build
    }

    pub fn finish(
        mut self,
        shape: &Shape,
        known: Option<Outcome>,
        reported: Vec<FailedTest>,
    ) -> BuildTriage {
        self.flush();
        verdict::judge(self.facts, shape, known, reported)
    }
}

pub fn cues() -> Vec<&'static str> {
    rules::TABLE.cues().chain(blame::TABLE.cues()).collect()
}
