//! Which fields take secrets.

use mobiloop_policy::redact;
use mobiloop_screen::Node;

/// Secrets that apps often take in a field that shows its text.
const SHOWN_SECRETS: [&str; 10] =
    ["pin", "otp", "totp", "cvv", "cvc", "ssn", "iban", "card", "mnemonic", "verification"];

/// Whether an id, label or locator speaks of a secret, as `etPasswordConfirm` and "Card number" do.
pub fn names_a_secret(name: &str) -> bool {
    let words = name.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    let mut end = 0;
    words.into_iter().any(|word| {
        end += word.len();
        SHOWN_SECRETS.iter().any(|secret| word.eq_ignore_ascii_case(secret.as_bytes()))
            || name.get(..end).is_some_and(redact::is_secret_name)
    })
}

pub fn is_secret_field(node: &Node) -> bool {
    node.password
        || node.editable
            && [node.short_id(), &node.hint, &node.description].into_iter().any(names_a_secret)
}
