use mobiloop_artifacts::{Kind, sha256};
use mobiloop_outcome::{Code, Outcome};
use mobiloop_simulator::{Apk, Fault, sample};
use serde_json::json;

use crate::{APP, Rig, app, tools};

#[tokio::test]
async fn an_install_is_recorded_with_the_apks_own_id_and_hash() {
    let rig = Rig::new(1);
    let installed = rig.install().await;
    assert_eq!(
        (&installed["packageName"], &installed["versionName"]),
        (&json!(APP), &json!("1.0"))
    );
    let entry = rig.harness.ledger().pop().unwrap();
    assert_eq!((entry.kind, entry.app), (Kind::Install, Some(sha256(&app().bytes().unwrap()))));
    assert!(entry.simulated);
    assert_eq!(rig.phone().unknown_commands(), [""; 0]);
}

#[tokio::test]
async fn the_apk_for_the_phones_abi_is_installed_with_its_splits() {
    let rig = Rig::new(1);
    let native = |abi: &str| app().file(&format!("lib/{abi}/libapp.so"), "code");
    let split =
        |name: &str, apk: Apk| apk.edit_manifest("package=", &format!("split=\"{name}\" package="));
    let tests = Apk::new("dev.example.app.test", "progress").edit_manifest(
        "</manifest>",
        r#"<instrumentation android:name="R" android:targetPackage="dev.example.app"/></manifest>"#,
    );
    for (name, apk) in [
        ("x86.apk", native("x86_64")),
        ("arm.apk", native("arm64-v8a")),
        ("tests.apk", tests),
        (
            "base.apk",
            app().edit_manifest(
                "android:debuggable",
                "android:testOnly=\"true\" android:debuggable",
            ),
        ),
        ("s-x86.apk", split("config.x86_64", native("x86_64"))),
        ("s-arm.apk", split("config.arm64_v8a", native("arm64-v8a"))),
    ] {
        rig.harness.write(name, apk.bytes().unwrap());
    }
    let installed =
        rig.ok("install_app", json!({"apkPaths": ["x86.apk", "tests.apk", "arm.apk"]})).await;
    assert!(installed["apkPath"].as_str().unwrap().ends_with("arm.apk"));
    let installed =
        rig.ok("install_app", json!({"apkPaths": ["s-x86.apk", "s-arm.apk", "base.apk"]})).await;
    assert_eq!(installed["splits"], json!(["config.arm64_v8a"]));
    assert_eq!(
        rig.error("install_app", json!({"apkPath": "x86.apk"})).await.code,
        Code::EnvironmentMissing
    );
    assert_eq!(
        rig.error("install_app", json!({"apkPaths": ["base.apk", "tests.apk", "app.apk"]}))
            .await
            .code,
        Code::NotFound
    );
}

#[tokio::test]
async fn what_is_no_apk_or_lies_outside_never_reaches_the_phone() {
    let rig = Rig::new(1);
    let outside = rig.harness.outside().join("other.apk");
    app().write(&outside).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, rig.harness.root().join("link.apk")).unwrap();
    for path in
        [json!("../other.apk"), json!(outside), json!(if cfg!(unix) { "link.apk" } else { "../x" })]
    {
        assert_eq!(
            rig.error("install_app", json!({"apkPath": path})).await.code,
            Code::Refused,
            "{path}"
        );
    }
    let whole = app().bytes().unwrap();
    for content in [&b""[..], b"<html>Not found</html>", &whole[..whole.len() / 2]] {
        rig.harness.write("bad.apk", content);
        assert!(
            rig.error("install_app", json!({"apkPath": "bad.apk"}))
                .await
                .message
                .contains("Not an APK")
        );
    }
    assert!(rig.phone().commands().is_empty());
}

