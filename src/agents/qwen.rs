//! Qwen Code: Claude Code's events with Gemini CLI's tools.

use serde_json::Value;

use super::EventKind::*;
use super::{Adapter, Answer, Format, Installation, ToolKind};
use crate::model::{Abilities, Agent};

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "qwen",
        name: "Qwen",
        product: "Qwen Code",
        can: Abilities {
            ask: true,
            // Hooks run after its prompt.
            approve: false,
            replace_output: true,
            continue_at_stop: true,
            show_notices: false,
            report_batches: false,
            quote_changes: false,
        },
    },
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    is_sender: |fields| fields.string("transcript_path").contains(".qwen"),
    start_variable: Some("QWEN_PROJECT_DIR"),
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (AfterFailedTool, "PostToolUseFailure"),
        (BeforeModel, "PostToolBatch"),
        (Notification, "Notification"),
        (BeforeCompaction, "PreCompact"),
        (Stop, "Stop"),
    ],
    takes_context_at: &[SessionStart, Prompt, AfterTool, AfterFailedTool],
    tools: &[
        (ToolKind::SystemShell, "run_shell_command"),
        (ToolKind::Write, "write_file"),
        (ToolKind::SystemShell, "monitor"),
        (ToolKind::Edit, "edit"),
        (ToolKind::Edit, "notebook_edit"),
        (ToolKind::Read, "read_file"),
        (ToolKind::Search, "grep_search"),
    ],
    folder_key: Some("directory"),
    output_keys: &["llmContent"],
    render,
    settings_patterns: &["**/.qwen/settings.json", "**/.qwen/trustedfolders.json"],
    installation: Some(Installation {
        project_file: ".qwen/settings.json",
        user_file: ".qwen/settings.json",
        user_variable: Some(("QWEN_HOME", ".qwen")),
        format: Format::Groups { ticks_per_second: 1 },
        signs: &[".qwen", "QWEN.md"],
        advice: "it finds a project's hooks only when it is started at the root. `--user` covers the rest.",
        distrust: None,
        off_switch: Some(("/disableAllHooks", true)),
    }),
    count_calls: super::one_call,
    repeats_stop_as_prompt: true,
    tested_version: Some("0.24.4"),
};

fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    // After a tool or a batch this replaces the result, and the turn goes on.
    if let Some(output) = answer.output_text() {
        (reply["continue"], reply["stopReason"]) =
            (false.into(), answer.with_context(&output).into());
    }
    reply
}
