//! `mobiloop audit`: `verify.audit_evidence`, in words.

use std::process::ExitCode;

use mobiloop_outcome::Result;
use mobiloop_tool::Lifetime;
use serde_json::{Value, json};

use crate::session::{Session, say, show};

#[derive(clap::Args)]
pub struct Args {
    /// The run's id, as its report prints it [default: the latest run]
    run: Option<String>,
    /// A ledger head that a report printed; the ledger must still contain it
    #[arg(long, value_name = "DIGEST")]
    head: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let session = Session::open(Lifetime::OneCall)?;
    let reply =
        session.call("verify.audit_evidence", json!({"runId": args.run, "head": args.head})).await;
    session.close().await;
    match &reply.result {
        Ok(audit) if !args.json => {
            say(describe(audit));
            Ok(ExitCode::from(reply.exit_code()))
        }
        _ => Ok(show(&reply, args.json)),
    }
}

fn describe(audit: &Value) -> String {
    let text = |name: &str| audit[name].as_str().unwrap_or_default();
    let mut lines = vec![format!(
        "{}: {} entries and {} files checked",
        text("integrity"),
        audit["entries"],
        audit["files"]
    )];
    let remarks =
        ["problems", "warnings"].into_iter().filter_map(|name| audit[name].as_array()).flatten();
    // A ledger's paths are anyone's text, and this goes to a terminal.
    lines.extend(
        remarks
            .filter_map(Value::as_str)
            .map(|remark| format!("  {}", remark.replace(char::is_control, " "))),
    );
    lines.extend(audit.get("omitted").map(|count| format!("  … and {count} more")));
    if audit["entries"] != 0 {
        let mark = if audit["simulated"] == true { " (simulated)" } else { "" };
        lines.push(format!("Run {}: {}{mark}", text("runId"), text("finalStatus")));
        lines.push(format!("Ledger head: {}", text("head").escape_debug()));
    }
    lines.join("\n")
}
