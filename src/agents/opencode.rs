//! opencode. It has no command hooks, so a plugin of ours calls hookbelt in Claude Code's terms.

use serde_json::Value;

use super::EventKind::*;
use super::{Adapter, Answer, Format, Installation, ToolKind};
use crate::model::{Abilities, Agent};

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "opencode",
        name: "opencode",
        product: "opencode",
        can: Abilities {
            ask: false,
            approve: false,
            replace_output: true,
            continue_at_stop: true,
            show_notices: true,
            report_batches: false,
            quote_changes: false,
        },
    },
    session_variable: None,
    is_sender: |_| false,
    start_variable: None,
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (Notification, "Notification"),
        (Stop, "Stop"),
    ],
    takes_context_at: &[SessionStart, Prompt, AfterTool],
    tools: &[
        (ToolKind::SystemShell, "bash"),
        (ToolKind::Write, "write"),
        (ToolKind::Edit, "edit"),
        (ToolKind::Edit, "multiedit"),
        (ToolKind::Edit, "apply_patch"),
        (ToolKind::Read, "read"),
        (ToolKind::Search, "grep"),
    ],
    folder_key: Some("workdir"),
    output_keys: &[],
    render,
    settings_patterns: &[
        "**/.opencode/plugins/*",
        "**/opencode/plugins/hookbelt.js",
        "opencode.json",
        "opencode.jsonc",
    ],
    installation: Some(Installation {
        project_file: ".opencode/plugins/hookbelt.js",
        user_file: ".config/opencode/plugins/hookbelt.js",
        user_variable: Some(("XDG_CONFIG_HOME", ".config")),
        format: Format::Plugin(include_str!("opencode.js")),
        signs: &[".opencode", "opencode.json", "opencode.jsonc"],
        advice: "",
        distrust: None,
        off_switch: None,
    }),
    count_calls: super::a_call_per_scope,
    repeats_stop_as_prompt: false,
    tested_version: Some("1.19.5"),
};

fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    reply["output"] = answer.output_text().into();
    reply
}
