//! Applying one formatter to files, so that no edit is lost and no file is left half done.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, bail, ensure};

use super::report::Outcome;
use super::warm::{Answer, Worker};
use crate::files::{self, TextFile};
use crate::process::Finished;
use crate::toolchain::in_place::Originals;
use crate::toolchain::{Deadline, Invocation};

#[derive(PartialEq)]
pub struct Plan {
    pub invocation: Invocation,
    pub checkout: PathBuf,
    /// The formatter writes the files itself, instead of filtering its input.
    pub rewrites: bool,
    pub warm: Option<Worker>,
}

type Outcomes = Vec<(PathBuf, Outcome)>;

impl Plan {
    pub fn apply(&self, files: &[PathBuf], deadline: Deadline) -> Outcomes {
        if !self.rewrites {
            return side_by_side(files, |file| {
                let outcome = filter(file, |text| self.through_input(file, text, deadline));
                outcome.unwrap_or(Outcome::Unchanged)
            });
        }
        let (mut outcomes, mut plain) = (Vec::new(), Vec::new());
        let mut warm = self.warm.as_ref();
        for file in files {
            let warmly = warm
                .and_then(|worker| filter(file, |text| Ok(worker.format(file, text, deadline))));
            match warmly.or_else(|| require_utf8(file).err().map(Outcome::from)) {
                Some(outcome) => outcomes.push((file.clone(), outcome)),
                None => {
                    warm = None;
                    plain.push(file.clone());
                }
            }
        }
        for batch in self.invocation.batches(&plain) {
            outcomes.extend(self.in_place(batch, deadline));
        }
        outcomes
    }

    fn through_input(&self, file: &Path, text: &str, deadline: Deadline) -> Result<Option<Answer>> {
        let finished = self.invocation.filter(file, text, deadline)?;
        Ok(Some(match finished.succeeded() {
            true => Answer::Formatted(files::decode(&finished.stdout, Path::new("its output"))?),
            false => Answer::Refused(self.complaint(&finished)?),
        }))
    }

    fn in_place(&self, files: &[PathBuf], deadline: Deadline) -> Outcomes {
        let all = |outcome: Outcome| files.iter().map(|it| (it.clone(), outcome.clone())).collect();
        match self.rewrite(files, deadline) {
            Ok(Ok(changed)) => changed,
            // Halving finds the file that is at fault in few runs, and spares the others.
            Ok(Err(_)) if files.len() > 1 => {
                let halves = files.chunks(files.len().div_ceil(2));
                halves.flat_map(|half| self.in_place(half, deadline)).collect()
            }
            Ok(Err(complaint)) => all(Outcome::Refused(complaint)),
            Err(error) => all(error.into()),
        }
    }

    /// The files that changed, or the formatter's complaint. Unless all went well, none has changed.
    fn rewrite(&self, files: &[PathBuf], deadline: Deadline) -> Result<Result<Outcomes, String>> {
        let originals = Originals::keep(&self.checkout, files)?;
        let attempt = self.invocation.run(files, deadline).and_then(|finished| {
            if !finished.succeeded() {
                return self.complaint(&finished).map(Err);
            }
            let changes = originals.changes().map(|(file, old, new)| {
                let (old, new) = (files::decode(old, file)?, files::decode(&new, file)?);
                ensure!(!is_emptied(&old, &new), "it emptied the file, which was put back");
                Ok((file.to_owned(), Outcome::Changed { old, new }))
            });
            changes.collect::<Result<_>>().map(Ok)
        });
        if !matches!(attempt, Ok(Ok(_))) {
            originals.restore()?;
        }
        attempt
    }

    /// What the formatter has against the file. An error if it did not get as far as that.
    fn complaint(&self, finished: &Finished) -> Result<String> {
        let output = self.invocation.output(finished);
        ensure!(finished.code.is_some(), "it crashed");
        ensure!(!output.is_empty(), "it failed without a message");
        if let Some(line) = crate::toolchain::says_not_installed(finished.code, &output) {
            bail!("{line}");
        }
        crate::toolchain::require_downloads(&self.invocation.name, &output)?;
        Ok(output)
    }
}

/// Replaces the text of `file` with what `format` makes of it. `None` if that has no answer.
fn filter(file: &Path, format: impl Fn(&str) -> Result<Option<Answer>>) -> Option<Outcome> {
    const ATTEMPTS: usize = 3;
    let attempts = || {
        for _ in 0..ATTEMPTS {
            let saved = TextFile::open(file)?;
            let Some(old) = saved.text.clone() else { break };
            let new = match format(&old)? {
                None => return Ok(None),
                Some(Answer::Refused(complaint)) => return Ok(Some(Outcome::Refused(complaint))),
                Some(Answer::Formatted(new)) => new,
            };
            // Some formatters print nothing for a file that they exclude.
            if new == old || is_emptied(&old, &new) {
                break;
            }
            // An edit that came meanwhile must not be undone.
            if files::read_text(file)? == saved.text {
                saved.save(&new)?;
                return Ok(Some(Outcome::Changed { old, new }));
            }
        }
        Ok(Some(Outcome::Unchanged))
    };
    attempts().unwrap_or_else(|error: anyhow::Error| Some(error.into()))
}

fn is_emptied(old: &str, new: &str) -> bool {
    new.trim().is_empty() && !old.trim().is_empty()
}

/// A formatter that opens the file itself would garble any other encoding.
fn require_utf8(file: &Path) -> Result<()> {
    let bytes = files::read(file)?.unwrap_or_default();
    files::decode(&bytes, file)?;
    ensure!(str::from_utf8(&bytes).is_ok(), "it reads only UTF-8, and the file is saved as UTF-16");
    Ok(())
}

fn side_by_side(files: &[PathBuf], work: impl Fn(&Path) -> Outcome + Sync) -> Outcomes {
    const THREADS: usize = 8;
    let work_off = |files: &[PathBuf]| files.iter().map(|it| (it.clone(), work(it))).collect();
    if files.len() < 2 {
        return work_off(files);
    }
    thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(THREADS));
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| work_off(share))).collect();
        let done = threads.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        done.flat_map(|outcomes: Outcomes| outcomes).collect()
    })
}
