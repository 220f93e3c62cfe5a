//! Ties what is seen on a device to the app that MobiLoop put there.

use mobiloop_artifacts::Subject;
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::Screen;
use mobiloop_tool::Call;

use crate::{Log, LogMark, Observe, android::Phone};

/// What a check on this device is about. The app is `package`, else the session's, else the one
/// last installed.
pub async fn subject(call: &Call, device: &dyn Observe, package: Option<&str>) -> Subject {
    let identity = device.identity();
    let package = app(call, device, package);
    let install_stamp = match &package {
        // An app that is gone has the empty stamp, which no install had.
        Some(package) => device.install_stamp(package).await.ok().map(Option::unwrap_or_default),
        None => None,
    };
    Subject {
        device: identity.device.clone(),
        package,
        simulated: identity.simulated,
        install_stamp,
    }
}

/// Fails if the app that MobiLoop installed is not in front because it crashed. A check that holds
/// on whatever screen is left, such as the launcher's, must call this before it passes.
pub async fn fail_if_app_crashed(
    call: &Call,
    device: &dyn Observe,
    screen: Option<&Screen>,
) -> Result<()> {
    let Some(app) = call.store().apps().last_package(&device.identity().device)? else {
        return Ok(());
    };
    let is_behind = |screen: &Screen| screen.foreground_package().is_some_and(|front| front != app);
    let is_behind = match screen {
        Some(screen) => is_behind(screen),
        None => is_behind(&device.snapshot().await?.screen),
    };
    // Not every driver can reach a log.
    let log = if is_behind { log_since_mark(call, device, Some(&app)).await.ok() } else { None };
    let Some(log) = log else { return Ok(()) };
    let triage =
        call.blocking(move |_| mobiloop_triage::device_log(log.reader()?, Some(&app))).await?;
    if triage.crashed {
        return Err(Error::new(Code::AppCrashed, triage.likely_root_cause)
            .next(triage.next_suggested_action));
    }
    Ok(())
}

/// From now on, only what the device logs after this moment counts against `package`.
pub async fn mark_log_for(call: &Call, device: &dyn Observe, package: &str) -> Result<LogMark> {
    let mark = device.mark_log().await?;
    call.store().apps().record_log_mark(&device.identity().device, package, mark.to_string())?;
    Ok(mark)
}

/// The log since the app's last install or mark, or all of it if there was none.
pub async fn log_since_mark(
    call: &Call,
    device: &dyn Observe,
    package: Option<&str>,
) -> Result<Log> {
    let mark = match app(call, device, package) {
        Some(package) => call.store().apps().log_mark(&device.identity().device, &package)?,
        None => None,
    };
    device.read_log(mark.map(LogMark::try_from).transpose()?.as_ref()).await
}

/// On a physical phone, an app that MobiLoop did not install may hold someone's own data.
pub async fn require_consent_to_erase(call: &Call, phone: &Phone, package: &str) -> Result<()> {
    if !phone.profile.physical {
        return Ok(());
    }
    let ours = call.store().apps().install(phone.serial(), package)?.and_then(|ours| ours.stamp);
    match phone.install_stamp(package).await? {
        Some(stamp) if Some(&stamp) != ours.as_ref() => call.require_person_or_host(&format!(
            "Erases the data of {package} on the phone {}, where MobiLoop did not install it.",
            phone.serial()
        )),
        _ => Ok(()),
    }
}

fn app(call: &Call, device: &dyn Observe, package: Option<&str>) -> Option<String> {
    let identity = device.identity();
    let named = package.or(identity.package.as_deref()).map(str::to_owned);
    named.or_else(|| call.store().apps().last_package(&identity.device).ok().flatten())
}
