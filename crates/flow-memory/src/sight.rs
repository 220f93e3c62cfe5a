//! The screen as it is now, set against the checkpoints.

use std::sync::OnceLock;

use mobiloop_screen::{Screen, View};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Checkpoint, Memory, Outline, Signature};

pub const DEFAULT_MINIMUM_SCORE: f64 = 0.55;
/// By how much another checkpoint must match better to be taken for where the app is instead.
const CLEAR_LEAD: f64 = 0.15;
const SHOWN_CANDIDATES: usize = 3;

#[derive(Clone, Debug)]
pub struct Sight {
    pub view: View,
    pub(crate) outline: Outline,
    signature: OnceLock<Signature>,
    /// For checkpoints that have only a signature.
    bare_outline: OnceLock<Outline>,
}

/// A checkpoint as replies name it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub checkpoint_id: String,
    pub checkpoint_name: String,
    pub order: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

impl Candidate {
    pub fn new(checkpoint: &Checkpoint, score: Option<f64>) -> Self {
        let Checkpoint { id, name, order, .. } = checkpoint;
        Self {
            checkpoint_id: id.clone(),
            checkpoint_name: name.clone(),
            order: order.clone(),
            score,
        }
    }
}

impl Sight {
    pub fn new(screen: Screen) -> Self {
        let view = View::new(screen);
        Self {
            outline: Outline::of(&view),
            view,
            signature: OnceLock::new(),
            bare_outline: OnceLock::new(),
        }
    }

    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| Signature::of(&self.view.screen))
    }

    /// From 0 to 1, to four decimals.
    pub fn score(&self, checkpoint: &Checkpoint) -> f64 {
        let score = match &checkpoint.outline {
            Some(outline) => self.outline.similarity(outline),
            None => (self.bare_outline.get_or_init(|| Outline::of_signature(self.signature())))
                .similarity(&Outline::of_signature(&checkpoint.signature)),
        };
        (score * 1e4).round() / 1e4
    }

    /// Every checkpoint, best first.
    pub fn ranked<'a>(&self, memory: &'a Memory) -> Vec<(&'a Checkpoint, f64)> {
        let mut ranked: Vec<_> =
            memory.checkpoints.iter().map(|known| (known, self.score(known))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// The checkpoints that the screen may be, best first: good enough, and not clearly beaten.
    pub fn matches<'a>(&self, memory: &'a Memory, minimum: f64) -> Vec<(&'a Checkpoint, f64)> {
        let mut ranked = self.ranked(memory);
        let least = ranked.first().map_or(minimum, |(_, best)| minimum.max(best - CLEAR_LEAD));
        ranked.retain(|(_, score)| *score >= least);
        ranked
    }

    /// What to show of a miss.
    pub fn candidates(&self, memory: &Memory) -> Vec<Candidate> {
        let best = self.ranked(memory).into_iter().take(SHOWN_CANDIDATES);
        best.map(|(checkpoint, score)| Candidate::new(checkpoint, Some(score))).collect()
    }

    /// Whether the app has come to `expected`. A screen that is still more like the one it `left`
    /// has not, however alike the two are.
    pub fn has_reached(
        &self,
        memory: &Memory,
        expected: &Checkpoint,
        left: Option<&Checkpoint>,
        minimum: f64,
    ) -> bool {
        let score = self.score(expected);
        if score < minimum || left.is_some_and(|left| self.score(left) > score) {
            return false;
        }
        score > 1.0 - CLEAR_LEAD
            || self.matches(memory, minimum).iter().any(|(found, _)| found.id == expected.id)
    }
}
