//! The client's payload to an [`Event`].

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::Read;
use std::path::PathBuf;

use super::event::{Action, Agent, Edit, Event, Moment, Stop, ToolCall};
use super::foreign;
use super::json::{Lazy, Object};
use crate::files;
use crate::shell::Dialect;

pub const MAX_PAYLOAD_MIB: usize = 64;

/// The bytes that the client sent.
pub struct Payload {
    bytes: Vec<u8>,
    /// The text, if the bytes are not that already.
    converted: OnceCell<String>,
    /// A tool's input that came inside a string.
    unwrapped: OnceCell<String>,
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
        Self { bytes, converted: OnceCell::new(), unwrapped: OnceCell::new(), fault }
    }

    pub fn event(&self) -> Result<Event<'_>, Damaged> {
        let text = match files::decode_loosely(&self.bytes) {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.converted.get_or_init(|| text),
        };
        let parsed = match &self.fault {
            Some(fault) => Err(fault.clone()),
            None => parse(text, &self.unwrapped),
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

fn parse<'a>(text: &'a str, unwrapped: &'a OnceCell<String>) -> Result<Event<'a>, String> {
    let fields =
        Object::parse(text).map_err(|error| crate::text::excerpt(&error.to_string(), 200))?;
    let agent = foreign::agent(&fields);
    let is_foreign = agent != Agent::ClaudeCode;
    let name = match fields.first(&["hook_event_name", "hookEventName"]).filled() {
        Some(name) if is_foreign => foreign::event_name(name),
        Some(name) => name,
        // People test hooks by hand with the tool's fields alone.
        None if fields.get("tool_response").exists() => "PostToolUse".to_owned(),
        None if fields.get("tool_name").exists() => "PreToolUse".to_owned(),
        None if is_foreign => String::new(),
        None => return Err("it names no event".to_owned()),
    };
    let call =
        || if is_foreign { Ok(foreign_call(&fields, unwrapped)) } else { tool_call(&fields) };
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
        cwd: if is_foreign {
            foreign::cwd(&fields)
        } else {
            fields.get("cwd").filled().map(PathBuf::from)
        },
        session_id: fields.string("session_id"),
        agent_id: fields.string("agent_id"),
        prompt_id: fields.string("prompt_id"),
        transcript: fields.get("transcript_path").filled().map(PathBuf::from),
        agent,
    })
}

fn tool_call<'a>(fields: &Object<'a>) -> Result<ToolCall<'a>, String> {
    let name = fields.get("tool_name").filled().ok_or("it names no tool")?;
    let input_json = fields.get("tool_input").json();
    let input = Object::parse(input_json).unwrap_or_default();
    let action = action(&name, &input, fields.get("tool_response"))
        .ok_or_else(|| format!("its {name} call has no path or command"))?;
    let leaves_sandbox = input.get("dangerouslyDisableSandbox").json() == "true";
    Ok(ToolCall { name, action, input_json, leaves_sandbox })
}

/// Other agents use the same names for tools with other inputs, so a misfit is no damage.
fn foreign_call<'a>(fields: &Object<'a>, unwrapped: &'a OnceCell<String>) -> ToolCall<'a> {
    let name = fields.string("tool_name");
    let input_json = foreign::input(fields.get("tool_input"), unwrapped);
    let input = Object::parse(input_json).unwrap_or_default();
    let action = foreign::action(&name, &input).or_else(|| action(&name, &input, Lazy::default()));
    ToolCall { name, action: action.unwrap_or(Action::Other), input_json, leaves_sandbox: false }
}

/// `None` if the input lacks what this tool always has.
fn action<'a>(tool: &str, input: &Object<'a>, response: Lazy<'a>) -> Option<Action<'a>> {
    let path = || input.first(&["file_path", "notebook_path", "path"]).filled();
    let run = |dialect| Some(Action::Run { script: input.get("command").text()?.into(), dialect });
    let edit = |fields: &Object<'a>| {
        Some(Edit {
            path: path()?,
            is_whole_file: tool == "Write",
            new: fields.first(&["content", "new_string", "new_source"]),
            old: fields.get("old_string"),
            response,
        })
    };
    match tool {
        "Bash" => run(Dialect::Bash),
        "PowerShell" => run(Dialect::PowerShell),
        // It may watch a socket instead.
        "Monitor" => run(Dialect::Bash).or(Some(Action::Other)),
        "Write" | "Edit" | "NotebookEdit" => Some(Action::Change(vec![edit(input)?])),
        "MultiEdit" => {
            let edit = |item: Lazy<'a>| edit(&Object::parse(item.json()).ok()?);
            let edits = input.get("edits").items().into_iter().map(edit);
            edits.collect::<Option<_>>().map(Action::Change)
        }
        "Read" => path().map(Action::Read),
        "Grep" => Some(Action::Search {
            path: path().unwrap_or_default(),
            glob: input.get("glob").filled(),
            shows: (input.string("output_mode") == "content").then(|| input.string("pattern")),
        }),
        _ => Some(Action::Other),
    }
}
