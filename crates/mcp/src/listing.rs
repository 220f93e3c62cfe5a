use mobiloop_tool::{Risk, Runtime, Tool};
use rmcp::model::ToolAnnotations;

pub fn tools(runtime: &Runtime) -> Vec<rmcp::model::Tool> {
    let listed = |tool: &Tool| {
        let schema = tool.input_schema(runtime.takes_approval(tool));
        rmcp::model::Tool::new(name(runtime, tool), tool.description, schema)
            .annotate(annotations(tool))
    };
    runtime.registry().tools().iter().map(|tool| listed(tool)).collect()
}

pub fn name(runtime: &Runtime, tool: &Tool) -> String {
    if runtime.config().dotted_names { tool.name.to_owned() } else { tool.underscored_name() }
}

/// Hints that equal MCP's defaults (destructive, open world) are left out, to save bytes.
fn annotations(tool: &Tool) -> ToolAnnotations {
    let effects = tool.effects;
    let mut hints = ToolAnnotations::new();
    if effects.is_read_only() {
        hints = hints.read_only(true);
    } else if effects.risk != Risk::Dangerous {
        hints = hints.destructive(false);
    }
    if !(effects.network || effects.publishes || effects.reads_device) {
        hints = hints.open_world(false);
    }
    hints
}