#[tokio::test]
async fn a_failed_install_gives_the_reason_and_records_no_app() {
    let rig = Rig::new(1);
    rig.harness.write("app.apk", app().bytes().unwrap());
    rig.phone().inject(Fault::InstallFails(
        "INSTALL_FAILED_UPDATE_INCOMPATIBLE: signatures differ".into(),
    ));
    let error = rig.error("install_app", json!({"apkPath": "app.apk"})).await;
    assert_eq!(error.details["reason"], "INSTALL_FAILED_UPDATE_INCOMPATIBLE");
    rig.phone().inject(Fault::GoneOn("install".into()));
    assert_eq!(
        rig.error("install_app", json!({"apkPath": "app.apk"})).await.code,
        Code::DeviceUnavailable
    );
    assert_eq!(rig.harness.runtime.store().apps().install("sim-1", APP).unwrap(), None);
}

#[tokio::test]
async fn a_check_belongs_to_our_build_only_until_another_replaces_it() {
    let rig = Rig::new(1);
    rig.install().await;
    let checked_app = async || {
        let check =
            json!({"sessionId": "adb:sim-1", "locator": {"strategy": "text", "value": "Hello"}});
        rig.harness.ok("appium.assert_visible", check).await;
        rig.harness.ledger().pop().unwrap().app
    };
    assert!(checked_app().await.is_some());
    rig.phone().install(&app()).unwrap();
    assert_eq!(checked_app().await, None);
}

#[tokio::test]
async fn what_is_not_a_package_name_is_refused_before_adb() {
    let rig = Rig::new(1);
    for name in ["com.example.app; echo hi", "a.b;id", "$(id)", "--user"] {
        for tool in ["uninstall_app", "clear_app_data", "pull_logs"] {
            assert_eq!(
                rig.error(tool, json!({"packageName": name})).await.code,
                Code::InvalidArgument
            );
        }
    }
    assert!(rig.phone().commands().is_empty());
}

#[tokio::test]
async fn only_our_own_install_may_be_erased_on_a_physical_phone() {
    let rig = Rig::new(1).physical();
    for tool in ["clear_app_data", "uninstall_app"] {
        let reply = rig
            .harness
            .call(&format!("device.{tool}"), json!({"packageName": sample::PACKAGE}))
            .await;
        assert_eq!(reply.result.unwrap_err().code, Code::ApprovalRequired);
        assert!(reply.question.is_some());
    }
    assert_eq!(rig.phone().screen(), "LoginActivity");

    rig.install().await;
    rig.ok("clear_app_data", json!({"packageName": APP})).await;
    rig.phone().install(&app()).unwrap();
    assert_eq!(
        rig.error("uninstall_app", json!({"packageName": APP})).await.code,
        Code::ApprovalRequired
    );
    let granted = rig.harness.sibling(tools(), &[("MOBILOOP_GRANT", "device.*")]);
    granted.ok("device.uninstall_app", json!({"packageName": APP})).await;
    assert!(!rig.phone().is_installed(APP));
}

#[tokio::test]
async fn an_absent_app_can_be_uninstalled_but_not_cleared() {
    let rig = Rig::new(1);
    assert_ne!(rig.ok("uninstall_app", json!({"packageName": APP})).await["exitCode"], 0);
    assert_eq!(rig.error("clear_app_data", json!({"packageName": APP})).await.code, Code::NotFound);
}

#[tokio::test]
async fn a_refused_permission_fails_the_step_and_the_others_are_granted() {
    let rig = Rig::new(1);
    let permissions = json!({"packageName": sample::PACKAGE, "permissions": ["android.permission.READ_SMS", "CAMERA"]});
    let results = rig.ok("grant_permissions", permissions).await["results"].take();
    assert!(results[0]["exitCode"] != 0 && results[1]["exitCode"] == 0, "{results}");
    assert!(rig.phone().is_granted(sample::PACKAGE, "android.permission.CAMERA"));
    assert_eq!(rig.harness.ledger().pop().unwrap().outcome, Some(Outcome::Failed));
}
