//! Gemini CLI. It has an `ask`, but hangs on it when nobody is there, and no payload tells.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::EventKind::*;
use super::{Adapter, Answer, Format, Installation, ToolKind};
use crate::model::{Abilities, Agent};
use crate::text;

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "gemini",
        name: "Gemini",
        product: "Gemini CLI",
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
    session_variable: Some("GEMINI_SESSION_ID"),
    is_sender: |_| false,
    start_variable: Some("GEMINI_PROJECT_DIR"),
    // Not PreCompress, which fires before every request to the model.
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "BeforeAgent"),
        (BeforeTool, "BeforeTool"),
        (AfterTool, "AfterTool"),
        (Notification, "Notification"),
        (Stop, "AfterAgent"),
    ],
    takes_context_at: &[SessionStart, Prompt, AfterTool],
    tools: &[
        (ToolKind::SystemShell, "run_shell_command"),
        (ToolKind::Write, "write_file"),
        (ToolKind::Edit, "replace"),
        (ToolKind::Read, "read_file"),
        (ToolKind::Search, "grep_search"),
        (ToolKind::Search, "search_file_content"),
    ],
    folder_key: Some("dir_path"),
    output_keys: &["llmContent"],
    render,
    settings_patterns: &["**/.gemini/settings.json", "**/.gemini/trustedfolders.json"],
    installation: Some(Installation {
        project_file: ".gemini/settings.json",
        user_file: ".gemini/settings.json",
        user_variable: Some(("GEMINI_CLI_HOME", "")),
        format: Format::Groups { ticks_per_second: 1000 },
        signs: &[".gemini", "GEMINI.md"],
        advice: "it finds a project's hooks only when it is started at the root. `--user` covers the rest.",
        distrust: None,
        off_switch: Some(("/hooksConfig/enabled", false)),
    }),
    count_calls: super::one_call,
    repeats_stop_as_prompt: true,
    tested_version: Some("0.72.0"),
};

fn render(answer: &Answer) -> Value {
    let (decision, reason) = match answer.output_as_error() {
        Some(output) => ("deny", answer.with_context(&shortened(&output))),
        None if answer.block.is_empty() => (answer.permission, answer.permission_reason().into()),
        None => (answer.block, answer.block_reason().into()),
    };
    json!({
        "decision": decision,
        "reason": reason,
        "systemMessage": answer.notice,
        "hookSpecificOutput": {
            "hookEventName": answer.event_name,
            "additionalContext": answer.context,
        },
    })
}

/// It keeps only the two ends of a long result, but sends the model all of a replacement.
fn shortened(output: &str) -> Cow<'_, str> {
    const HEAD: usize = 8_000;
    const TAIL: usize = 32_000;
    let mut starts = output.char_indices().map(|(at, _)| at);
    let (Some(head), Some(tail)) = (starts.nth(HEAD), starts.nth_back(TAIL)) else {
        return output.into();
    };
    let lines = text::count(output[head..tail].lines().count(), "line");
    format!("{}\n[cut: {lines}]\n{}", &output[..head], &output[tail..]).into()
}
