//! The `ci` tools: hand a run's results to GitHub.

mod annotations;
mod manifest;
mod publish;

use mobiloop_tool::{Effects, Risk, Tool};

pub fn tools() -> Vec<Tool> {
    let writes = Effects::new(Risk::Write).writes_workspace().artifacts();
    let comments = Effects::dangerous("Posts a comment on a pull request.")
        .interactive_only()
        .writes_workspace()
        .network()
        .spawns()
        .publishes();
    vec![
        Tool::new(
            "ci.collect_artifact_manifest",
            "Writes a list of this run's evidence files, with sizes and hashes.",
            Effects::read().artifacts(),
            manifest::collect,
        ),
        Tool::new(
            "ci.write_github_step_summary",
            "Appends Markdown to the GitHub job's summary.",
            writes,
            publish::write_summary,
        ),
        Tool::new(
            "ci.comment_pr",
            "Comments on a pull request with gh.",
            comments,
            publish::comment,
        )
        .about(&["prNumber"]),
        Tool::new(
            "ci.create_github_annotations",
            "Turns findings into GitHub workflow commands, for the job to print.",
            writes,
            annotations::create,
        )
        .verbatim(&["emitted"]),
    ]
}
