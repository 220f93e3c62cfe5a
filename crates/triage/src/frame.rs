//! One line of a stack trace, in any of the languages that mobile apps are written in.

use crate::text::{base_name, clip, contains_any, plain_path, regex, starts_with_any};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Jvm,
    Dart,
    Script,
    Native,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub language: Language,
    pub function: String,
    /// As printed: a base name, a path or a `package:` URI. For a native frame, perhaps its library.
    pub file: String,
    pub line: Option<u32>,
}

const JVM_LIBRARIES: &[&str] = &[
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "kotlin.",
    "kotlinx.",
    "android.",
    "androidx.",
    "com.android.",
    "dalvik.",
    "libcore.",
    "com.google.android.",
    "com.google.firebase.",
    "com.google.common.",
    "com.google.gson.",
    "com.google.protobuf.",
    "com.facebook.",
    "io.flutter.",
    "okhttp3.",
    "okio.",
    "retrofit2.",
    "com.squareup.",
    "rx.",
    "io.reactivex.",
    "dagger.",
    "io.grpc.",
    "io.ktor.",
    "org.koin.",
    "org.junit.",
    "junit.",
    "org.mockito.",
    "io.mockk.",
    "org.robolectric.",
    "org.gradle.",
    "org.jetbrains.",
    "org.json.",
    "org.apache.",
    "org.chromium.",
    "org.hamcrest.",
    "org.opentest4j.",
    "org.assertj.",
    "org.openqa.",
    "com.getcapacitor.",
    "expo.",
    "com.swmansion.",
    "com.bumptech.",
    "coil.",
    "com.fasterxml.",
    "j$.",
];

const DART_LIBRARIES: &[&str] = &[
    "flutter",
    "flutter_test",
    "test_api",
    "matcher",
    "stack_trace",
    "provider",
    "riverpod",
    "flutter_riverpod",
    "bloc",
    "flutter_bloc",
    "get",
    "get_it",
    "go_router",
    "dio",
    "http",
    "hive",
    "sqflite",
    "sqflite_common",
    "cloud_firestore",
    "gotrue",
    "postgrest",
    "supabase",
];

impl Frame {
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        match *line.as_bytes().first()? {
            _ if line.len() > 1000 => None,
            b'a' if line.starts_with("at ") => jvm(&line[3..]).or_else(|| script(&line[3..])),
            b'#' => dart(line).or_else(|| tombstone(line)),
            b'0'..=b'9' => apple(line),
            _ if line.contains(".dart ") => terse_dart(line),
            _ if line.contains('@') && line.ends_with(|c: char| c.is_ascii_digit()) => hermes(line),
            _ => None,
        }
    }

    pub fn new(language: Language, function: &str, file: &str, line: Option<u32>) -> Self {
        let line = line.filter(|line| *line > 0);
        Self { language, function: clip(function, 200), file: plain_path(file), line }
    }

    /// Whether it belongs to the platform or a well-known library, and so is no place to edit.
    pub fn is_library(&self) -> bool {
        match self.language {
            Language::Jvm => starts_with_any(&self.function, JVM_LIBRARIES),
            Language::Dart => match self.dart_package() {
                Some((name, path)) => {
                    DART_LIBRARIES.contains(&name)
                        || name.starts_with("firebase_")
                        || name.ends_with("_platform_interface")
                        || (path.starts_with("src/") && name.ends_with("_android"))
                }
                None => self.file.starts_with("dart:") || self.file.contains("pub-cache"),
            },
            Language::Script => contains_any(
                &self.file,
                &["node_modules/", "node:", "internal/", "InternalBytecode"],
            ),
            Language::Native => {
                !self.has_source() && !contains_any(&self.file, &["/data/app/", ".app/"])
            }
        }
    }

    /// Whether it names a line of a source file, rather than of a bundle or a shrunk class.
    pub fn has_source(&self) -> bool {
        let name = base_name(&self.file);
        self.line.is_some() && name.contains('.') && !name.contains("bundle") && !name.contains(' ')
    }

    /// The package and the path below its `lib` folder.
    pub fn dart_package(&self) -> Option<(&str, &str)> {
        self.file.strip_prefix("package:")?.split_once('/')
    }

    /// The file with as many of its folders as the frame tells.
    pub fn path(&self) -> String {
        if let Some((_, path)) = self.dart_package() {
            return format!("lib/{path}");
        }
        match self.jvm_package() {
            Some(package) if !self.file.contains('/') => {
                format!("{}/{}", package.replace('.', "/"), self.file)
            }
            _ => self.file.clone(),
        }
    }

    pub fn jvm_package(&self) -> Option<&str> {
        (self.language == Language::Jvm).then(|| self.function.rsplitn(3, '.').nth(2))?
    }

    /// A short form for a reply: no package, no folders.
    pub fn brief(&self) -> String {
        let skipped = self.jvm_package().map_or(0, |package| package.len() + 1);
        let function = clip(&self.function[skipped..], 70);
        let file = clip(base_name(&self.file), 60);
        match self.line {
            Some(line) => format!("{function}({file}:{line})"),
            None => format!("{function}({file})"),
        }
    }
}

