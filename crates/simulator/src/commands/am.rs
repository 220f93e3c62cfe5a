//! `am` and `monkey`.

use super::{Exit, operands, option};
use crate::{apk::ActivityInfo, os::Os};

const VALUED: &[&str] = &["-n", "-a", "-c", "-d", "-f", "-p", "-t", "--user", "--windowingMode"];
const LAUNCHER_CATEGORY: &str = "android.intent.category.LAUNCHER";

pub fn run(os: &mut Os, args: &[&str]) -> Option<Exit> {
    match args {
        ["start" | "start-activity", args @ ..] => Some(start(os, args)),
        ["force-stop", .., package] => {
            os.force_stop(package, "from pid 1");
            Some(Exit::default())
        }
        ["get-current-user"] => Some(Exit::line(0)),
        ["broadcast", args @ ..] => Some(Exit::line(format!(
            "Broadcasting: Intent {{ act={} flg=0x400000 }}\nBroadcast completed: result=0",
            option(args, "-a").unwrap_or("null")
        ))),
        _ => None,
    }
}

/// The package and activity that an intent on a command line leads to.
pub fn resolve(os: &Os, args: &[&str]) -> Option<(String, ActivityInfo)> {
    let operand = operands(args, VALUED).pop();
    let link = option(args, "-d").or(operand.filter(|text| text.contains(':')));
    let named =
        option(args, "-n").or(option(args, "-p")).or(operand.filter(|text| !text.contains(':')));
    let (package, class) = named.map(|name| name.split_once('/').unwrap_or((name, ""))).unzip();
    let mut apps = os.packages.iter().filter(|(name, _)| package.is_none_or(|only| only == *name));
    apps.find_map(|(name, app)| {
        let matches = |activity: &&ActivityInfo| match (class.unwrap_or_default(), link) {
            ("", Some(link)) => activity.links.iter().any(|prefix| link.starts_with(prefix)),
            ("", None) => package.is_some() && activity.launcher,
            (class, _) => activity.class == class || activity.class == format!("{name}{class}"),
        };
        Some((name.clone(), app.manifest.activities.iter().find(matches)?.clone()))
    })
}

fn start(os: &mut Os, args: &[&str]) -> Exit {
    let fields =
        [("act", "-a"), ("cat", "-c"), ("dat", "-d"), ("flg", "-f"), ("pkg", "-p"), ("cmp", "-n")];
    let field = |(name, flag)| match option(args, flag)? {
        value if flag == "-c" => Some(format!("{name}=[{value}]")),
        value => Some(format!("{name}={value}")),
    };
    let intent = format!(
        "Intent {{ {} }}",
        fields.into_iter().filter_map(field).collect::<Vec<_>>().join(" ")
    );
    let mut output = format!("Starting: {intent}\n");
    // Android 14 reports these errors and still exits with 0.
    let Some((package, activity)) = resolve(os, args) else {
        let errors = match option(args, "-n") {
            Some(name) => {
                format!("Error type 3\nError: Activity class {{{name}}} does not exist.\n")
            }
            None => format!("Error: Activity not started, unable to resolve {intent}\n"),
        };
        return Exit { errors, ..Exit::ok(output) };
    };
    if !activity.exported {
        let uid = os.packages[&package].uid;
        let denial = format!(
            "SecurityException: Permission Denial: starting {intent} from null (uid=2000) not exported from uid {uid}"
        );
        return Exit { output: output.into(), ..Exit::exception("start", &denial) };
    }
    if args.contains(&"-S") {
        os.force_stop(&package, "from pid 1");
        output.insert_str(0, &format!("Stopping: {package}\n"));
    }
    let state = os.start(&package, &activity.class, option(args, "-d"));
    if !matches!(state, "COLD" | "WARM") {
        output += "Warning: Activity not started, its current task has been brought to the front\n";
    }
    if args.contains(&"-W") {
        let shown = os
            .top()
            .map_or(format!("{package}/{}", activity.class), |(app, top)| top.component(app));
        output += &format!(
            "Status: ok\nLaunchState: {state}\nActivity: {shown}\nTotalTime: 1\nWaitTime: 1\nComplete\n"
        );
    }
    Exit::ok(output)
}

/// Only the use of `monkey` that launches an app.
pub fn monkey(os: &mut Os, args: &[&str]) -> Option<Exit> {
    let package = option(args, "-p").filter(|_| args.last() == Some(&"1"))?;
    Some(match resolve(os, &["-c", LAUNCHER_CATEGORY, package]) {
        Some((package, activity)) => {
            os.start(&package, &activity.class, None);
            Exit::line("Events injected: 1")
        }
        None => {
            Exit { status: 252, ..Exit::line("** No activities found to run, monkey aborted.") }
        }
    })
}
