//! Where and how each host keeps a project's configuration.

use std::path::Path;

use super::document::Format;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude-code")]
    Claude,
    Cursor,
    #[value(alias = "vs-code", alias = "copilot")]
    Vscode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Generic,
}

impl Client {
    pub fn file(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Gemini => ".gemini/settings.json",
            Self::Generic => ".mobiloop/mcp.json",
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::Codex => Format::Toml,
            Self::Claude | Self::Generic => Format::Json,
            Self::Cursor | Self::Vscode | Self::Gemini => Format::JsonWithComments,
        }
    }

    pub fn servers_key(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    pub fn states_transport(self) -> bool {
        matches!(self, Self::Claude | Self::Cursor | Self::Vscode)
    }

    /// What the host expands to the project's folder.
    pub fn workspace_variable(self) -> Option<&'static str> {
        matches!(self, Self::Cursor | Self::Vscode).then_some("${workspaceFolder}")
    }

    pub fn guide(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE.md",
            Self::Gemini => "GEMINI.md",
            _ => "AGENTS.md",
        }
    }

    pub fn skill(self) -> &'static str {
        match self {
            Self::Claude => ".claude/skills/mobiloop/SKILL.md",
            _ => ".agents/skills/mobiloop/SKILL.md",
        }
    }

    pub fn is_used_in(self, root: &Path) -> bool {
        let signs: &[&str] = match self {
            Self::Claude => &[".mcp.json", ".claude", "CLAUDE.md"],
            Self::Cursor => &[".cursor"],
            Self::Vscode => &[".vscode"],
            Self::Codex => &[".codex"],
            Self::Gemini => &[".gemini", "GEMINI.md"],
            Self::Generic => &[],
        };
        signs.iter().any(|sign| root.join(sign).exists())
    }
}
