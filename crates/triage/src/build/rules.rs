//! What the lines of compilers, linters and test runners mean.

use std::sync::LazyLock;

use crate::cues::{Rule, Table, rule};

/// Patterns name the groups `file`, `line`, `message` and, for a test, `name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An error that fails the build unless the tool goes on to say that it succeeded.
    Error,
    /// An error of a tool that prints no verdict of its own.
    FinalError,
    /// An error whose place is on a later line.
    PlaceFollows,
    /// A row of ESLint's table, below the line that names its file.
    Row,
    /// Counts only if the build failed and nothing else has a place.
    Warning,
    /// The line of a build script at which Gradle or CocoaPods stopped.
    Script,
    FailedTest,
    /// Jest names a failed file above its tests.
    Suite,
    /// Flutter's test runner prints a failure before it names the test.
    TestOutput,
    ExplanationStarts,
    Failure,
    /// CocoaPods marks errors and warnings alike, but prints its warnings after it has succeeded.
    Remark,
    /// A step failed, which some tools go on to survive.
    Trouble,
    Success,
    /// The tool starts again, and what went before no longer counts.
    Retry,
    /// More is being built, so an earlier success was that of a step.
    Work,
    /// Tells only that this is a build's log.
    Progress,
    Routine,
}

use Meaning::*;

pub static TABLE: LazyLock<Table<Meaning>> = LazyLock::new(|| Table::new(RULES));

/// `●`, and what Windows makes of it when it reads UTF-8 in one of its own code pages.
const JEST_BULLETS: &[&str] =
    &["● ", "ΓùÅ ", "ÔùÅ ", "ÔŚĆ ", "тЧП ", "έΩΠ ", "â—", "в—Џ ", "笳", "鈼"];

