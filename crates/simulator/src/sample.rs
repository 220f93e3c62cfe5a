//! The sample app: a login screen, a home screen and a list of orders.

use std::path::Path;

use mobiloop_outcome::Result;

use crate::apk::{Apk, SOURCE_FOLDER, write_file};

pub const PACKAGE: &str = "dev.mobiloop.sample";
pub const ACTIVITY: &str = ".LoginActivity";
pub const EMAIL: &str = "ada@example.com";
pub const PASSWORD: &str = "correct horse";

/// A replacement of text in one file of a project.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub path: &'static str,
    pub old: &'static str,
    pub new: &'static str,
}

/// Mends [`Bug::CrashAtLogin`].
pub const FIX: Edit = Edit {
    path: "app/src/main/assets/screens/LoginActivity.screen",
    old: "Welcome, {username}",
    new: "Welcome, {userName}",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    None,
    /// A misspelt variable is read after a good sign-in.
    CrashAtLogin,
}

fn files(bug: Bug) -> [(&'static str, String); 4] {
    let login = include_str!("../sample/LoginActivity.screen");
    let login =
        if bug == Bug::CrashAtLogin { login.replace(FIX.new, FIX.old) } else { login.into() };
    [
        ("AndroidManifest.xml", include_str!("../sample/AndroidManifest.xml").into()),
        ("assets/screens/LoginActivity.screen", login),
        (
            "assets/screens/HomeActivity.screen",
            include_str!("../sample/HomeActivity.screen").into(),
        ),
        (
            "assets/screens/OrdersActivity.screen",
            include_str!("../sample/OrdersActivity.screen").into(),
        ),
    ]
}

pub fn apk(bug: Bug) -> Apk {
    files(bug).into_iter().fold(Apk::default(), |apk, (path, content)| apk.file(path, content))
}

/// Writes the sources under `app/src/main`, ready for [`pack`](crate::pack).
pub fn write_project(folder: &Path, bug: Bug) -> Result<()> {
    let sources = folder.join(SOURCE_FOLDER);
    files(bug).iter().try_for_each(|(path, text)| write_file(&sources.join(path), text.as_bytes()))
}
