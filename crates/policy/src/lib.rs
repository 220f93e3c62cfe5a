//! What MobiLoop may do: the configuration, checked paths, URLs and names, approvals, redaction
//! and the kernel sandbox.
//!
//! Guards are types. A handler that holds a [`ReadPath`] or an [`ApiUrl`] holds something that has
//! already been checked; [`parse_with`] does the checking while a call's arguments are parsed.

mod approval;
pub mod config;
mod env;
mod names;
mod paths;
pub mod programs;
pub mod redact;
pub mod sandbox;
mod scope;
pub mod text;
mod urls;
mod workspace;

pub use approval::{Approval, ApprovalSource};
pub use config::{Approvals, Config, PolicyOverride, RiskLevel, SecurityMode};
pub use env::Env;
pub use names::{AvdName, BranchName, PackageName, Permission, Serial, SessionId};
pub use paths::{ReadPath, WritePath};
pub use scope::parse_with;
pub use url::Url;
pub use urls::{Allowlist, ApiUrl, AppiumUrl};
pub use workspace::Workspace;
