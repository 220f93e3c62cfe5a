//! Who allowed a call: the host, a person, or only the caller's own word.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{Approval, ApprovalSource, Approvals, Config};

use crate::Tool;

const DEVICE_APPROVAL_LASTS: Duration = Duration::from_secs(3600);

/// What a person could be asked, so that a refused call may run.
#[derive(Clone, Debug)]
pub struct Question {
    pub tool: &'static str,
    pub group: &'static str,
    /// What the call would do, with its arguments.
    pub message: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Approved {
    pub source: ApprovalSource,
    pub by: Option<String>,
    /// When the approval itself says that it ends.
    argument: Option<Approval>,
}

impl Approved {
    pub fn from(source: ApprovalSource) -> Self {
        Self { source, by: None, argument: None }
    }

    pub fn by_argument(approval: Approval) -> Result<Self> {
        approval.validate()?;
        let by = Some(approval.approved_by.clone());
        Ok(Self { source: ApprovalSource::SelfDeclared, by, argument: Some(approval) })
    }

    /// Whether someone other than the model gave it.
    pub fn is_trusted(&self) -> bool {
        self.source != ApprovalSource::SelfDeclared
    }
}

/// Approvals that outlast a call, until the process ends.
#[derive(Default)]
pub(crate) struct Standing(Mutex<Remembered>);

#[derive(Default)]
pub(crate) struct Remembered {
    groups: HashSet<String>,
    devices: HashMap<String, (Instant, Approved)>,
}

impl Standing {
    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cover_group(&self, group: &str) {
        self.lock().groups.insert(group.to_owned());
    }

    pub fn covers_group(&self, group: &str) -> bool {
        self.lock().groups.contains(group)
    }

    pub fn cover_device(&self, device: &str, approved: Approved) {
        self.lock().devices.insert(device.to_owned(), (Instant::now(), approved));
    }

    pub fn for_device(&self, device: &str) -> Option<Approved> {
        let (since, approved) = self.lock().devices.get(device)?.clone();
        let is_live = approved.argument.as_ref().is_none_or(|approval| approval.validate().is_ok());
        (is_live && since.elapsed() < DEVICE_APPROVAL_LASTS).then_some(approved)
    }

    pub fn covers_some_device(&self) -> bool {
        !self.lock().devices.is_empty()
    }
}

pub(crate) fn is_required(config: &Config, tool: &Tool) -> bool {
    config.require_approval && tool.policy(config).requires_approval
}

/// Whether the `approval` argument is enough for this tool.
pub(crate) fn accepts_argument(config: &Config, tool: &Tool) -> bool {
    !tool.effects.publishes && config.approvals != Approvals::Host
}

pub(crate) fn missing(config: &Config, tool: &Tool) -> Error {
    let reason = tool.policy(config).approval_reason.unwrap_or_default();
    if !accepts_argument(config, tool) {
        return needs_person_or_host(tool.name, &reason);
    }
    refusal(tool.name, &reason).next(format!(
        r#"With the user's consent, add "approval": {{"approved": true, "approvedBy": "<who>", "reason": "<why>"}}. The host can set MOBILOOP_GRANT={}.* instead."#,
        tool.group()
    ))
}

pub(crate) fn needs_person_or_host(tool: &str, reason: &str) -> Error {
    refusal(tool, reason).next(format!(
        "The approval argument cannot allow this. A person must accept the host's prompt, which is shown for a call without that argument, or the host must set MOBILOOP_GRANT={tool}."
    ))
}

fn refusal(tool: &str, reason: &str) -> Error {
    Error::new(Code::ApprovalRequired, format!("Approval required for {tool}. {reason}").trim_end())
}
