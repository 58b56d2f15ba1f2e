//! The client's payload to an [`Event`].

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::Read;
use std::path::PathBuf;

use super::event::{Action, Edit, Event, Moment, Stop, ToolCall};
use super::json::{Lazy, Object};
use crate::shell::Dialect;

pub const MAX_PAYLOAD_MIB: usize = 64;

/// The bytes that the client sent.
pub struct Payload {
    bytes: Vec<u8>,
    /// The text, if the bytes are not that already.
    converted: OnceCell<String>,
    fault: Option<String>,
}

/// A payload that cannot be understood.
pub struct Damaged {
    pub event_name: Option<String>,
    pub cause: String,
}

impl Payload {
    pub fn read(from: impl Read) -> Self {
        let mut bytes = Vec::with_capacity(4096);
        let fault = match from.take((MAX_PAYLOAD_MIB << 20) as u64 + 1).read_to_end(&mut bytes) {
            Ok(0) => Some("it is empty".to_owned()),
            Ok(length) if length > MAX_PAYLOAD_MIB << 20 => {
                // The event's name comes early.
                bytes.truncate(1 << 16);
                Some(format!("it is larger than {MAX_PAYLOAD_MIB} MiB"))
            }
            Ok(_) => None,
            Err(error) => Some(error.to_string()),
        };
        Self { bytes, converted: OnceCell::new(), fault }
    }

    pub fn event(&self) -> Result<Event<'_>, Damaged> {
        let text = match encoding_rs::UTF_8.decode(&self.bytes).0 {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.converted.get_or_init(|| text),
        };
        let parsed = match &self.fault {
            Some(fault) => Err(fault.clone()),
            None => parse(text),
        };
        parsed.map_err(|cause| Damaged {
            event_name: recover_event_name(text),
            cause: format!("the client's payload cannot be read: {cause}"),
        })
    }
}

fn recover_event_name(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("\"hook_event_name\"")?;
    let (name, _) = rest.trim_start_matches([':', ' ', '\t']).strip_prefix('"')?.split_once('"')?;
    name.chars().all(char::is_alphabetic).then(|| name.to_owned()).filter(|name| !name.is_empty())
}

fn parse(text: &str) -> Result<Event<'_>, String> {
    let fields =
        Object::parse(text).map_err(|error| crate::text::excerpt(&error.to_string(), 200))?;
    let is_foreign =
        fields.first(&["timestamp", "cursor_version", "workspace_roots", "turn_id"]).exists();
    let name = match fields.first(&["hook_event_name", "hookEventName"]).filled() {
        Some(name) => name,
        // People test hooks by hand with the tool's fields alone.
        None if fields.get("tool_response").exists() => "PostToolUse".to_owned(),
        None if fields.get("tool_name").exists() => "PreToolUse".to_owned(),
        None if is_foreign => String::new(),
        None => return Err("it names no event".to_owned()),
    };
    let call = || tool_call(&fields, is_foreign);
    let moment = match name.as_str() {
        "PreToolUse" => Moment::BeforeTool(call()?),
        "PostToolUse" => Moment::AfterTool(call()?),
        "PostToolUseFailure" => Moment::AfterFailedTool(call()?),
        "PostToolBatch" => Moment::AfterBatch,
        "UserPromptSubmit" => {
            let text = fields.string("prompt");
            Moment::Prompt { is_typed: !text.starts_with("<task-notification>"), text }
        }
        "SessionStart" => {
            Moment::SessionStart { after_compaction: fields.string("source") == "compact" }
        }
        "Stop" => Moment::Stop(Stop {
            is_retry: fields.get("stop_hook_active").json() == "true",
            has_background_tasks: !fields.get("background_tasks").items().is_empty(),
            last_message: fields.string("last_assistant_message"),
        }),
        "Notification" => Moment::Notification {
            message: fields.string("message"),
            kind: fields.string("notification_type"),
        },
        "PreCompact" => Moment::BeforeCompaction,
        _ => Moment::Other,
    };
    Ok(Event {
        name,
        moment,
        cwd: fields.get("cwd").filled().map(PathBuf::from),
        session_id: fields.string("session_id"),
        agent_id: fields.string("agent_id"),
        prompt_id: fields.string("prompt_id"),
        transcript: fields.get("transcript_path").filled().map(PathBuf::from),
        is_foreign,
    })
}

fn tool_call<'a>(fields: &Object<'a>, is_foreign: bool) -> Result<ToolCall<'a>, String> {
    let name = fields.string("tool_name");
    let input_json = fields.get("tool_input").json();
    let arguments = Object::parse(input_json).unwrap_or_default();
    // Copilot CLI calls its shell Bash on every system.
    let tool = if is_foreign && name == "Bash" { "Shell" } else { &name };
    let action = match action(tool, &arguments, fields.get("tool_response")) {
        Some(action) => action,
        // Other agents use the same names for tools with other inputs.
        None if is_foreign => Action::Other,
        None if name.is_empty() => return Err("it names no tool".to_owned()),
        None => return Err(format!("its {name} call has no path or command")),
    };
    let leaves_sandbox = arguments.get("dangerouslyDisableSandbox").json() == "true";
    Ok(ToolCall { name, action, input_json, leaves_sandbox })
}

/// `None` if the input lacks what this tool always has.
fn action<'a>(tool: &str, input: &Object<'a>, response: Lazy<'a>) -> Option<Action<'a>> {
    let path = || input.first(&["file_path", "notebook_path", "filePath", "path"]).filled();
    let run = |dialect| Some(Action::Run { script: input.get("command").text()?.into(), dialect });
    let edit = |fields: &Object<'a>| {
        Some(Edit {
            path: path()?,
            is_whole_file: matches!(tool, "Write" | "create_file"),
            new: fields.first(&[
                "content",
                "new_string",
                "new_source",
                "newString",
                "new_str",
                "file_text",
            ]),
            old: fields.first(&["old_string", "oldString", "old_str"]),
            response,
        })
    };
    match tool {
        "" => None,
        "Bash" => run(Dialect::Bash),
        "PowerShell" => run(Dialect::PowerShell),
        // It may watch a socket instead.
        "Monitor" => run(Dialect::Bash).or(Some(Action::Other)),
        "Shell" | "run_in_terminal" => {
            run(if cfg!(windows) { Dialect::PowerShell } else { Dialect::Bash })
                .or(Some(Action::Other))
        }
        "Write" | "Edit" | "NotebookEdit" | "create_file" | "replace_string_in_file" => {
            Some(Action::Change(vec![edit(input)?]))
        }
        "MultiEdit" => {
            let edit = |item: Lazy<'a>| edit(&Object::parse(item.json()).ok()?);
            input
                .get("edits")
                .items()
                .into_iter()
                .map(edit)
                .collect::<Option<_>>()
                .map(Action::Change)
        }
        "Read" | "read_file" => path().map(Action::Read),
        "Grep" => Some(Action::Search {
            path: path().unwrap_or_default(),
            glob: input.get("glob").filled(),
            shows: (input.string("output_mode") == "content").then(|| input.string("pattern")),
        }),
        _ => Some(Action::Other),
    }
}
