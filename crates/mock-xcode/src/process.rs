//! One run of a stand-in: its streams, and the reading of its flags.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
};

/// A failure is an exit code and what goes to stderr.
pub type Exit<T = ()> = Result<T, (u8, String)>;

pub struct Process {
    pub stdin: BufReader<UnixStream>,
}

impl Process {
    pub fn accept(stream: UnixStream) -> Option<(Self, Vec<String>)> {
        let (mut stdin, mut line) = (BufReader::new(stream), String::new());
        stdin.read_line(&mut line).ok()?;
        let mut words: Vec<String> = line.strip_suffix('\n')?.split('\0').map(Into::into).collect();
        words[0] = words[0].rsplit('/').next()?.to_owned();
        Some((Self { stdin }, words))
    }

    /// A relay that was killed hears nothing, like a closed pipe.
    pub fn send(&mut self, kind: &str, text: &str) {
        let _ = self.stdin.get_mut().write_all(format!("{kind} {}\n{text}", text.len()).as_bytes());
    }

    pub fn say(&mut self, line: impl std::fmt::Display) -> Exit {
        self.send("out", &format!("{line}\n"));
        Ok(())
    }

    pub fn input(&mut self) -> String {
        let mut text = String::new();
        self.stdin.read_to_string(&mut text).unwrap();
        text
    }

    pub fn exit(mut self, exit: Exit) {
        if let Err((_, said)) = &exit {
            self.send("err", &format!("{said}\n"));
        }
        let _ =
            writeln!(self.stdin.get_mut(), "exit {}", exit.map_or_else(|(code, _)| code, |()| 0));
    }
}

#[derive(Default)]
pub struct Flags<'a> {
    values: BTreeMap<&'a str, Vec<&'a str>>,
    pub others: Vec<&'a str>,
}

impl<'a> Flags<'a> {
    /// `known` lists the flags, with `=` after those that take a value. Fails with an unknown one.
    pub fn read(words: &[&'a str], known: &str) -> Result<Self, &'a str> {
        let (mut flags, mut words) = (Self::default(), words.iter().copied());
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once(':').map_or((word, None), |(name, value)| (name, Some(value)));
            let value =
                match known.split_whitespace().find(|flag| flag.trim_end_matches('=') == name) {
                    _ if !word.starts_with('-') => {
                        flags.others.push(word);
                        continue;
                    }
                    Some(flag) if flag.ends_with('=') => {
                        attached.or_else(|| words.next()).ok_or(word)?
                    }
                    Some(_) => "",
                    None => return Err(word),
                };
            flags.values.entry(name).or_default().push(value);
        }
        Ok(flags)
    }

    pub fn all(&self, name: &str) -> &[&'a str] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.all(name).last().copied()
    }
}
