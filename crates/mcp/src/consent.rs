//! Asking a person through elicitation, in both protocol eras.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use mobiloop_tool::Question;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, JsonObject, ProtocolVersion,
};
use rmcp::service::{RequestContext, RoleServer};
use serde_json::json;

/// How long a question that was handed to the host may be answered.
const ANSWERABLE: Duration = Duration::from_secs(600);
const KEY: &str = "approval";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    No,
    ThisCall,
    WholeGroup,
}

impl From<ElicitResult> for Answer {
    fn from(result: ElicitResult) -> Self {
        let content = result.content.unwrap_or_default();
        match result.action {
            ElicitationAction::Accept if content["approve"] == false => Self::No,
            ElicitationAction::Accept if content["wholeGroup"] == true => Self::WholeGroup,
            ElicitationAction::Accept => Self::ThisCall,
            _ => Self::No,
        }
    }
}

pub enum Channel {
    /// The server sends a request and waits.
    Request,
    /// From 2026-07-28: the call ends with the question, and the host repeats it with the answer.
    RoundTrip,
}

impl Channel {
    /// Nothing if the host shows no forms.
    pub fn of(context: &RequestContext<RoleServer>) -> Option<Self> {
        let modes = context.client_capabilities()?.elicitation?;
        if modes.form.is_none() && modes.url.is_some() {
            return None;
        }
        let is_new =
            |version: ProtocolVersion| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str();
        Some(if context.protocol_version().is_some_and(is_new) {
            Self::RoundTrip
        } else {
            Self::Request
        })
    }
}

/// Silence means no: some hosts declare elicitation and never show it.
pub async fn ask(
    context: &RequestContext<RoleServer>,
    question: &Question,
    patience: Duration,
) -> Answer {
    let asking = context.peer.create_elicitation_with_timeout(form(question), Some(patience));
    context
        .ct
        .run_until_cancelled(asking)
        .await
        .and_then(Result::ok)
        .map_or(Answer::No, Answer::from)
}

fn form(question: &Question) -> ElicitRequestParams {
    let whole_group = format!("Allow every {} tool until this connection ends", question.group);
    let schema = json!({"type": "object", "properties": {
        "approve": {"type": "boolean", "title": "Allow this call", "default": true},
        "wholeGroup": {"type": "boolean", "title": whole_group, "default": false},
    }});
    let requested_schema: ElicitationSchema = serde_json::from_value(schema).expect("a valid form");
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.message.clone(),
        requested_schema,
    }
}

struct Asked {
    at: Instant,
    name: String,
    arguments: Option<JsonObject>,
}

/// Questions handed to the host. What comes back is not trusted: a handle works once, and only for
/// the call that it was made for.
#[derive(Default)]
pub struct OpenQuestions(Mutex<HashMap<String, Asked>>);

impl OpenQuestions {
    pub fn open(
        &self,
        request: &CallToolRequestParams,
        question: &Question,
    ) -> InputRequiredResult {
        let handle = format!("{:016x}", RandomState::new().hash_one(&question.message));
        let asked = Asked {
            at: Instant::now(),
            name: request.name.to_string(),
            arguments: request.arguments.clone(),
        };
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|_, asked| asked.at.elapsed() < ANSWERABLE);
        open.insert(handle.clone(), asked);
        let input = InputRequest::Elicitation(ElicitRequest::new(form(question)));
        InputRequiredResult::new(Some([(KEY.to_owned(), input)].into()), Some(handle))
    }

    /// The answer that a repeated call carries, if it is one to a question of ours.
    pub fn answer(&self, request: &CallToolRequestParams) -> Option<Answer> {
        let handle = request.request_state.as_ref()?;
        let asked = self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(handle)?;
        let is_same_call = asked.name == request.name && asked.arguments == request.arguments;
        (is_same_call && asked.at.elapsed() < ANSWERABLE).then(|| {
            let response = request.input_responses.as_ref().and_then(|all| all.get(KEY).cloned());
            let result =
                response.and_then(|value| serde_json::from_value::<ElicitResult>(value).ok());
            result.map_or(Answer::No, Answer::from)
        })
    }
}
