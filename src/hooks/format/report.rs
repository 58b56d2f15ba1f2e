//! What the agent and the person hear of a batch.

use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use super::rewrite::Rewrite;
use crate::hooks::Context;
use crate::model::{Moment, Outcome};
use crate::process::Missing;
use crate::text;
use crate::tools::{Groups, add_to_group};

const NAMES_SHOWN: usize = 8;
const MAX_DIFF: usize = 3_000;
const MAX_COMPLAINT: usize = 900;
const COMPLAINTS_SHOWN: usize = 4;

pub struct FormatReport<'a> {
    cx: &'a Context<'a>,
    /// The files that each formatter changed.
    changed: Groups<String, String>,
    /// The files that each cause kept from being formatted.
    failed: Groups<String, String>,
    diffs: String,
    has_much_changed: bool,
    complaints: Vec<(String, String)>,
    notices: Vec<String>,
}

impl<'a> FormatReport<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        let (changed, failed, diffs, complaints, notices) = Default::default();
        Self { cx, changed, failed, diffs, has_much_changed: false, complaints, notices }
    }

    pub fn add(&mut self, formatter: &str, file: &Path, result: Rewrite) {
        let file = self.cx.project.show(file);
        match result {
            Rewrite::Changed { old, new } => {
                if self.needs_diff() && !self.has_much_changed {
                    let diff = diff(&file, &old, &new);
                    self.has_much_changed =
                        diff.as_ref().is_none_or(|it| self.diffs.len() + it.len() > MAX_DIFF);
                    self.diffs.extend(diff);
                }
                add_to_group(&mut self.changed, formatter.to_owned(), file);
            }
            Rewrite::HoldsSecret => {
                let agent = self.cx.agent_name();
                let note = format!(
                    "{file} stays unformatted: it holds a secret, which {agent} would be shown with the change."
                );
                self.notices.extend(self.cx.tell_once(note).notices);
            }
            Rewrite::Refused(complaint) => {
                let complaint = text::clip(&complaint, MAX_COMPLAINT);
                let note = format!("{formatter} could not format {file}, which is unchanged:");
                self.complaints.push((file, format!("{note}\n{complaint}")));
            }
            Rewrite::Failed(cause) => {
                add_to_group(&mut self.failed, format!(" by {formatter}: {cause}"), file);
            }
        }
    }

    pub fn cannot_choose(&mut self, file: &Path, error: &anyhow::Error) {
        add_to_group(&mut self.failed, format!(": {error:#}"), self.cx.project.show(file));
    }

    pub fn missing(&mut self, formatter: &str, reason: &str, missing: &Missing) {
        let note = format!("{missing}, so files for {formatter} stay unformatted ({reason}).");
        self.notices.extend(self.cx.tell_once(note).notices);
    }

    /// After a batch the client shows the agent the changed lines itself, and at Stop no edit follows.
    fn needs_diff(&self) -> bool {
        !matches!(self.cx.event.moment, Moment::AfterBatch | Moment::Stop(_))
    }

    pub fn into_outcome(self) -> Outcome {
        let mut context =
            lines(&self.changed, |formatter, files| format!("{formatter} reformatted {files}."));
        if self.has_much_changed {
            context.push("Much has changed: read a file again before you edit it.".into());
        } else if !self.diffs.is_empty() {
            context.push(self.diffs.trim_end().to_owned());
        }
        let mut complaints = self.complaints.into_iter();
        context.extend(complaints.by_ref().take(COMPLAINTS_SHOWN).map(|(_, note)| note));
        if complaints.len() > 0 {
            let files = text::some_of(complaints.map(|(file, _)| file), NAMES_SHOWN);
            context.push(format!("Also not formatted: {files}."));
        }
        let mut notices = self.notices;
        notices.extend(lines(&self.failed, |cause, files| format!("{files} not formatted{cause}")));
        Outcome { context, notices, ..Outcome::pass() }
    }
}

fn lines(groups: &Groups<String, String>, line: impl Fn(&str, String) -> String) -> Vec<String> {
    groups.iter().map(|(key, files)| line(key, text::some_of(files, NAMES_SHOWN))).collect()
}

/// `None` for a file so long that comparing its lines would take many times its size in memory.
fn diff(file: &str, old: &str, new: &str) -> Option<String> {
    const MAX_COMPARED: usize = 1 << 20;
    (old.len().max(new.len()) <= MAX_COMPARED).then(|| {
        let lines = TextDiff::configure().timeout(Duration::from_millis(50)).diff_lines(old, new);
        let mut unified = lines.unified_diff();
        format!("--- {file}\n{}", unified.context_radius(0).missing_newline_hint(false))
    })
}
