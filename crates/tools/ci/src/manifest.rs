use std::path::{Path, PathBuf};

use mobiloop_artifacts::{now, sha256_of_file};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_tool::{Call, NoInput};
use schemars::JsonSchema;
use serde::Serialize;
use walkdir::WalkDir;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    manifest_path: PathBuf,
    files: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Manifest<'a> {
    generated_at: String,
    artifacts_dir: &'a Path,
    artifact_root: &'a Path,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<&'a str>,
    files: &'a [File],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File {
    path: String,
    /// From the run's root, for when the folder has been uploaded.
    relative_path: String,
    bytes: u64,
    sha256: String,
}

pub async fn collect(call: Call, _: NoInput) -> Result<Output> {
    call.blocking(|call| {
        let root = call.store().root();
        let files = if root.exists() { files_in(call, &root)? } else { Vec::new() };
        let manifest = Manifest {
            generated_at: now(),
            artifacts_dir: call.store().dir(),
            artifact_root: &root,
            run_id: call.config().run_id.as_deref(),
            files: &files,
        };
        let json = serde_json::to_vec_pretty(&manifest).map_err(Error::internal)?;
        Ok(Output {
            manifest_path: call.save("reports", "artifact-manifest", "json", &json)?,
            files: files.len(),
        })
    })
    .await
}

fn files_in(call: &Call, root: &Path) -> Result<Vec<File>> {
    // Bookkeeping and build caches are not evidence.
    let is_evidence = |entry: &walkdir::DirEntry| {
        entry.depth() != 1
            || !["state", ".gitignore", "ios-derived-data"]
                .iter()
                .any(|name| entry.file_name() == *name)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_evidence) {
        let unreadable = |error| Error::new(Code::Io, format!("Cannot list the evidence: {error}"));
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        if entry.file_type().is_file() && !call.config().workspace.is_forbidden(path) {
            let inside = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
            files.push(File {
                path: path.display().to_string(),
                relative_path: inside.replace(std::path::MAIN_SEPARATOR, "/"),
                bytes: entry.metadata().map_err(unreadable)?.len(),
                sha256: sha256_of_file(path)?,
            });
        }
    }
    Ok(files)
}
