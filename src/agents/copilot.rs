//! GitHub's Copilot CLI. It runs a project's Claude Code settings as well as its own.

use serde_json::{Value, json};

use super::EventKind::*;
use super::{Adapter, Answer, Format, Installation, ToolKind, variable};
use crate::json::Object;
use crate::model::{Abilities, Agent};

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "copilot",
        name: "Copilot",
        product: "Copilot CLI",
        can: Abilities {
            ask: true,
            // Its approval may skip its own deny rules.
            approve: false,
            replace_output: true,
            continue_at_stop: true,
            show_notices: false,
            report_batches: false,
            quote_changes: false,
        },
    },
    session_variable: None,
    is_sender,
    start_variable: Some("COPILOT_PROJECT_DIR"),
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (AfterFailedTool, "PostToolUseFailure"),
        (Notification, "Notification"),
        (Stop, "Stop"),
    ],
    takes_context_at: &[SessionStart, Prompt, BeforeTool, AfterTool, AfterFailedTool],
    // Claude Code's names come with its spelling of an event, and Copilot's with its own.
    tools: &[
        (ToolKind::SystemShell, "Bash"),
        (ToolKind::Write, "Write"),
        (ToolKind::Edit, "Edit"),
        (ToolKind::Read, "Read"),
        (ToolKind::SearchForNames, "Grep"),
        (ToolKind::Bash, "bash"),
        (ToolKind::PowerShell, "powershell"),
        (ToolKind::Write, "create"),
        (ToolKind::Edit, "edit"),
        (ToolKind::Edit, "apply_patch"),
        (ToolKind::Read, "view"),
        (ToolKind::SearchForNames, "grep"),
    ],
    folder_key: None,
    output_keys: &["text_result_for_llm", "textResultForLlm"],
    render,
    settings_patterns: &[
        "**/.github/hooks/*.json",
        "**/.github/copilot/settings*.json",
        "**/.copilot/hooks/*.json",
        "**/.copilot/config.json",
        "**/.copilot/settings.json",
    ],
    installation: Some(Installation {
        project_file: ".github/hooks/hookbelt.json",
        user_file: ".copilot/hooks/hookbelt.json",
        user_variable: Some(("COPILOT_HOME", ".copilot")),
        format: Format::Handlers { timeout_key: "timeoutSec" },
        signs: &[".github/copilot-instructions.md", ".github/copilot", ".github/hooks"],
        advice: "it runs a project's hooks once you have trusted the folder.",
        distrust: None,
        off_switch: Some(("/disableAllHooks", true)),
    }),
    count_calls: super::a_call_per_file,
    repeats_stop_as_prompt: true,
    tested_version: Some("1.0.102"),
};

/// Its payloads have a time, and none of the ids that the other agents give.
fn is_sender(fields: &Object) -> bool {
    let ids = ["prompt_id", "tool_use_id", "permission_mode", "transcript_path", "cursor_version"];
    let tool = fields.first(&["tool_name", "toolName"]).text();
    let has_its_shape = fields.get("timestamp").exists()
        && !fields.first(&ids).exists()
        && tool.is_none_or(|tool| ADAPTER.tool_kind(&tool).is_some());
    has_its_shape || variable("COPILOT_CLI").is_some()
}

/// The top level is the one place that it reads under both spellings of every event.
fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    reply["permissionDecision"] = answer.permission.into();
    reply["permissionDecisionReason"] = answer.permission_reason().into();
    reply["additionalContext"] = answer.context.as_str().into();
    if let Some(output) = answer.output_text() {
        reply["modifiedResult"] = json!({ "resultType": "success", "textResultForLlm": output });
    }
    reply
}
