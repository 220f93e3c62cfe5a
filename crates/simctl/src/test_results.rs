//! What `xcresulttool get test-results` says of a result bundle.

use mobiloop_outcome::Result;
use mobiloop_triage::FailedTest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub total_test_count: u64,
    pub passed_tests: u64,
    #[serde(rename(serialize = "failedTestCount"))]
    pub failed_tests: u64,
    pub skipped_tests: u64,
    #[serde(default)]
    pub expected_failures: u64,
}

impl Summary {
    pub fn parse(json: &str) -> Result<Self> {
        crate::parse_json(json, "xcresulttool's summary")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    node_type: String,
    name: String,
    node_identifier: Option<String>,
    result: String,
    #[serde(alias = "testNodes")]
    children: Vec<Node>,
}

/// Each is named as `-only-testing` takes it.
pub fn failed_tests(json: &str) -> Result<Vec<FailedTest>> {
    let mut failed = Vec::new();
    crate::parse_json::<Node>(json, "xcresulttool's tests")?.collect("", &mut failed);
    Ok(failed)
}

impl Node {
    fn collect(&self, bundle: &str, failed: &mut Vec<FailedTest>) {
        if self.node_type != "Test Case" {
            let bundle = if self.node_type.ends_with("test bundle") { &self.name } else { bundle };
            self.children.iter().for_each(|child| child.collect(bundle, failed));
        } else if self.result == "Failed" {
            let test = self.node_identifier.as_ref().unwrap_or(&self.name);
            let name = if bundle.is_empty() { test.clone() } else { format!("{bundle}/{test}") };
            failed
                .push(FailedTest { name, ..self.first_message().map(placed).unwrap_or_default() });
        }
    }

    /// It lies deeper in a test with arguments or repetitions, some of which may have passed.
    fn first_message(&self) -> Option<&str> {
        if self.node_type == "Failure Message" {
            return Some(&self.name);
        }
        let may_explain = |child: &&Self| matches!(child.result.as_str(), "" | "Failed");
        self.children.iter().filter(may_explain).find_map(Self::first_message)
    }
}

/// From `LoginTests.swift:38: text`, or from a text that names no place.
fn placed(message: &str) -> FailedTest {
    let place = message.split_once(": ").and_then(|(place, text)| {
        let (file, line) = place.rsplit_once(':')?;
        Some((file, line.parse().ok()?, text))
    });
    FailedTest {
        file: place.map(|(file, ..)| file.to_owned()),
        line: place.map(|(_, line, _)| line),
        message: Some(place.map_or(message, |(.., text)| text).to_owned()),
        ..FailedTest::default()
    }
}
