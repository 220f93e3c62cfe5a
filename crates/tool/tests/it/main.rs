mod approvals;
mod arguments;
mod endings;

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::ReadPath;
use mobiloop_tool::{Call, Conclusion, Effects, NoInput, Tool, Verdict, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// Documented, which makes schemars write a union.
    Exact,
    Loose,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Place {
    x: i32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Echo {
    text: String,
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = 500))]
    max_results: u64,
    #[serde(default)]
    staged: bool,
    mode: Option<Mode>,
    #[serde(default)]
    places: Vec<Place>,
    path: Option<ReadPath>,
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    name: String,
}

async fn done(_: Call, _: NoInput) -> Result<Value> {
    Ok(json!({"done": true}))
}

async fn tap(call: Call, device: Name) -> Result<Value> {
    call.authorize_device(&device.name)?;
    Ok(json!({}))
}

async fn erase(call: Call, _: NoInput) -> Result<Value> {
    call.require_person_or_host("Erases an app.")?;
    Ok(json!({}))
}

async fn check(call: Call, result: Name) -> Result<Verdict> {
    match result.name.as_str() {
        "no device" => Err(Error::new(Code::DeviceUnavailable, "No device")),
        "panic" => panic!("a bug"),
        name => call.conclude(Conclusion::of(name == "holds")).await,
    }
}

/// Saves a log, then runs until the workspace has a file named `go`.
async fn slow(call: Call, _: NoInput) -> Result<Value> {
    call.save_text("build", "slow", "log", "so far")?;
    call.progress("waiting");
    while !call.config().workspace.root().join("go").exists() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    Ok(json!({"done": true}))
}

fn steps() -> Vec<Tool> {
    let dangerous = Effects::dangerous("Does harm.");
    vec![
        Tool::new("test.harm", "", dangerous, done),
        Tool::new("test.publish", "", dangerous.publishes(), done),
        Tool::new("test.slow", "", Effects::read().long(), slow),
    ]
}

fn tools() -> Vec<Tool> {
    let dangerous = Effects::dangerous("Does harm.");
    let others = [
        Tool::new("test.echo", "", Effects::read(), async |_, input: Echo| Ok(input)),
        Tool::new("test.source", "", Effects::read(), async |_, input: Echo| Ok(input))
            .verbatim(&["text"]),
        Tool::new("test.tap", "", dangerous.writes_device().approval_covers_device(), tap),
        Tool::new("test.erase", "", dangerous, erase),
        Tool::new("test.check", "", Effects::read(), check).check(),
        Tool::new("outer.run", "", dangerous, async |call: Call, step: Name| {
            call.invoke(&step.name, json!({})).await.result
        })
        .with_steps(steps),
    ];
    steps().into_iter().chain(others).collect()
}
