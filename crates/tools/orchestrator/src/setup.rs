//! The set-up steps that both platforms take.

use mobiloop_outcome::Code;
use mobiloop_tool::Call;
use serde_json::Value;

use crate::finish::Loop;

const BEFORE_BUILD: [&str; 3] =
    ["build.install_dependencies", "build.run_lint", "build.run_unit_tests"];

/// Each gives nothing if a step failed, which `setup` then holds.
impl Loop {
    pub async fn step(&mut self, call: &Call, tool: &str, arguments: Value) -> Option<Value> {
        self.setup.note(&call.invoke(tool, arguments).await)
    }

    pub async fn build(&mut self, call: &Call, tool: &str, arguments: Value) -> Option<Value> {
        let built = self.step(call, tool, arguments).await;
        self.build = if built.is_some() { "success" } else { "failed" };
        built
    }

    /// Dependencies, lint and unit tests: each as `wanted`, or else where there is a project.
    pub async fn check_source(
        &mut self,
        call: &Call,
        project: &Value,
        wanted: [Option<bool>; 3],
        builds: bool,
    ) -> Option<()> {
        for (tool, wanted) in BEFORE_BUILD.into_iter().zip(wanted) {
            if wanted == Some(false) {
                continue;
            }
            let returned = call.invoke(tool, project.clone()).await;
            // Checking a ready app needs no source.
            let has_no_project =
                returned.result.as_ref().is_err_and(|error| error.code == Code::NotFound);
            if has_no_project && wanted.is_none() && !builds {
                self.skipped.push(format!("{tool}: there is no project"));
            } else if let Some(reason) = self.setup.note(&returned)?["reason"].as_str() {
                self.skipped.push(format!("{tool}: {reason}"));
            }
        }
        Some(())
    }
}
