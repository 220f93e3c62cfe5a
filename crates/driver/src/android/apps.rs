use mobiloop_adb::Command;
use mobiloop_outcome::{Code, Error, Result};

use super::Phone;

const LAUNCHER: [&str; 4] =
    ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"];
/// `NEW_TASK | RESET_TASK_IF_NEEDED`, as a launcher sends, so that a running task comes forward.
const LAUNCHER_FLAGS: &str = "0x10200000";

impl Phone {
    /// The path of the base APK: Android puts each install into a folder with a new random name.
    pub async fn install_stamp(&self, package: &str) -> Result<Option<String>> {
        let output = self.adb.shell(&Command::new("pm path").arg(package)).await?;
        match output.stdout.lines().find_map(|line| line.strip_prefix("package:")) {
            Some(path) => Ok(Some(path.trim().to_owned())),
            None if output.complaint().is_empty() => Ok(None),
            None => Err(Error::new(Code::AutomationError, format!("pm: {}", output.complaint()))),
        }
    }

    pub async fn pids(&self, package: &str) -> Result<Vec<u32>> {
        let output = self.adb.shell(&Command::new("pidof").arg(package)).await?;
        Ok(output.stdout.split_whitespace().filter_map(|pid| pid.parse().ok()).collect())
    }

    pub async fn launch(&self, package: &str) -> Result<()> {
        self.launch_with(package, &[]).await
    }

    /// `extras` are further words for `am start`, such as `--es name value`.
    pub async fn launch_with(&self, package: &str, extras: &[String]) -> Result<()> {
        let resolve = Command::new("cmd package resolve-activity --brief").args(LAUNCHER);
        let resolved = self.adb.shell(&resolve.arg(package)).await?.stdout;
        let activity = resolved
            .lines()
            .map(str::trim)
            .rfind(|line| line.strip_prefix(package).is_some_and(|rest| rest.starts_with('/')));
        let start = Command::new("am start -W").args(LAUNCHER).args(["-f", LAUNCHER_FLAGS]);
        let start = start.args(extras);
        if let Some(activity) = activity {
            return self.start(start.arg("-n").arg(activity)).await;
        }
        if self.install_stamp(package).await?.is_none() {
            return Err(self.not_installed(package));
        }
        // With several launcher activities, as LeakCanary adds, the answer was the chooser.
        let query = Command::new("cmd package query-activities --brief").args(LAUNCHER);
        let listed = self.adb.shell(&query.arg(package)).await?.stdout;
        let prefix = format!("{package}/");
        let own = |line: &&str| line.starts_with(&prefix) && !line.contains("leakcanary");
        match listed.lines().map(str::trim).find(own) {
            Some(activity) => self.start(start.arg("-n").arg(activity)).await,
            None => Err(Error::new(Code::NotFound, format!("{package} has no launcher activity"))),
        }
    }

    pub fn not_installed(&self, package: &str) -> Error {
        Error::new(Code::NotFound, format!("{package} is not installed on {}", self.serial()))
            .next("Install it with device.install_app, or check the application id.")
    }

    pub async fn stop(&self, package: &str) -> Result<()> {
        self.adb.run(&Command::new("am force-stop").arg(package)).await.map(drop)
    }

    pub async fn open_url(&self, url: &str, package: Option<&str>) -> Result<()> {
        let view = Command::new("am start -W -a android.intent.action.VIEW -d").arg(url);
        self.start(view.args(package.into_iter().flat_map(|package| ["-p", package]))).await
    }

    /// `am` reports most failures in words, with exit code 0.
    async fn start(&self, command: Command) -> Result<()> {
        let output = self.adb.shell(&command).await?;
        let mut said = output.stdout.lines().chain(output.stderr.lines());
        match said.find(|line| line.starts_with("Error:")) {
            Some(line) => Err(Error::new(Code::NotFound, line.trim_start_matches("Error:").trim())),
            None if output.exit_code == 0 => Ok(()),
            None => Err(Error::new(Code::AutomationError, format!("am: {}", output.complaint()))),
        }
    }
}
