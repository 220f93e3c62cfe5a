use std::{borrow::Cow, fmt};

/// A command line for the device's shell. It can be made only from words, each of which arrives
/// as one argument whatever it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    line: String,
    program: &'static str,
}

impl Command {
    /// `fixed` is the program and its constant arguments, separated by spaces.
    pub fn new(fixed: &'static str) -> Self {
        let mut words = fixed.split(' ');
        let program = words.next().unwrap_or_default();
        Self { line: quote(program).into_owned(), program }.args(words)
    }

    #[must_use]
    pub fn arg(mut self, word: impl fmt::Display) -> Self {
        self.line.push(' ');
        self.line.push_str(&quote(&word.to_string()));
        self
    }

    #[must_use]
    pub fn args(self, words: impl IntoIterator<Item = impl fmt::Display>) -> Self {
        words.into_iter().fold(self, Self::arg)
    }

    /// Runs `next` if this succeeds.
    #[must_use]
    pub fn and(self, next: Self) -> Self {
        Self { line: format!("{} && {}", self.line, next.line), ..self }
    }

    /// Runs `next` however this ends.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self { line: format!("{}; {}", self.line, next.line), ..self }
    }

    /// Leaves the command running when the connection ends, and prints its process id.
    #[must_use]
    pub fn detached(self) -> Self {
        Self { line: format!("nohup {} >/dev/null 2>&1 </dev/null & echo $!", self.line), ..self }
    }

    /// The name for messages, which never show arguments: they may be typed passwords.
    pub fn program(&self) -> &'static str {
        self.program
    }

    pub(crate) fn line(&self) -> &str {
        &self.line
    }
}

fn quote(word: &str) -> Cow<'_, str> {
    // A NUL is the only thing that cannot be quoted, and the request is refused for it later.
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_words_reach_a_real_shell_unchanged() {
        let alphabet: Vec<char> = "ab '\"\\$`;&|<>()*?[]{}~#!=%^\n\t-ş你🙂".chars().collect();
        let mut random = fastrand::Rng::with_seed(7);
        let words: Vec<String> = (0..500)
            .map(|_| (0..random.usize(0..10)).map(|_| *random.choice(&alphabet).unwrap()).collect())
            .collect();
        let command = Command::new(r"printf %s\0").args(&words);
        let folder = tempfile::tempdir().unwrap();
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", command.line()]).current_dir(&folder).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), words);
    }
}
