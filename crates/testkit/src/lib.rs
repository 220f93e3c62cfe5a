//! Calls tools in a temporary workspace, through the real call path. For tests only.

mod client;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mobiloop_artifacts::{Entry, RunVerdict, SourceState};
use mobiloop_outcome::Error;
use mobiloop_policy::{Config, Env};
use mobiloop_tool::{Caller, Lifetime, Registry, Reply, Runtime, Tool};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use client::Client;

/// No test may reach a real adb server or Appium by default; nothing listens on port 1.
const UNREACHABLE: [(&str, &str); 2] =
    [("ADB_SERVER_SOCKET", "tcp:127.0.0.1:1"), ("APPIUM_SERVER_URL", "http://127.0.0.1:1")];

/// A valid `approval` argument.
pub fn approval() -> Value {
    json!({"approved": true, "approvedBy": "test", "reason": "test"})
}

#[derive(Clone)]
pub struct Harness {
    pub runtime: Runtime,
    /// Holds `workspace` and `home`.
    scratch: Arc<TempDir>,
    variables: Vec<(String, String)>,
}

impl Harness {
    pub fn new(tools: Vec<Tool>) -> Self {
        Self::with_env(tools, &[])
    }

    pub fn with_env(tools: Vec<Tool>, variables: &[(&str, &str)]) -> Self {
        let scratch = Arc::new(TempDir::new().unwrap());
        let home = scratch.path().join("home");
        fs::create_dir(&home).unwrap();
        fs::create_dir(scratch.path().join("workspace")).unwrap();
        let (home, state) = (home.display().to_string(), home.join("state").display().to_string());
        let path = std::env::var("PATH").unwrap_or_default();
        let own = [("HOME", home.as_str()), ("MOBILOOP_STATE_DIR", &state), ("PATH", &path)];
        Self::open(scratch, tools, Vec::new(), &[&own[..], &UNREACHABLE, variables].concat())
    }

    /// Another server on the same workspace and user state, with some variables changed.
    pub fn sibling(&self, tools: Vec<Tool>, variables: &[(&str, &str)]) -> Self {
        Self::open(self.scratch.clone(), tools, self.variables.clone(), variables)
    }

    /// Another server on the same workspace, with this configuration file.
    pub fn configured(&self, tools: Vec<Tool>, config: &Value) -> Self {
        let file = self.outside().join("mobiloop.config.json");
        fs::write(&file, config.to_string()).unwrap();
        self.sibling(tools, &[("MOBILOOP_CONFIG", file.to_str().unwrap())])
    }

    fn open(
        scratch: Arc<TempDir>,
        tools: Vec<Tool>,
        mut variables: Vec<(String, String)>,
        changes: &[(&str, &str)],
    ) -> Self {
        for (name, value) in changes {
            variables.retain(|(known, _)| known != name);
            variables.push(((*name).to_owned(), (*value).to_owned()));
        }
        let env = Env::new(scratch.path().join("workspace"), variables.clone());
        let config = Arc::new(Config::load(env).unwrap());
        let runtime = Runtime::new(config, Registry::new(tools).with_jobs(), Lifetime::Server);
        Self { runtime, scratch, variables }
    }

    pub fn root(&self) -> &Path {
        self.runtime.config().workspace.root()
    }

    /// A folder that is not in the workspace.
    pub fn outside(&self) -> &Path {
        self.scratch.path()
    }

    /// The environment, for a child process that should share this workspace.
    pub fn variables(&self) -> Vec<(String, String)> {
        self.variables.clone()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes an executable shell script.
    #[cfg(unix)]
    pub fn script(&self, path: &str, body: &str) -> PathBuf {
        // Copied by another process: a file that this one had open for writing while another test
        // forked could not be run ("text file busy").
        let path = self.write(path, "");
        let draft = tempfile::NamedTempFile::new().unwrap();
        fs::write(&draft, format!("#!/bin/sh\n{body}\n")).unwrap();
        let mut install = std::process::Command::new("install");
        assert!(
            install.args(["-m", "755"]).arg(draft.path()).arg(&path).status().unwrap().success()
        );
        path
    }

    /// `path` is relative to the workspace, or absolute.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// Calls with exactly these arguments.
    pub async fn unapproved(&self, tool: &str, arguments: Value) -> Reply {
        self.runtime.call(tool, arguments, Caller::default()).await
    }

    /// Calls with a self-declared approval.
    pub async fn call(&self, tool: &str, mut arguments: Value) -> Reply {
        arguments["approval"] = approval();
        self.unapproved(tool, arguments).await
    }

    /// The output of a call that must not be an error.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments).await;
        reply.result.unwrap_or_else(|error| panic!("{tool} failed: {error:?}"))
    }

    /// The error of a call that must fail.
    pub async fn error(&self, tool: &str, arguments: Value) -> Error {
        match self.call(tool, arguments).await.result {
            Ok(output) => panic!("{tool} did not fail: {output}"),
            Err(error) => error,
        }
    }

    pub fn ledger(&self) -> Vec<Entry> {
        self.runtime.store().ledger().latest().unwrap().unwrap_or_default().entries
    }

    pub fn verdict(&self) -> RunVerdict {
        let store = self.runtime.store();
        let run = store.ledger().latest().unwrap().unwrap_or_default();
        RunVerdict::of(&run, &SourceState::of(store).unwrap().digest)
    }
}
