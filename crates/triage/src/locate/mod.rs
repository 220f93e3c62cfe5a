//! From a frame or a compiler's path to a file of the workspace, with its source.

mod files;
mod mapping;

use std::path::Path;

pub use self::files::Files;
use crate::frame::Frame;
use crate::{BuildTriage, Cause, Diagnostic, FailedTest, LogTriage, Triage};

/// Rewrites the places in `triage` as paths below `root`, and adds the source at the first.
///
/// A place that no file, or more than one, answers to is left as the log gave it. Only files that
/// `may_read` accepts are opened or named.
pub fn locate(triage: &mut impl Locate, root: &Path, may_read: &dyn Fn(&Path) -> bool) {
    triage.locate_in(&Files::new(root, may_read));
}

/// An answer that holds places.
pub trait Locate {
    #[doc(hidden)]
    fn locate_in(&mut self, files: &Files);
}

impl Locate for LogTriage {
    fn locate_in(&mut self, files: &Files) {
        if let Some(cause) = &mut self.cause {
            cause.locate_in(files);
            self.likely_root_cause = cause.sentence();
        }
    }
}

impl Locate for BuildTriage {
    fn locate_in(&mut self, files: &Files) {
        self.source = locate_errors(&mut self.diagnostics, &mut self.failed_tests, files);
    }
}

impl Locate for Triage {
    fn locate_in(&mut self, files: &Files) {
        match &mut self.cause {
            Some(cause) => {
                cause.locate_in(files);
                self.likely_root_cause = cause.sentence();
                self.diagnostics = cause.file.iter().map(|_| cause.diagnostic()).collect();
            }
            None => {
                self.source = locate_errors(&mut self.diagnostics, &mut self.failed_tests, files)
            }
        }
    }
}

impl Locate for Cause {
    fn locate_in(&mut self, files: &Files) {
        if mapping::restore(self, files) {
            self.place_by_frames();
        }
        let find = |frame: &Frame| Some((files.of_frame(frame)?, frame.line));
        if let Some((file, line)) =
            self.frames.iter().filter(|frame| frame.has_source()).find_map(find)
        {
            self.source = line.and_then(|line| files.excerpt(&file, line));
            (self.file, self.line) = (Some(file), line);
        }
    }
}

/// Returns the source at the first diagnostic.
fn locate_errors(
    diagnostics: &mut [Diagnostic],
    tests: &mut [FailedTest],
    files: &Files,
) -> Option<String> {
    let first = diagnostics
        .first()
        .and_then(|first| Some((files.of_path(first.file.as_ref()?)?, first.line?)));
    let paths = diagnostics
        .iter_mut()
        .map(|d| &mut d.file)
        .chain(tests.iter_mut().map(|test| &mut test.file));
    for path in paths.flatten() {
        if let Some(found) = files.of_path(path) {
            *path = found;
        }
    }
    first.and_then(|(file, line)| files.excerpt(&file, line))
}
