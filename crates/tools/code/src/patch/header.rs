//! File names as diff headers write them.

/// The name after `---`, `+++`, `rename from` and the like; `None` for `/dev/null`.
pub fn name(field: &str) -> Option<String> {
    let name = match unquote(field) {
        Some((name, _)) => name,
        // A tab starts the timestamp.
        None => field.split('\t').next().unwrap_or_default().trim().to_owned(),
    };
    (name != "/dev/null").then_some(name)
}

/// The file that a `---` or `+++` line of git's own output names.
pub fn name_in_diff(line: &str) -> Option<String> {
    let name = name(line.strip_prefix("--- ").or_else(|| line.strip_prefix("+++ "))?)?;
    name.split_once('/').map(|(_, name)| name.to_owned())
}

/// The two names after `diff --git`. With spaces in them, they can be told apart only when they
/// are quoted or the same.
pub fn git_names(field: &str) -> Option<(String, String)> {
    if let Some((old, rest)) = unquote(field) {
        return Some((old, name(rest.trim_start())?));
    }
    let middle = field.len() / 2;
    let tail = |name: &str| name.split_once('/').map_or(name, |(_, tail)| tail).to_owned();
    let halves = field.get(..middle).zip(field.get(middle + 1..));
    let (old, new) = halves
        .filter(|(old, new)| field.as_bytes()[middle] == b' ' && tail(old) == tail(new))
        .or_else(|| field.find(" \"").map(|at| (&field[..at], &field[at + 1..])))
        .or_else(|| field.split_once(' ').filter(|(_, new)| !new.contains(' ')))?;
    Some((old.to_owned(), name(new)?))
}

/// Drops `a/` and `b/`, or the two top folders of `diff -r old new`.
pub fn without_prefixes(
    old: Option<String>,
    new: Option<String>,
) -> (Option<String>, Option<String>) {
    let split = |name: &Option<String>| {
        name.as_ref()
            .map(|name| name.split_once('/').map(|(top, tail)| (top.to_owned(), tail.to_owned())))
    };
    let is_git_prefix = |top: &str| matches!(top, "a" | "b");
    match (split(&old), split(&new)) {
        (Some(Some((old_top, old_tail))), Some(Some((new_top, new_tail))))
            if (old_top == "a" && new_top == "b" || old_top != new_top && old_tail == new_tail)
                && !old_top.is_empty()
                && !new_top.is_empty() =>
        {
            (Some(old_tail), Some(new_tail))
        }
        (Some(Some((top, tail))), None) if is_git_prefix(&top) => (Some(tail), None),
        (None, Some(Some((top, tail)))) if is_git_prefix(&top) => (None, Some(tail)),
        _ => (old, new),
    }
}

/// A C-quoted name, and what follows it.
fn unquote(field: &str) -> Option<(String, &str)> {
    let quoted = field.strip_prefix('"')?;
    let (mut name, mut bytes) = (Vec::new(), quoted.bytes().enumerate());
    loop {
        match bytes.next()? {
            (at, b'"') => {
                return Some((String::from_utf8_lossy(&name).into_owned(), &quoted[at + 1..]));
            }
            (_, b'\\') => name.push(match bytes.next()? {
                (at, b'0'..=b'3') => {
                    bytes.nth(1)?;
                    u8::from_str_radix(quoted.get(at..at + 3)?, 8).ok()?
                }
                (_, b'n') => b'\n',
                (_, b'r') => b'\r',
                (_, b't') => b'\t',
                (_, other) => other,
            }),
            (_, byte) => name.push(byte),
        }
    }
}
