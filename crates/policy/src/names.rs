//! Names that end up in a command line or a URL.

use std::str::FromStr;

use mobiloop_outcome::{Error, Result};

use crate::{
    Config,
    scope::{self, guarded_string},
};

const MAX_LEN: usize = 255;

macro_rules! name {
    ($(#[$doc:meta])* $name:ident, $what:literal, $example:literal, $is_valid:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(String);

        impl $name {
            pub fn parse(text: &str) -> Result<Self> {
                if (1..=MAX_LEN).contains(&text.len()) && !text.starts_with('-') && $is_valid(text) {
                    return Ok(Self(text.to_owned()));
                }
                Err(Error::invalid(format!("Not {}: {:?}", $what, excerpt(text)))
                    .next(concat!("Give one like ", $example, ".")))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::parse(text)
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        guarded_string!($name, $name::parse);
    };
}

name!(
    /// An Android application id or an iOS bundle id.
    PackageName, "a package name", "com.example.app", is_dotted
);
name!(
    /// An Android permission.
    Permission, "a permission name", "android.permission.CAMERA", is_dotted
);
name!(
    /// A device serial, such as `10.0.0.2:5555` or `adb-X (2)._adb-tls-connect._tcp`.
    Serial, "a device serial", "emulator-5554", is_serial
);
name!(
    /// An Appium session id, or `adb:<serial>` for the driver that needs only adb.
    SessionId, "a session id", "the one appium.create_session returned, or adb:<serial>", is_session
);
name!(
    /// The name of an Android virtual device.
    AvdName, "an AVD name", "Pixel_8_API_35", |text| is_made_of(text, "._-()")
);

impl SessionId {
    /// The serial in an `adb:<serial>` id.
    pub fn adb_serial(&self) -> Option<Serial> {
        self.0.strip_prefix("adb:").map(|serial| Serial(serial.to_owned()))
    }
}

impl From<&Serial> for SessionId {
    fn from(serial: &Serial) -> Self {
        Self(format!("adb:{serial}"))
    }
}

fn is_made_of(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_dotted(text: &str) -> bool {
    text.split('.').all(|part| is_made_of(part, "_-"))
}

fn is_serial(text: &str) -> bool {
    !text.starts_with('-') && text.trim() == text && is_made_of(text, "._-:()[]% /=+@")
}

fn is_session(text: &str) -> bool {
    match text.strip_prefix("adb:") {
        Some(serial) => is_serial(serial),
        None => !text.starts_with('.') && is_made_of(text, "._-"),
    }
}

/// The start of a refused value, so that an error stays short.
pub(crate) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_LEN)]
}

/// A git branch that `allowedBranchPattern` admits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchName(String);

impl BranchName {
    pub fn parse(config: &Config, text: &str) -> Result<Self> {
        if !Self::is_well_formed(text) {
            return Err(Error::invalid(format!("Not a git branch name: {:?}", excerpt(text))));
        }
        if !config.allows_branch(text) {
            let pattern = &config.allowed_branch_pattern;
            return Err(Error::refused(format!(
                "Branch {text} does not match allowedBranchPattern ({pattern})"
            )));
        }
        Ok(Self(text.to_owned()))
    }

    /// The rules of `git check-ref-format --branch`, whatever the pattern says.
    pub fn is_well_formed(text: &str) -> bool {
        let is_part =
            |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
        text.len() <= MAX_LEN
            && !matches!(text, "@" | "HEAD")
            && !text.starts_with('-')
            && !text.ends_with('.')
            && !text.contains("..")
            && !text.contains("@{")
            && !text.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
            && text.split('/').all(is_part)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

guarded_string!(BranchName, |text| BranchName::parse(&*scope::config()?, text));
