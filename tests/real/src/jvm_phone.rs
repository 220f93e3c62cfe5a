//! The example app and the agent's Java code on the real Android framework, under Robolectric. The
//! simulator still plays adb, the package manager and the log.

use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    net::Ipv4Addr,
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Stdio},
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use mobiloop_simulator::{DEBUG_APK, Fault, Phone, sample};

use crate::{Rig, folder as variable, output};

const TOKEN: &str = "robolectric";

impl Rig {
    /// Fills the workspace with examples/android-login, and points its build at the tools.
    pub fn write_example_project(&mut self) {
        copy(&repository().join("examples/android-login"), &self.workspace());
        self.write("gradle.properties", include_str!("../gradle/gradle.properties"));
        for name in ["ANDROID_JAR", "D8_JAR"] {
            self.set(name, variable(name).display());
        }
        self.set("ANDROID_RESOURCES", "/usr/share/android-framework-res/framework-res.apk");
        self.set("GRADLE_USER_HOME", self.home().join(".gradle").display());
        self.set("GRADLE_OPTS", "-Dorg.gradle.daemon=false");
        self.set("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    }
}

/// Ends on a drop.
pub struct JvmPhone {
    jvm: Child,
    orders: Arc<Mutex<ChildStdin>>,
    launches: mpsc::Receiver<u16>,
    phone: Phone,
    log: PathBuf,
}

impl JvmPhone {
    /// Runs the app that was last built in the workspace: the APK's resources, and the classes that
    /// its dex was made from. The rig's phone then shows it.
    pub fn start(rig: &Rig) -> Self {
        let app = rig.workspace().join("app");
        let settings = format!(
            "android_merged_manifest={}\nandroid_resource_apk={}\nandroid_custom_package={}\n",
            app.join("src/main/AndroidManifest.xml").display(),
            rig.workspace().join(DEBUG_APK).display(),
            sample::PACKAGE,
        );
        let folder = rig.path("robolectric");
        fs::create_dir_all(folder.join("com/android/tools")).unwrap();
        fs::write(folder.join("com/android/tools/test_config.properties"), settings).unwrap();
        let libraries = variable("JVM_PHONE_CLASSPATH");
        let classpath = [folder, app.join("build/classes/java/main")];
        let classpath = classpath.into_iter().chain(env::split_paths(&libraries));
        let dex = repository().join("crates/android-agent/agent.dex");
        let build = output(rig.command("sha256sum").arg(dex));
        let framework = variable("JVM_PHONE_FRAMEWORK");

        let mut java = rig.command("java");
        java.args(["-Xmx1g", "-Drobolectric.offline=true", "-Drobolectric.useRealAni=true"]);
        java.arg(format!("-Drobolectric.dependency.dir={}", framework.parent().unwrap().display()));
        java.arg(format!("-Djava.io.tmpdir={}", rig.path("tmp").display()));
        java.args([format!("-Dagent.build={}", &build[..64]), format!("-Dagent.token={TOKEN}")]);
        java.arg("-cp").arg(env::join_paths(classpath).unwrap());
        java.args(["org.junit.runner.JUnitCore", "dev.mobiloop.agent.JvmPhone"]);
        let log = rig.path("jvm.log");
        let file = fs::File::create(&log).unwrap();
        java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(file.try_clone().unwrap());
        let mut jvm = java.spawn().unwrap();

        let orders = Arc::new(Mutex::new(jvm.stdin.take().unwrap()));
        let (phone, (launched, launches)) = (rig.phone().clone(), mpsc::channel());
        let listener =
            Listener { phone: phone.clone(), orders: orders.clone(), launched, log: file };
        let said = BufReader::new(jvm.stdout.take().unwrap());
        std::thread::spawn(move || listener.run(said));
        // Whatever agent runs has another token.
        phone.inject(Fault::KillAgent);
        let started = Self { jvm, orders, launches, phone, log };
        started.launch();
        started
    }

    /// Starts the Java code's watch for idleness, which is otherwise off.
    pub fn exit_when_idle(&self, limit: Duration) {
        _ = writeln!(self.orders.lock().unwrap(), "{}", limit.as_millis());
    }

    /// Starts the app afresh.
    pub fn launch(&self) {
        self.phone.launch(sample::PACKAGE).unwrap();
        _ = writeln!(self.orders.lock().unwrap(), "launch");
        let Ok(port) = self.launches.recv_timeout(Duration::from_secs(180)) else {
            panic!("the app did not start: {}", fs::read_to_string(&self.log).unwrap());
        };
        self.phone.relay_agent((Ipv4Addr::LOCALHOST, port).into(), TOKEN);
    }
}

impl Drop for JvmPhone {
    fn drop(&mut self) {
        _ = self.jvm.kill();
        _ = self.jvm.wait();
    }
}

struct Listener {
    phone: Phone,
    orders: Arc<Mutex<ChildStdin>>,
    launched: mpsc::Sender<u16>,
    log: fs::File,
}

impl Listener {
    fn run(mut self, said: impl BufRead) {
        let mut trace = Vec::new();
        for line in said.lines().map_while(Result::ok) {
            _ = writeln!(self.log, "{line}");
            let news = line.split_once("phone: ").map_or("", |(_, news)| news);
            match news.split_once(' ').unwrap_or((news, "")) {
                ("ready", port) => _ = self.launched.send(port.parse().unwrap()),
                ("exit", _) => self.phone.inject(Fault::KillAgent),
                ("trace", frame) => trace.push(frame.to_owned()),
                ("crashed", _) => {
                    self.phone.crash_with(&std::mem::take(&mut trace).join("\n"));
                    _ = writeln!(self.orders.lock().unwrap(), "logged");
                }
                _ => {}
            }
        }
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name(), entry.path());
        if path.is_file() {
            fs::copy(path, to.join(name)).unwrap();
        } else if name != "build" && name != ".gradle" {
            copy(&path, &to.join(name));
        }
    }
}
