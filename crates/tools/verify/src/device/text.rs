//! Text on the screen. Only what a person could read counts, never markup.

use std::path::PathBuf;
use std::time::Duration;

use mobiloop_driver::{Snapshot, evidence, wait};
use mobiloop_outcome::{Result, Status};
use mobiloop_policy::{PackageName, redact};
use mobiloop_tool::{Call, Cause, Conclusion, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Session, SessionEcho};

const QUOTED_TEXTS: usize = 10;
const LONGEST_QUOTE: usize = 40;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContainsInput {
    #[serde(flatten)]
    session: Session,
    /// A substring, in the same case
    text: String,
    /// The app that must be in front
    package_name: Option<PackageName>,
    /// How long to wait for it
    #[serde(default)]
    #[schemars(range(min = 0, max = 120_000))]
    timeout_ms: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Contains {
    #[serde(flatten)]
    seen: Seen,
    text: String,
    #[serde(flatten)]
    session: SessionEcho,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Seen {
    #[serde(flatten)]
    verdict: Verdict,
    /// What the screen showed instead.
    likely_root_cause: Option<String>,
    source_path: PathBuf,
    screenshot_path: Option<PathBuf>,
}

pub async fn contains(call: Call, input: ContainsInput) -> Result<Contains> {
    let wanted =
        Wanted { text: &input.text, app: input.package_name.as_ref().map(PackageName::as_str) };
    let seen =
        look(&call, &input.session, wanted, Duration::from_millis(input.timeout_ms), "screen-text")
            .await?;
    Ok(Contains { seen, session: input.session.echo(&call), text: input.text })
}

fn navigation() -> String {
    "navigation".to_owned()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReachedInput {
    #[serde(flatten)]
    session: Session,
    expected_text: String,
    /// Names the saved page source
    #[serde(default = "navigation")]
    source_evidence_prefix: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reached {
    #[serde(flatten)]
    seen: Seen,
    expected_text: String,
}

pub async fn reached(call: Call, input: ReachedInput) -> Result<Reached> {
    let wanted = Wanted { text: &input.expected_text, app: None };
    let seen =
        look(&call, &input.session, wanted, Duration::ZERO, &input.source_evidence_prefix).await?;
    Ok(Reached { seen, expected_text: input.expected_text })
}

#[derive(Clone, Copy)]
struct Wanted<'a> {
    text: &'a str,
    /// Without it, the launcher's own "Home" would pass for an app that has closed.
    app: Option<&'a str>,
}

impl Wanted<'_> {
    fn other_app(self, snapshot: &Snapshot) -> Option<&str> {
        snapshot
            .screen
            .foreground_package()
            .filter(|front| self.app.is_some_and(|app| app != *front))
    }

    fn is_on(self, snapshot: &Snapshot) -> bool {
        snapshot.screen.shows(self.text) && self.other_app(snapshot).is_none()
    }

    fn why_not_on(self, call: &Call, snapshot: &Snapshot) -> Cause {
        // Redacted before it is cut, as half a secret would no longer be recognised.
        let quote = |text: &str| {
            let mut text = redact::text(text).into_owned();
            call.secrets().mask(&mut text);
            format!("{:?}", text.chars().take(LONGEST_QUOTE).collect::<String>())
        };
        let texts: Vec<_> = snapshot.screen.shown_texts().collect();
        let mut shown: Vec<_> = texts.iter().take(QUOTED_TEXTS).map(|text| quote(text)).collect();
        if texts.len() > QUOTED_TEXTS {
            shown.push(format!("and {} more", texts.len() - QUOTED_TEXTS));
        }
        let shown = if shown.is_empty() { "no text".to_owned() } else { shown.join(", ") };
        let cause = match self.other_app(snapshot) {
            Some(other) => format!("{other} is in front, not the app; it shows {shown}"),
            None => format!("{:?} is not on the screen, which shows {shown}", self.text),
        };
        Cause::new(
            Status::UnknownFailure,
            cause,
            "Look at the screenshot, and mend the app or the steps that lead here.",
        )
    }
}

async fn look(
    call: &Call,
    session: &Session,
    wanted: Wanted<'_>,
    timeout: Duration,
    prefix: &str,
) -> Result<Seen> {
    let device = mobiloop_driver::observe(call, session.target()).await?;
    let waited =
        wait::until(&*device, timeout, |snapshot| wanted.is_on(snapshot).then_some(())).await?;
    let snapshot = waited.last;
    let source_path = evidence::save_source(call, &snapshot, prefix)?;
    if waited.found.is_some() {
        mobiloop_driver::fail_if_app_crashed(call, &*device, Some(&snapshot.screen)).await?;
    }
    let app = wanted.app.or(snapshot.screen.foreground_package());
    let mut conclusion = Conclusion::of(waited.found.is_some())
        .on(mobiloop_driver::subject(call, &*device, app).await);
    let (mut likely_root_cause, mut screenshot_path) = (None, None);
    if waited.found.is_none() {
        let cause = wanted.why_not_on(call, &snapshot);
        likely_root_cause = Some(cause.likely_root_cause.clone());
        conclusion = conclusion.because(cause);
        // The failure stands on the page source, with or without a picture.
        screenshot_path = evidence::capture(call, &*device, prefix)
            .await
            .ok()
            .map(|capture| capture.screenshot_path);
    }
    Ok(Seen {
        verdict: call.conclude(conclusion).await?,
        likely_root_cause,
        source_path,
        screenshot_path,
    })
}
