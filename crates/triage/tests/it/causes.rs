//! Failures that no edit of the app would mend.

use mobiloop_outcome::{Outcome, Status};

use crate::{APP, assert_gists, crash, device, logged, started};

const UNKNOWN_HOST: &str =
    "java.net.UnknownHostException: Unable to resolve host \"api.example.com\"";
const UNHANDLED: &str = "[ERROR:flutter/runtime/dart_vm_initializer.cc(40)] Unhandled Exception:";

#[test]
fn an_outside_cause_is_reported_while_the_crash_check_passes() {
    let cases = [
        (Status::ExternalDependency, "E Api", UNKNOWN_HOST),
        (
            Status::ExternalDependency,
            "I okhttp.OkHttpClient",
            "<-- 503 https://api.example.com/cart (12ms)",
        ),
        (
            Status::EnvironmentMissing,
            "W GooglePlayServicesUtil",
            "Google Play services is missing.",
        ),
        (
            Status::RemoteRulesNotDeployed,
            "W Firestore",
            "(25.1.4) [Firestore]: Write failed: Status{code=PERMISSION_DENIED}",
        ),
        (
            Status::RemoteRulesNotDeployed,
            "W SyncTree",
            "Listen at /carts failed: DatabaseError: Permission denied",
        ),
        (
            Status::TestDataMissing,
            "E Login",
            "An internal error has occurred. [ INVALID_LOGIN_CREDENTIALS ]",
        ),
    ];
    for (status, tag, message) in cases {
        let triage = device(&(started(1, APP) + &logged(1, tag, message)));
        assert_eq!((triage.status, triage.crash_outcome()), (status, Outcome::Passed), "{message}");
        assert_eq!(
            (triage.outcome, triage.external_dependency_findings.len()),
            (Outcome::Failed, 1)
        );
    }
}

#[test]
fn a_request_that_the_apps_own_manifest_forbids_is_its_bug_but_no_crash() {
    for reason in [
        "CLEARTEXT communication to api.example.com not permitted",
        "Permission denied (missing INTERNET permission?)",
    ] {
        let triage =
            device(&logged(1, "W System.err", &format!("java.net.UnknownHostException: {reason}")));
        assert_eq!((triage.status, triage.crashed), (Status::AppBug, false));
    }
}

#[test]
fn other_peoples_network_trouble_is_not_the_apps() {
    let with = |pid, tag| {
        started(1, APP) + &started(2, "com.other.mail") + &logged(pid, tag, UNKNOWN_HOST)
    };
    let named_later = logged(600, "I ActivityManager", "idle")
        + &logged(3, "E Api", UNKNOWN_HOST)
        + &logged(3, "I com.example.app", "GC");
    assert_gists(&[
        ("passed", &with(2, "E Api")),
        ("passed", &with(3, "E Api")),
        ("passed", &with(1, "E FA")),
        (
            "external_dependency",
            &(logged(1, "I WindowManager", "addView") + &logged(1, "E Api", UNKNOWN_HOST)),
        ),
        ("external_dependency", &named_later),
    ]);
}

#[test]
fn an_unhandled_rejection_is_blamed_on_what_rejected_and_still_fails_the_crash_check() {
    let cases = [
        (
            Status::RemoteRulesNotDeployed,
            "[cloud_firestore/permission-denied] The caller does not have permission",
        ),
        (Status::TestDataMissing, "[firebase_auth/user-not-found] No such user"),
        (Status::ExternalDependency, "SocketException: Failed host lookup: 'api.example.com'"),
    ];
    for (status, message) in cases {
        let triage = device(&logged(1, "E flutter", &format!("{UNHANDLED} {message}")));
        assert_eq!((triage.status, triage.crash_outcome()), (status, Outcome::Failed));
    }
}

#[test]
fn an_app_that_dies_of_a_bad_network_has_a_bug_but_not_one_whose_packager_is_down() {
    let dying_of =
        |exception| crash(APP, 1).replace("java.lang.IllegalStateException: no cart", exception);
    let triage = device(&dying_of(UNKNOWN_HOST));
    assert_eq!((triage.status, triage.external_dependency_findings.len()), (Status::AppBug, 1));
    let triage = device(&dying_of(
        "java.lang.RuntimeException: Unable to load script. Make sure you're running Metro",
    ));
    assert_eq!((triage.status, triage.crashed), (Status::EnvironmentMissing, true));
}

#[test]
fn appium_and_its_clients_are_judged_by_the_commands_that_failed() {
    let polling = "[WD Proxy] Could not proxy command to the remote server. Original error: socket hang up\n[HTTP] <-- POST /session 200 9000 ms - 900\n";
    let failed = |cause| {
        format!(
            "[W3C] Encountered internal error running command: Error: {cause}\n[HTTP] <-- POST /session 500 20 ms - 9\n"
        )
    };
    let expired = |seconds| {
        format!(
            "{polling}[Appium] Closing session, cause was 'New Command Timeout of {seconds} seconds expired.'"
        )
    };
    assert_gists(&[
        ("passed", polling),
        (
            "passed",
            "[a1b2][W3C] Encountered internal error running command: NoSuchElementError: gone\n[a1b2][HTTP] <-- POST /session/a1b2/element 404 500 ms - 9",
        ),
        ("passed", &expired(1800)),
        ("automation_error", &expired(60)),
        (
            "automation_error",
            &format!("{polling}[HTTP] <-- GET /wd/hub/session/a1/source 500 20 ms - 9"),
        ),
        (
            "automation_error",
            &failed("the instrumentation process is not running (probably crashed)"),
        ),
        ("environment_missing", &failed("Could not find a connected Android device in 20000ms.")),
        (
            "environment_missing",
            &failed("Neither ANDROID_HOME nor ANDROID_SDK_ROOT environment variable was exported"),
        ),
        (
            "automation_error",
            "[0-0] 2026-05-11T08:41:51.768Z ERROR webdriver: RequestError: connect ECONNREFUSED 127.0.0.1:4723",
        ),
        (
            "automation_error",
            "[0-0] 2026-05-11T08:41:51.768Z ERROR @wdio/runner: Error: socket closed\n[0-0] FAILED in Android - a.js",
        ),
        (
            "unknown_failure",
            "2026-05-11T08:41:51.768Z INFO webdriver: COMMAND click()\n[0-0] FAILED in Android - a.js",
        ),
    ]);
}

#[test]
fn an_install_failure_is_the_devices_unless_the_package_is_broken() {
    let refused = |code| {
        format!("Performing Streamed Install\nadb: failed to install app.apk: Failure [{code}]")
    };
    assert_gists(&[
        ("environment_missing", &refused("INSTALL_FAILED_UPDATE_INCOMPATIBLE")),
        (
            "environment_missing",
            &format!("BUILD SUCCESSFUL in 3s\n{}", refused("INSTALL_FAILED_INSUFFICIENT_STORAGE")),
        ),
        ("app_bug", &refused("INSTALL_PARSE_FAILED_MANIFEST_MALFORMED")),
        ("environment_missing", "adb: no devices/emulators found"),
        (
            "passed",
            &format!(
                "{}\nUninstalling old version...\nFlutter run key commands.",
                refused("INSTALL_FAILED_UPDATE_INCOMPATIBLE")
            ),
        ),
        ("passed", &logged(5, "E Finsky", "com.other.mail: INSTALL_FAILED_INSUFFICIENT_STORAGE")),
    ]);
    assert_eq!(
        device(&refused("INSTALL_FAILED_OLDER_SDK")).crash_outcome(),
        Outcome::CouldNotCheck
    );
}
