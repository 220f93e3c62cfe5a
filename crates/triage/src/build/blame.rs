//! Whether a build was broken by the machine, the network or the project.

use std::sync::LazyLock;

use mobiloop_outcome::Status::{self, *};

use crate::cues::{Rule, Table, rule};

#[derive(Clone, Copy, Debug)]
pub struct Blame {
    pub status: Status,
    pub advice: &'static str,
}

const fn machine(advice: &'static str) -> Blame {
    Blame { status: EnvironmentMissing, advice }
}

const fn project(advice: &'static str) -> Blame {
    Blame { status: AppBug, advice }
}

const NETWORK: Blame = Blame {
    status: ExternalDependency,
    advice: "Check the network, the proxy and the repository's availability, then build again. The source needs no change.",
};
const JDK: Blame = machine(
    "Point JAVA_HOME at a JDK that this Gradle and Android plugin support, then build again.",
);
const SDK: Blame = machine(
    "Install the named SDK part, accept its licence and set ANDROID_HOME, then build again.",
);
const SIGNING: Blame = machine(
    "Provide the signing key, team or profile on this machine, or build a debug or simulator variant.",
);
const RESOURCES: Blame =
    machine("Free disk space or memory, or give the build more, then build again.");
const LOCKED: Blame =
    machine("Stop the process that holds the file or correct its permissions, then build again.");
const CACHE: Blame = machine("Delete the damaged cache that the message names, then build again.");
const TOOL: Blame =
    machine("Install the missing tool or version and put it on PATH, then build again.");
const PACKAGES: Blame = machine(
    "Install the project's packages (npm install, flutter pub get or pod install), then build again.",
);
const XCODE: Blame = machine(
    "Install or select the Xcode, platform or simulator that the message names, then build again.",
);
const CONFIG: Blame =
    machine("Provide the named configuration file, which is usually kept out of version control.");
const DEVICE: Blame =
    machine("Connect a device or start an emulator that can take the app, then run again.");
const DEPENDENCIES: Blame =
    project("Correct the dependency or its version in the build files, then build again.");
pub const SOURCE: Blame =
    project("Fix the first error and build again; later ones may follow from it.");
pub const TESTS: Blame =
    project("Fix the code or the test that the first failure names, then run the tests again.");
pub const UNKNOWN: Blame = Blame {
    status: UnknownFailure,
    advice: "Read the end of the log, or run the build again with more detail (--stacktrace, --verbose).",
};

pub static TABLE: LazyLock<Table<Blame>> = LazyLock::new(|| Table::new(RULES));

