//! The agent in VS Code, by its documentation. It runs the settings of Claude Code and Copilot CLI.

use serde_json::Value;

use super::EventKind::*;
use super::{Adapter, Answer, ToolKind};
use crate::model::{Abilities, Agent};

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "vscode",
        name: "Copilot",
        product: "VS Code",
        can: Abilities {
            ask: true,
            approve: false,
            replace_output: false,
            continue_at_stop: true,
            show_notices: true,
            report_batches: false,
            quote_changes: false,
        },
    },
    session_variable: None,
    is_sender: |fields| {
        (fields.get("hookEventName").exists() && !fields.get("hook_event_name").exists())
            || fields.string("transcript_path").contains("copilot-chat")
    },
    start_variable: None,
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (BeforeCompaction, "PreCompact"),
        (Stop, "Stop"),
    ],
    takes_context_at: &[SessionStart, BeforeTool, AfterTool],
    tools: &[
        (ToolKind::SystemShell, "run_in_terminal"),
        (ToolKind::Write, "create_file"),
        (ToolKind::Edit, "insert_edit_into_file"),
        (ToolKind::Edit, "replace_string_in_file"),
        (ToolKind::Edit, "multi_replace_string_in_file"),
        (ToolKind::Edit, "apply_patch"),
        (ToolKind::Read, "read_file"),
    ],
    folder_key: None,
    output_keys: &[],
    render,
    settings_patterns: &[],
    installation: None,
    count_calls: |_, project, event| {
        super::a_call_per_file(&super::copilot::ADAPTER, project, event)
    },
    repeats_stop_as_prompt: false,
    tested_version: None,
};

fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    if answer.is_at_stop {
        let specific = &mut reply["hookSpecificOutput"];
        (specific["decision"], specific["reason"]) =
            (answer.block.into(), answer.block_reason().into());
    }
    reply
}
