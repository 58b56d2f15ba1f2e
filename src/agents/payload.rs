//! An agent's payload to an [`Event`]. All agents follow Claude Code's shape, with other names.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::{self, Read};
use std::path::PathBuf;

use super::{Adapter, EventKind, claude, identify, tool_call, variable};
use crate::json::{Lazy, Object};
use crate::model::{Event, Moment, Stop};
use crate::{files, text};

pub const MAX_PAYLOAD_MIB: usize = 64;

/// The fields that tell who sent a payload, and about what.
const TELLING_KEYS: &[&str] = &[
    "hook_event_name", "session_id", "tool_name", "toolName", "transcript_path", "cursor_version",
];

/// The bytes that the agent sent.
pub struct Payload {
    bytes: Vec<u8>,
    /// From `--agent`.
    sender: Option<&'static Adapter>,
    /// The text, if the bytes are not that already.
    converted: OnceCell<String>,
    /// A tool's input that came inside a string.
    unwrapped: OnceCell<String>,
    fault: Option<String>,
}

/// A payload that cannot be understood.
pub struct Damaged {
    pub sender: &'static Adapter,
    pub event_name: Option<String>,
    pub cause: String,
}

impl Payload {
    pub fn read(from: impl Read) -> Self {
        let mut bytes = Vec::with_capacity(4096);
        let fault = match read_to_limit(from, &mut bytes) {
            Ok(0) => Some("it is empty".to_owned()),
            Ok(length) if length > MAX_PAYLOAD_MIB << 20 => {
                // The event's name comes early.
                bytes.truncate(1 << 16);
                Some(format!("it is larger than {MAX_PAYLOAD_MIB} MiB"))
            }
            Ok(_) => None,
            Err(error) => Some(error.to_string()),
        };
        Self { bytes, sender: None, converted: OnceCell::new(), unwrapped: OnceCell::new(), fault }
    }

    #[must_use]
    pub fn sent_by(self, sender: Option<&'static Adapter>) -> Self {
        Self { sender, ..self }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    pub fn event(&self) -> Result<Event<'_>, Damaged> {
        let text = match files::decode_loosely(&self.bytes) {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.converted.get_or_init(|| text),
        };
        let fields = match &self.fault {
            Some(fault) => Err(fault.clone()),
            None => Object::parse(text).map_err(|error| text::excerpt(&error.to_string(), 200)),
        };
        let fields =
            fields.map_err(|cause| self.damaged(&Object::salvage(text, TELLING_KEYS), &cause))?;
        parse(self.sender(&fields), &fields, &self.unwrapped)
            .map_err(|cause| self.damaged(&fields, &cause))
    }

    fn sender(&self, fields: &Object) -> &'static Adapter {
        self.sender.unwrap_or_else(|| identify(fields))
    }

    fn damaged(&self, fields: &Object, cause: &str) -> Damaged {
        let sender = self.sender(fields);
        let is_word = |name: &String| name.chars().all(char::is_alphabetic);
        let event_name = event_name(sender, fields).filter(is_word);
        Damaged {
            sender,
            event_name: event_name.filter(|name| !is_unknown_call(sender, name, fields)),
            cause: format!("the client's payload cannot be read: {cause}"),
        }
    }
}

/// Reads one byte past the limit at most, and returns the length.
fn read_to_limit(mut from: impl Read, bytes: &mut Vec<u8>) -> io::Result<usize> {
    const FIRST: usize = 2 << 20;
    if from.by_ref().take(FIRST as u64).read_to_end(bytes)? == FIRST {
        // Room that is never touched costs nothing, and growing in steps would keep it off huge pages.
        let rest = (MAX_PAYLOAD_MIB << 20) + 1 - FIRST;
        bytes.reserve(rest);
        from.take(rest as u64).read_to_end(bytes)?;
    }
    Ok(bytes.len())
}

/// Copilot's own payloads name no event, and nor do people who test a hook by hand.
fn event_name(sender: &Adapter, fields: &Object) -> Option<String> {
    let has = |keys| fields.first(keys).exists();
    fields.first(&["hook_event_name", "hookEventName", "hookName"]).filled().or_else(|| {
        let kind = match has(tool_call::NAME_KEYS) {
            true if has(&["tool_response", "toolResult"]) => EventKind::AfterTool,
            true if has(&["error"]) => EventKind::AfterFailedTool,
            true => EventKind::BeforeTool,
            false if has(&["stopReason"]) => EventKind::Stop,
            false if has(&["initialPrompt"]) => EventKind::SessionStart,
            false if has(&["sessionId"]) && has(&["prompt"]) => EventKind::Prompt,
            false if has(&["sessionId"]) && has(&["reason"]) => {
                return Some("SessionEnd".to_owned());
            }
            false => return None,
        };
        sender.event_name(kind).map(str::to_owned)
    })
}

