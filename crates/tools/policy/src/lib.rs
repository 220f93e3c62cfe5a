//! The `policy` group: what each tool may do.

use mobiloop_outcome::Result;
use mobiloop_tool::{Call, Effects, Policy, Risk, Tool, yes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub fn tools() -> Vec<Tool> {
    vec![Tool::new(
        "policy.list_tools",
        "List tools with their risk, effects and need for approval.",
        Effects::read(),
        list,
    )]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Input {
    tool_name: Option<String>,
    risk_level: Option<Risk>,
    requires_approval: Option<bool>,
    #[serde(default = "yes")]
    include_descriptions: bool,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    tools: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    name: &'static str,
    description: Option<String>,
    policy: Policy,
}

async fn list(call: Call, input: Input) -> Result<Output> {
    let tools = match &input.tool_name {
        Some(name) => std::slice::from_ref(call.registry().find(name)?),
        None => call.registry().tools(),
    };
    let listed = tools.iter().map(|tool| {
        let policy = tool.policy(call.config());
        let description = input.include_descriptions.then(|| policy.tagged(tool.description));
        Listed { name: tool.name, description, policy }
    });
    let matches = |tool: &Listed| {
        input.risk_level.is_none_or(|risk| risk == tool.policy.risk_level)
            && input.requires_approval.is_none_or(|needed| needed == tool.policy.requires_approval)
    };
    Ok(Output { tools: listed.filter(matches).collect() })
}
