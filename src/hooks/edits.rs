//! Which edited files are due for work: those that a tool changed, or that a command spelt out.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::client::{Action, Agent, Moment};
use crate::files;
use crate::shell::{Access, Effect, Origin, among};

/// The edits of this very call, for a hook that is pasted.
pub fn of_this_call<'a>(call: &Call) -> Option<Moment<'a>> {
    still_there(edited_now(call))
}

/// The batch's own list of calls includes refused and failed ones, so we keep a record.
pub fn of_the_batch<'a>(call: &Call) -> Option<Moment<'a>> {
    record_or_take(call, ("edits of the batch", &call.event.agent_id), true)
}

pub fn of_the_turn<'a>(call: &Call, hook: &str) -> Option<Moment<'a>> {
    record_or_take(call, ("edits of the turn", hook), false)
}

/// The project's files that a command edits by hand, as with a heredoc or `sed -i`. What it copies
/// or a program generates is not Claude's to tidy.
pub fn spelt_out<'a>(call: &'a Call) -> impl Iterator<Item = &'a Path> {
    let by_hand = call.script().into_iter().flat_map(|script| {
        let is_by_hand = |effect: &&Effect| {
            let command = &script.commands[effect.command];
            match &effect.content {
                _ if effect.kind != Access::Write || effect.word.glob => false,
                Some(content) => content.origin == Origin::Plain && !content.is_opaque(),
                None => command.inline || among("sed gsed perl sd", &command.program),
            }
        };
        script.effects.iter().filter(is_by_hand).filter_map(|effect| effect.path.as_deref())
    });
    by_hand.filter(|path| call.project.checkout_of(path).is_some())
}

#[derive(Serialize, Deserialize)]
enum Entry {
    Edited(PathBuf),
    /// Noted before a command, which may yet be refused or fail, with the file's [`stamp`].
    Announced(PathBuf, Option<(u64, SystemTime)>),
}

impl Entry {
    fn into_changed_file(self) -> Option<PathBuf> {
        match self {
            Self::Announced(path, before) if stamp(&path) == before => None,
            Self::Edited(path) | Self::Announced(path, _) => Some(path),
        }
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().ok().map(|file| (file.len(), files::last_change(&file)))
}

/// Adds the call's edits to the record. When the record is due, empties and returns it.
fn record_or_take<'a>(
    call: &Call,
    record: (&str, &str),
    due_after_batch: bool,
) -> Option<Moment<'a>> {
    let session = call.session();
    let take = || {
        let entries = session.take(record).into_iter();
        still_there(entries.filter_map(Entry::into_changed_file).collect())
    };
    match call.event.moment {
        Moment::AfterTool(_) => {
            // What cannot be recorded is due at once. Other agents send no event after a batch.
            let mut edited = edited_now(call);
            if !call.is_rehearsal && call.event.agent == Agent::ClaudeCode {
                edited.retain(|path| session.push(record, &Entry::Edited(path.clone())).is_err());
            }
            still_there(edited)
        }
        _ if call.is_rehearsal => None,
        Moment::BeforeTool(_) => {
            let due = is_about_to_stage(call).then(take).flatten();
            for path in spelt_out(call) {
                // At worst the file is left as the command wrote it.
                let _ = session.push(record, &Entry::Announced(path.to_owned(), stamp(path)));
            }
            due
        }
        Moment::AfterBatch if due_after_batch => take(),
        Moment::Stop(_) => take(),
        _ => None,
    }
}

fn edited_now(call: &Call) -> Vec<PathBuf> {
    let Moment::AfterTool(tool) = &call.event.moment else { return Vec::new() };
    let Action::Change(edits) = &tool.action else { return Vec::new() };
    edits.iter().map(|edit| call.project.resolve(&edit.path, &call.project.cwd)).collect()
}

fn still_there<'a>(mut files: Vec<PathBuf>) -> Option<Moment<'a>> {
    files.sort();
    files.dedup();
    files.retain(|file| file.is_file());
    (!files.is_empty()).then_some(Moment::Edited(files))
}

fn is_about_to_stage(call: &Call) -> bool {
    let commands = call.script().into_iter().flat_map(|script| &script.commands);
    let mut gits = commands.filter_map(|command| command.git());
    gits.any(|git| matches!(git.subcommand.as_str(), "add" | "stage" | "commit"))
}
