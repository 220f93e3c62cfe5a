//! The HTML report, as Chromium shows it.

use std::fs;

use mobiloop_real_tests::{Rig, approval, binary, output};
use serde_json::{Value, json};

/// The report allows no script, so a page around it does the looking.
const OBSERVER: &str = r#"<!doctype html><body><script>
async function look(frame) {
  const page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const widths = await Promise.all(all("image").map((image) => new Promise((done) => {
    const copy = Object.assign(new Image(), { src: image.getAttribute("href") });
    copy.onload = copy.onerror = () => done(copy.naturalWidth);
  })));
  const style = frame.contentWindow.getComputedStyle(page.body);
  const seen = {
    text: page.body.innerText,
    elements: [...new Set(all("*").map((element) => element.localName))],
    handlers: all("*").flatMap((element) => element.getAttributeNames()).filter((name) => name.startsWith("on")),
    schemes: [...new Set(all("a").map((link) => link.protocol))],
    atFault: all("header .at-fault").map((line) => line.textContent),
    overflows: page.documentElement.scrollWidth > frame.clientWidth,
    background: style.backgroundColor,
    widths,
  };
  page.querySelector("header button")?.click();
  seen.enlarged = all(":popover-open").length;
  document.body.textContent = `SEEN${JSON.stringify(seen)}SEEN`;
}
</script><iframe src="report.html" width="WIDTH" height="900" onload="look(this)"></iframe>"#;

#[derive(Clone, Copy)]
enum Scheme {
    Dark,
    Light,
}

/// Opens a copy that has none of the run's files beside it.
fn open(rig: &Rig, report: &Value, width: u32, scheme: Scheme) -> Value {
    fs::copy(report.as_str().unwrap(), rig.path("report.html")).unwrap();
    fs::write(rig.path("observer.html"), OBSERVER.replace("WIDTH", &width.to_string())).unwrap();
    let mut chromium = rig.command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium's sandbox will not start as root.
    if output(rig.command("id").arg("-u")).trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", rig.path("profile").display()));
    chromium.arg(format!("--blink-settings=preferredColorScheme={}", scheme as u8));
    chromium.args(["--allow-file-access-from-files", "--virtual-time-budget=10000", "--dump-dom"]);
    let dom = output(chromium.arg(rig.path("observer.html")));
    let seen = dom.split("SEEN").nth(1).unwrap_or_else(|| panic!("{dom}"));
    serde_json::from_str(&seen.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
        .unwrap_or_else(|_| panic!("{dom}"))
}

fn mobiloop(rig: &Rig, arguments: &[&str]) -> Value {
    let ended = rig.command(binary("mobiloop")).args(arguments).arg("--json").output().unwrap();
    serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| panic!("{ended:?}"))
}

#[test]
fn the_demos_report_shows_verdict_cause_and_screen_in_light_and_dark_at_any_width() {
    let rig = Rig::simulated();
    let demo = mobiloop(&rig, &["demo", "--out", "demo"]);
    let (failed, passed) = (&demo["runs"][0]["htmlPath"], &demo["runs"][1]["htmlPath"]);

    let light = open(&rig, failed, 1200, Scheme::Light);
    let text = light["text"].as_str().unwrap();
    let order = ["Failed", "simulated", "NullPointerException", "Timeline", "ledger head"]
        .map(|part| text.find(part).unwrap());
    assert!(order.is_sorted(), "{text}");
    assert_eq!(light["atFault"].as_array().unwrap().len(), 1);
    let widths = light["widths"].as_array().unwrap();
    assert!(!widths.is_empty() && widths.iter().all(|width| width == 1080), "{widths:?}");
    assert_eq!((&light["enlarged"], &light["overflows"]), (&json!(1), &json!(false)));

    let dark = open(&rig, passed, 360, Scheme::Dark);
    assert!(dark["text"].as_str().unwrap().contains("What was verified"));
    assert_eq!(dark["overflows"], false);
    assert_ne!(dark["background"], light["background"]);
}

#[test]
fn hostile_log_lines_stay_text() {
    let rig = Rig::simulated();
    let hostile = r#"</pre></title><script>top.name=1</script><img src=x onerror=alert(1)>"'><a href="javascript:x">"#;
    let log = [
        "FATAL EXCEPTION: main",
        &format!("java.lang.Error: {hostile}"),
        "\tat a.b.C.d(<iframe>.kt:1)",
    ];
    rig.write("crash.log", log.map(|line| format!("E/AndroidRuntime( 7): {line}\n")).concat());
    let call = |tool, mut arguments: Value| {
        arguments["approval"] = approval();
        mobiloop(&rig, &["call", tool, &arguments.to_string()])
    };
    call("verify.assert_no_crash_in_logcat", json!({"logPath": "crash.log"}));
    call(
        "loop.record_iteration",
        json!({"iteration": 1, "goal": hostile, "test_result": hostile, "artifacts": [hostile]}),
    );
    let report = call(
        "loop.generate_report",
        json!({"title": hostile, "summary": hostile, "finalStatus": hostile}),
    );

    let seen = open(&rig, &report["htmlPath"], 800, Scheme::Light);
    assert!(
        seen["text"].as_str().unwrap().contains(&format!("java.lang.Error: {hostile}")),
        "{seen}"
    );
    let elements = seen["elements"].as_array().unwrap();
    assert!(
        ["script", "img", "iframe"].iter().all(|name| !elements.contains(&json!(name))),
        "{seen}"
    );
    assert_eq!((&seen["handlers"], &seen["overflows"]), (&json!([]), &json!(false)));
    assert!(seen["schemes"].as_array().unwrap().iter().all(|scheme| scheme == "file:"));
}
