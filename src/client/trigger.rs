//! When a hook wants to be called, and what the client's settings must say for that.

use super::Need;
use super::event::{Action, Moment, ToolCall};

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Before(Tool),
    After(Tool),
    /// After a shell command that exited with a failure.
    AfterFailedCommand,
    /// With [`Moment::Edited`]: after each edit when pasted, after each batch of edits under `run`.
    Edits,
    /// With [`Moment::Edited`]: at Stop, for the whole turn's edits.
    EditsAtStop,
    Prompt,
    SessionStart,
    AfterCompaction,
    BeforeCompaction,
    Stop,
    Notification,
    /// Served if it is registered anyway. The hook does its job without it.
    Optional(&'static Trigger),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    Edit,
    Read,
    Shell,
    Any,
    /// An expression for a tool's whole name. It narrows the matcher; the hook still checks.
    Named(String),
}

impl Trigger {
    pub fn fires_at(&self, moment: &Moment) -> bool {
        match (self, moment) {
            (Self::Before(tool), Moment::BeforeTool(call))
            | (Self::After(tool), Moment::AfterTool(call)) => tool.covers(call),
            (Self::Optional(trigger), _) => trigger.fires_at(moment),
            (Self::AfterFailedCommand, Moment::AfterFailedTool(call)) => Tool::Shell.covers(call),
            (Self::AfterCompaction, Moment::SessionStart { after_compaction }) => *after_compaction,
            (Self::Prompt, Moment::Prompt { .. })
            | (Self::SessionStart, Moment::SessionStart { .. })
            | (Self::BeforeCompaction, Moment::BeforeCompaction)
            | (Self::Stop, Moment::Stop(_))
            | (Self::Notification, Moment::Notification { .. }) => true,
            _ => false,
        }
    }

    /// The trigger itself, even if it is optional.
    pub fn required(&self) -> &Self {
        match self {
            Self::Optional(trigger) => trigger,
            other => other,
        }
    }

    /// What must be registered for `hookbelt run`, or for the hook pasted alone.
    pub fn needs(&self, under_run: bool) -> Vec<Need> {
        let all = |event| Need { event, matching: Vec::new() };
        let tools = |event, tool: &Tool| Need { event, matching: tool.names() };
        match self {
            Self::Before(tool) => vec![tools("PreToolUse", tool)],
            Self::After(tool) => vec![tools("PostToolUse", tool)],
            Self::AfterFailedCommand => vec![tools("PostToolUseFailure", &Tool::Shell)],
            Self::Edits | Self::EditsAtStop => {
                let mut needs = vec![tools("PostToolUse", &Tool::Edit)];
                needs.extend((under_run && *self == Self::Edits).then(|| all("PostToolBatch")));
                needs.extend(under_run.then(|| tools("PreToolUse", &Tool::Shell)));
                needs.extend((under_run || *self == Self::EditsAtStop).then(|| all("Stop")));
                needs
            }
            Self::Prompt => vec![all("UserPromptSubmit")],
            Self::SessionStart => vec![all("SessionStart")],
            Self::AfterCompaction => {
                vec![Need { event: "SessionStart", matching: vec!["compact".into()] }]
            }
            Self::BeforeCompaction => vec![all("PreCompact")],
            Self::Stop => vec![all("Stop")],
            Self::Notification => vec![all("Notification")],
            Self::Optional(_) => Vec::new(),
        }
    }
}

impl Tool {
    fn covers(&self, call: &ToolCall) -> bool {
        matches!(
            (self, &call.action),
            (Self::Edit, Action::Change(_))
                | (Self::Read, Action::Read(_) | Action::Search { .. })
                | (Self::Shell, Action::Run { .. })
                | (Self::Any | Self::Named(_), _)
        )
    }

    fn names(&self) -> Vec<String> {
        let names = match self {
            Self::Edit => "Edit|Write|NotebookEdit",
            Self::Read => "Read|Grep",
            Self::Shell => "Bash|PowerShell|Monitor",
            Self::Any => return Vec::new(),
            Self::Named(names) if names.contains('(') => return vec![names.clone()],
            Self::Named(names) => names,
        };
        names.split('|').map(str::to_owned).collect()
    }
}
