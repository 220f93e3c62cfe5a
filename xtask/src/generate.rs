use std::process::Command;

/// The generator is the test that fails when its files are stale, which spares xtask from linking
/// every tool.
pub fn run() -> anyhow::Result<()> {
    let status = Command::new(env!("CARGO"))
        .args(["test", "--package", "mobiloop-tools-all", "--test", "it", "generated"])
        .env("UPDATE_GENERATED", "1")
        .status()?;
    anyhow::ensure!(status.success(), "the generator failed");
    Ok(())
}
