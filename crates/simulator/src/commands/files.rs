//! Programs that work on files, and `test`.

use sha2::{Digest, Sha256};

use super::{Exit, operands};
use crate::os::files::{FileResult, Files, User};

pub fn run(files: &mut Files, user: &User, program: &str, args: &[&str]) -> Option<Exit> {
    let paths = operands(args, &[]);
    let has = |flag: char| args.iter().any(|arg| arg.starts_with('-') && arg.contains(flag));
    let each = |action: &mut dyn FnMut(&str) -> FileResult<String>, paths: &[&str]| {
        let mut exit = Exit::default();
        for path in paths {
            match action(path) {
                Ok(output) => exit.output.extend(output.bytes()),
                Err(error) => {
                    (exit.status, exit.errors) =
                        (1, format!("{}{program}: {path}: {error}\n", exit.errors))
                }
            }
        }
        exit
    };
    let silent = |result: FileResult<()>| result.map(|()| String::new());
    Some(match (program, paths.as_slice()) {
        ("test", _) => Exit::status(u8::from(!test(files, user, args)?)),
        ("[", _) => Exit::status(u8::from(!test(files, user, args.strip_suffix(&["]"])?)?)),
        ("pwd", []) => Exit::line(if user.app.is_some() { user.home() } else { "/".into() }),
        ("sha256sum", [_, ..]) => {
            let mut sum = |path: &str| {
                Ok(format!("{:x}  {path}\n", Sha256::digest(files.read(user, path)?.as_slice())))
            };
            each(&mut sum, &paths)
        }
        ("mkdir", _) => each(&mut |path| silent(files.make_folder(user, path)), &paths),
        ("touch", _) => each(&mut |path| silent(files.append(user, path, &[])), &paths),
        ("chmod", [_mode, paths @ ..]) => {
            each(&mut |path| silent(files.read(user, path).map(drop)), paths)
        }
        ("rm", _) => {
            let present: Vec<&str> = paths
                .iter()
                .copied()
                .filter(|path| !has('f') || files.exists(user, path))
                .collect();
            each(&mut |path| silent(files.remove(user, path)), &present)
        }
        ("cp" | "mv", [from, to]) => {
            let mut transfer = |from: &str| {
                let content = files.read(user, from)?.to_vec();
                files.write(user, to, content)?;
                silent(if program == "mv" { files.remove(user, from) } else { Ok(()) })
            };
            each(&mut transfer, &[from])
        }
        ("ls", _) if !has('l') => {
            let mut list = |path: &str| match files.read(user, path) {
                Ok(_) => Ok(format!("{path}\n")),
                Err(_) => Ok(files.list(user, path)?.into_iter().map(|name| name + "\n").collect()),
            };
            each(&mut list, if paths.is_empty() { &["."] } else { &paths })
        }
        _ => return None,
    })
}

fn test(files: &Files, user: &User, args: &[&str]) -> Option<bool> {
    Some(match args {
        [left, "=" | "==", right] => left == right,
        [left, "!=", right] => left != right,
        ["!", rest @ ..] => !test(files, user, rest)?,
        ["-e" | "-r", path] => files.exists(user, path),
        ["-f", path] => files.read(user, path).is_ok(),
        ["-s", path] => files.read(user, path).is_ok_and(|content| !content.is_empty()),
        ["-d", path] => files.list(user, path).is_ok(),
        ["-z", text] => text.is_empty(),
        ["-n", text] | [text] => !text.is_empty(),
        [] => false,
        _ => return None,
    })
}
