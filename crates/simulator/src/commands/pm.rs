//! `pm`, also reached as `cmd package`.

use super::{Exit, am, operands, option};
use crate::{
    os::{InstallFlags, Os},
    shell::Shell,
};

const VALUED: &[&str] = &["-S", "--user", "-i", "-p", "--abi", "--install-reason"];
const FEATURES: [&str; 3] =
    ["android.hardware.camera", "android.hardware.touchscreen", "android.hardware.wifi"];

pub async fn run(shell: &Shell, args: &[&str]) -> Option<Exit> {
    let (verb, args) = args.split_first()?;
    let names = operands(args, VALUED);
    let flags = InstallFlags {
        grant_all: args.contains(&"-g"),
        allow_test: args.contains(&"-t"),
        allow_downgrade: args.contains(&"-d"),
    };
    let id = names.first().and_then(|id| id.parse::<u32>().ok()).unwrap_or_default();
    let apk = match *verb {
        "install" => content(shell, args, names.first()).await,
        "install-write" => content(shell, args, names.get(2)).await,
        _ => Ok(Vec::new()),
    };
    let Ok(apk) = apk else { return apk.err() };
    let os = &mut *shell.phone.os();
    let no_session = || {
        Exit::exception(verb, &format!("SecurityException: Caller has no access to session {id}"))
    };
    Some(match *verb {
        "install" => installed(os.install(vec![apk], flags)),
        "install-create" => {
            let id = os.next_id();
            os.install_sessions.insert(id, (flags, Vec::new()));
            Exit::line(format!("Success: created install session [{id}]"))
        }
        "install-write" => os.install_sessions.get_mut(&id).map_or_else(no_session, |(_, apks)| {
            let streamed = format!("Success: streamed {} bytes", apk.len());
            apks.push(apk);
            Exit::line(streamed)
        }),
        "install-commit" => match os.install_sessions.remove(&id) {
            Some((flags, apks)) => installed(os.install(apks, flags)),
            None => no_session(),
        },
        "install-abandon" => {
            os.install_sessions.remove(&id).map_or_else(no_session, |_| Exit::line("Success"))
        }
        _ => manage(os, verb, &names, args)?,
    })
}

/// An APK from a file, or else `-S` bytes of the input.
async fn content(shell: &Shell, args: &[&str], path: Option<&&str>) -> Result<Vec<u8>, Exit> {
    match (path, option(args, "-S").and_then(|size| size.parse().ok())) {
        (Some(path), _) => {
            (shell.phone.os().files.read(&shell.user, path).map(|bytes| bytes.to_vec()))
                .map_err(|_| Exit::fail(255, format!("Error: Unable to open file: {path}")))
        }
        (None, Some(size)) => Ok(shell.streams.input.read(size).await),
        (None, None) => {
            Err(Exit::fail(255, "Error: must either specify a package size or an APK file"))
        }
    }
}

fn installed(result: Result<String, String>) -> Exit {
    match result {
        Ok(_) => Exit::line("Success"),
        Err(failure) => Exit { status: 1, ..Exit::line(format!("Failure [{failure}]")) },
    }
}

fn manage(os: &mut Os, verb: &str, names: &[&str], args: &[&str]) -> Option<Exit> {
    Some(match (verb, names) {
        ("path", [name]) => match os.packages.get(*name) {
            Some(app) => Exit::lines(app.apks.iter().map(|path| format!("package:{path}"))),
            None => Exit::status(1),
        },
        ("clear", [name]) if os.clear(name) => Exit::line("Success"),
        ("clear", [_]) => Exit::fail(1, "Failed"),
        ("uninstall", [name]) if os.uninstall(name) => Exit::line("Success"),
        ("uninstall", [_]) => installed(Err("DELETE_FAILED_INTERNAL_ERROR".into())),
        ("grant" | "revoke", [name, permission]) => permit(os, verb, name, permission),
        ("list", ["packages", filter @ ..]) => {
            let apps = os.packages.iter().filter(|(name, _)| name.contains(&filter.concat()));
            Exit::lines(apps.map(|(name, app)| {
                let path = args.contains(&"-f").then(|| format!("{}=", app.apks[0]));
                let code = app.manifest.version_code;
                let version =
                    args.contains(&"--show-versioncode").then(|| format!(" versionCode:{code}"));
                format!("package:{}{name}{}", path.unwrap_or_default(), version.unwrap_or_default())
            }))
        }
        ("list", ["instrumentation", ..]) => {
            Exit::lines(os.packages.iter().filter_map(|(name, app)| {
                let (runner, target) = app.manifest.instrumentation.as_ref()?;
                Some(format!("instrumentation:{name}/{runner} (target={target})"))
            }))
        }
        ("list", ["features"]) => Exit::lines(FEATURES.map(|name| format!("feature:{name}"))),
        ("has-feature", [name]) => {
            let has = FEATURES.contains(name);
            Exit { status: u8::from(!has), ..Exit::line(has) }
        }
        ("resolve-activity", _) => Exit::line(match am::resolve(os, args) {
            Some((package, activity)) => format!(
                "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false\n{package}/{}",
                activity.class.strip_prefix(&package).unwrap_or(&activity.class)
            ),
            None => "No activity found".into(),
        }),
        _ => return None,
    })
}

fn permit(os: &mut Os, verb: &str, name: &str, permission: &str) -> Exit {
    let Some(app) = os.packages.get_mut(name) else {
        return Exit::exception(
            verb,
            &format!("IllegalArgumentException: Unknown package: {name}"),
        );
    };
    if !app.manifest.permissions.iter().any(|requested| requested == permission) {
        let error =
            format!("SecurityException: Package {name} has not requested permission {permission}");
        return Exit::exception(verb, &error);
    }
    if verb == "grant" {
        app.granted.insert(permission.to_owned());
    } else if app.granted.remove(permission) {
        os.force_stop(name, "permissions revoked");
    }
    Exit::default()
}
