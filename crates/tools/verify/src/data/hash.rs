use std::path::PathBuf;

use mobiloop_outcome::{IoContext, Result};
use mobiloop_policy::ReadPath;
use mobiloop_tool::Call;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: ReadPath,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: PathBuf,
    sha256: String,
    bytes: u64,
}

pub async fn hash(call: Call, Input { path }: Input) -> Result<Output> {
    call.blocking(move |_| {
        let bytes = path.open()?.metadata().cannot(format_args!("read {path}"))?.len();
        let sha256 = mobiloop_artifacts::sha256_of_file(path.path())?;
        Ok(Output { path: path.path().to_owned(), sha256, bytes })
    })
    .await
}
