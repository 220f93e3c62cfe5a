//! Undoes R8's renaming with the build's `mapping.txt`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use proguard::{ProguardMapper, ProguardMapping, StackFrame};

use super::Files;
use crate::Cause;
use crate::frame::{Frame, Language};

/// Newer R8 writes its mapping's id where a frame's file would be.
const MAP_ID: &str = "r8-map-id-";

/// Rewrites a shrunk app's frames and exception. Returns whether a mapping knew any of them.
pub fn restore(cause: &mut Cause, files: &Files) -> bool {
    // A debug build's frames have their files, and a release build's mapping is not about them.
    let is_shrunk = |frame: &Frame| {
        frame.language == Language::Jvm
            && !frame.file.contains('.')
            && frame.file != "Native Method"
    };
    if !cause.frames.iter().any(is_shrunk) {
        return false;
    }
    let thrown = cause.exception.split(':').next().unwrap_or_default().to_owned();
    let mut classes: Vec<_> =
        cause.frames.iter().filter_map(|frame| Some(frame.function.rsplit_once('.')?.0)).collect();
    classes.push(&thrown);
    let id = cause.frames.iter().find_map(|frame| frame.file.strip_prefix(MAP_ID));
    let Some(text) = files.mappings().iter().find_map(|path| parts_about(path, &classes, id))
    else {
        return false;
    };
    let mapper = ProguardMapper::new(ProguardMapping::new(text.as_bytes()));
    cause.frames = cause
        .frames
        .iter()
        .flat_map(|frame| original(frame, &mapper))
        .filter(|frame| !frame.is_library())
        .collect();
    if let Some(class) = mapper.remap_class(&thrown) {
        cause.exception.replace_range(..thrown.len(), class);
    }
    cause.stack = cause.frames.iter().take(Cause::STACK_LINES).map(Frame::brief).collect();
    true
}

/// The frames that one shrunk frame stands for: several where R8 inlined calls.
fn original(frame: &Frame, mapper: &ProguardMapper) -> Vec<Frame> {
    let Some((class, method)) = frame.function.rsplit_once('.') else { return vec![frame.clone()] };
    let shrunk = StackFrame::new(class, method, frame.line.unwrap_or(0) as usize);
    let restored = mapper.remap_frame(&shrunk).map(|frame| {
        let outer = frame
            .class()
            .rsplit('.')
            .next()
            .and_then(|name| name.split('$').next())
            .unwrap_or_default();
        let guessed = format!("{}.kt", outer.trim_end_matches("Kt"));
        let file = frame.file().filter(|file| file.contains('.')).unwrap_or(&guessed);
        let function = format!("{}.{}", frame.class(), frame.method());
        Frame::new(
            Language::Jvm,
            &function,
            file,
            frame.line().and_then(|line| u32::try_from(line).ok()),
        )
    });
    let restored: Vec<_> = restored.collect();
    if restored.is_empty() { vec![frame.clone()] } else { restored }
}

/// A mapping can be hundreds of megabytes, so only the parts about these classes are kept, and of
/// the others the two lines that name their source file.
fn parts_about(path: &Path, classes: &[&str], id: Option<&str>) -> Option<String> {
    let lines = || Some(BufReader::new(File::open(path).ok()?).lines().map_while(Result::ok));
    let (mut parts, mut wanted) = (String::new(), false);
    for line in lines()? {
        if let Some((own, wanted)) = line.strip_prefix("# pg_map_id: ").zip(id)
            && !wanted.starts_with(own.trim())
        {
            return None;
        }
        if let Some((_, shrunk)) = class_line(&line) {
            wanted = classes.contains(&shrunk);
        }
        if wanted {
            parts.extend([&line, "\n"]);
        }
    }
    let mut inlined = String::new();
    for line in lines().filter(|_| !parts.is_empty())? {
        let is_class = class_line(&line).map(|(class, shrunk)| {
            wanted = !classes.contains(&shrunk) && parts.contains(&format!(" {class}."));
        });
        if wanted && (is_class.is_some() || line.starts_with('#')) {
            inlined.extend([&line, "\n"]);
        }
    }
    Some(parts + &inlined)
}

/// `com.app.Login -> a.b:`
fn class_line(line: &str) -> Option<(&str, &str)> {
    line.trim_end()
        .strip_suffix(':')
        .filter(|line| !line.starts_with([' ', '#']))?
        .split_once(" -> ")
}
