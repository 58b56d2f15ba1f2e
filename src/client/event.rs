//! What happened, in the terms that hooks work with.

use std::borrow::Cow;
use std::path::PathBuf;

use super::json::{self, Lazy, Object};
use crate::shell::Dialect;

pub struct Event<'a> {
    /// The client's name for it, which the reply must repeat.
    pub name: String,
    pub moment: Moment<'a>,
    pub cwd: Option<PathBuf>,
    pub session_id: String,
    /// Empty outside a subagent.
    pub agent_id: String,
    /// The same across Stop retries, and new for each prompt or task notification.
    pub prompt_id: String,
    pub transcript: Option<PathBuf>,
    pub agent: Agent,
}

/// Who sent the event. Other agents run Claude Code's settings, and their tools may differ in meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Agent {
    ClaudeCode,
    Other,
    /// Cursor and Codex let a call through when the answer is `ask`.
    OtherThatCannotAsk,
}

pub enum Moment<'a> {
    BeforeTool(ToolCall<'a>),
    AfterTool(ToolCall<'a>),
    /// The call ran and failed, as a command does with a non-zero exit.
    AfterFailedTool(ToolCall<'a>),
    AfterBatch,
    /// Work on these edited files is due. The dispatcher makes this moment; the client never sends it.
    Edited(Vec<PathBuf>),
    /// `is_typed` is false for the notification of a background task.
    Prompt {
        text: String,
        is_typed: bool,
    },
    SessionStart {
        after_compaction: bool,
    },
    Stop(Stop),
    Notification {
        message: String,
        kind: String,
    },
    BeforeCompaction,
    Other,
}

pub struct Stop {
    /// A hook has already sent Claude back in this turn.
    pub is_retry: bool,
    pub has_background_tasks: bool,
    pub last_message: String,
}

pub struct ToolCall<'a> {
    pub name: String,
    pub action: Action<'a>,
    pub(super) input_json: &'a str,
    /// It asks to run outside the client's sandbox.
    pub leaves_sandbox: bool,
}

impl<'a> ToolCall<'a> {
    /// Each text in the tool's input.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        json::strings(self.input_json)
    }
}

/// Paths are as the tool got them: pass them through [`crate::project::Project::resolve`].
pub enum Action<'a> {
    Run {
        script: String,
        dialect: Dialect,
    },
    Change(Vec<Edit<'a>>),
    Read(String),
    /// A search of the files below `path`, or of those that match `glob`.
    Search {
        path: String,
        glob: Option<String>,
        /// The expression whose lines are shown. `None` if only names or counts are.
        shows: Option<String>,
    },
    Other,
}

#[derive(Default)]
pub struct Edit<'a> {
    pub path: String,
    /// The new text is the whole file.
    pub is_whole_file: bool,
    pub(super) new: Lazy<'a>,
    pub(super) old: Lazy<'a>,
    pub(super) response: Lazy<'a>,
}

impl<'a> Edit<'a> {
    /// The text that is put in. It is decoded on each call, since most hooks never need it.
    pub fn new_text(&self) -> Cow<'a, str> {
        self.new.text().unwrap_or_default()
    }

    /// [`Self::new_text`] as it came: a JSON string.
    pub fn new_json(&self) -> &'a str {
        self.new.json()
    }

    /// The text that it replaces. Empty for a whole file.
    pub fn old_text(&self) -> Cow<'a, str> {
        self.old.text().unwrap_or_default()
    }

    /// The whole file as it was, if the edit has been made and the client says.
    pub fn file_before(&self) -> Option<Cow<'a, str>> {
        Object::parse(self.response.json()).ok()?.first(&["originalFile", "original_file"]).text()
    }
}
