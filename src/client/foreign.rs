//! Copilot CLI, VS Code and Cursor run Claude Code's settings too, with payloads of their own.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::event::{Action, Agent, Edit};
use super::json::{Lazy, Object};
use crate::shell::Dialect;

const PATCH_MARKERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub fn agent(fields: &Object) -> Agent {
    if fields.first(&["cursor_version", "workspace_roots", "turn_id"]).exists() {
        Agent::OtherThatCannotAsk
    } else if fields.first(&["timestamp", "hookEventName"]).exists() || has_foreign_tool(fields) {
        Agent::Other
    } else {
        Agent::ClaudeCode
    }
}

/// Claude Code's own tools start with a capital, and those of MCP servers with `mcp__`.
fn has_foreign_tool(fields: &Object) -> bool {
    let is_foreign =
        |name: &str| name.starts_with(char::is_lowercase) && !name.starts_with("mcp__");
    fields.get("tool_name").text().is_some_and(|name| name == "Shell" || is_foreign(&name))
}

/// Claude Code's name for one of Cursor's events.
pub fn event_name(name: String) -> String {
    match name.as_str() {
        "preToolUse" => "PreToolUse".into(),
        "postToolUse" => "PostToolUse".into(),
        _ => name,
    }
}

/// Cursor leaves `cwd` empty, and its shell may be given a folder of its own.
pub fn cwd(fields: &Object) -> Option<PathBuf> {
    let input = Object::parse(fields.get("tool_input").json()).unwrap_or_default();
    let roots = fields.get("workspace_roots").items();
    let folders = [input.get("cwd"), fields.get("cwd")].into_iter().chain(roots);
    folders.filter_map(Lazy::filled).map(PathBuf::from).find(|folder| folder.has_root())
}

/// The input as an object. It may come as a string, of JSON or of a patch.
pub fn input<'a>(given: Lazy<'a>, unwrapped: &'a OnceCell<String>) -> &'a str {
    match given.text() {
        Some(json) if json.trim_start().starts_with('{') => unwrapped.get_or_init(|| json.into()),
        Some(_) => unwrapped.get_or_init(|| format!(r#"{{"input": {}}}"#, given.json())),
        None => given.json(),
    }
}

/// `None` for a tool that is not known to differ from Claude Code's of that name.
pub fn action<'a>(tool: &str, input: &Object<'a>) -> Option<Action<'a>> {
    let edit = |fields: &Object<'a>| {
        Some(Edit {
            path: fields.first(&["file_path", "filePath", "path"]).filled()?,
            is_whole_file: matches!(tool, "Write" | "create_file"),
            new: fields.first(&[
                "content",
                "file_text",
                "code",
                "new_string",
                "newString",
                "new_str",
            ]),
            old: fields.first(&["old_string", "oldString", "old_str"]),
            response: Lazy::default(),
        })
    };
    match tool {
        // Copilot CLI calls its shell Bash on every system.
        "Bash" | "Shell" | "run_in_terminal" => Some(Action::Run {
            script: input.get("command").text()?.into(),
            dialect: if cfg!(windows) { Dialect::PowerShell } else { Dialect::Bash },
        }),
        "Write"
        | "Edit"
        | "Delete"
        | "apply_patch"
        | "create_file"
        | "insert_edit_into_file"
        | "replace_string_in_file" => {
            Some(Action::Change(edit(input).map_or_else(|| patched(input), |edit| vec![edit])))
        }
        "multi_replace_string_in_file" => {
            let items = input.get("replacements").items().into_iter();
            Some(Action::Change(
                items.filter_map(|it| edit(&Object::parse(it.json()).ok()?)).collect(),
            ))
        }
        "Read" | "read_file" => {
            input.first(&["file_path", "filePath", "path"]).filled().map(Action::Read)
        }
        _ => None,
    }
}

/// The files that a patch names. Its lines are not read.
fn patched<'a>(input: &Object) -> Vec<Edit<'a>> {
    let patch = input.first(&["input", "patch", "command"]).text().unwrap_or_default();
    let named = |line: &str| {
        let path = PATCH_MARKERS.iter().find_map(|marker| line.trim().strip_prefix(marker))?;
        Some(Edit { path: path.to_owned(), ..Edit::default() })
    };
    patch.lines().filter_map(named).collect()
}
