use mobiloop_tool::Tool;

pub fn tools() -> Vec<Tool> {
    Vec::new()
}
