//! Verbs one after another in one process, where connections stay warm and refs hold.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_policy::text;

use super::actions::Action;
use super::options::{Answer, Shared};
use super::saved;
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    /// Checked whole before it starts. With -, each line of stdin is answered as it comes
    file: PathBuf,
    /// Go on after a line fails
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    shared: Shared,
}

pub async fn run(session: &Session, args: Args) -> Result<u8> {
    let (sender, mut lines) = tokio::sync::mpsc::unbounded_channel();
    if args.file == Path::new("-") {
        // A thread of its own, since the runtime would wait at exit for a read that never ends.
        std::thread::spawn(move || {
            let input = std::io::BufReader::new(text::reader(std::io::stdin())).lines();
            let parsed =
                input.zip(1..).map(|(line, number)| parse(&line.cannot("read stdin")?, number));
            parsed.filter_map(Result::transpose).try_for_each(|line| sender.send(line).ok())
        });
    } else {
        let source = saved::read(&args.file)?;
        let parsed =
            source.lines().zip(1..).filter_map(|(line, number)| parse(line, number).transpose());
        let script = parsed.collect::<Result<Vec<_>>>()?;
        if script.is_empty() {
            return Err(Error::invalid(format!("{} holds no verb", args.file.display())));
        }
        for line in script {
            sender.send(Ok(line)).map_err(Error::internal)?;
        }
        drop(sender);
    }

    let mut first_failure = 0;
    loop {
        let next = session.interrupted.run_until_cancelled(lines.recv()).await;
        let Some(line) =
            next.ok_or_else(|| Error::new(Code::Cancelled, "The script was interrupted"))?
        else {
            return Ok(first_failure);
        };
        let exit_code = match line {
            Ok((number, mut action)) => {
                action.shared_mut().inherit(&args.shared);
                let mut answer = action.perform(session).await.unwrap_or_else(Answer::from);
                answer.json["line"] = number.into();
                if answer.exit_code != 0 {
                    answer.text = format!("Line {number}: {}", answer.text);
                }
                answer.print(action.shared().json)
            }
            Err(error) => Answer::from(error).print(args.shared.json),
        };
        first_failure = if first_failure == 0 { exit_code } else { first_failure };
        if exit_code != 0 && !args.keep_going {
            return Ok(first_failure);
        }
    }
}

/// Words are split as by a shell, but nothing is expanded, and `#` starts a comment only at the
/// start of a line, so that `tap #send` works.
fn parse(line: &str, number: usize) -> Result<Option<(usize, Action)>> {
    const HASH: &str = "\u{0}";
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let words = shlex::split(&line.replace('#', HASH))
        .ok_or_else(|| Error::invalid("a quote is never closed"));
    let action = words.and_then(|words| {
        let words: Vec<String> = words.iter().map(|word| word.replace(HASH, "#")).collect();
        Action::from_words(words.strip_prefix(&["mobiloop".to_owned()]).unwrap_or(&words))
    });
    action
        .and_then(|action| action.check().map(|()| Some((number, action))))
        .map_err(|error| error.within(format_args!("Line {number}")))
}
