//! From what tools need to the folders and ports that a server keeps.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::Needs;
use crate::{Config, Env, Workspace, programs};

/// Caches that a first build creates: a variable that moves it, and its place in the home folder.
const CACHES: [(&str, &str); 5] = [
    ("GRADLE_USER_HOME", ".gradle"),
    ("ANDROID_USER_HOME", ".android"),
    ("PUB_CACHE", ".pub-cache"),
    ("npm_config_cache", ".npm"),
    ("XDG_CACHE_HOME", ".cache"),
];
/// What toolchains write in the home folder, where they have been used before.
const TOOLCHAIN_PATHS: [&str; 22] = [
    ".bun",
    ".cocoapods",
    ".config/.android",
    ".config/flutter",
    ".dart",
    ".dart-tool",
    ".dartServer",
    ".expo",
    ".flutter",
    ".flutter_tool_state",
    ".java",
    ".konan",
    ".kotlin",
    ".local/share/kotlin",
    ".local/share/pnpm",
    ".m2",
    ".robolectric-download-lock",
    ".swiftpm",
    ".yarn",
    "Library/Caches",
    "Library/Developer",
    "Library/Logs",
];
/// What signing a commit and running `gh` write in the home folder.
const GIT_PATHS: [&str; 3] = [".gnupg", ".cache/gh", ".local/state/gh"];
const ADB_PORT: u16 = 5037;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Network {
    None,
    /// Outgoing TCP to these ports.
    Ports(Vec<u16>),
    /// Anything outgoing.
    Connect,
    /// Listening too, as Gradle and test runners do.
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Writable folders that are created if missing. The first is the artifacts folder.
    pub(super) essential: Vec<PathBuf>,
    /// Writable folders and files, where they exist.
    optional: Vec<PathBuf>,
    pub network: Network,
}

impl Plan {
    pub fn new(config: &Config, needs: Needs) -> Self {
        let (env, workspace) = (&config.env, &config.workspace);
        let mut essential = vec![workspace.artifacts_dir().to_owned()];
        let mut optional = vec![PathBuf::from("/dev/null")];
        optional.extend(config.sandbox_writable.iter().cloned());
        let toolchains = needs.runs_project_code || needs.runs_toolchains;

        if needs.writes_workspace {
            optional.extend(env.path("GITHUB_STEP_SUMMARY"));
        }
        if needs.writes_source || needs.runs_project_code {
            optional.push(workspace.root().to_owned());
        }
        if needs.writes_git {
            optional.extend(workspace.git_dirs());
            optional.extend(in_home(env, &GIT_PATHS).chain(env.path("GNUPGHOME")));
        }
        if needs.runs_project_code {
            // In a monorepo, a build writes into sibling packages too.
            let repository = Workspace::repository_around(workspace.root());
            optional.extend(
                repository.filter(|top| Some(*top) != env.home().as_deref()).map(Path::to_owned),
            );
        }
        if toolchains {
            essential.extend(CACHES.iter().filter_map(|(name, usual)| moved(env, name, usual)));
            optional.extend(
                in_home(env, &TOOLCHAIN_PATHS)
                    .chain(programs::android_sdk(env))
                    .chain(flutter_sdk(env)),
            );
            optional.extend(
                ["/dev/shm", "/dev/ptmx", "/dev/pts", "/dev/zero", "/tmp", "/var/tmp"]
                    .map(PathBuf::from),
            );
        }
        if needs.runs_toolchains {
            essential.extend(moved(env, "APPIUM_HOME", ".appium"));
        }
        if needs.devices {
            essential.push(config.state_dir.clone());
        }
        if needs.spawns || needs.devices || needs.writes_git {
            optional.push(env.path("TMPDIR").unwrap_or_else(|| "/tmp".into()));
        }
        optional.sort();
        optional.dedup();
        Self { essential, optional, network: network(config, needs, toolchains) }
    }

    pub fn writable(&self) -> impl Iterator<Item = &Path> {
        self.essential.iter().chain(&self.optional).map(PathBuf::as_path)
    }

    /// A folder that cannot be made gets no rule; the tool that needs it reports that.
    pub(super) fn create_folders(&self) {
        for (index, folder) in self.essential.iter().enumerate() {
            if !folder.exists() && fs::create_dir_all(folder).is_ok() && index == 0 {
                let _ = fs::write(folder.join(".gitignore"), "*\n");
            }
        }
    }
}

fn network(config: &Config, needs: Needs, toolchains: bool) -> Network {
    if toolchains {
        Network::Any
    } else if needs.network || needs.writes_git || needs.devices && !config.is_secure() {
        // Signing and pushing talk to agents, and in trusted mode a call can name any Appium port.
        Network::Connect
    } else if needs.devices {
        let port = |text: &str| text.rsplit(':').next()?.trim().parse().ok();
        let adb = ["ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_PORT"]
            .iter()
            .find_map(|name| port(config.env.get(name)?));
        let appium = config.appium_server_url.port_or_known_default();
        Network::Ports([adb.unwrap_or(ADB_PORT)].into_iter().chain(appium).collect())
    } else {
        Network::None
    }
}

fn in_home<'a>(env: &Env, paths: &'a [&str]) -> impl Iterator<Item = PathBuf> + use<'a> {
    env.home().into_iter().flat_map(|home| paths.iter().map(move |path| home.join(path)))
}

fn moved(env: &Env, variable: &str, usual: &str) -> Option<PathBuf> {
    env.path(variable).or_else(|| Some(env.home()?.join(usual)))
}

/// Flutter keeps its cache inside its own SDK.
fn flutter_sdk(env: &Env) -> Option<PathBuf> {
    let program = programs::find(env, "flutter").ok()?.canonicalize().ok()?;
    let sdk = program.parent()?.parent()?;
    sdk.join("packages/flutter_tools").is_dir().then(|| sdk.to_owned())
}
