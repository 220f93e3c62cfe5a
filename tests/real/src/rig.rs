//! A workspace, a simulated phone, and as many real tools in front of the phone as a test wants.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use mobiloop_simulator::{Options, Phone, Simulator, sample};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Client, Daemon, Sdk, free_port, output, tool};

pub struct Rig {
    // Dropped in this order: servers before the phone, and the folder last.
    appium: Option<Daemon>,
    adb: Option<Daemon>,
    simulator: Simulator,
    folder: TempDir,
    /// The whole environment of every command. It names only this rig's ports.
    pub env: BTreeMap<String, String>,
    /// The phone's serial, as the adb server in use knows it.
    pub serial: String,
}

impl Rig {
    /// The phone is reached through the simulator's own adb server.
    pub fn simulated() -> Self {
        let (folder, simulator) =
            (TempDir::new().unwrap(), Simulator::new(Options::default()).unwrap());
        let serial = simulator.phone(0).serial().to_owned();
        let mut rig =
            Self { appium: None, adb: None, simulator, folder, env: BTreeMap::new(), serial };
        for (name, path) in
            [("HOME", rig.home()), ("TMPDIR", rig.path("tmp")), ("PWD", rig.workspace())]
        {
            fs::create_dir(&path).unwrap();
            rig.set(name, path.display());
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders =
            [tool("node/bin"), tool("gradle/bin")].into_iter().chain(env::split_paths(&inherited));
        rig.set("PATH", env::join_paths(folders).unwrap().display());
        rig.set("ANDROID_HOME", env::var("ANDROID_HOME").unwrap_or("/usr/lib/android-sdk".into()));
        rig.set("ADB_MDNS", "0");
        rig.set("ADB_LOCAL_TRANSPORT_MAX_PORT", "0");
        rig.set("APPIUM_SERVER_URL", format!("http://127.0.0.1:{}", free_port()));
        let socket = rig.simulator.adb_server_socket();
        rig.use_adb_port(socket.rsplit(':').next().unwrap().parse().unwrap());
        rig
    }

    /// The phone is attached to a private server of the real adb.
    pub fn with_adb() -> Self {
        let (mut rig, port) = (Self::simulated(), free_port());
        rig.use_adb_port(port);
        let mut command = rig.command("adb");
        command.args(["-P", &port.to_string(), "nodaemon", "server"]);
        rig.adb = Some(Daemon::start(&mut command, port, &rig.path("adb.log")));
        rig.serial = rig.phone().adbd();
        let connected = output(rig.command("adb").args(["connect", &rig.serial]));
        assert!(connected.starts_with("connected"), "{connected}");
        rig.adb(&["wait-for-device"]);
        rig
    }

    /// Real Appium, over the real adb. `REAL_APPIUM` can name the folder of another version.
    pub fn with_appium() -> Self {
        let (mut rig, port) = (Self::with_adb(), free_port());
        let folder = env::var_os("REAL_APPIUM").map_or_else(|| tool("appium"), PathBuf::from);
        rig.set("APPIUM_SERVER_URL", format!("http://127.0.0.1:{port}"));
        let mut command = rig.command(folder.join("node_modules/.bin/appium"));
        command.current_dir(folder).args([
            "--address",
            "127.0.0.1",
            "--log-no-colors",
            "--port",
            &port.to_string(),
        ]);
        rig.appium = Some(Daemon::start(&mut command, port, &rig.path("appium.log")));
        rig
    }

    pub fn stop_appium(&mut self) {
        self.appium = None;
    }

    /// What opens an Appium session on the sample app.
    pub fn capabilities(&self) -> Value {
        json!({
            "platformName": "Android",
            "appium:automationName": "UiAutomator2",
            "appium:udid": self.serial,
            "appium:appPackage": sample::PACKAGE,
            "appium:appActivity": sample::ACTIVITY,
            // Appium would otherwise use the standard ports, whatever its environment says.
            "appium:adbPort": self.env["ANDROID_ADB_SERVER_PORT"].parse::<u16>().unwrap(),
            "appium:systemPort": free_port(),
        })
    }

    pub fn use_adb_port(&mut self, port: u16) {
        self.set("ANDROID_ADB_SERVER_PORT", port);
    }

    pub fn set(&mut self, variable: &str, value: impl ToString) {
        self.env.insert(variable.to_owned(), value.to_string());
    }

    pub fn phone(&self) -> &Phone {
        self.simulator.phone(0)
    }

    /// A path beside the workspace, not in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    pub fn workspace(&self) -> PathBuf {
        self.path("workspace")
    }

    /// Writes a file of the workspace, making its folder.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.workspace().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Reads a file of the workspace, or one named by an absolute path.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.workspace().join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// A command that starts in the workspace, with this rig's environment and no other.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.workspace());
        command
    }

    #[track_caller]
    pub fn adb(&self, args: &[&str]) -> String {
        output(self.command("adb").args(["-s", &self.serial]).args(args))
    }

    /// One of our servers behind an official client that cannot ask its user anything.
    pub fn connect(&self, sdk: Sdk, server: &str) -> Client {
        Client::start(self, sdk, server, None)
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.folder.disable_cleanup(true);
            eprintln!("Logs and workspace: {}", self.folder.path().display());
            eprintln!("Not simulated: {:?}", self.phone().unknown_commands());
        }
    }
}
