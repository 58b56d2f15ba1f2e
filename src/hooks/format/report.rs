//! What Claude and the person hear of a batch.

use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use crate::client::{Moment, Verdict};
use crate::hooks::Context;
use crate::process::Missing;
use crate::text;

const NAMES_SHOWN: usize = 8;
const MAX_DIFF: usize = 3_000;
const MAX_COMPLAINT: usize = 900;
const COMPLAINTS_SHOWN: usize = 4;

#[derive(Clone)]
pub enum Outcome {
    Unchanged,
    Changed {
        old: String,
        new: String,
    },
    /// The formatter found fault with the file, which Claude can mend.
    Refused(String),
    /// The formatter or the file is out of order, which is for the person.
    Failed(String),
}

impl From<anyhow::Error> for Outcome {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

pub struct Report<'a> {
    cx: &'a Context<'a>,
    /// The files that each formatter changed.
    changed: Groups,
    /// The files that each cause kept from being formatted.
    failed: Groups,
    diffs: String,
    complaints: Vec<(String, String)>,
    for_person: Vec<String>,
}

#[derive(Default)]
struct Groups(Vec<(String, Vec<String>)>);

impl<'a> Report<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        let (changed, failed, diffs, complaints, for_person) = Default::default();
        Self { cx, changed, failed, diffs, complaints, for_person }
    }

    pub fn add(&mut self, formatter: &str, file: &Path, outcome: Outcome) {
        let file = self.cx.project.show(file);
        match outcome {
            Outcome::Unchanged => {}
            Outcome::Changed { old, new } => {
                if self.needs_diff() && self.diffs.len() <= MAX_DIFF {
                    self.diffs += &diff(&file, &old, &new);
                }
                self.changed.add(formatter, file);
            }
            Outcome::Refused(complaint) => {
                let complaint = text::clip(&complaint, MAX_COMPLAINT);
                let note = format!("{formatter} could not format {file}, which is unchanged:");
                self.complaints.push((file, format!("{note}\n{complaint}")));
            }
            Outcome::Failed(cause) if formatter.is_empty() => {
                self.failed.add(&format!(": {cause}"), file)
            }
            Outcome::Failed(cause) => self.failed.add(&format!(" by {formatter}: {cause}"), file),
        }
    }

    pub fn missing(&mut self, formatter: &str, reason: &str, missing: &Missing) {
        let note = format!("{missing}, so files for {formatter} stay unformatted ({reason}).");
        self.for_person.extend(self.cx.tell_once(note).for_person);
    }

    pub fn would_run(&mut self, formatter: &str, files: &[PathBuf]) {
        let files = text::some_of(files.iter().map(|file| self.cx.project.show(file)), NAMES_SHOWN);
        self.tell_person(format!("would run {formatter} on {files}."));
    }

    pub fn tell_person(&mut self, message: String) {
        self.for_person.push(message);
    }

    /// After a batch the client shows Claude the changed lines itself, and at Stop no edit follows.
    fn needs_diff(&self) -> bool {
        !matches!(self.cx.event.moment, Moment::AfterBatch | Moment::Stop(_))
    }

    pub fn verdict(self) -> Verdict {
        let changes =
            self.changed.lines(|formatter, files| format!("{formatter} reformatted {files}."));
        let mut for_claude = changes;
        if self.diffs.len() > MAX_DIFF {
            for_claude.push("Much has changed: read a file again before you edit it.".into());
        } else if !self.diffs.is_empty() {
            for_claude.push(self.diffs.trim_end().to_owned());
        }
        let mut complaints = self.complaints.into_iter();
        for_claude.extend(complaints.by_ref().take(COMPLAINTS_SHOWN).map(|(_, note)| note));
        if complaints.len() > 0 {
            let files = text::some_of(complaints.map(|(file, _)| file), NAMES_SHOWN);
            for_claude.push(format!("Also not formatted: {files}."));
        }
        let mut for_person = self.for_person;
        for_person
            .extend(self.failed.lines(|cause, files| format!("{files} not formatted{cause}")));
        Verdict { for_claude, for_person, ..Verdict::pass() }
    }
}

impl Groups {
    fn add(&mut self, key: &str, file: String) {
        match self.0.iter_mut().find(|(other, _)| other == key) {
            Some((_, files)) => files.push(file),
            None => self.0.push((key.to_owned(), vec![file])),
        }
    }

    fn lines(&self, line: impl Fn(&str, String) -> String) -> Vec<String> {
        self.0.iter().map(|(key, files)| line(key, text::some_of(files, NAMES_SHOWN))).collect()
    }
}

fn diff(file: &str, old: &str, new: &str) -> String {
    let lines = TextDiff::configure().timeout(Duration::from_millis(50)).diff_lines(old, new);
    let mut unified = lines.unified_diff();
    format!("--- {file}\n{}", unified.context_radius(0).missing_newline_hint(false))
}
