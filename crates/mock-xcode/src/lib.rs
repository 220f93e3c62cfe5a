//! Stand-ins for xcrun, xcodebuild, axe, Xcode's bridge and Appium's XCUITest driver, for tests.
//!
//! They keep state, refuse flags that the real tools lack, and answer in those tools' shapes. The
//! screens and apps behind them are a simulated phone's, at three pixels to the point.
#![cfg(unix)]

mod axe;
mod bridge;
mod log;
mod process;
mod simctl;
mod tree;
mod xcodebuild;
mod xcuitest;

use std::{
    collections::BTreeMap,
    net::{SocketAddr, TcpListener, TcpStream},
    os::unix::{
        fs::symlink,
        net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
};

use mobiloop_simulator::{Options, Phone, Simulator};
use process::{Exit, Process};
use tempfile::TempDir;
pub use xcodebuild::write_project;

/// "iPhone 15", which has the phone's screen. It starts booted.
pub const UDID: &str = "0A1B2C3D-0000-4000-8000-00000000000F";
/// Both are "iPhone 17", on two runtimes.
pub const TWINS: [&str; 2] =
    ["0A1B2C3D-0000-4000-8000-0000000000A1", "0A1B2C3D-0000-4000-8000-0000000000A2"];

#[derive(Default)]
pub struct State {
    /// Each command line, starting with the program's name.
    pub calls: Vec<String>,
    pub booted: Vec<String>,
    pub pasteboard: String,
    pub settings: BTreeMap<String, String>,
    /// `Class/test()` and the failure's message, if it fails.
    pub tests: Vec<(String, Option<String>)>,
    /// While set, builds do not end.
    pub holds_builds: bool,
    /// A crash leaves only launchd's notice and a report, as a bad memory access does.
    pub crashes_silently: bool,
    pub is_xcode_27: bool,
    /// While set, the bridge's calls wait as they do for the consent dialog.
    pub asks_consent: bool,
    pub open_projects: Vec<PathBuf>,
    containers: BTreeMap<String, PathBuf>,
    building: Vec<String>,
}

pub struct Mac(Arc<Machine>);

struct Machine {
    folder: TempDir,
    appium: SocketAddr,
    simulator: Simulator,
    state: Mutex<State>,
}

impl Mac {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        for program in ["xcrun", "xcodebuild", "axe"] {
            symlink(concat!(env!("OUT_DIR"), "/relay"), folder.path().join(program)).unwrap();
        }
        let listener = UnixListener::bind(folder.path().join("socket")).unwrap();
        let state = Mutex::new(State { booted: vec![UDID.to_owned()], ..State::default() });
        let appium = TcpListener::bind("127.0.0.1:0").unwrap();
        let machine = Arc::new(Machine {
            folder,
            appium: appium.local_addr().unwrap(),
            simulator: Simulator::new(Options::default()).unwrap(),
            state,
        });
        let weak = Arc::downgrade(&machine);
        thread::spawn(move || serve(&listener, &weak));
        let weak = Arc::downgrade(&machine);
        thread::spawn(move || xcuitest::serve(&appium, &weak));
        Self(machine)
    }

    /// `PATH`, and the `HOME` that crash reports go to.
    pub fn variables(&self) -> [(&'static str, String); 2] {
        let home = self.0.home().display().to_string();
        [("PATH", format!("{home}:/usr/bin:/bin")), ("HOME", home)]
    }

    pub fn appium_url(&self) -> String {
        format!("http://{}", self.0.appium)
    }

    pub fn phone(&self) -> &Phone {
        self.0.phone()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.state()
    }

    /// The command lines so far that contain `part`.
    pub fn calls(&self, part: &str) -> Vec<String> {
        self.state().calls.iter().filter(|line| line.contains(part)).cloned().collect()
    }

    pub fn uninstall(&self, program: &str) {
        std::fs::remove_file(self.0.home().join(program)).unwrap();
    }
}

impl Drop for Mac {
    fn drop(&mut self) {
        *self.state() = State::default();
        // A connection that says nothing ends the listener.
        let _ = TcpStream::connect(self.0.appium);
        let _ = UnixStream::connect(self.0.home().join("socket"));
    }
}

impl Machine {
    fn home(&self) -> &Path {
        self.folder.path()
    }

    fn phone(&self) -> &Phone {
        self.simulator.phone(0)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Blocks for as long as a test wants it to.
    fn wait_while(&self, is_held: fn(&State) -> bool) {
        while is_held(&self.state()) {
            thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    fn run(&self, process: &mut Process, line: &[String]) -> Exit {
        self.state().calls.push(line.join(" "));
        match &line.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["axe", rest @ ..] => axe::run(self, process, rest),
            ["xcodebuild", rest @ ..] => xcodebuild::run(self, process, rest),
            ["xcrun", "simctl", rest @ ..] => simctl::run(self, process, rest),
            ["xcrun", "xcresulttool", rest @ ..] => xcodebuild::results(process, rest),
            ["xcrun", "mcpbridge"] => bridge::run(self, process),
            ["xcrun", "--version"] => process.say("xcrun version 72."),
            other => Err((72, format!("xcrun: error: unable to find utility {:?}", other.get(1)))),
        }
    }
}

fn serve(listener: &UnixListener, machine: &Weak<Machine>) {
    for stream in listener.incoming().flatten() {
        let (Some((mut process, line)), Some(machine)) =
            (Process::accept(stream), machine.upgrade())
        else {
            return;
        };
        thread::spawn(move || {
            let exit = machine.run(&mut process, &line);
            process.exit(exit);
        });
    }
}
