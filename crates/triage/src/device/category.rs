//! Whose fault each kind of event is, and what to do about it.

use mobiloop_outcome::Status;

use crate::Category;

impl Category {
    pub fn status(self) -> Status {
        match self {
            Self::AppCrash
            | Self::Anr
            | Self::AppConfiguration
            | Self::CaughtException
            | Self::Renderer => Status::AppBug,
            Self::AutomationInstrumentation => Status::AutomationError,
            Self::FirestorePermission | Self::BackendRules => Status::RemoteRulesNotDeployed,
            Self::FirebaseAuth | Self::Login => Status::TestDataMissing,
            Self::PlayServices | Self::Install | Self::Environment => Status::EnvironmentMissing,
            Self::Network => Status::ExternalDependency,
            Self::Unexplained => Status::UnknownFailure,
        }
    }

    pub(crate) fn is_set_up(self) -> bool {
        matches!(self, Self::Install | Self::Environment | Self::AutomationInstrumentation)
    }

    pub(super) fn summary(self) -> &'static str {
        match self {
            Self::AppCrash => "The app crashed",
            Self::Anr => "The app stopped responding",
            Self::AppConfiguration => "The app's own configuration forbids a request",
            Self::CaughtException => "The app logged an exception",
            Self::AutomationInstrumentation => "The automation failed",
            Self::FirestorePermission => "Firestore's rules refused a request",
            Self::BackendRules => "A backend rule or index is missing",
            Self::FirebaseAuth => "Firebase Auth refused the account",
            Self::Login => "The backend refused the account",
            Self::PlayServices => "Google Play services is missing or too old",
            Self::Install => "The app could not be installed",
            Self::Environment => "A device, tool or server is missing",
            Self::Network => "A network request failed",
            Self::Renderer => "A graphics call failed",
            Self::Unexplained => "A test or launch failed",
        }
    }

    pub(super) fn advice(self, message: &str) -> &'static str {
        match self {
            Self::AppCrash | Self::CaughtException | Self::Renderer => {
                "Fix the exception in the app's code, rebuild and run again."
            }
            Self::AppConfiguration => {
                "Use HTTPS, or allow the request in the manifest or Info.plist, then rebuild."
            }
            Self::Anr => "Move the slow work off the main thread, rebuild and run again.",
            Self::AutomationInstrumentation => {
                "Restart Appium and open a new session. The log shows no fault in the app."
            }
            Self::FirestorePermission | Self::BackendRules => {
                "Deploy rules and indexes that allow this request for the test account, then run again."
            }
            Self::FirebaseAuth | Self::Login => {
                "Create the test account or correct its credentials, then run again."
            }
            Self::PlayServices => {
                "Use a device or emulator image with current Google Play services."
            }
            Self::Install => install_advice(message),
            Self::Environment
                if message.contains("script") || message.contains("development server") =>
            {
                "Start Metro and make it reachable (adb reverse), or build with the bundle included."
            }
            Self::Environment => {
                "Connect or install what is named, then run again; `mobiloop doctor` checks the set-up."
            }
            Self::Network => {
                "Check that the device can reach the server and that it is up, then run again."
            }
            Self::Unexplained => {
                "Read the device's log and the screen from the moment of the failure."
            }
        }
    }
}

/// Whether an install was refused for something in the package, which any device would refuse.
pub fn is_broken_package(message: &str) -> bool {
    let faults = ["INSTALL_PARSE_FAILED_M", "INSTALL_PARSE_FAILED_BAD", "INSTALL_FAILED_DEXOPT"];
    crate::text::contains_any(message, &faults)
}

fn install_advice(message: &str) -> &'static str {
    let has = |part| message.contains(part);
    if is_broken_package(message) {
        "Fix the manifest as the message says, rebuild and install again."
    } else if has("STORAGE") || has("enough space") {
        "Free space on the device, then install again."
    } else if has("UPDATE_INCOMPATIBLE")
        || has("DOWNGRADE")
        || has("CONFLICTING")
        || has("DUPLICATE")
    {
        "Uninstall the conflicting app from the device (its data is lost), then install again."
    } else if has("ABIS") || has("OLDER_SDK") {
        "Use a device whose processor and Android version the build supports."
    } else {
        "Remove the obstacle that the message names, then install again."
    }
}