/// The more particular comes first: a download that timed out is also "could not resolve".
#[rustfmt::skip]
static RULES: &[Rule<Blame>] = &[
    rule(RESOURCES, &[
        "No space left on device", "not enough space on the disk", "ENOSPC", "OutOfMemoryError", "Java heap space", "GC overhead limit",
        "daemon disappeared unexpectedly", "JavaScript heap out of memory", "insufficient memory", "Could not reserve enough space",
        "paging file is too small", "garbage collector is thrashing", "Too many open files", "EMFILE", "> Metaspace", "Out of memory",
    ], ""),
    rule(NETWORK, &[
        "UnknownHostException", "No such host is known", "Could not resolve host", "Couldn't resolve host", "Temporary failure in name resolution",
        "Name or service not known", "nodename nor servname", "Connection timed out", "onnect timed out", "Read timed out", "Connection reset",
        "Connection refused", "Network is unreachable", "No route to host", "SSLHandshakeException", "PKIX path building failed",
        "Remote host terminated the handshake", "Remote host closed connection", "SSL peer shut down", "ENOTFOUND", "ETIMEDOUT", "ECONNRESET",
        "EAI_AGAIN", "ECONNREFUSED", "Failed host lookup", "Got socket error", "Got TLS error", "Failed to connect to ", "couldn't be downloaded", "Repo update failed",
        "RPC failed; curl", "Operation timed out", "Premature end of Content-Length", "error while downloading artifacts from the network",
        "SSL_ERROR_SYSCALL", "Timeout was reached", "Could not GET '", "Could not HEAD '", "failed to respond", "Tag mismatch",
        "SocketTimeoutException", "ConnectException", "Internet connection appears to be offline",
    ], ""),
    rule(NETWORK, &["status code ", "response code: ", "returned error: "], r"(?:Received status code|HTTP response code:|returned error:) (?:5\d\d|429|40[13])"),
    rule(JDK, &[
        "Unsupported class file major version", "requires Java ", "JAVA_HOME is ", "invalid source release", "invalid target release",
        "compiled by a more recent version of the Java", "No matching toolchains found", "Cannot find a Java installation",
        "Unable to locate a Java Runtime", "does not provide the required capabilities", "Could not find tools.jar", "JdkImageTransform",
        "Could not determine java version", "No Java compiler found", "Java home supplied is invalid", "requires at least JVM runtime version",
        "requires JVM 1", "JavaVersion.parse", "Unsupported major.minor version", "No locally installed toolchains", "jlink executable",
        "module jdk.compiler does not", "module java.base does not", "org.codehaus.groovy.vmplugin.v7.Java7", "Unsupported Java.",
        "Could not create the Java Virtual Machine", "Unknown Kotlin JVM target",
    ], ""),
    rule(JDK, &["compatible with Java ", "release version "], r"compatible with Java \d+ and the consumer needed|release version \d+ not supported"),
    rule(SDK, &[
        "SDK location not found", "licences have not been accepted", "licenses have not been accepted", "Failed to find target with hash",
        "Failed to find Build Tools", "Failed to install the following", "NDK not configured", "No version of NDK matched", "NDK is not installed",
        "did not have a source.properties", "No Android SDK found", "Android SDK could not be found", "SDK directory", "Failed to find Platform SDK",
        "No toolchains found in the NDK", "[CXX1300]", "[CXX1416]", "[CXX1104]", "Failed to load SDK", "Failed to resolve the Android SDK path",
    ], ""),
    rule(SDK, &["Build Tools revision"], "is corrupted"),
    rule(SIGNING, &[
        "not found for signing config", "Keystore file not set", "is missing required property", "Failed to read key ", "Keystore was tampered",
        "keystore password was incorrect", "requires a development team", "No signing certificate", "No profiles for '", "No profile for team",
        "requires a provisioning profile", "No Accounts", "No Account for Team", "errSecInternalComponent", "No valid code signing",
        "No certificate for team", "doesn't include signing certificate", "doesn't include the currently selected device", "Code Sign error",
        "Code signing is required", "No development certificates available", "detritus not allowed", "no identity found",
    ], ""),
    rule(SIGNING, &["rovisioning profile"], "has expired|doesn't|cannot be found|is required|[Nn]o matching"),
    rule(CONFIG, &["google-services.json is missing", "key.properties (", "keystore.properties (", "local.properties (", "flutter.sdk not set", "Flutter SDK not found"], ""),
    rule(CONFIG, &["GoogleService-Info.plist"], "cannot be found|[Nn]o such file|Could not get|couldn’t be opened"),
    rule(LOCKED, &[
        "being used by another process", "Unable to delete ", "Couldn't delete ", "Timeout waiting to lock", "Permission denied", "Access is denied",
        "AccessDeniedException", "EACCES", "EPERM", "EBUSY", "database is locked", "Operation not permitted", "user-mapped section open",
        "ninja: fatal: chdir", "still dirty after 100 tries", "Filename longer than 260", "Read-only file system", "Could not move temporary workspace", "Developer Mode in your system",
    ], ""),
    rule(CACHE, &[
        "Could not read workspace metadata", "zip END header not found", "error in opening zip file", "CorruptedCacheException",
        "Could not open cp_", "Could not load compiled classes", "immutable workspace", "Could not create service of type",
        "Daemon startup failed", "Unable to start the daemon", "Could not connect to the Gradle daemon", "Unable to establish loopback",
        "available for offline mode", "org.gradle.wrapper.GradleWrapperMain",
    ], ""),
    rule(XCODE, &[
        "Unable to find a destination matching", "Unable to find a device matching", "requires Xcode", "invalid active developer path",
        "is not installed. To use with Xcode", "not agreed to the Xcode", "No simulator runtime version", "No available simulator runtimes",
        "cannot be located", "Unable to boot", "Found no destinations", "future Xcode project file format", "Platform Not Installed",
        "missing Metal Toolchain", "Xcode installation is incomplete", "but the installed version is",
    ], ""),
    rule(PACKAGES, &[
        "sandbox is not in sync with the Podfile.lock", "Unable to load contents of file list", "Unable to open base configuration reference",
        "unable to open configuration settings file",
        "could not find included file 'Generated.xcconfig'", "Generated.xcconfig must exist", "specs repository is too out-of-date",
        "package_config.json does not exist", "Bundler::GemNotFound",
    ], ""),
    rule(PACKAGES, &["node_modules"], r"(?:Included build|Could not read script) '.*node_modules.*(?:does not|doesn't) exist"),
    rule(TOOL, &[
        "command not found", "is not recognized as", "A problem occurred starting process", "Cannot run program", "CocoaPods not installed",
        "CocoaPods is not installed", "The current Dart SDK version is", "The current Flutter SDK version is", "EBADENGINE", "is incompatible with this module",
        "Unable to find suitable Visual Studio", "Bad CPU type", "env: node: No such file", "requires Ruby version", "Your Ruby version is",
        "LoadError - ", "unable to find utility", "Unable to find git",
    ], ""),
    rule(TOOL, &[": not found", "spawn "], r"sh: \d+: [^ ]+: not found|spawn [^ ]+ ENOENT"),
    rule(DEVICE, &["No connected devices", "No online devices found", "INSTALL_FAILED_", "No supported devices", "No emulators found"], ""),
    rule(DEPENDENCIES, &[
        "Could not find ", "Could not resolve ", "Duplicate class ", "was not found in any of the following sources", "AAR metadata",
        "version solving failed", "could not find compatible versions", "Unable to find a specification", "ERESOLVE", "ETARGET", "E404",
        "Minimum supported Gradle version", "incompatible version of Kotlin", "No matching variant", "files found with path", "No podspec found",
        "Namespace not specified", "Unable to resolve module", "Unable to resolve \"", "Cannot find module", "No such module", "no such module",
        "higher minimum", "Swift pods cannot yet be integrated", "Missing package product", "requires core library desugaring", "Unable to satisfy",
        "minimum supported version", "is defined multiple times", "More than one file was found", "Inconsistent JVM", "Dependency resolution failed",
    ], ""),
    rule(SOURCE, &[
        "Manifest merger failed", "resource linking failed", "resource compilation failed", "Compilation error", "Compilation failed",
        "Lint found ", "There were failing tests", "Missing class", "Duplicate resources", "Undefined symbol", "duplicate symbol", "linker command failed",
        "Multiple commands produce", "Invalid `Podfile`", "No matching client found", "Script compilation error", "Could not get unknown property",
        "Could not set unknown property", "Could not compile ", "Error while dexing", "R8: ", "SyntaxError", "Cycle inside", "Build input file",
        "No file or variants found for asset", "unable to find directory entry", "Error detected in pubspec.yaml", "Error when reading '",
        "Target kernel_snapshot", "Android v1 embedding", "Error parsing ", "A problem occurred evaluating", "A problem occurred configuring",
        "Could not determine the dependencies of", "coverage threshold", "Bundling failed",  "Error: Cannot fit requested classes", "SwiftCompile normal", "CompileSwift normal",
    ], ""),
    rule(SOURCE, &["Execution failed for task", " FAILED"],
        r"[Tt]ask .*:(?:compile\w*(?:Kotlin|Java)|kapt|ksp|hilt|lint|ktlint|detekt|spotless|test|merge|process\w+(?:Manifest|Resources)|package\w+Resources|parse|minify|dataBinding|check|generate|buildCMake|configureCMake)"),
];

#[test]
fn every_pattern_compiles() {
    assert!(TABLE.compile_all() > 0);
}
