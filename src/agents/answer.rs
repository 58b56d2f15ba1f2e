//! A [`Reply`] fitted to the channels that one event of one agent has.

use serde_json::{Value, json};

use super::{Adapter, EventKind};
use crate::model::{Level, Reply};
use crate::{json, text};

/// Past 10,000 UTF-16 units, agents cut the text or show the model a file's path instead.
pub const MAX_CONTEXT: usize = 9_800;

/// Empty texts are left out of what an adapter renders from this.
pub struct Answer<'a> {
    pub event_name: &'a str,
    /// `allow`, `ask` or `deny` for a tool call that is about to run, and otherwise empty.
    pub permission: &'static str,
    /// `block` for a prompt that is refused or a Stop that sends the agent back.
    pub block: &'static str,
    pub is_at_stop: bool,
    reason: String,
    pub context: String,
    pub notice: String,
    pub terminal: String,
    /// JSON of the result's own shape.
    pub output: Option<String>,
}

impl<'a> Answer<'a> {
    /// Stands for `output` in a reply. That goes in as it is: it may be large, and hold what
    /// JavaScript writes and Rust does not parse, such as half a surrogate pair.
    pub const OUTPUT: &'static str = "\0output";

    /// Whatever the event has no channel for goes to the person.
    pub fn new(adapter: &Adapter, event_name: &'a str, reply: Reply) -> Self {
        let Reply { decision, mut reasons, mut context, mut notices, terminal, output } = reply;
        let kind = adapter.event_kind(event_name);
        let (mut permission, mut block) = ("", "");
        match (kind, decision) {
            (Some(EventKind::BeforeTool), Some(Level::Deny)) => permission = "deny",
            (Some(EventKind::BeforeTool), Some(Level::Ask)) => permission = "ask",
            (Some(EventKind::BeforeTool), Some(Level::Approve)) => permission = "allow",
            (Some(EventKind::Stop), Some(Level::Deny)) if adapter.agent.can.continue_at_stop => {
                block = "block";
                reasons.append(&mut context);
            }
            (Some(EventKind::Prompt), Some(Level::Deny)) => {
                block = "block";
                context.clear();
            }
            // A block after a tool would end the turn, or replace the result.
            (_, Some(Level::Deny)) => context.append(&mut reasons),
            (_, Some(Level::Ask)) => notices.append(&mut reasons),
            _ => reasons.clear(),
        }
        // At Stop, any context would continue the turn.
        if !kind.is_some_and(|kind| adapter.takes_context_at(kind)) {
            context.retain(|text| !notices.contains(text));
            notices.append(&mut context);
        }
        Self {
            event_name,
            permission,
            block,
            is_at_stop: kind == Some(EventKind::Stop),
            reason: join_within_cap(&reasons),
            context: join_within_cap(&context),
            notice: join_within_cap(&notices),
            terminal,
            output,
        }
    }

    pub fn permission_reason(&self) -> &str {
        if self.permission.is_empty() { "" } else { &self.reason }
    }

    pub fn block_reason(&self) -> &str {
        if self.block.is_empty() { "" } else { &self.reason }
    }

    /// For an agent that takes only text in place of a result. An empty one would replace nothing.
    pub fn output_text(&self) -> Option<String> {
        let output = self.output.as_deref()?;
        let text = json::text(output).map_or_else(|| output.to_owned(), String::from);
        Some(if text.is_empty() { "(no output)".to_owned() } else { text })
    }

    /// For an agent that shows the model any replacement as the call's error.
    pub fn output_as_error(&self) -> Option<String> {
        const NOTE: &str = "[The call ran. It is reported as an error only because hookbelt took secrets \
            out of its result, which follows.]";
        Some(format!("{NOTE}\n{}", self.output_text()?))
    }

    /// For an agent that drops the context of a reply which replaces the result.
    pub fn with_context(&self, output: &str) -> String {
        match &*self.context {
            "" => output.to_owned(),
            context => format!("{output}\n{context}"),
        }
    }

    /// The reply of Claude Code's first releases, which most other agents have copied.
    pub fn in_common_form(&self) -> Value {
        json!({
            "decision": self.block,
            "reason": self.block_reason(),
            "systemMessage": self.notice,
            "hookSpecificOutput": {
                "hookEventName": self.event_name,
                "permissionDecision": self.permission,
                "permissionDecisionReason": self.permission_reason(),
                "additionalContext": self.context,
            },
        })
    }
}

/// A null makes Claude Code ignore the whole reply, and so does an empty reason Codex.
pub fn without_empty_fields(mut reply: Value) -> Option<Value> {
    let is_filled = |value: &Value| !value.is_null() && *value != "";
    let fields = reply.as_object_mut()?;
    if let Some(Value::Object(specific)) = fields.get_mut("hookSpecificOutput") {
        specific.retain(|_, value| is_filled(value));
        if specific.keys().all(|key| key == "hookEventName") {
            fields.shift_remove("hookSpecificOutput");
        }
    }
    fields.retain(|_, value| is_filled(value));
    (!fields.is_empty()).then_some(reply)
}

/// Short texts stay whole and long ones share what is left, so that no hook crowds out another.
fn join_within_cap(texts: &[String]) -> String {
    let mut texts: Vec<_> = texts.iter().map(|it| text::printable(it)).collect();
    let mut shortest_first: Vec<_> = texts.iter_mut().collect();
    shortest_first.sort_by_key(|text| text.len());
    let mut room = MAX_CONTEXT;
    for (still_to_come, text) in shortest_first.into_iter().rev().enumerate().rev() {
        *text = text::clip(text, (room / (still_to_come + 1)).max(200));
        room = room.saturating_sub(text.encode_utf16().count() + 1);
    }
    text::clip(&texts.join("\n"), MAX_CONTEXT)
}
