//! A [`Verdict`] to the one JSON object that the client reads.

use serde_json::{Map, Value};

use super::verdict::{Decision, Verdict};
use crate::text;

/// Past 10,000 UTF-16 units the client shows Claude a file's path instead.
pub const MAX_CONTEXT: usize = 9_800;

const TAKE_CONTEXT: [&str; 6] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "UserPromptSubmit",
    "SessionStart",
];

/// `None` when there is nothing to say. Whatever the event has no channel for goes to the person.
pub fn reply(event_name: &str, verdict: Verdict) -> Option<String> {
    let Verdict { decision, mut reasons, mut for_claude, mut for_person, for_terminal, .. } =
        verdict;
    // A null anywhere makes the client ignore the whole reply, so absent fields are left out.
    let (mut reply, mut specific) = (Map::new(), Map::new());
    match (event_name, decision) {
        (_, Decision::Pass) => {}
        ("PreToolUse", _) => {
            let word = match decision {
                Decision::Deny => "deny",
                Decision::Ask => "ask",
                _ => "allow",
            };
            specific.insert("permissionDecision".into(), word.into());
            put(&mut specific, "permissionDecisionReason", &reasons);
        }
        ("Stop" | "UserPromptSubmit", Decision::Deny) => {
            if event_name == "Stop" {
                reasons.append(&mut for_claude);
            } else {
                // The prompt may be refused for holding a secret.
                specific.insert("suppressOriginalPrompt".into(), true.into());
                for_claude.clear();
            }
            reply.insert("decision".into(), "block".into());
            put(&mut reply, "reason", &reasons);
        }
        // A block after a batch would end the turn.
        (_, Decision::Deny) => for_claude.append(&mut reasons),
        (_, Decision::Ask) => for_person.append(&mut reasons),
        (_, Decision::Approve) => {}
    }
    if TAKE_CONTEXT.contains(&event_name) {
        put(&mut specific, "additionalContext", &for_claude);
    } else {
        // At Stop, any context would continue the turn.
        for_person.append(&mut for_claude);
    }
    put(&mut reply, "systemMessage", &for_person);
    if !for_terminal.is_empty() {
        reply.insert("terminalSequence".into(), for_terminal.into());
    }
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), event_name.into());
        reply.insert("hookSpecificOutput".into(), specific.into());
    }
    (!reply.is_empty()).then(|| Value::from(reply).to_string())
}

fn put(object: &mut Map<String, Value>, key: &str, texts: &[String]) {
    if !texts.is_empty() {
        object.insert(key.into(), join_within_cap(texts).into());
    }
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
