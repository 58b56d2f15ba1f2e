//! What the record learns in other ways than from two snapshots.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::snapshot::{Seen, Side, Snapshot};
use super::step::now;
use super::{Change, Id, Step, StepScope, Store, Unsaved, Version};
use crate::{files, paths};

/// What the agent says of a file before its edit.
pub enum ReportedText<'a> {
    Absent,
    Text(&'a str),
    Nothing,
}

impl Store<'_> {
    /// Records an edit that hookbelt heard of only afterwards. If that fails, the step's id stays 0.
    pub fn record_unannounced(&self, mut step: Step, before: &[(PathBuf, ReportedText)]) -> Step {
        let files: Vec<_> = before.iter().map(|(path, _)| paths::real(path)).collect();
        let scope = StepScope::of_files(self.project, &files, None);
        let describe = |step: &mut Step| {
            let files = files.iter().zip(before).filter(|(path, _)| scope.names(path));
            step.changes = files
                .filter_map(|(path, (_, before))| self.reported_change(path, before))
                .collect();
            step.changes.dedup_by(|a, b| a.path == b.path);
            step.ended = now();
        };
        if self
            .writing(|| {
                describe(&mut step);
                self.append(&mut step)
            })
            .is_err()
        {
            step.id = 0;
            describe(&mut step);
        }
        step
    }

    fn reported_change(&self, path: &Path, before: &ReportedText) -> Option<Change> {
        let (now, mode) =
            (files::read(path).ok()??, super::snapshot::mode_of(&path.metadata().ok()?));
        let saved = |bytes: &[u8]| match self.refusal(path, bytes.len() as u64) {
            Some(cause) => Some(Version::Unsaved(cause)),
            None => Some(Version::File {
                content: self.put(bytes).or_else(|_| Id::of(bytes)).ok()?,
                mode,
            }),
        };
        let before = match before {
            ReportedText::Absent => Version::Absent,
            // Claude Code reports the text with LF, even if the file has CRLF.
            ReportedText::Text(text)
                if now.windows(2).any(|it| it == b"\r\n") && !text.contains('\r') =>
            {
                saved(text.replace('\n', "\r\n").as_bytes())?
            }
            ReportedText::Text(text) => saved(text.as_bytes())?,
            ReportedText::Nothing => Version::Unsaved(Unsaved::NotAnnounced),
        };
        Some(Change::new(path.into(), before, saved(&now)?))
    }

    /// A formatter or linter has rewritten files, each given with its text until then. Where that is
    /// what a step of `session` left, the rewrite counts as part of the step.
    pub fn note_rewrites(&self, session: &str, rewrites: &[(PathBuf, String)]) -> Result<()> {
        let mut old_texts: HashMap<_, _> =
            rewrites.iter().map(|(path, old)| (paths::real(path), old)).collect();
        if old_texts.is_empty() {
            return Ok(());
        }
        let scope =
            StepScope::of_files(self.project, &Vec::from_iter(old_texts.keys().cloned()), None);
        self.writing(|| {
            let (now, _) = self.snapshot(&scope, &Snapshot::default(), Side::Before);
            old_texts.retain(|path, _| now.files.contains_key(path.as_path()));
            for mut step in self.steps().filter(|step| step.session == session) {
                // The journal is read only as far back as the edits.
                if old_texts.is_empty() {
                    break;
                }
                let mut is_amended = false;
                for change in &mut step.changes {
                    let Some(old) = old_texts.remove(&*change.path) else { continue };
                    let left = change.after.id().and_then(|id| self.get(id).ok());
                    if let Some(Seen(version, _)) = now.files.get(&change.path)
                        && left.is_some_and(|left| files::decode_loosely(&left) == **old)
                    {
                        (change.after, is_amended) = (version.clone(), true);
                    }
                }
                if is_amended {
                    self.append(&mut step)?;
                }
            }
            Ok(())
        })
    }
}