/// `com.app.Login.submit(Login.kt:42)`
fn jvm(frame: &str) -> Option<Frame> {
    let (function, rest) = frame.split_once('(')?;
    let place = &rest[..rest.rfind(')')?];
    // Play Console puts a space before the bracket, as JavaScript does; only that has a column.
    let function = function.trim_end();
    let (file, line) = file_and_line(place);
    if function.contains(' ') || !function.contains('.') || file_and_line(file).1.is_some() {
        return None;
    }
    let function = function.rsplit('/').next()?;
    Some(Frame::new(Language::Jvm, function, file, line))
}

/// `submit (src/Login.tsx:42:7)` or `src/Login.tsx:42:7`, and .NET's `A.B () in /src/B.cs:line 4`
fn script(frame: &str) -> Option<Frame> {
    if let Some((function, place)) = frame.rsplit_once(" in ").filter(|_| frame.contains(".cs:")) {
        let (file, line) = place.rsplit_once(':')?;
        let line = line.trim_start_matches("line ").parse().ok();
        return Some(Frame::new(Language::Script, function, file, line));
    }
    let (function, place) = match frame.strip_suffix(')').and_then(|frame| frame.split_once(" (")) {
        Some(parts) => parts,
        None if frame.ends_with(|c: char| c.is_ascii_digit()) => ("", frame),
        None => return None,
    };
    let (file, line) = file_line_and_column(place);
    Some(Frame::new(Language::Script, function, file, line))
}

/// `submit@1:2107042` or `submit@http://localhost:8081/index.bundle:10:4`
fn hermes(frame: &str) -> Option<Frame> {
    let (function, place) = frame.split_once('@')?;
    if function.contains([' ', ':']) || !place.contains(':') || place.contains(' ') {
        return None;
    }
    let (file, line) = file_line_and_column(place);
    let file = file.split('?').next()?;
    Some(Frame::new(Language::Script, function, file, line))
}

/// `#1      Login.submit (package:app/login.dart:42:7)`
fn dart(frame: &str) -> Option<Frame> {
    let (_, rest) = frame.split_once(' ')?;
    let (function, place) = rest.trim_start().strip_suffix(')')?.rsplit_once(" (")?;
    let (file, line) = file_line_and_column(place);
    (file.ends_with(".dart") || file.starts_with("dart:"))
        .then(|| Frame::new(Language::Dart, function, file, line))
}

/// `package:app/login.dart 42:7  Login.submit`
fn terse_dart(frame: &str) -> Option<Frame> {
    let found = regex!(r"^([^ ]+\.dart) ([0-9]+):[0-9]+ +(.+)$").captures(frame)?;
    Some(Frame::new(Language::Dart, &found[3], &found[1], found[2].parse().ok()))
}

/// `#00 pc 000000000004e8a4  /data/app/…/libgame.so (Game::tick()+164) (BuildId: …)`
fn tombstone(frame: &str) -> Option<Frame> {
    let (_, rest) = frame.split_once(" pc ")?;
    let (_, rest) = rest.split(" (BuildId").next()?.trim().split_once(' ')?;
    let (library, symbol) = rest.trim().split_once(" (").unwrap_or((rest.trim(), ""));
    let symbol = symbol.rsplit(") (").next()?;
    Some(Frame::new(Language::Native, symbol.strip_suffix(')').unwrap_or(symbol), library, None))
}

/// `3   Shop   0x0000000104a8c1f4 Cart.total() + 120 (Cart.swift:42)`
fn apple(frame: &str) -> Option<Frame> {
    frame.contains(" 0x").then_some(())?;
    let found = regex!(
        r"^[0-9]+[ \t]+(.+?)[ \t]+0x[0-9a-f]{6,} (.+?)(?: \+ [0-9]+)?(?: \(([^():]+):([0-9]+)\))?(?: \[inlined\])?$"
    )
    .captures(frame)?;
    let file = found.get(3).or(found.get(1))?.as_str();
    let line = found.get(4).and_then(|line| line.as_str().parse().ok());
    Some(Frame::new(Language::Native, &found[2], file, line))
}

fn file_and_line(place: &str) -> (&str, Option<u32>) {
    let split = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    split.map_or((place, None), |(file, line)| (file, Some(line)))
}

pub fn file_line_and_column(place: &str) -> (&str, Option<u32>) {
    let (rest, last) = file_and_line(place);
    let (file, line) = file_and_line(rest);
    (file, line.or(last))
}
