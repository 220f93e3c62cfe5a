//! E-mail addresses and phone numbers.

use super::{
    Finding, Kind, Syntax,
    scan::{Context, is_word},
};

/// Longer endings than a country's two letters. Any other is likelier a file or a member's name.
const GENERIC_DOMAINS: [&str; 32] = [
    "agency", "app", "asia", "biz", "blog", "cat", "cloud", "club", "com", "company", "design",
    "dev", "digital", "edu", "email", "eus", "gov", "group", "info", "int", "live", "mil", "name",
    "net", "online", "org", "pro", "shop", "site", "studio", "tech", "xyz",
];
const FILE_EXTENSIONS: [&str; 9] = ["db", "gz", "js", "kt", "md", "rb", "rc", "so", "ts"];
/// Kotlin's labels (`this@Outer.id`), and the user in a git remote.
const NOT_PEOPLE: [&str; 6] = ["break", "continue", "git", "return", "super", "this"];
const RESERVED_DOMAINS: [&str; 3] = ["example.com", "example.net", "example.org"];

/// The address around the `@` at `at`.
pub(super) fn email(context: &Context, at: usize) -> Option<Finding> {
    let is_local = |byte| is_word(byte) || b".+-%".contains(&byte);
    let start = context.skip_back(at, 64.min(at - context.floor), is_local);
    let start = context.skip(start, |byte| b".+-%".contains(&byte));
    let end = context
        .skip_up_to(at + 1, 255, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let end = context.skip_back(end, end - at - 1, |byte| b".-".contains(&byte));
    if start >= at || matches!(context.byte(end), b'(' | b'_' | b'@') {
        return None;
    }
    let local = str::from_utf8(&context.text[start..at]).ok()?;
    let domain = str::from_utf8(&context.text[at + 1..end]).ok()?.to_ascii_lowercase();
    let (name, ending) = domain.rsplit_once('.')?;
    let is_country = ending.len() == 2
        && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !FILE_EXTENSIONS.contains(&ending);
    let is_reserved = RESERVED_DOMAINS.iter().any(|reserved| {
        domain.strip_suffix(reserved).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
    });
    let is_address = (is_country || GENERIC_DOMAINS.contains(&ending))
        && !name.is_empty()
        && !is_reserved
        && !NOT_PEOPLE.contains(&local)
        && !context.text[..start].ends_with(b"://");
    is_address.then_some(Finding { range: start..end, kind: Kind::Email })
}

/// `+` and 10 to 15 digits, in groups or not.
pub(super) fn international_phone(context: &Context, plus: usize) -> Option<Finding> {
    let before = context.before(plus);
    if is_word(before)
        || b"+)].".contains(&before)
        || !matches!(context.byte(plus + 1), b'1'..=b'9')
    {
        return None;
    }
    let (mut end, mut digits, mut groups) = (plus + 1, 0, 0);
    let mut next = end;
    loop {
        let group_end = context.skip_up_to(next, 16, |byte| byte.is_ascii_digit());
        if group_end == next || digits + group_end - next > 15 {
            break;
        }
        (end, digits, groups) = (group_end, digits + group_end - next, groups + 1);
        next = context.skip_up_to(end, 2, |byte| b" -()".contains(&byte));
    }
    let continues = is_word(context.byte(end))
        || b".:".contains(&context.byte(end)) && context.byte(end + 1).is_ascii_digit();
    // In code, a bare signed number is arithmetic.
    let is_number = context.syntax == Syntax::Code && groups == 1 && context.open_quote.is_none();
    (digits >= 10 && !continues && !is_number && !fits(context, plus, "+####-##-##"))
        .then_some(Finding { range: plus..end, kind: Kind::Phone })
}

/// The groupings that no date, version, id or coordinate list uses.
pub(super) fn national_phone(context: &Context, start: usize) -> Option<Finding> {
    const FORMS: [&str; 5] =
        ["(N##) ###-####", "(N##)###-####", "N##-###-####", "N##.###.####", "0N## ### ## ##"];
    if !matches!(context.byte(start + 3), b'-' | b'.')
        && !matches!(context.byte(start + 4), b')' | b' ')
    {
        return None;
    }
    let end = start + FORMS.iter().find(|form| fits(context, start, form))?.len();
    let joins = |edge: u8, beyond: u8| is_word(edge) || b"-./".contains(&edge) && is_word(beyond);
    let is_part = joins(context.byte(end), context.byte(end + 1))
        || joins(context.before(start), context.before(start.saturating_sub(1)));
    // Vector paths pack their numbers with dots and minus signs.
    let is_geometry = context.syntax != Syntax::Text && context.byte(start + 3) == b'.';
    (!is_part && !is_geometry).then_some(Finding { range: start..end, kind: Kind::Phone })
}

/// In `form`, `#` is a digit and `N` one from 2 to 9.
fn fits(context: &Context, start: usize, form: &str) -> bool {
    form.bytes().zip(start..).all(|(expected, at)| match expected {
        b'#' => context.byte(at).is_ascii_digit(),
        b'N' => matches!(context.byte(at), b'2'..=b'9'),
        _ => context.byte(at) == expected,
    })
}
