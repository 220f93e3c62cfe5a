//! From a verb to its tool call.

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_screen::Target;
use serde_json::{Value, json};

use super::actions::Action;
use super::options::Answer;
use super::saved;
use crate::session::Session;

impl Action {
    /// What the tool would refuse, so that a script with a bad line never starts.
    pub fn check(&self) -> Result<()> {
        let (_, arguments) = self.call()?;
        let targets = ["target", "to", "until", "waitFor"]
            .into_iter()
            .filter_map(|name| arguments[name].as_str());
        for target in targets {
            Target::parse(
                target.strip_prefix('!').filter(|rest| !rest.is_empty()).unwrap_or(target),
            )?;
        }
        arguments["key"].as_str().map_or(Ok(()), mobiloop_tools_ui::check_key)
    }

    pub async fn perform(&self, session: &Session) -> Result<Answer> {
        let config = session.runtime.config();
        let mut answer = match self {
            Self::Look { source: Some(file), .. } => saved::rows(config, file, None)?,
            Self::Find { source: Some(file), aimed, .. } => {
                saved::rows(config, file, Some(&Target::parse(&aimed.text(false)?)?))?
            }
            Self::Devices(_) => session.call("ui.devices", json!({})).await.into(),
            _ => {
                let (tool, arguments) = self.call()?;
                session.call(&format!("ui.{tool}"), self.shared().with(arguments)).await.into()
            }
        };
        let matches = answer.json["rows"].as_array().map_or(0, Vec::len);
        match (self, answer.json["screenshotPath"].as_str()) {
            (Self::Find { aimed, .. }, _) if aimed.unique && matches > 1 => {
                let error = Error::new(Code::Ambiguous, format!("Several match:\n{}", answer.text));
                answer = error.with("candidates", answer.json["rows"].take()).into();
            }
            (Self::Screenshot { file: Some(file), .. }, Some(saved)) => {
                std::fs::copy(config.workspace.root().join(saved), file)
                    .cannot(format_args!("write {}", file.display()))?;
            }
            _ => {}
        }
        Ok(answer)
    }

    fn call(&self) -> Result<(&'static str, Value)> {
        Ok(match self {
            Self::Look { .. } => ("look", json!({})),
            Self::Devices(_) => ("devices", json!({})),
            Self::Screenshot { .. } => ("screenshot", json!({})),
            Self::Find { aimed, .. } => ("find", json!({"target": aimed.text(false)?})),
            Self::Tap { aimed, hold, count, acting } => (
                "tap",
                acting.with(json!({"target": aimed.text(true)?, "holdMs": hold, "count": count})),
            ),
            Self::Fill { aimed, text, acting } => {
                ("fill", acting.with(json!({"target": aimed.text(true)?, "text": text})))
            }
            Self::Type { text, acting } => ("type", acting.with(json!({ "text": text }))),
            Self::Swipe { direction, from, to, drag, until, duration, acting } => {
                let way = json!({"direction": direction, "target": from, "to": to, "drag": drag, "until": until, "durationMs": duration});
                ("swipe", acting.with(way))
            }
            Self::Press { key, count, acting } => {
                ("press", acting.with(json!({"key": key, "count": count})))
            }
            Self::Wait { aimed, state, timeout, .. } => {
                ("wait", json!({"target": aimed.text(true)?, "state": state, "timeoutMs": timeout}))
            }
            Self::Batch { steps, .. } => ("batch", json!({"steps": saved::steps(steps)?})),
            Self::Open { what, app, restart, acting } => {
                let (url, named) = if what.as_ref().is_some_and(|what| what.contains(':')) {
                    (what, app)
                } else {
                    (&None, what)
                };
                ("open", acting.with(json!({"app": named.as_ref().or(app.as_ref()), "url": url, "restart": restart})))
            }
            Self::Close { app, .. } => ("close", json!({ "app": app })),
            Self::Dismiss { choice, button, .. } => {
                ("dismiss", json!({"choice": choice, "button": button}))
            }
            Self::Logs { app, contains, lines, .. } => {
                ("logs", json!({"app": app, "contains": contains, "lines": lines}))
            }
        })
    }
}
