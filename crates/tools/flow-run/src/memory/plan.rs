//! The way to a checkpoint, as callers ask for it and are shown it.

use std::path::PathBuf;

use mobiloop_flow_memory::{
    Action, Candidate, DEFAULT_MINIMUM_SCORE, Destination, Leg, Memory, Plan, Sight,
    SignatureSummary,
};
use mobiloop_outcome::{Result, Status};
use mobiloop_tool::{Call, Cause, Conclusion};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::without_typed_text;
use super::{ScreenArgument, load, memory_path};

fn default_minimum() -> f64 {
    DEFAULT_MINIMUM_SCORE
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    test_name: Option<String>,
    /// By default, the last of the test's path
    target_checkpoint_id: Option<String>,
    #[serde(default = "default_minimum")]
    #[schemars(range(min = 0, max = 1))]
    pub minimum_score: f64,
}

impl Goal {
    pub fn plan<'a>(&self, memory: &'a Memory, sight: &Sight) -> Result<Plan<'a>> {
        let given = |name| Option::as_deref(name).filter(|name: &&str| !name.is_empty());
        let destination = Destination {
            test_name: given(&self.test_name),
            checkpoint_id: given(&self.target_checkpoint_id),
        };
        memory.plan(sight, destination, self.minimum_score)
    }
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShownPlan {
    matched: Candidate,
    target: Candidate,
    already_at_target: bool,
    /// Why the target cannot be reached from here.
    reason: Option<String>,
    /// Whether runs that passed went all of this way.
    verified: bool,
    checkpoint_ids: Vec<String>,
    actions: Vec<ShownAction>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShownAction {
    #[serde(flatten)]
    action: Action,
    from_checkpoint_id: String,
    to_checkpoint_id: String,
    executed: Option<bool>,
}

impl ShownPlan {
    pub fn of(plan: &Plan) -> Self {
        let actions = |leg: &Leg| {
            let (from, to) = (leg.from.id.clone(), leg.to.id.clone());
            let shown = |action| ShownAction {
                action: without_typed_text(action),
                from_checkpoint_id: from.clone(),
                to_checkpoint_id: to.clone(),
                executed: None,
            };
            leg.from.actions().iter().map(shown).collect::<Vec<_>>()
        };
        Self {
            matched: Candidate::new(plan.matched, Some(plan.score)),
            target: Candidate::new(plan.target, None),
            already_at_target: plan.is_at_target(),
            reason: plan.unreachable.clone(),
            verified: plan.unreachable.is_none() && plan.legs.iter().all(|leg| leg.verified),
            checkpoint_ids: [plan.matched]
                .into_iter()
                .chain(plan.legs.iter().map(|leg| leg.to))
                .map(|on| on.id.clone())
                .collect(),
            actions: plan.legs.iter().flat_map(actions).collect(),
        }
    }

    pub fn executed(&self, count: usize) -> Vec<ShownAction> {
        self.actions[..count]
            .iter()
            .map(|action| ShownAction { executed: Some(true), ..action.clone() })
            .collect()
    }
}

/// So that a plan with no way to its target does not count as a step that worked.
pub async fn conclude_if_unreachable(call: &Call, plan: &Plan<'_>) -> Result<()> {
    let Some(why) = &plan.unreachable else { return Ok(()) };
    let cause = Cause::new(
        Status::UnknownFailure,
        why,
        "Restart the app, or record a path from this screen.",
    );
    call.conclude(Conclusion::of(false).because(cause)).await.map(drop)
}

#[derive(Deserialize, JsonSchema)]
pub struct PlanInput {
    #[serde(flatten)]
    screen: ScreenArgument,
    #[serde(flatten)]
    goal: Goal,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    plan: ShownPlan,
    memory_path: PathBuf,
    current_signature: SignatureSummary,
}

pub async fn plan_replay(call: Call, input: PlanInput) -> Result<Planned> {
    let memory = load(&call).await?;
    let sight = Sight::new(match input.screen.saved()? {
        Some((screen, _)) => screen,
        None => input.screen.on.observe(&call).await?.snapshot().await?.screen,
    });
    let plan = input.goal.plan(&memory, &sight)?;
    conclude_if_unreachable(&call, &plan).await?;
    Ok(Planned {
        plan: ShownPlan::of(&plan),
        memory_path: memory_path(&call),
        current_signature: sight.signature().summary(),
    })
}