#[rustfmt::skip]
static RULES: &[Rule<Meaning>] = &[
    rule(Routine, JEST_BULLETS, r"^\s*[^ ]+ (?:Console|Validation Warning|Deprecation Warning)"),
    rule(Routine, &["e: Daemon compilation failed", "WARNING: ", "npm WARN", "npm warn"], r"^\s*(?:e: |WARNING: |npm )"),

    // Tests.
    rule(FailedTest, &[" FAILED"], r"^(?<name>[^ >].*? > .+?) ?FAILED\s*$"),
    rule(FailedTest, &[": error: "], r"^(?<file>.+?):(?<line>\d+): error: (?<name>-\[.+?\]|\w+\.test\w+) : (?<message>.*)"),
    rule(FailedTest, &["' failed "], r"Test [Cc]ase '(?<name>.+)' failed "),
    rule(FailedTest, &["recorded an issue"], r"Test (?<name>.+?) recorded an issue.*? at (?<file>[^ ]+\.swift):(?<line>\d+):\d+: (?<message>.*)"),
    rule(FailedTest, JEST_BULLETS, r"^\s{0,4}[^ -~]{1,3} (?<name>.+)"),
    rule(FailedTest, &["FAIL "], r"^ FAIL +(?<name>[^ ]+ > .+)"),
    rule(FailedTest, &["✗ ", "✖ "], r"^\s+[✗✖] (?<name>test\w+), (?<message>.+)"),
    rule(FailedTest, &[" [E]"], r"^\d+:\d\d \+\d+[ ~\d]* -\d+: (?:.*\.dart: )?(?<name>.+) \[E\]\s*$"),
    rule(TestOutput, &["EXCEPTION CAUGHT BY "], ""),

    // Compilers and linters.
    rule(Error, &["e: "], r"(?:^|\s)e: (?:\[ksp\] )?(?<file>.+?\.\w+)(?::(?: \()?)(?<line>\d+)(?::\d+|, \d+\))?:? (?<message>.*)"),
    rule(FinalError, &["error TS", "error CS", "error XA"], r"^(?<file>.+?)[(:](?<line>\d+)[,:]\d+(?:[,\d]*\):| -) error (?<message>[A-Z]{2}\d+: .*)"),
    rule(FinalError, &["error "], r"^\s*error (?:-|[^ \w]{1,3}) (?<message>.+) (?:-|[^ \w]{1,3}) (?<file>.+?\.\w+):(?<line>\d+):\d+ "),
    rule(FinalError, &["error - "], r"^\s*error - (?<file>.+?\.\w+):(?<line>\d+):\d+ - (?<message>.+)"),
    rule(Error, &["error:", "Error:", "ERROR:", "错误:", "エラー:", "오류:", "Fehler:", "錯誤:"],
        r"^(?<file>.+?\.\w+):(?<line>\d+)(?::[\d:-]*)? ?(?:AAPT: )?(?:(?:fatal )?(?:error|Error|ERROR)|错误|エラー|오류|Fehler|錯誤):\s*(?<message>.*)"),
    rule(Error, &["❌", "[x] ", "[Fatal Error] ", "ERROR:", "Error: "],
        r"(?:❌|\[x\]|\[Fatal Error\]|ERROR:|Error:)\s*\(?(?<file>[^ ].*?\.[a-z]+):(?<line>\d+):[\d:-]*\)?(?: (?<message>.*))?$"),
    rule(Error, &["::error "], r"::error (?:title=[^,]*,)?file=(?<file>[^,]+?)(?:,line=(?<line>\d+).*?)?::(?<message>.*)"),
    rule(Error, &["CMake Error at "], r"CMake Error at (?<file>.+?):(?<line>\d+)"),
    rule(Error, &["file '"], r"^\s*(?:build|settings) file '(?<file>.+)': (?<line>\d+): (?<message>.*)"),
    rule(FinalError, &["Error: ", "Error in "], r"(?:Syntax|Transform)Error(?::| in) (?<file>.+?\.[cm]?[jt]sx?): (?<message>.+?) \((?<line>\d+):\d+\)"),
    rule(FinalError, &[", Error - "], r"^(?<file>.+): line (?<line>\d+), col \d+, Error - (?<message>.+)"),
    rule(Row, &["  error  "], r"^\s+(?<line>\d+):\d+ +error  +(?<message>.+)"),
    rule(PlaceFollows, &["Unable to resolve "], r#"(?<message>Unable to resolve (?:module )?["`]?[^ ]+) from ["`]?(?<file>.+?\.[cm]?[jt]sx?)\b"#),
    rule(PlaceFollows, &["(Xcode): "], r"(?:Error|Issue|Uncategorized) \(Xcode\): (?<message>.+)"),
    rule(Error, &["Error on line "], r"Error on line (?<line>\d+), column \d+ of (?<file>.+?\.\w+): (?<message>.+)"),
    rule(Script, &["' line: "], r"^(?:Build file|Settings file|Script) '(?<file>.+)' line: (?<line>\d+)"),
    rule(Script, &["#  from "], r"#  from (?<file>.+):(?<line>\d+)"),
    rule(Warning, &["warning "], r"^\s*warning (?:-|[^ \w]{1,3}) (?<message>.+) (?:-|[^ \w]{1,3}) (?<file>.+?\.dart):(?<line>\d+):\d+ "),
    // ktlint and detekt print no severity.
    rule(Warning, &[".kt:", ".kts:"], r"^(?<file>(?:/|\w:)[^:]+\.kts?):(?<line>\d+):\d+:? (?<message>.+[\])])$"),

    // Errors with no line.
    rule(Error, &["Error:", "error:"], r"^(?:ERROR: ?)?(?<file>[^ ].*?\.(?:xml|png|jpg|webp|xcodeproj|xcassets|storyboard|plist|xcconfig)):? (?:AAPT: )?[Ee]rror:\s*(?<message>.*)"),
    rule(Error, &["error", "Error", "ERROR", "e: ", "ld: ", "Undefined symbol", "❌"],
        r"^(?:(?:xcodebuild|xcrun|xcode-select|clang(?:\+\+)?|ld(?:\.lld)?|ninja|AAPT|<unknown>:0): )?(?:(?:fatal )?error:?|Error:|ERROR:|e:|❌) +(?<message>.+)"),
    rule(Error, &["ld: ", "Undefined symbols", "duplicate symbol"], r"^(?<message>ld: (?:library|framework|symbol|file|building|\d+ dup).+|Undefined symbols.*|duplicate symbol.*)"),

    // Verdicts.
    rule(ExplanationStarts, &["* What went wrong:"], ""),
    rule(Retry, &["Retrying Gradle Build"], ""),
    rule(Failure, &[
        "BUILD FAILED", "FAILURE: Build ", "** ARCHIVE FAILED", "** TEST FAILED", "** EXPORT FAILED", "** TEST BUILD FAILED",
        "** TEST EXECUTE FAILED", "The following build commands failed", "Testing failed:", "failed with exit code", "Some tests failed",
        "Failed to build iOS", "Could not build the ", "Bundling failed", "Error running pod install", "version solving failed",
        "Process completed with exit code", "fastlane finished with errors",
        "xcodebuild: error: ", "Build FAILED.", "CONFIGURE FAILED",
        "ELIFECYCLE", "Build process failed", "Oh no, an error occurred",
    ], ""),
    rule(Trouble, &[
        "Encountered error while ", "npm ERR! ", "npm error ", "Build failed", "Failed to compile", "pub get failed", "Failed to update packages",
        "Compilation failed", "JAVA_HOME is ", "LoadError - ", "Error running ", "Unable to locate a Java Runtime",
    ], ""),
    rule(Suite, &["FAIL "], r"^\s?FAIL +(?:[^ ]+ )?(?<file>[^ ]+\.[cm]?[jt]sx?)"),
    rule(Failure, &[" FAILED", "FAIL ", " failed", " error", "Exit status: "],
        r"^> Task .* FAILED|^\s?FAIL |^(?:Tests|Test Suites):.* \d+ failed|^Target \w+ failed|^\d+ errors? generated|^Found [1-9]\d* errors?|problems? \([1-9]\d* error|^Exit status: [1-9]|^Test Suite '.*' failed"),
    rule(Remark, &["[!] "],
        r"^\s*\[!\] (?:CocoaPods could not|Unable to|Invalid `|Error |No `Podfile|No podspec|An error occurred|Couldn't|CDN: |The following Swift pods|Failed to|Oh no|The platform of|The '.*' target has|Could not|There (?:are|is) multiple|/.*)"),
    rule(Success, &[
        "BUILD SUCCESSFUL", " SUCCEEDED **", "Build Succeeded", "Archive Succeeded", "Test Succeeded", "All tests passed", "No issues found!",
        "Pod installation complete!", "Build succeeded", "Build complete!", "Done writing bundle output", "fastlane.tools finished successfully",
    ], ""),
    rule(Success, &["Built ", " passed", " found", "(0 errors", "Bundled ", "Found 0 errors", "OK ("],
        r"Built build[/\\]|^Tests: .*\d+ passed|^\s*Tests +\d+ passed|\d+ issues? found\.|problems? \(0 errors|^(?:Android|iOS) Bundled |Found 0 errors|^Test Suite 'All tests' passed|Test run with .* passed|^OK \(\d+ tests?\)"),
    rule(Work, &["> Task :", "> Configure project", "Command line invocation:", "CompileSwift", "CompileC ", "SwiftCompile", "Analyzing dependencies"],
        r"^(?:> |Command |Compile|Swift|Analyzing )"),
    rule(Progress, &["Running Gradle task", "Running Xcode build", "Gradle Daemon", "PASS ", "actionable task", " info - ", " info • "], ""),
];

#[test]
fn every_pattern_compiles() {
    assert!(TABLE.compile_all() > 0);
}
