//! Installs that stream APKs to the package manager, with no copy on the device.

use std::{io, path::Path};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use tokio::{fs::File, io::BufReader};

use crate::{Command, Device, device::read_to_end, wire};

#[derive(Clone, Copy, Debug, Default)]
pub struct InstallOptions {
    /// Admits an APK marked `testOnly`.
    pub test_only: bool,
    /// Admits a lower version code, which Android allows for debuggable apps.
    pub downgrade: bool,
}

impl InstallOptions {
    fn flags(self) -> impl Iterator<Item = &'static str> {
        [Some("-r"), self.test_only.then_some("-t"), self.downgrade.then_some("-d")]
            .into_iter()
            .flatten()
    }
}

impl Device {
    /// Installs or updates one app from one APK, or from a base APK and its splits. Returns the
    /// package manager's answer.
    pub async fn install(&self, apks: &[&Path], options: InstallOptions) -> Result<String> {
        self.bounded("The install", async {
            let mut files = Vec::new();
            for path in apks {
                let reading = format!("read {}", path.display());
                let file = File::open(path).await.cannot(&reading)?;
                files.push((file.metadata().await.cannot(&reading)?.len(), file));
            }
            if let [(size, file)] = &mut files[..] {
                let install = Command::new("cmd package install").args(options.flags());
                return self.feed(&install.arg("-S").arg(size), Some(file)).await;
            }
            self.install_splits(files, options).await
        })
        .await
    }

    async fn install_splits(
        &self,
        files: Vec<(u64, File)>,
        options: InstallOptions,
    ) -> Result<String> {
        let total: u64 = files.iter().map(|(size, _)| size).sum();
        let create = Command::new("cmd package install-create").args(options.flags());
        let created = self.feed(&create.arg("-S").arg(total), None).await?;
        let session = created.split(['[', ']']).nth(1).ok_or_else(|| rejected(&created))?;
        for (index, (size, mut file)) in files.into_iter().enumerate() {
            let write = Command::new("cmd package install-write -S").arg(size).arg(session);
            let write = write.arg(format!("{index}.apk")).arg("-");
            if let Err(error) = self.feed(&write, Some(&mut file)).await {
                // The first error is the one to report.
                let _ = self.exec(&Command::new("cmd package install-abandon").arg(session)).await;
                return Err(error);
            }
        }
        self.feed(&Command::new("cmd package install-commit").arg(session), None).await
    }

    async fn feed(&self, command: &Command, input: Option<&mut File>) -> Result<String> {
        let mut stream = self.connect(&format!("exec:{}", command.line())).await?;
        if let Some(file) = input {
            // A device that refuses the APK stops reading, and its answer says why.
            let mut file = BufReader::with_capacity(256 << 10, file);
            let _ = tokio::io::copy_buf(&mut file, &mut stream).await;
        }
        let answer = String::from_utf8_lossy(&read_to_end(&mut stream).await?).trim().to_owned();
        if answer.lines().any(|line| line.starts_with("Success")) {
            Ok(answer)
        } else if answer.is_empty() {
            Err(wire::broken(io::ErrorKind::UnexpectedEof.into()))
        } else {
            Err(rejected(&answer))
        }
    }
}

fn rejected(answer: &str) -> Error {
    let reason = answer
        .split(|c: char| !c.is_ascii_uppercase() && c != '_')
        .find(|word| word.starts_with("INSTALL_"));
    let (code, next) = match reason.and_then(|reason| reason.strip_prefix("INSTALL_")) {
        Some("FAILED_UPDATE_INCOMPATIBLE" | "FAILED_VERSION_DOWNGRADE") => (
            Code::EnvironmentMissing,
            "The installed app has another signature or a higher version. Uninstalling it erases its data.",
        ),
        Some("FAILED_INSUFFICIENT_STORAGE") => {
            (Code::EnvironmentMissing, "Free some space on the device.")
        }
        Some("FAILED_USER_RESTRICTED" | "FAILED_VERIFICATION_FAILURE" | "FAILED_ABORTED") => {
            (Code::EnvironmentMissing, "Allow installs over USB in the device's developer options.")
        }
        Some("FAILED_NO_MATCHING_ABIS" | "FAILED_OLDER_SDK") => (
            Code::EnvironmentMissing,
            "Use a device whose ABI and Android version the app supports.",
        ),
        Some("FAILED_MISSING_SPLIT") => (Code::CommandFailed, "Give its splits too, in apkPaths."),
        Some("PARSE_FAILED_NO_CERTIFICATES") => (Code::CommandFailed, "Sign the APK."),
        Some(_) => (Code::CommandFailed, "Mend the APK and build it again."),
        None => (Code::AutomationError, "Wait until the device has booted, then install again."),
    };
    let said: Vec<&str> = answer.lines().filter(|line| !line.starts_with('\t')).take(3).collect();
    let error = Error::new(code, format!("The install failed: {}", said.join(" "))).next(next);
    match reason {
        Some(reason) => error.with("reason", reason),
        None => error,
    }
}
