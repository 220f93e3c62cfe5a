//! The step tools that carry out a Maestro flow's commands.

mod device;
mod screen;

use mobiloop_flow::Step;
use mobiloop_maestro::{ACT, ASSERT, Action, LOOK};
use mobiloop_outcome::{Code, Error, Result, Status};
use mobiloop_tool::{Call, Cause, Conclusion, Effects, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::device::Device;

pub fn tools() -> [Tool; 3] {
    let looks = Effects::read().reads_device().artifacts();
    [
        Tool::new(ACT, "Carries out a Maestro command.", crate::DRIVES, carry_out),
        Tool::new(ASSERT, "Checks a Maestro assertion.", looks, carry_out).check(),
        Tool::new(LOOK, "Looks, for a Maestro command or condition.", looks, carry_out),
    ]
    .map(|tool| tool.with_steps(crate::device_steps))
}

pub fn action_of(step: &Step) -> Result<Action> {
    Action::deserialize(&step.args["command"]).map_err(Error::internal)
}

/// What one command leaves for later ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memo {
    pub files: crate::Files,
    pub copied: String,
    /// The ticket of a video that is being recorded.
    pub recording: Option<String>,
    /// Since the last action.
    pub idle_ms: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[schemars(with = "Value")]
    command: Action,
    #[serde(default)]
    #[schemars(with = "Value")]
    memo: Memo,
    #[serde(flatten)]
    on: Device,
}

/// One command on its way.
struct Doing {
    call: Call,
    on: Device,
    memo: Memo,
}

async fn carry_out(call: Call, Input { command, memo, on }: Input) -> Result<Value> {
    let mut doing = Doing { call, on, memo };
    let mut output = match command {
        Action::Tap(tap) => doing.tap(tap).await,
        Action::Swipe(stroke) => doing.swipe(stroke).await,
        Action::Scroll(scroll) => doing.scroll(scroll).await,
        Action::Type(text) => doing.type_text(text.with(&doing.memo.copied)).await,
        Action::TypeRandom(kind) => doing.type_text(kind.draw()).await,
        Action::Erase(count) => doing.erase(count).await,
        Action::Press(code) => doing.press(code).await,
        Action::HideKeyboard => doing.invoke("ui.press", json!({"key": "hide_keyboard"})).await,
        Action::Expect(sighting) => doing.expect(&sighting, 0).await,
        // As in Maestro, a condition waits only for what is left of its time since the last action.
        Action::Condition(sighting) => doing.expect(&sighting, doing.memo.idle_ms).await,
        Action::ExpectDarkMode(dark) => doing.expect_dark_mode(dark).await,
        Action::ExpectScreenshot { baseline, least_match, crop } => {
            doing.expect_screenshot(&baseline, least_match, crop).await
        }
        Action::Copy(element) => doing.copy(&element).await,
        Action::SetCopied(text) => {
            doing.memo.copied = text.with(&doing.memo.copied);
            Ok(json!({}))
        }
        Action::AwaitStillness { timeout_ms } => doing.await_stillness(timeout_ms).await,
        Action::Screenshot { name, crop } => {
            doing.screenshot(&name, crop).await.map(|evidence| json!({ "evidence": evidence }))
        }
        Action::Launch(launch) => doing.launch(launch).await,
        Action::Stop(app) => doing.invoke("ui.close", json!({ "app": app })).await,
        Action::Kill(app) => doing.kill(&app).await,
        Action::ClearState(app) => doing.clear_state(&app).await,
        Action::ClearKeychain => doing.clear_keychain().await,
        Action::Permit { app, permissions } => doing.permit(&app, &permissions).await,
        Action::OpenLink { link, in_browser } => {
            doing.open_link(link.with(&doing.memo.copied), in_browser).await
        }
        Action::Travel { points, speed } => doing.travel(&points, speed).await,
        Action::Orient(orientation) => doing.configure(json!({ "orientation": orientation })).await,
        Action::AirplaneMode(on) => doing.airplane_mode(on).await,
        Action::DarkMode(on) => doing.dark_mode(on).await,
        Action::AddMedia(files) => doing.add_media(&files).await,
        Action::StartRecording => doing.start_recording().await,
        Action::StopRecording => doing.stop_recording().await,
    }?;
    output["memo"] = json!(doing.memo);
    Ok(output)
}

impl Doing {
    /// Runs a tool on this device, and ends as it does.
    async fn invoke(&self, tool: &str, mut arguments: Value) -> Result<Value> {
        let declared = self.call.tool().steps().find(tool)?;
        if declared.takes("sessionId") {
            arguments["sessionId"] = json!(self.on.session_id);
        } else if declared.takes("serial") {
            arguments["serial"] =
                self.on.observe(&self.call).await?.identity().device.as_str().into();
        }
        let returned = self.call.invoke(tool, arguments).await;
        let passed = returned.outcome().passed();
        if !passed {
            let ended = returned.entry;
            self.call.note(|entry| {
                (entry.outcome, entry.cause, entry.data) =
                    (ended.outcome, ended.cause.clone(), ended.data)
            });
            let cause = ended
                .cause
                .map_or_else(|| format!("{tool} did not pass"), |cause| cause.likely_root_cause);
            return returned.result.and(Err(Error::new(Code::ActionFailed, cause)));
        }
        returned.result
    }

    /// After input that no `ui` tool sent: waits for its effect, and notices a crash.
    async fn settle(&self, reaction_ms: u64) -> Result<Value> {
        self.invoke("ui.watch", json!({ "timeoutMs": reaction_ms })).await
    }

    /// `why_not` is the cause, if it did not hold.
    async fn conclude(&self, about: &str, why_not: Option<String>) -> Result<Value> {
        self.call.note(|entry| about.clone_into(&mut entry.about));
        let next = "Look at the screenshot, and mend the app or the flow.";
        let conclusion = Conclusion::of(why_not.is_none());
        self.call
            .conclude(conclusion.because(Cause::new(
                Status::UnknownFailure,
                why_not.unwrap_or_default(),
                next,
            )))
            .await?;
        Ok(Map::new().into())
    }
}
