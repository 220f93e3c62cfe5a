//! From a frame or a compiler's path to the workspace.

use std::fs;

use mobiloop_triage::{Triage, locate};

use crate::{APP, any, crash, logged};

fn located(log: &str, files: &[(&str, &str)]) -> Triage {
    let root = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let mut triage = any(&log.replace("ROOT", root.path().to_str().unwrap()));
    locate(&mut triage, root.path(), &|path| !path.ends_with("Secrets.kt"));
    triage
}

fn place(triage: &Triage) -> String {
    triage.diagnostics[0].place().unwrap()
}

fn kotlin(package: &str) -> String {
    format!("package {package}\n{}    fun total() =\r\n        cart!!.sum()\n", "\n".repeat(39))
}

#[test]
fn a_frame_finds_the_file_of_its_package_and_shows_the_source() {
    let (own, other) = (kotlin(APP), kotlin("com.example.web"));
    let files = [
        ("app/build.gradle", ""),
        ("app/build/tmp/com/example/app/Cart.kt", &own),
        ("app/src/Cart.kt", &own),
        ("web/app/Cart.kt", &other),
    ];
    let triage = located(&crash(APP, 1), &files);
    assert_eq!(place(&triage), "app/src/Cart.kt:42");
    assert_eq!(
        triage.cause.unwrap().source.unwrap(),
        " 40| \n 41| fun total() =\n>42|     cart!!.sum()"
    );
}

#[test]
fn two_files_that_fit_equally_are_not_guessed_between() {
    let own = kotlin(APP);
    let triage = located(&crash(APP, 1), &[("free/Cart.kt", &own), ("paid/Cart.kt", &own)]);
    assert_eq!(
        (&*place(&triage), triage.cause.unwrap().source),
        ("com/example/app/Cart.kt:42", None)
    );
}

#[test]
fn a_frame_may_name_a_file_of_any_type() {
    let triage = located(
        &crash(APP, 1).replace("Cart.kt:42", "Cart.screen:1"),
        &[("assets/Cart.screen", "crash")],
    );
    assert_eq!(place(&triage), "assets/Cart.screen:1");
}

#[test]
fn a_dart_frame_belongs_to_the_package_that_its_pubspec_names() {
    let log = logged(
        1,
        "E flutter",
        "Unhandled Exception: boom\n#0 a (package:charts/main.dart:1:1)\n#1 b (package:shop/main.dart:2:1)",
    );
    let triage = located(
        &log,
        &[("mobile/pubspec.yaml", "name: shop\n"), ("mobile/lib/main.dart", "a\nb\n")],
    );
    assert_eq!(place(&triage), "mobile/lib/main.dart:2");
}

#[test]
fn a_compilers_path_is_made_relative_even_from_another_machine() {
    let files =
        [("app/src/Cart.kt", "val a = b\n"), ("lib/src/Cart.kt", ""), ("Secrets.kt", "pin\n")];
    let with = |path| located(&format!("e: {path}:1:9 Unresolved reference\nBUILD FAILED"), &files);
    for path in ["file://ROOT/app/src/Cart.kt", "C:\\ci\\shop\\app\\src\\Cart.kt"] {
        let triage = with(path);
        assert_eq!(
            (&*place(&triage), triage.source.as_deref()),
            ("app/src/Cart.kt:1", Some(">1| val a = b"))
        );
    }
    for path in ["/ci/node_modules/x/app/src/Cart.kt", "Secrets.kt", "ROOT/Secrets.kt"] {
        assert_eq!(with(path).source, None, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn no_path_or_link_leads_out_of_the_workspace() {
    let scratch = tempfile::tempdir().unwrap();
    let (root, outside) = (scratch.path().join("root"), scratch.path().join("Outside.kt"));
    fs::create_dir(&root).unwrap();
    fs::write(&outside, "private\n").unwrap();
    std::os::unix::fs::symlink(&outside, root.join("Link.kt")).unwrap();
    for path in ["../Outside.kt", "Link.kt", outside.to_str().unwrap()] {
        let mut triage = any(&format!("e: {path}:1:1 Unresolved reference\nBUILD FAILED"));
        locate(&mut triage, &root, &|_| true);
        assert_eq!(triage.source, None, "{path}");
    }
}

#[test]
fn a_shrunk_stack_is_restored_with_the_mapping() {
    let mapping = r#"# pg_map_id: abc123
com.example.app.Cart -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Cart.kt"}
com.example.app.EmptyCartException -> a.a:
com.example.app.Checkout -> a.b:
# {"id":"sourceFile","fileName":"Checkout.kt"}
    3:3:int com.example.app.Cart.total():42:42 -> c
    3:3:void pay():10 -> c
"#;
    let own = kotlin(APP);
    let files = [
        ("app/build.gradle.kts", ""),
        ("app/build/outputs/mapping/release/mapping.txt", mapping),
        ("app/src/Cart.kt", &own),
    ];
    let with = |file: &str| {
        let body = format!(
            "FATAL EXCEPTION: main\nProcess: {APP}, PID: 1\na.a: empty\n\tat a.b.c({file}:3)"
        );
        located(&logged(1, "E AndroidRuntime", &body), &files)
    };
    for file in ["SourceFile", "r8-map-id-abc123ff"] {
        let triage = with(file);
        assert_eq!(
            triage.likely_root_cause,
            "The app crashed at Cart.kt:42: com.example.app.EmptyCartException: empty"
        );
        assert_eq!(place(&triage), "app/src/Cart.kt:42");
        assert_eq!(
            triage.cause.unwrap().stack,
            ["Cart.total(Cart.kt:42)", "Checkout.pay(Checkout.kt:10)"]
        );
    }
    assert!(with("r8-map-id-0ther").diagnostics.is_empty());
}
