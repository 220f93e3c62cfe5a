use mobiloop_artifacts::Standing;
use mobiloop_outcome::{Error, Result};
use mobiloop_report::Integrity;
use mobiloop_tool::{Call, Conclusion, Verdict, no};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const LISTED: usize = 10;
/// Fewer digits could be matched by trying.
const SHORTEST_HEAD: usize = 16;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Default: the latest run
    run_id: Option<String>,
    /// A ledger head that a report printed
    head: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// Whether the evidence can be relied on, not whether the run passed.
    #[serde(flatten)]
    verdict: Verdict,
    integrity: Integrity,
    /// What the run's checks add up to now.
    final_status: Standing,
    #[serde(skip_serializing_if = "no")]
    simulated: bool,
    /// Why it is altered or stale.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
    /// Problems that are not listed.
    omitted: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    run_id: Option<String>,
    head: Option<String>,
    entries: usize,
    files: usize,
}

pub async fn run(call: Call, input: Input) -> Result<Output> {
    let head = input.head.map(|head| head.trim().to_lowercase());
    let is_digest = |head: &str| {
        (SHORTEST_HEAD..=64).contains(&head.len()) && head.bytes().all(|b| b.is_ascii_hexdigit())
    };
    if head.as_deref().is_some_and(|head| !is_digest(head)) {
        return Err(Error::invalid(format!(
            "head must be {SHORTEST_HEAD} to 64 hexadecimal digits"
        )));
    }
    let check = move |call: &Call| {
        let ledger = call.store().ledger();
        let run = match &input.run_id {
            Some(id) => ledger.run(id)?,
            None => ledger.latest()?.unwrap_or_default(),
        };
        Ok((mobiloop_report::audit(call.config(), &run, head.as_deref())?, run))
    };
    let (audit, mut run) = call.blocking(check).await?;

    let mut problems = [audit.alterations, audit.staleness].concat();
    if audit.integrity == Integrity::Empty {
        problems.push("No step has been recorded in this workspace".to_owned());
    }
    let omitted = problems.len().checked_sub(LISTED).filter(|count| *count > 0);
    problems.truncate(LISTED);
    run.warnings.truncate(LISTED);
    let stated = |text: String| Some(text).filter(|text| !text.is_empty());
    Ok(Output {
        verdict: call.conclude(Conclusion::new(audit.integrity.outcome())).await?,
        integrity: audit.integrity,
        final_status: audit.standing,
        simulated: audit.simulated,
        problems,
        omitted,
        warnings: run.warnings,
        entries: run.entries.len(),
        run_id: stated(run.id),
        head: stated(run.head),
        files: audit.files,
    })
}
