//! Claude Code: its payloads, its replies and its settings files.

pub mod document;
pub mod hook_files;
mod matcher;
mod need;
pub mod not_installed;
mod samples;
pub mod schema;
pub mod settings;
pub mod transcript;
pub mod unset_variables;

use std::path::PathBuf;

pub use matcher::Matcher;
pub use need::{Need, Registration};
use serde_json::Value;

use super::EventKind::*;
use super::{Adapter, Answer, ToolKind, variable};
use crate::model::{Abilities, Agent};
use crate::project::Project;

/// Its folder in a project and in the home folder. hookbelt keeps its own files there too.
pub const FOLDER: &str = ".claude";

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "claude",
        name: "Claude",
        product: "Claude Code",
        can: Abilities {
            ask: true,
            approve: true,
            replace_output: true,
            continue_at_stop: true,
            show_notices: true,
            report_batches: true,
            quote_changes: true,
        },
    },
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    is_sender: |_| false,
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (AfterFailedTool, "PostToolUseFailure"),
        (AfterBatch, "PostToolBatch"),
        (Notification, "Notification"),
        (BeforeCompaction, "PreCompact"),
        (Stop, "Stop"),
        (FailedTurn, "StopFailure"),
    ],
    takes_context_at: &[SessionStart, Prompt, BeforeTool, AfterTool, AfterFailedTool, AfterBatch],
    tools: &[
        (ToolKind::Bash, "Bash"),
        (ToolKind::PowerShell, "PowerShell"),
        (ToolKind::Monitor, "Monitor"),
        (ToolKind::Write, "Write"),
        (ToolKind::Edit, "Edit"),
        (ToolKind::Edit, "MultiEdit"),
        (ToolKind::Edit, "NotebookEdit"),
        (ToolKind::Read, "Read"),
        (ToolKind::SearchForNames, "Grep"),
        (ToolKind::Upload, "SendUserFile"),
        (ToolKind::Upload, "SendUserMessage"),
        (ToolKind::Upload, "SendFile"),
        (ToolKind::Upload, "Artifact"),
        (ToolKind::Upload, "ArtifactData"),
        (ToolKind::Upload, "Projects"),
        (ToolKind::Upload, "DesignSync"),
        (ToolKind::Upload, "mcp__claude-in-chrome__file_upload"),
    ],
    folder_key: None,
    output_keys: &[],
    render,
    settings_patterns: &[
        "**/.claude/settings.json", "**/.claude/settings.local.json", ".claude.json",
        "managed-settings.json",
    ],
    installation: None,
    count_calls: |_, project, event| not_installed::count_calls(project, event),
    repeats_stop_as_prompt: false,
    tested_version: Some("2.1.358"),
};

fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    reply["terminalSequence"] = answer.terminal.as_str().into();
    let specific = &mut reply["hookSpecificOutput"];
    if answer.output.is_some() {
        specific["updatedToolOutput"] = Answer::OUTPUT.into();
    }
    // The prompt may be refused for holding a secret.
    if !answer.block.is_empty() && !answer.is_at_stop {
        specific["suppressOriginalPrompt"] = true.into();
    }
    reply
}

/// Where the user's own settings and `hookbelt.toml` are.
pub fn user_folder(project: &Project) -> Option<PathBuf> {
    match variable("CLAUDE_CONFIG_DIR") {
        Some(folder) => Some(project.resolve(&folder, &project.start)),
        None => Some(project.home.as_ref()?.join(FOLDER)),
    }
}

/// The folder that it started in, for when there is no payload to go by.
pub fn start_folder() -> Option<PathBuf> {
    ADAPTER.start_variable.and_then(variable).map(PathBuf::from)
}

pub(super) fn env_file() -> Option<PathBuf> {
    variable("CLAUDE_ENV_FILE").map(PathBuf::from)
}

/// Whether this is one of its events, served or not, in either letter case.
pub(super) fn is_event(name: &str) -> bool {
    schema::EVENTS.iter().any(|event| event.eq_ignore_ascii_case(name))
}
