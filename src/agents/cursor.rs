//! Cursor, by its documentation. It runs Claude Code's settings too, and takes an `ask` for a yes.

use serde_json::Value;

use super::EventKind::*;
use super::{Adapter, Answer, Format, Installation, ToolKind, variable};
use crate::model::{Abilities, Agent};

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "cursor",
        name: "Cursor",
        product: "Cursor",
        can: Abilities {
            ask: false,
            approve: false,
            replace_output: false,
            continue_at_stop: true,
            show_notices: false,
            report_batches: false,
            quote_changes: false,
        },
    },
    session_variable: None,
    is_sender: |fields| {
        fields.get("cursor_version").exists() || variable("CURSOR_PROJECT_DIR").is_some()
    },
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    events: &[
        (SessionStart, "sessionStart"),
        (Prompt, "beforeSubmitPrompt"),
        (BeforeTool, "preToolUse"),
        (AfterTool, "postToolUse"),
        (AfterFailedTool, "postToolUseFailure"),
        (BeforeCompaction, "preCompact"),
        (Stop, "stop"),
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (Stop, "Stop"),
    ],
    takes_context_at: &[SessionStart, AfterTool],
    tools: &[
        (ToolKind::SystemShell, "Shell"),
        (ToolKind::Write, "Write"),
        (ToolKind::Write, "Delete"),
        (ToolKind::Edit, "Edit"),
        (ToolKind::Read, "Read"),
        (ToolKind::Search, "Grep"),
    ],
    folder_key: Some("cwd"),
    output_keys: &[],
    render,
    settings_patterns: &["**/.cursor/hooks.json"],
    installation: Some(Installation {
        project_file: ".cursor/hooks.json",
        user_file: ".cursor/hooks.json",
        user_variable: None,
        format: Format::Handlers { timeout_key: "timeout" },
        signs: &[".cursor", ".cursorrules"],
        advice: "this follows its documentation, and has not been run.",
        distrust: None,
        off_switch: None,
    }),
    count_calls: super::a_call_per_file,
    repeats_stop_as_prompt: true,
    tested_version: None,
};

/// It accepts Claude Code's form as well, so both are given.
fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    reply["permission"] = answer.permission.into();
    reply["agent_message"] = answer.permission_reason().into();
    reply["additional_context"] = answer.context.as_str().into();
    if !answer.permission.is_empty() {
        reply["user_message"] = answer.notice.as_str().into();
    } else if answer.is_at_stop {
        reply["followup_message"] = answer.block_reason().into();
    } else if !answer.block.is_empty() {
        (reply["continue"], reply["user_message"]) = (false.into(), answer.block_reason().into());
    }
    reply
}
