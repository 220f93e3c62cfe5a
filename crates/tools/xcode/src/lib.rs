//! The `xcode` group: the running Xcode, through `xcrun mcpbridge`.

mod bridge;
mod reading;
mod running;
mod windows;

use mobiloop_tool::{Effects, Tool};

pub fn tools() -> Vec<Tool> {
    let reads = Effects::read().runs_toolchains().artifacts().long();
    let runs = Effects::dangerous("Has Xcode build and run the project's code.")
        .interactive_only()
        .runs_toolchains()
        .artifacts()
        .long();
    vec![
        Tool::new(
            "xcode.windows",
            "List the projects that are open in Xcode.",
            reads,
            windows::list,
        ),
        Tool::new(
            "xcode.issues",
            "List Xcode's current errors and warnings.",
            reads,
            reading::issues,
        ),
        Tool::new("xcode.build_log", "Read Xcode's last build log.", reads, reading::build_log),
        Tool::new(
            "xcode.docs_search",
            "Search Apple's documentation.",
            reads,
            reading::docs_search,
        ),
        Tool::new("xcode.preview", "Render a SwiftUI preview.", runs, running::preview)
            .about(&["filePath"]),
        Tool::new(
            "xcode.snippet",
            "Run Swift code in the context of a file.",
            runs,
            running::snippet,
        )
        .about(&["filePath"]),
        Tool::new(
            "xcode.run_tests",
            "Run tests in Xcode's active scheme.",
            runs,
            running::run_tests,
        )
        .about(&["tests"]),
    ]
}
