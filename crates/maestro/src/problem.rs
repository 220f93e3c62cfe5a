use mobiloop_outcome::{Code, Error};

const SHOWN: usize = 20;

/// A fault at a line of the file in hand.
#[derive(Clone, Debug)]
pub struct Problem {
    pub line: usize,
    pub code: Code,
    pub message: String,
}

pub type Checked<T> = Result<T, Problem>;

impl Problem {
    pub fn invalid(line: usize, message: impl Into<String>) -> Self {
        Self { line, code: Code::InvalidArgument, message: message.into() }
    }

    /// Valid for Maestro, but `kind` is not run here.
    pub fn refused(line: usize, name: &str, kind: &str) -> Self {
        Self {
            line,
            code: Code::Unsupported,
            message: format!("{name} is {kind}, which MobiLoop does not run"),
        }
    }

    pub fn in_file(self, file: &str) -> Error {
        Error::new(self.code, format!("{file}:{}: {}", self.line, self.message))
    }
}

/// One error with a line for each.
pub fn all_of(errors: &[Error]) -> Option<Error> {
    let mut lines: Vec<String> =
        errors.iter().take(SHOWN).map(|error| error.message.clone()).collect();
    if errors.len() > SHOWN {
        lines.push(format!("and {} more", errors.len() - SHOWN));
    }
    Some(Error::new(errors.first()?.code, lines.join("\n")))
}
