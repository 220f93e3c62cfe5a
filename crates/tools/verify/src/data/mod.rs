//! Checks of data: API replies, databases, pictures, labels and files.

mod api;
mod hash;
mod labels;
mod screenshot;
mod sqlite;

use mobiloop_tool::{Effects, Risk, Tool};

pub fn tools() -> Vec<Tool> {
    let reads = Effects::read().artifacts();
    let calls = Effects::new(Risk::Network).network().artifacts();
    // A check is about its expectations too, so that a weaker one cannot replace a failed one.
    vec![
        Tool::new("verify.assert_api_response", "Call an allowed URL and check its status and body.", calls, api::check)
            .check()
            .about(&["method", "url", "expectedStatus", "bodyContains", "jsonEquals", "jsonPresent"]),
        Tool::new(
            "verify.assert_accessibility_labels",
            "Check that a screen reader has something to say for every control.",
            reads.reads_device(),
            labels::check,
        )
        .check()
        .about(&["sourcePath"]),
        Tool::new("verify.assert_screenshot_diff", "Compare two screenshots, ignoring anti-aliasing.", reads, screenshot::check)
            .check()
            .about(&["baselinePath", "maxDiffRatio", "threshold", "ignoreRegions"]),
        Tool::new(
            "verify.assert_sqlite_query",
            "Run a read-only query on a database in the workspace or in a debuggable app, and check its rows.",
            reads.reads_device(),
            sqlite::check,
        )
        .check()
        .about(&["databasePath", "query", "expectedOutput", "outputContains"]),
        Tool::new("verify.hash_artifact", "Give a file's SHA-256 and size.", reads, hash::hash).about(&["path"]),
    ]
}

#[cfg(test)]
mod tests;
