use mobiloop_outcome::Result;
use mobiloop_policy::ReadPath;
use mobiloop_tool::{Call, no, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::walk::{self, Scope};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A folder to list.
    path: Option<ReadPath>,
    /// Such as *.kt or !**/test/**.
    glob: Option<String>,
    /// Include dot files.
    #[serde(default)]
    hidden: bool,
    #[serde(default = "number::<200>")]
    #[schemars(range(min = 1, max = 5000))]
    max_results: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// All that match, listed or not.
    total: usize,
    #[serde(skip_serializing_if = "no")]
    truncated: bool,
    files: Vec<String>,
    /// Up to ten forbidden files that were left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    withheld: Vec<String>,
}

pub async fn list_files(call: Call, input: Input) -> Result<Output> {
    call.blocking(move |call| {
        let scope =
            Scope { path: input.path.as_ref(), glob: input.glob.as_deref(), hidden: input.hidden };
        let found = walk::files(call, &scope)?;
        let listed = found.allowed.iter().take(input.max_results as usize);
        let files: Vec<_> = listed.map(|path| call.config().workspace.relative(path)).collect();
        let total = found.allowed.len();
        Ok(Output { total, truncated: files.len() < total, files, withheld: found.withheld })
    })
    .await
}
