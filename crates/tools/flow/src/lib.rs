//! The `flow` group: the tools that run and remember flows, and those that find them in the source.

mod source;

pub fn tools() -> Vec<mobiloop_tool::Tool> {
    source::tools().into_iter().chain(mobiloop_tools_flow_run::tools()).collect()
}
