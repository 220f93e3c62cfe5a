//! The device's shell. It has no globs, loops over words, functions or arithmetic.

mod io;
mod parse;

use std::{collections::BTreeMap, pin::Pin};

pub use io::{Pipe, STDERR, STDOUT, Sink, Source, Streams};
use parse::{Body, Command, Part, Script, Word};

use crate::{Phone, commands, os::files::User};

const NAME: &str = "/system/bin/sh";
const MAX_SHELLS: u32 = 20;

/// Boxed, as scripts nest.
type Status<'a> = Pin<Box<dyn Future<Output = u8> + Send + 'a>>;

#[derive(Clone)]
pub struct Shell {
    pub phone: Phone,
    pub user: User,
    pub pid: u32,
    pub streams: Streams,
    /// Set by `exit` and `exec`: nothing further runs, and a program keeps the shell's pid.
    pub ending: bool,
    variables: BTreeMap<String, String>,
    depth: u32,
}

impl Shell {
    pub fn new(phone: Phone, streams: Streams) -> Self {
        let pid = phone.os().next_id();
        let variables = [("$".into(), pid.to_string()), ("?".into(), "0".into())].into();
        Self { phone, user: User::default(), pid, streams, ending: false, variables, depth: 0 }
    }

    pub async fn run(&mut self, source: &str) -> u8 {
        match parse::parse(source) {
            Ok(script) => self.script(&script).await,
            Err(error) => self.complain(&error).await,
        }
    }

    async fn complain(&self, error: &str) -> u8 {
        self.streams.errors.write(format!("{NAME}: {error}\n")).await;
        1
    }

    fn script<'a>(&'a mut self, script: &'a Script) -> Status<'a> {
        Box::pin(async move {
            let mut status = 0;
            for step in script {
                if self.ending || step.needs_success.is_some_and(|needed| needed != (status == 0)) {
                    continue;
                }
                status = if step.background {
                    self.detach(step.pipeline.clone())
                } else {
                    self.pipeline(&step.pipeline).await
                };
                status = if step.negated { u8::from(status == 0) } else { status };
                self.variables.insert("?".into(), status.to_string());
            }
            status
        })
    }

    fn detach(&mut self, pipeline: Vec<Command>) -> u8 {
        let streams =
            Streams { input: Source::of(Vec::new()), output: Sink::Null, errors: Sink::Null };
        let mut child =
            Self { pid: self.phone.os().next_id(), streams, ending: true, ..self.clone() };
        self.variables.insert("!".into(), child.pid.to_string());
        tokio::spawn(async move { child.pipeline(&pipeline).await });
        0
    }

    /// Each command ends before the next begins.
    async fn pipeline(&mut self, commands: &[Command]) -> u8 {
        let (outer, mut status) = (self.streams.clone(), 0);
        for (index, command) in commands.iter().enumerate() {
            let pipe = Pipe::default();
            if index + 1 < commands.len() {
                self.streams.output = Sink::Pipe(pipe.clone());
            }
            status = self.command(command).await;
            self.streams = Streams { input: Source::of(pipe.take()), ..outer.clone() };
        }
        self.streams = outer;
        status
    }

    async fn command(&mut self, command: &Command) -> u8 {
        for (operator, target) in &command.redirections {
            let target = self.expand(target).await.join(" ");
            if let Err(error) = self.redirect(operator, &target) {
                return self.complain(&format!("can't open {target}: {error}")).await;
            }
        }
        match &command.body {
            Body::Group(script) => self.clone().script(script).await,
            Body::If(test, then, otherwise) => {
                let branch = if self.script(test).await == 0 { then } else { otherwise };
                self.script(branch).await
            }
            Body::While(test, body) => {
                while self.script(test).await == 0 && !self.ending {
                    self.script(body).await;
                    tokio::task::yield_now().await;
                }
                0
            }
            Body::Simple(words) => {
                let mut args = Vec::new();
                for word in words {
                    args.extend(self.expand(word).await);
                }
                self.simple(&args.iter().map(String::as_str).collect::<Vec<_>>()).await
            }
        }
    }

    fn redirect(&mut self, operator: &str, target: &str) -> Result<(), &'static str> {
        let sink = match (operator, target) {
            ("<", "/dev/null") => {
                self.streams.input = Source::of(Vec::new());
                return Ok(());
            }
            ("<", path) => {
                self.streams.input =
                    Source::of(self.phone.os().files.read(&self.user, path)?.to_vec());
                return Ok(());
            }
            (_, "/dev/null") => Sink::Null,
            ("2>&" | "1>&" | ">&", "1") => self.streams.output.clone(),
            ("2>&" | "1>&" | ">&", _) => self.streams.errors.clone(),
            (_, path) => {
                let files = &mut self.phone.os().files;
                match operator.ends_with(">>") {
                    true => files.append(&self.user, path, &[])?,
                    false => files.write(&self.user, path, Vec::new())?,
                }
                Sink::File(self.phone.clone(), self.user.clone(), path.to_owned())
            }
        };
        if operator.starts_with(['2', '&']) {
            self.streams.errors = sink.clone();
        }
        if !operator.starts_with('2') {
            self.streams.output = sink;
        }
        Ok(())
    }

    /// Unquoted expansions are split into words.
    async fn expand(&mut self, word: &Word) -> Vec<String> {
        let (mut words, mut current) = (Vec::new(), None::<String>);
        for part in word {
            let (text, quoted) = match part {
                Part::Text(text) => (text.clone(), true),
                Part::Variable { name, quoted } => {
                    (self.variables.get(name).cloned().unwrap_or_default(), *quoted)
                }
                Part::Output { script, quoted } => {
                    let (mut child, pipe) = (self.clone(), Pipe::default());
                    child.streams.output = Sink::Pipe(pipe.clone());
                    child.script(script).await;
                    (
                        String::from_utf8_lossy(&pipe.take()).trim_end_matches('\n').to_owned(),
                        *quoted,
                    )
                }
            };
            if quoted || current.as_ref().is_some_and(|start| start.ends_with('=')) {
                current.get_or_insert_default().push_str(&text);
                continue;
            }
            for c in text.chars() {
                if c.is_ascii_whitespace() {
                    words.extend(current.take());
                } else {
                    current.get_or_insert_default().push(c);
                }
            }
        }
        words.into_iter().chain(current).collect()
    }

    /// Runs a built-in or a program.
    pub fn simple<'a>(&'a mut self, mut args: &'a [&'a str]) -> Status<'a> {
        Box::pin(async move {
            while let [first, rest @ ..] = args {
                let is_name =
                    |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                if let Some((name, value)) = first.split_once('=').filter(|(name, _)| is_name(name))
                {
                    self.variables.insert(name.to_owned(), value.to_owned());
                } else if *first == "exec" {
                    self.ending = true;
                } else if !matches!(*first, "export" | "nohup" | "env" | "toybox" | "setsid") {
                    break;
                }
                args = rest;
            }
            match args {
                [] | [":"] => 0,
                ["exit", status @ ..] => {
                    self.ending = true;
                    status.first().copied().unwrap_or(&self.variables["?"]).parse().unwrap_or(1)
                }
                ["sh" | NAME, "-c", source, parameters @ ..] if self.depth < MAX_SHELLS => {
                    let mut child = Self { ending: false, depth: self.depth + 1, ..self.clone() };
                    let numbered =
                        (0..).zip(parameters).map(|(n, text)| (format!("{n}"), text.to_string()));
                    child.variables.extend(numbered);
                    child.run(source).await
                }
                _ => commands::run(self, args).await,
            }
        })
    }
}
