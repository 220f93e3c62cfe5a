fn main() -> std::process::ExitCode {
    mobiloop_mcp_server::serve_unconfined(env!("CARGO_BIN_NAME"), mobiloop_tools_all::tools())
}
