//! The workspace's files, found by the end of their path.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::frame::Frame;
use crate::text::{base_name, plain_path};

/// Other people's code, and what a build makes.
const SKIPPED: &[&str] = &["node_modules", "Pods", "DerivedData", "Carthage", "intermediates"];
const FILES: usize = 500_000;
const SOURCE_BYTES: u64 = 8 << 20;
const CONTEXT_LINES: u32 = 2;
const LINE_BYTES: usize = 100;

pub struct Files<'a> {
    root: &'a Path,
    may_read: &'a dyn Fn(&Path) -> bool,
    /// Relative, with forward slashes. Walked only if a path is not found as it stands.
    listed: OnceCell<Vec<String>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(root: &'a Path, may_read: &'a dyn Fn(&Path) -> bool) -> Self {
        Self { root, may_read, listed: OnceCell::new() }
    }

    pub(super) fn of_frame(&self, frame: &Frame) -> Option<String> {
        let path = frame.path();
        let is_right = |file: &str| match (frame.dart_package(), frame.jvm_package()) {
            (Some((package, _)), _) => file.strip_suffix(&path).is_some_and(|folder| {
                self.declares(&format!("{folder}pubspec.yaml"), "name:", package)
            }),
            // Kotlin need not keep a file in its package's folders.
            (_, Some(package)) if file.ends_with(".kt") || file.ends_with(".java") => {
                file.ends_with(&path) || self.declares(file, "package ", package)
            }
            _ => true,
        };
        self.best(&path, is_right)
    }

    pub(super) fn of_path(&self, path: &str) -> Option<String> {
        let root = plain_path(&self.root.to_string_lossy());
        let inside = path
            .strip_prefix(root.trim_start_matches("//?/"))
            .and_then(|rest| rest.strip_prefix('/'));
        let relative = inside.unwrap_or(path);
        let stays_inside =
            Path::new(relative).is_relative() && !relative.split('/').any(|part| part == "..");
        if stays_inside && self.readable(relative).is_some() {
            return Some(relative.to_owned());
        }
        // A library's file is not the workspace's file of the same name.
        let is_foreign = path
            .split('/')
            .any(|part| SKIPPED.contains(&part) || matches!(part, ".gradle" | ".pub-cache"));
        if is_foreign { None } else { self.best(path, |_| true) }
    }

    /// The one file whose path ends most like `path`.
    fn best(&self, path: &str, is_right: impl Fn(&str) -> bool) -> Option<String> {
        let shared =
            |file: &str| file.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
        let mut candidates: Vec<_> = self
            .named(base_name(path))
            .filter(|file| self.readable(file).is_some() && is_right(file))
            .collect();
        candidates.sort_by_key(|file| std::cmp::Reverse(shared(file)));
        match candidates[..] {
            [first, second, ..] if shared(first) == shared(second) => None,
            _ => candidates.first().map(|file| (*file).to_owned()),
        }
    }

    fn named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s str> {
        self.listed().iter().map(String::as_str).filter(move |file| base_name(file) == name)
    }

    fn listed(&self) -> &[String] {
        self.listed.get_or_init(|| {
            let is_output = |entry: &ignore::DirEntry| {
                let beside = |script: &str| entry.path().with_file_name(script).exists();
                entry.file_name() == "build"
                    && ["build.gradle", "build.gradle.kts", "pubspec.yaml"].into_iter().any(beside)
            };
            ignore::WalkBuilder::new(self.root)
                .parents(false)
                .require_git(false)
                .filter_entry(move |entry| {
                    !SKIPPED.iter().any(|name| entry.file_name() == *name) && !is_output(entry)
                })
                .build()
                .flatten()
                .filter_map(|entry| {
                    Some(plain_path(entry.path().strip_prefix(self.root).ok()?.to_str()?))
                })
                .take(FILES)
                .collect()
        })
    }

    /// R8's mappings, the newest first. They lie among the outputs that the walk leaves out.
    pub(super) fn mappings(&self) -> Vec<PathBuf> {
        let scripts = self
            .named("build.gradle")
            .chain(self.named("build.gradle.kts"))
            .map(|script| (script, "build"));
        let projects =
            scripts.chain(self.named("pubspec.yaml").map(|pubspec| (pubspec, "build/app")));
        let variants = projects
            .map(|(file, output)| {
                self.root.join(file).with_file_name(output).join("outputs/mapping")
            })
            .flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        let mut found: Vec<_> = variants
            .map(|variant| variant.path().join("mapping.txt"))
            .chain(self.named("mapping.txt").map(|file| self.root.join(file)))
            .filter(|path| path.is_file() && (self.may_read)(path))
            .collect();
        found.sort_by_cached_key(|path| {
            std::cmp::Reverse(path.metadata().and_then(|m| m.modified()).ok())
        });
        found
    }

    /// The lines around `line`, numbered, with `>` before that one.
    pub(super) fn excerpt(&self, file: &str, line: u32) -> Option<String> {
        let first = line.saturating_sub(CONTEXT_LINES).max(1);
        let numbered = (1..).zip(self.lines(file)?).skip(first as usize - 1);
        let lines: Vec<(u32, String)> = numbered
            .take_while(|(number, _)| *number <= line.saturating_add(CONTEXT_LINES))
            .collect();
        lines.iter().find(|(number, _)| *number == line)?;
        let filled = lines.iter().map(|(_, text)| text).filter(|text| !text.is_empty());
        let indent =
            filled.map(|text| text.len() - text.trim_ascii_start().len()).min().unwrap_or(0);
        let shown = lines.iter().map(|(number, text)| {
            let text = text.get(indent..).unwrap_or_default();
            let text =
                if text.len() > LINE_BYTES { &crate::text::clip(text, LINE_BYTES) } else { text };
            format!("{}{number}| {text}", if *number == line { '>' } else { ' ' })
        });
        Some(shown.collect::<Vec<_>>().join("\n"))
    }

    /// Whether the first line of `file` that starts with `keyword` goes on with `name`.
    fn declares(&self, file: &str, keyword: &str, name: &str) -> bool {
        let declared =
            self.lines(file).and_then(|mut lines| lines.find(|line| line.starts_with(keyword)));
        declared.is_some_and(|line| {
            line[keyword.len()..].trim_matches([' ', ';', '"', '\'']).replace('`', "") == name
        })
    }

    fn lines(&self, file: &str) -> Option<impl Iterator<Item = String>> {
        let reader = BufReader::new(File::open(self.readable(file)?).ok()?.take(SOURCE_BYTES));
        let text = |bytes: Vec<u8>| {
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').trim_end().to_owned()
        };
        Some(reader.split(b'\n').map_while(Result::ok).map(text))
    }

    /// A link may lead anywhere, so the check is of the file that it leads to as well.
    fn readable(&self, file: &str) -> Option<PathBuf> {
        let path = self.root.join(file);
        let real = path.canonicalize().ok().filter(|real| real.is_file())?;
        let below = real.strip_prefix(self.root.canonicalize().ok()?).ok()?;
        ((self.may_read)(&path) && (self.may_read)(&self.root.join(below))).then_some(real)
    }
}