/// A tool call under an event that nobody knows may be about to run.
fn is_unknown_call(sender: &Adapter, event_name: &str, fields: &Object) -> bool {
    let is_elsewhere_served = claude::ADAPTER.event_kind(event_name).is_some();
    sender.event_kind(event_name).is_none()
        && fields.first(tool_call::NAME_KEYS).exists()
        && (is_elsewhere_served || !claude::is_event(event_name))
}

fn is_subagent(task: Lazy) -> bool {
    let kind = Object::parse(task.json()).unwrap_or_default().string("type");
    matches!(kind.as_str(), "subagent" | "workflow" | "teammate")
}

/// Whether `prompt` starts as a hook's reason does: "hookbelt lint: ".
fn is_own_reason(prompt: &str) -> bool {
    let signature = prompt.strip_prefix("hookbelt ").and_then(|rest| rest.split_once(": "));
    signature.is_some_and(|(hook, _)| !hook.contains(' '))
}

fn parse<'a>(
    sender: &'static Adapter,
    fields: &Object<'a>,
    unwrapped: &'a OnceCell<String>,
) -> Result<Event<'a>, String> {
    let name = event_name(sender, fields).ok_or("it names no event")?;
    let text = |keys| fields.first(keys).filled().unwrap_or_default();
    let mut tool_folder = None;
    let mut call = || {
        let (call, folder) = tool_call::read(sender, fields, unwrapped)?;
        tool_folder = folder;
        Ok::<_, String>(call)
    };
    let kind = sender.event_kind(&name);
    let moment = match kind {
        Some(EventKind::BeforeTool) => Moment::BeforeTool(call()?),
        Some(EventKind::AfterTool) => Moment::AfterTool(call()?),
        Some(EventKind::AfterFailedTool) => Moment::AfterFailedTool(call()?),
        Some(EventKind::BeforeModel) => tool_call::last_if_failed(sender, fields, unwrapped)
            .map_or(Moment::Other, Moment::BeforeModel),
        Some(EventKind::AfterBatch) => Moment::AfterBatch,
        Some(EventKind::Prompt) => {
            let text = fields.string("prompt");
            // Qwen Code sends an empty prompt after each tool result.
            let is_made_up = text.is_empty()
                || text.starts_with("<task-notification>")
                || (sender.repeats_stop_as_prompt && is_own_reason(&text));
            Moment::Prompt { is_typed: !is_made_up, text }
        }
        Some(EventKind::SessionStart) => {
            Moment::SessionStart { after_compaction: fields.string("source") == "compact" }
        }
        Some(EventKind::Stop) => Moment::Stop(Stop {
            is_retry: fields.get("stop_hook_active").is_true()
                || !matches!(fields.get("loop_count").json(), "" | "0"),
            has_background_tasks: !fields.get("background_tasks").items().is_empty(),
            awaits_subagents: fields.get("background_tasks").items().into_iter().any(is_subagent),
            last_message: text(&["last_assistant_message", "prompt_response"]),
        }),
        Some(EventKind::FailedTurn) => Moment::FailedTurn {
            cause: text(&["last_assistant_message", "error_details", "error"]),
        },
        Some(EventKind::Notification) => Moment::Notification {
            message: fields.string("message"),
            kind: fields.string("notification_type"),
        },
        Some(EventKind::BeforeCompaction) => Moment::BeforeCompaction,
        None if is_unknown_call(sender, &name, fields) => {
            let (event, product) = (text::excerpt(&name, 40), sender.agent.product);
            return Err(format!("`{event}` is not an event that hookbelt knows of {product}"));
        }
        None => Moment::Other,
    };
    // Cursor leaves `cwd` empty.
    let folders = [fields.get("cwd")].into_iter().chain(fields.get("workspace_roots").items());
    let cwd = folders.filter_map(Lazy::filled).map(PathBuf::from).find(|it| it.has_root());
    let start = match sender.start_variable {
        Some(name) => variable(name).map(PathBuf::from).or_else(|| cwd.clone()),
        None => std::env::current_dir().ok(),
    };
    Ok(Event {
        agent: &sender.agent,
        name,
        moment,
        start,
        cwd: tool_folder.map(|folder| cwd.clone().unwrap_or_default().join(folder)).or(cwd),
        session_id: text(&["session_id", "sessionId", "conversation_id"]),
        subagent_id: fields.string("agent_id"),
        prompt_id: text(&["prompt_id", "turn_id", "generation_id"]),
        transcript: fields
            .first(&["transcript_path", "transcriptPath"])
            .filled()
            .map(PathBuf::from),
        env_file: kind.filter(|it| *it == EventKind::SessionStart).and_then(|_| claude::env_file()),
    })
}
