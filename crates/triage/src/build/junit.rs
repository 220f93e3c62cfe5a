//! Failed tests from a JUnit XML file, as Gradle, jest-junit and others write it.

use std::io::{BufReader, Read};

use mobiloop_outcome::{Error, Result};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::details::{self, MESSAGE_BYTES};
use crate::text::clip;
use crate::{Diagnostic, FailedTest};

const FAILURES: usize = 10_000;
const TRACE_BYTES: usize = 64 * 1024;

/// The tests that failed or ended in an error, in the file's order.
pub fn junit_failures(reader: impl Read) -> Result<Vec<FailedTest>> {
    let mut reader = Reader::from_reader(BufReader::new(reader));
    let (mut buffer, mut failures) = (Vec::new(), Vec::new());
    let (mut case, mut trace) = (None::<FailedTest>, None::<String>);
    let (mut has_suite, mut depth) = (false, 0usize);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|error| not_junit(&error))?;
        depth += usize::from(matches!(event, Event::Start(_)));
        depth = depth.saturating_sub(usize::from(matches!(event, Event::End(_))));
        let mut failure_ends = false;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "testsuite" | "testsuites" => has_suite = true,
                "testcase" => case = Some(named(tag)),
                "failure" | "error" => {
                    if let Some(case) = &mut case {
                        case.message =
                            attribute(tag, "message").map(|text| clip(&text, MESSAGE_BYTES));
                    }
                    (trace, failure_ends) = (Some(String::new()), matches!(event, Event::Empty(_)));
                }
                _ => {}
            },
            Event::End(tag) => failure_ends = matches!(tag.name().as_ref(), "failure" | "error"),
            Event::Text(text) => append(&mut trace, text),
            Event::CData(text) => append(&mut trace, text),
            Event::GeneralRef(name) => {
                append(
                    &mut trace,
                    &quick_xml::escape::unescape(&format!("&{};", &**name)).unwrap_or_default(),
                );
            }
            Event::Eof if !has_suite => return Err(not_junit(&"it has no <testsuite>")),
            Event::Eof if depth > 0 => return Err(not_junit(&"it is cut short")),
            Event::Eof => return Ok(failures),
            _ => {}
        }
        if failure_ends
            && let (Some(case), Some(trace)) = (case.take(), trace.take())
            && failures.len() < FAILURES
        {
            failures.push(placed(case, &trace));
        }
    }
}

fn named(tag: &BytesStart) -> FailedTest {
    let name = attribute(tag, "name").unwrap_or_default();
    let class = attribute(tag, "classname").filter(|class| !class.is_empty() && *class != name);
    let name = match class {
        Some(class) => format!("{} > {name}", class.rsplit('.').next().unwrap_or_default()),
        None => name,
    };
    FailedTest { name: clip(&name, 140), ..FailedTest::default() }
}

fn placed(test: FailedTest, trace: &str) -> FailedTest {
    let mut found = Diagnostic { file: None, line: None, message: String::new() };
    _ = trace.lines().all(|line| details::complete(&mut found, line));
    let message = test.message.or(Some(found.message)).filter(|message| !message.is_empty());
    FailedTest { name: test.name, message, file: found.file, line: found.line }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn append(trace: &mut Option<String>, text: &str) {
    if let Some(trace) = trace.as_mut().filter(|trace| trace.len() < TRACE_BYTES) {
        trace.push_str(text);
    }
}

fn not_junit(cause: &dyn std::fmt::Display) -> Error {
    Error::invalid(format!("Not a JUnit XML report: {cause}"))
}
