//! What happened, in the terms that hooks work with.

use std::borrow::Cow;
use std::path::PathBuf;

use super::Agent;
use crate::json;
use crate::shell::Dialect;

pub struct Event<'a> {
    pub agent: &'static Agent,
    /// The agent's name for it, which the reply must repeat.
    pub name: String,
    pub moment: Moment<'a>,
    /// The folder that the agent started in.
    pub start: Option<PathBuf>,
    /// The folder that the tool runs in.
    pub cwd: Option<PathBuf>,
    pub session_id: String,
    /// Empty outside a subagent.
    pub subagent_id: String,
    /// The same across Stop retries, and new for each prompt or task notification.
    pub prompt_id: String,
    pub transcript: Option<PathBuf>,
    /// A script that the agent's shell reads before each command. Only given when a session starts.
    pub env_file: Option<PathBuf>,
}

pub enum Moment<'a> {
    BeforeTool(ToolCall<'a>),
    AfterTool(ToolCall<'a>),
    /// The call ran and failed, as a command does with a non-zero exit.
    AfterFailedTool(ToolCall<'a>),
    /// The error of a call that was reported before, at the last point where it can be replaced.
    BeforeModel(ToolCall<'a>),
    AfterBatch,
    /// Work on these edited files is due. The engine makes this moment; no agent sends it.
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
    /// The turn ended in an error of the model's API, and there is no [`Self::Stop`].
    FailedTurn {
        cause: String,
    },
    Notification {
        message: String,
        kind: String,
    },
    BeforeCompaction,
    Other,
}

impl<'a> Moment<'a> {
    /// The tool call that it is about, before or after that ran.
    pub fn tool(&self) -> Option<&ToolCall<'a>> {
        match self {
            Self::BeforeTool(call)
            | Self::AfterTool(call)
            | Self::AfterFailedTool(call)
            | Self::BeforeModel(call) => Some(call),
            _ => None,
        }
    }
}

pub struct Stop {
    /// A hook has already sent the agent back in this turn.
    pub is_retry: bool,
    pub has_background_tasks: bool,
    /// Some of those tasks are subagents, whose results will start another turn.
    pub awaits_subagents: bool,
    pub last_message: String,
}

pub struct ToolCall<'a> {
    /// The agent's own name for the tool.
    pub name: String,
    /// What a policy calls it under every agent: `Bash`, `Write`, `Edit`, `Read`, `Grep`, or nothing.
    pub common_name: &'static str,
    /// The same before and after the call. Empty where the agent gives none.
    pub id: String,
    pub action: Action<'a>,
    /// JSON.
    pub input: &'a str,
    /// The result or the error, as JSON. Empty before the call.
    pub output: &'a str,
    /// It asks to run outside the client's sandbox.
    pub leaves_sandbox: bool,
    /// It goes on after the agent has been told that it is done.
    pub runs_in_background: bool,
    /// How long it ran, without the wait for consent, if it has and the agent says.
    pub duration: Option<std::time::Duration>,
}

impl<'a> ToolCall<'a> {
    /// Each text in the tool's input.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        json::strings(self.input)
    }

    /// The file that holds all of a command's output, where that was too large for the result.
    pub fn saved_output(&self) -> Option<PathBuf> {
        const KEY: &str = "persistedOutputPath";
        memchr::memmem::find(self.output.as_bytes(), KEY.as_bytes())?;
        let path = json::Object::parse(self.output).ok()?.get(KEY).filled()?;
        matches!(self.action, Action::Run { .. }).then(|| path.into())
    }
}

/// Paths are as the tool got them: pass them through [`crate::project::Project::resolve`].
pub enum Action<'a> {
    Run {
        script: String,
        dialect: Dialect,
    },
    Change(Vec<Edit<'a>>),
    /// A tool that uploads files reads them too, and may name several.
    Read(Vec<String>),
    /// A search of the files below `path`, or of those that match `glob`.
    Search {
        path: String,
        glob: Option<String>,
        /// The expression whose lines are shown. `None` if only names or counts are.
        shows: Option<String>,
    },
    Other,
}

/// Its texts stay JSON until they are asked for, since most hooks never do.
#[derive(Default)]
pub struct Edit<'a> {
    pub path: String,
    /// The new text is the whole file.
    pub is_whole_file: bool,
    pub(crate) new: Cow<'a, str>,
    pub(crate) old: Cow<'a, str>,
    pub(crate) output: &'a str,
}

impl<'a> Edit<'a> {
    /// The text that is put in.
    pub fn new_text(&self) -> Cow<'_, str> {
        json::text(&self.new).unwrap_or_default()
    }

    /// [`Self::new_text`] as a JSON string.
    pub fn new_json(&self) -> &str {
        &self.new
    }

    /// The text that it replaces. Empty for a whole file.
    pub fn old_text(&self) -> Cow<'_, str> {
        json::text(&self.old).unwrap_or_default()
    }

    /// Whether the edit has been made, and the agent says that there was no such file.
    pub fn has_created_file(&self) -> bool {
        json::Object::parse(self.output).is_ok_and(|output| output.string("type") == "create")
    }

    /// The whole file as it was, if the edit has been made and the agent says.
    pub fn file_before(&self) -> Option<Cow<'a, str>> {
        json::Object::parse(self.output).ok()?.first(&["originalFile", "original_file"]).text()
    }
}
