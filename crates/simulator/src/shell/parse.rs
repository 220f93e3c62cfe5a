//! Parses the part of the POSIX shell language that adb's clients use.

const MAX_DEPTH: usize = 50;
const CLOSERS: [&str; 7] = ["then", "else", "fi", "do", "done", "}", ")"];

/// Pipelines, each with the operator that leads to it.
pub type Script = Vec<Step>;
pub type Word = Vec<Part>;

#[derive(Clone, Debug)]
pub struct Step {
    /// Run only after success (`&&`) or only after failure (`||`).
    pub needs_success: Option<bool>,
    pub negated: bool,
    pub pipeline: Vec<Command>,
    pub background: bool,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub body: Body,
    /// Operators such as `2>` and `>&`, with their targets.
    pub redirections: Vec<(String, Word)>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Simple(Vec<Word>),
    Group(Script),
    If(Script, Script, Script),
    While(Script, Script),
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Variable { name: String, quoted: bool },
    Output { script: Script, quoted: bool },
}

type Parsed<T> = Result<T, String>;

pub fn parse(source: &str) -> Parsed<Script> {
    let mut parser = Parser { rest: source, depth: 0 };
    let script = parser.script()?;
    if parser.rest.is_empty() { Ok(script) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

fn ends_word(c: char) -> bool {
    " \t\n;&|<>()".contains(c)
}

impl Parser<'_> {
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    fn sees(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let is_whole =
            |after: &str| token.ends_with(ends_word) || after.chars().next().is_none_or(ends_word);
        self.rest.strip_prefix(token).is_some_and(is_whole)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.sees(token) && self.take(token)
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn unexpected(&self) -> String {
        format!("syntax error: unexpected '{}'", self.rest.chars().next().unwrap_or(' '))
    }

    fn until(&mut self, closer: &str) -> Parsed<Script> {
        let script = self.script()?;
        if self.eat(closer) { Ok(script) } else { Err(format!("syntax error: '{closer}' missing")) }
    }

    fn script(&mut self) -> Parsed<Script> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("syntax error: nested too deeply".into());
        }
        let (mut steps, mut needs_success) = (Vec::new(), None);
        loop {
            while self.eat("\n") {}
            if self.rest.is_empty() || CLOSERS.iter().any(|closer| self.sees(closer)) {
                self.depth -= 1;
                return if needs_success.is_none() { Ok(steps) } else { Err(self.unexpected()) };
            }
            let negated = self.eat("!");
            let mut pipeline = vec![self.command()?];
            while !self.sees("||") && self.eat("|") {
                pipeline.push(self.command()?);
            }
            let next = if self.eat("&&") { Some(true) } else { self.eat("||").then_some(false) };
            let background = next.is_none() && !self.eat(";") && self.eat("&");
            steps.push(Step { needs_success, negated, pipeline, background });
            needs_success = next;
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        let mut body = if self.eat("(") {
            Body::Group(self.until(")")?)
        } else if self.eat("{") {
            Body::Group(self.until("}")?)
        } else if self.eat("while") {
            Body::While(self.until("do")?, self.until("done")?)
        } else if self.eat("if") {
            let (test, then) = (self.until("then")?, self.script()?);
            self.eat("else");
            Body::If(test, then, self.until("fi")?)
        } else {
            Body::Simple(Vec::new())
        };
        let mut redirections = Vec::new();
        loop {
            self.skip_blanks();
            let operators = ["2>&", "1>&", ">&", "2>>", "1>>", ">>", "2>", "1>", "&>", ">", "<"];
            if let Some(operator) = operators.into_iter().find(|operator| self.take(operator)) {
                self.skip_blanks();
                redirections.push((operator.to_owned(), self.word()?));
            } else if self.rest.starts_with('(') {
                return Err(self.unexpected());
            } else if self.rest.chars().next().is_none_or(ends_word) {
                break;
            } else if let Body::Simple(words) = &mut body {
                words.push(self.word()?);
            } else {
                return Err(self.unexpected());
            }
        }
        match &body {
            Body::Simple(words) if words.is_empty() && redirections.is_empty() => {
                Err(self.unexpected())
            }
            _ => Ok(Command { body, redirections }),
        }
    }

    fn word(&mut self) -> Parsed<Word> {
        let (mut parts, mut quoted) = (Word::new(), false);
        while quoted || self.rest.starts_with(|c| !ends_word(c)) {
            let text = match self.next().ok_or("no closing quote")? {
                '"' => {
                    quoted = !quoted;
                    String::new()
                }
                '\'' if !quoted => self.up_to('\'')?,
                '\\' if quoted && !self.rest.starts_with(['$', '`', '"', '\\']) => "\\".into(),
                '\\' => self.next().filter(|c| *c != '\n').map(String::from).unwrap_or_default(),
                '`' => {
                    let source = self.up_to('`')?;
                    let script = Parser { rest: &source, depth: self.depth }.script()?;
                    parts.push(Part::Output { script, quoted });
                    continue;
                }
                '$' => {
                    parts.push(self.expansion(quoted)?);
                    continue;
                }
                c => c.to_string(),
            };
            match parts.last_mut() {
                Some(Part::Text(before)) => before.push_str(&text),
                _ => parts.push(Part::Text(text)),
            }
        }
        if parts.is_empty() { Err(self.unexpected()) } else { Ok(parts) }
    }

    fn up_to(&mut self, end: char) -> Parsed<String> {
        let (text, rest) = self.rest.split_once(end).ok_or("no closing quote")?;
        self.rest = rest;
        Ok(text.to_owned())
    }

    fn expansion(&mut self, quoted: bool) -> Parsed<Part> {
        if self.take("(") {
            return Ok(Part::Output { script: self.until(")")?, quoted });
        }
        let name = if self.take("{") {
            self.up_to('}')?
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || "$?!#@*".contains(c)) {
            self.next().map(String::from).unwrap_or_default()
        } else {
            let rest =
                self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let name = &self.rest[..self.rest.len() - rest.len()];
            self.rest = rest;
            name.to_owned()
        };
        Ok(if name.is_empty() { Part::Text("$".into()) } else { Part::Variable { name, quoted } })
    }
}
