//! The parts of `dumpsys` that clients read.

use super::Exit;
use crate::os::{Os, Package};

pub fn run(os: &mut Os, args: &[&str]) -> Option<Exit> {
    Some(Exit::line(match args {
        ["window", "InputMethod"] => input_window(os),
        ["window", "displays"] => displays(os),
        ["window", ..] => format!("{}\n\n{}", displays(os), input_window(os)),
        ["input_method", ..] => format!(
            "Current Input Method Manager state:\n  mShowRequested={0} mInputShown={0}\n  mIsInputViewShown={0}",
            os.keyboard_shown
        ),
        ["input"] => {
            format!("INPUT MANAGER (dumpsys input)\n      SurfaceOrientation: {}", os.rotation())
        }
        ["power"] => {
            "POWER MANAGER (dumpsys power)\n\nPower Manager State:\n  mWakefulness=Awake".into()
        }
        ["battery"] => {
            "Current Battery Service state:\n  USB powered: true\n  status: 5\n  level: 100".into()
        }
        ["package", name] => {
            os.packages.get(*name).map_or(format!("Unable to find package: {name}"), package)
        }
        ["activity", "processes"] => processes(os),
        ["activity", "services", name] => services(os, name),
        ["activity"] | ["activity", "activities" | "top"] => format!(
            "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)\n      topResumedActivity={0}\n  ResumedActivity: {0}",
            resumed(os)
        ),
        ["deviceidle", "whitelist", names @ ..] => {
            format!("Added: {}", names.concat().replace('+', ""))
        }
        ["gfxinfo", ..] => "Applications Graphics Acceleration Info:".into(),
        _ => return None,
    }))
}

fn resumed(os: &Os) -> String {
    let top = os.top().map(|(package, top)| (top.instance, top.component(package)));
    let (instance, component) = top.unwrap_or((1, "com.android.launcher3/.Launcher".into()));
    format!("ActivityRecord{{{instance:x} u0 {component} t1}}")
}

fn displays(os: &mut Os) -> String {
    let (title, display, physical) = (os.window().title, os.display(), os.physical_size());
    let (width, height) = (display.width(), display.height());
    format!(
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  Display: mDisplayId=0\n    \
         init={physical} 420dpi cur={width}x{height} app={width}x{height}\n  \
         mCurrentFocus=Window{{1f0c u0 {title}}}\n  mFocusedApp={}\n  DisplayPolicy\n    \
         mAwake=true mScreenOnEarly=true mScreenOnFully=true\n    \
         mShowingLockscreen=false mDreamingLockscreen=false\n  DisplayRotation\n    \
         mRotation={} mDeferredRotationPauseCount=0\n  InsetsState\n    \
         InsetsSource id=3 type=ime frame={} visible={}",
        resumed(os),
        os.rotation(),
        os.keyboard().unwrap_or_default(),
        os.keyboard_shown,
    )
}

fn input_window(os: &Os) -> String {
    let region =
        os.keyboard().map(|at| format!("({},{},{},{})", at.left, at.top, at.right, at.bottom));
    format!(
        "WINDOW MANAGER WINDOWS (dumpsys window windows)\n  Window #0 Window{{2a7e u0 InputMethod}}:\n    \
         mDisplayId=0 rootTaskId=1\n    touchable region=SkRegion({})\n    \
         mHasSurface={1} isReadyForDisplay()={1}\n    isOnScreen={1}\n    isVisible={1}",
        region.unwrap_or_default(),
        os.keyboard_shown,
    )
}

fn processes(os: &Os) -> String {
    let records = os.processes.iter().filter_map(|(name, process)| {
        let (pid, uid) = (process.pid, os.packages.get(name)?.uid);
        Some(format!(
            "\n  *APP* UID {uid} ProcessRecord{{{pid:x} {pid}:{name}/u0a{}}}",
            uid - 10_000
        ))
    });
    format!(
        "ACTIVITY MANAGER RUNNING PROCESSES (dumpsys activity processes)\n  All known processes:{}",
        records.collect::<String>()
    )
}

/// Any app that runs is taken to run its foreground service.
fn services(os: &Os, name: &str) -> String {
    let record =
        format!("* ServiceRecord{{5c1 u0 {name}/.ForegroundService}}\n    isForeground=true");
    let services = if os.processes.contains_key(name) { &record } else { "(nothing)" };
    format!("ACTIVITY MANAGER SERVICES (dumpsys activity services)\n  {services}")
}

fn package(app: &Package) -> String {
    let manifest = &app.manifest;
    let permissions = |state: &dyn Fn(&String) -> String| -> String {
        manifest.permissions.iter().map(|name| format!("\n        {name}{}", state(name))).collect()
    };
    format!(
        "Packages:\n  Package [{}] (8d3f1c2):\n    appId={}\n    codePath={}\n    \
         versionCode={} minSdk={} targetSdk=34\n    versionName={}\n    \
         flags=[ {}HAS_CODE ALLOW_CLEAR_USER_DATA ]\n    lastUpdateTime={}\n    \
         requested permissions:{}\n    User 0: installed=true\n      runtime permissions:{}",
        manifest.package,
        app.uid,
        app.folder,
        manifest.version_code,
        manifest.min_sdk,
        manifest.version_name,
        if manifest.debuggable { "DEBUGGABLE " } else { "" },
        app.updated.strftime("%Y-%m-%d %H:%M:%S"),
        permissions(&|_| String::new()),
        permissions(&|name| format!(": granted={}", app.granted.contains(name))),
    )
}
