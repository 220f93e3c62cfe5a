//! When another iteration can tell anything new, and what all of them add up to.

use mobiloop_outcome::Status;
use mobiloop_tool::Cause;

use crate::attempt::{Attempt, Failure};

/// An iteration is repeated only to tell a flaky failure from a steady one.
pub fn is_worth_retrying(iterations: &[Attempt]) -> bool {
    let mut failures = iterations.iter().rev().map(|iteration| iteration.failure.as_ref());
    let Some(Some(last)) = failures.next() else { return false };
    // A crash is a bug however seldom it shows, and what is missing stays missing.
    let may_go_away = matches!(
        last.cause.status,
        Status::AutomationError | Status::ExternalDependency | Status::UnknownFailure
    );
    may_go_away && !failures.flatten().any(|earlier| earlier.repeats(last))
}

/// Why the loop does not pass, if it does not.
pub fn failure(setup: &Attempt, iterations: &[Attempt]) -> Option<Failure> {
    let last = iterations.last().unwrap_or(setup);
    if let Some(failure) = &last.failure {
        return Some(failure.clone());
    }
    match last.basis.as_ref().or(setup.basis.as_ref()) {
        None => Some(Failure::could_not_check(Cause::nothing_checked())),
        Some(basis) if basis.stale => {
            let mut cause = Cause::stale();
            if !last.changed_files.is_empty() {
                cause.likely_root_cause += &format!(" ({})", last.changed_files.join(", "));
            }
            Some(Failure::could_not_check(cause))
        }
        Some(_) => None,
    }
}
