//! The client's events, less the fields that [`super::Project::payload`] adds.

use serde_json::{Value, json};

pub fn tool(name: &str, input: Value) -> Value {
    json!({ "hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input })
}

pub fn write(path: &str, content: &str) -> Value {
    tool("Write", json!({ "file_path": path, "content": content }))
}

pub fn edit(path: &str) -> Value {
    tool("Edit", json!({ "file_path": path, "old_string": "a", "new_string": "b" }))
}

pub fn read(path: &str) -> Value {
    tool("Read", json!({ "file_path": path }))
}

pub fn bash(command: &str) -> Value {
    tool("Bash", json!({ "command": command }))
}

pub fn powershell(command: &str) -> Value {
    tool("PowerShell", json!({ "command": command }))
}

/// The PostToolUse that follows a PreToolUse.
pub fn after(event: Value) -> Value {
    with(event, json!({ "hook_event_name": "PostToolUse", "tool_response": {} }))
}

pub fn batch() -> Value {
    json!({ "hook_event_name": "PostToolBatch", "tool_calls": [] })
}

pub fn prompt(text: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": text })
}

/// `source` is `startup`, `resume`, `clear` or `compact`.
pub fn session_start(source: &str) -> Value {
    json!({ "hook_event_name": "SessionStart", "source": source })
}

pub fn stop() -> Value {
    json!({
        "hook_event_name": "Stop",
        "stop_hook_active": false,
        "last_assistant_message": "All done.",
        "background_tasks": [],
    })
}

/// `event` with more fields, or other values for some.
pub fn with(mut event: Value, fields: Value) -> Value {
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}
