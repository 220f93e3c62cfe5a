use mobiloop_policy::sandbox::{self, Needs, Network, Plan};

use crate::Project;

#[test]
fn a_plan_holds_only_what_the_tools_need() {
    let project = Project::new();
    project.write(".git/HEAD", "");
    let config = project
        .load(&[
            ("HOME", "../home"),
            ("TMPDIR", "../tmp"),
            ("ADB_SERVER_SOCKET", "tcp:127.0.0.1:7"),
        ])
        .unwrap();
    let root = config.workspace.root();
    let writes = |needs, path: &str| {
        Plan::new(&config, needs).writable().any(|own| root.join(path).starts_with(own))
    };
    let none = Needs::default();

    assert!(writes(none, ".mobiloop/a") && !writes(none, "lib/a"));
    assert!(writes(Needs { writes_source: true, ..none }, "lib/a"));
    assert!(writes(Needs { writes_git: true, ..none }, ".git/index"));
    assert!(!writes(Needs { spawns: true, devices: true, ..none }, "lib/a"));
    assert_eq!(Plan::new(&config, none).network, Network::None);
    assert_eq!(
        Plan::new(&config, Needs { devices: true, ..none }).network,
        Network::Ports(vec![7, 4723])
    );
}

#[cfg(unix)]
#[test]
fn the_seatbelt_profile_keeps_a_path_as_text() {
    let config =
        Project::new().load(&[("MOBILOOP_SANDBOX_WRITE", r#"/a") (allow default"#)]).unwrap();
    let profile = sandbox::seatbelt_profile(&Plan::new(&config, Needs::default()));
    assert!(profile.contains(r#"(subpath "/a\") (allow default")"#), "{profile}");
    assert!(profile.contains("(deny file-write*)") && profile.ends_with("(deny network*)\n"));
}

#[test]
fn describing_changes_nothing_and_admits_when_nothing_is_enforced() {
    let project = Project::new();
    let off = project.load(&[("MOBILOOP_SANDBOX", "off")]).unwrap();
    assert!(sandbox::describe(&off, Needs::default()).contains("Writes (NOT enforced)"));
    sandbox::describe(&project.config(), Needs::default());
    assert!(!project.path(".mobiloop").exists());
    project.write("still-writable.txt", "");
}

/// Each case asserts that the kernel does what the report says, on kernels with no Landlock too.
#[cfg(target_os = "linux")]
mod kernel {
    use std::{
        fs,
        net::{TcpListener, TcpStream},
        process::Command,
        thread,
    };

    use mobiloop_policy::sandbox::{self, Needs};

    use crate::Project;

    #[test]
    fn refuses_writes_and_connections_that_no_tool_declared() {
        let project = Project::new();
        project.write("lib/a.txt", "source");
        let (config, listener) = (project.config(), TcpListener::bind("127.0.0.1:0").unwrap());
        let confined = || {
            let report = sandbox::enter(&config, Needs::default());
            fs::write(project.path(".mobiloop/evidence.txt"), "").unwrap();
            assert_eq!(fs::read_to_string(project.path("lib/a.txt")).unwrap(), "source");
            for path in ["lib/a.txt", "../outside.txt"] {
                assert_eq!(
                    fs::write(project.path(path), "").is_err(),
                    report.limits_writes,
                    "{path}"
                );
            }
            let child = Command::new("touch").arg(project.path("by-child.txt")).output().unwrap();
            assert_eq!(!child.status.success(), report.limits_writes);
            assert_eq!(
                TcpStream::connect(listener.local_addr().unwrap()).is_err(),
                report.limits_tcp
            );
            assert!(sandbox::is_confined() || !report.limits_writes);
            report
        };
        let report = thread::scope(|scope| scope.spawn(confined).join().unwrap());
        assert!(report.limits_writes || report.mechanism.contains("no Landlock"), "{report:?}");
        // A thread made before the sandbox stays free, which is how daemons start.
        project.write("lib/a.txt", "changed");
    }

    #[test]
    fn lets_a_device_server_reach_only_adb_and_appium() {
        let [adb, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let (project, socket) = (Project::new(), format!("tcp:{}", adb.local_addr().unwrap()));
        let config = project.load(&[("ADB_SERVER_SOCKET", &socket)]).unwrap();
        let confined = move || {
            let report = sandbox::enter(&config, Needs { devices: true, ..Needs::default() });
            TcpStream::connect(adb.local_addr().unwrap()).unwrap();
            assert_eq!(TcpStream::connect(other.local_addr().unwrap()).is_err(), report.limits_tcp);
        };
        thread::spawn(confined).join().unwrap();
    }
}
