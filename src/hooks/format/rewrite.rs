//! Formatting files: as much of each as is due, and without losing a save that comes meanwhile.

use std::path::PathBuf;

use anyhow::Result;

use super::baseline::EarlierTexts;
use super::candidates::{Candidate, candidates};
use super::formatter::{FormatterAnswer, is_emptied};
use crate::files::TextFile;
use crate::tools::in_place::FileText;

pub enum Rewrite {
    Changed {
        old: String,
        new: String,
    },
    /// It would change, but that would show the model a secret.
    HoldsSecret,
    /// The formatter found fault with the file, which the agent can mend.
    Refused(String),
    /// The formatter or the file is out of order, which is for the person.
    Failed(String),
}

impl From<anyhow::Error> for Rewrite {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

/// A file that the formatter would change, with what may be written to it, best first.
struct Pending {
    file: TextFile,
    candidates: Vec<Candidate>,
}

/// What became of the `files` that `format` would not leave alone.
pub fn rewrite(
    earlier: &EarlierTexts,
    files: &[PathBuf],
    format: impl FnMut(&[FileText]) -> Vec<Result<FormatterAnswer>>,
) -> Vec<(PathBuf, Rewrite)> {
    const ATTEMPTS: usize = 3;
    let mut rewriter = Rewriter { format, results: Vec::new(), saved_meanwhile: files.to_vec() };
    for _ in 0..ATTEMPTS {
        let due = std::mem::take(&mut rewriter.saved_meanwhile);
        let mut pending = rewriter.propose(earlier, &due);
        while !pending.is_empty() {
            pending = rewriter.try_best_candidates(pending);
        }
    }
    rewriter.results.sort_by(|(one, _), (other, _)| one.cmp(other));
    rewriter.results
}

/// Each step asks the formatter about all of its files at once, since starting it may be slow.
struct Rewriter<Format> {
    format: Format,
    results: Vec<(PathBuf, Rewrite)>,
    saved_meanwhile: Vec<PathBuf>,
}

impl<Format: FnMut(&[FileText]) -> Vec<Result<FormatterAnswer>>> Rewriter<Format> {
    fn propose(&mut self, earlier: &EarlierTexts, paths: &[PathBuf]) -> Vec<Pending> {
        let mut files = Vec::new();
        for path in paths {
            match TextFile::open(path) {
                Ok(file) => files.extend(file.text.is_some().then_some(file)),
                Err(error) => self.results.push((path.clone(), error.into())),
            }
        }
        let texts: Vec<_> = files.iter().map(|file| (&*file.path, file.text_or_empty())).collect();
        let answers = (self.format)(&texts);
        let mut pending = Vec::new();
        for (file, answer) in files.into_iter().zip(answers) {
            let text = file.text_or_empty();
            match answer {
                // Some formatters print nothing for a file that they exclude.
                Ok(FormatterAnswer::Formatted(whole))
                    if whole == text || is_emptied(text, &whole) => {}
                Ok(FormatterAnswer::Formatted(_)) if earlier.cx.rewriting_reveals(text) => {
                    self.results.push((file.path, Rewrite::HoldsSecret));
                }
                Ok(FormatterAnswer::Formatted(whole)) => {
                    let candidates = candidates(earlier.of(&file.path), text, whole);
                    pending.push(Pending { file, candidates });
                }
                Ok(FormatterAnswer::Refused(why)) => {
                    self.results.push((file.path, Rewrite::Refused(why)))
                }
                Err(error) => self.results.push((file.path, error.into())),
            }
        }
        pending
    }

    /// Saves each file's best candidate if it passes its test. Returns the files that have others.
    fn try_best_candidates(&mut self, pending: Vec<Pending>) -> Vec<Pending> {
        let tests = pending.iter().filter_map(|Pending { file, candidates }| {
            Some((&*file.path, candidates.first()?.test.as_ref()?.input.as_str()))
        });
        let mut answers = (self.format)(&tests.collect::<Vec<_>>()).into_iter();
        let mut left = Vec::new();
        for Pending { file, mut candidates } in pending {
            if candidates.is_empty() {
                continue;
            }
            let Candidate { text, test } = candidates.remove(0);
            match test.and_then(|test| Some((test.expected, answers.next()?))) {
                None => self.save(file, text),
                Some((expected, Ok(FormatterAnswer::Formatted(got)))) if got == expected => {
                    self.save(file, text);
                }
                Some((_, Ok(_))) => left.push(Pending { file, candidates }),
                Some((_, Err(error))) => self.results.push((file.path, error.into())),
            }
        }
        left
    }

    fn save(&mut self, file: TextFile, new: String) {
        match file.save_if_unchanged(&new) {
            Ok(true) => {
                let old = file.text.unwrap_or_default();
                self.results.push((file.path, Rewrite::Changed { old, new }));
            }
            Ok(false) => self.saved_meanwhile.push(file.path),
            Err(error) => {
                self.results.push((file.path, Rewrite::Failed(error.root_cause().to_string())));
            }
        }
    }
}
