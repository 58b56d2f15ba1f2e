//! When a check is due, and how often it may send the agent back.

use std::path::PathBuf;

use anyhow::Result;

use super::changes;
use super::failure::Failure;
use super::memory::{Progress, Remembered, Reported};
use super::runner::{self, Results};
use super::{BLOCK, Check, RETRIES};
use crate::hooks::{Context, News};
use crate::model::{Finding, Level, Outcome, Stop};
use crate::policy::Scope;
use crate::text;
use crate::tools::Role;

const KEEP_UNUSED: &str = "If your next edit uses what is unused here, leave it in.";
const ADVICE: &str =
    "Fix this before you finish. If your changes did not cause it, tell the user instead.";

/// What comes of new failures at Stop.
#[derive(Debug, PartialEq)]
enum AfterFailure {
    SendBack,
    TellPerson,
    GiveUp { attempts: u64 },
}

/// How often the agent has been sent back since the person's prompt.
#[derive(Clone, Copy)]
enum Attempts {
    Counted(u64),
    /// Where nothing can be stored, the client's own word is all that ends the loop.
    Uncounted {
        is_retry: bool,
    },
}

fn after_failure(attempts: Attempts, retries: u64) -> AfterFailure {
    match attempts {
        Attempts::Counted(attempts) if attempts < retries => AfterFailure::SendBack,
        Attempts::Counted(attempts @ 1..) => AfterFailure::GiveUp { attempts },
        Attempts::Uncounted { is_retry: false } if retries > 0 => AfterFailure::SendBack,
        _ => AfterFailure::TellPerson,
    }
}

pub struct Turn<'a> {
    check: &'a Check,
    cx: &'a Context<'a>,
    /// Tells this hook from one of the same name that is pasted with other flags.
    instance: String,
}

impl<'a> Turn<'a> {
    pub fn new(check: &'a Check, cx: &'a Context<'a>) -> Self {
        let instance = format!("{} {}", check.role.hook(), cx.options.written_in(Scope::Flags));
        Self { check, cx, instance }
    }

    pub fn note_prompt(&self, is_typed: bool) {
        self.update_progress(|progress| {
            progress.hears_prompts = true;
            if is_typed {
                progress.start_turn();
            }
        });
    }

    pub fn after_edits(&self, files: &[PathBuf]) -> Result<Outcome> {
        self.update_progress(|progress| progress.start_checking(files));
        let Results { failures, not_passed, notes, .. } = self.run(files, &|_| false)?;
        self.update_progress(|progress| {
            progress.finish_checking(files, &not_passed);
            progress.awaits_repair = !progress.not_passed.is_empty();
        });
        let reports = failures.iter().map(|failure| Outcome::tell_agent(failure.in_full()));
        let may_be_early = failures.iter().any(Failure::finds_something_unused);
        let advice = may_be_early.then(|| Outcome::tell_agent(KEEP_UNUSED));
        Ok(notes.and(reports.chain(advice).collect()))
    }

    /// At Stop, for a check that runs after edits: whether what it found then has been mended.
    pub fn review_edits(&self) -> Result<Outcome> {
        let mut progress = self.progress();
        let files: Vec<_> = progress.not_passed.keys().cloned().collect();
        let is_told =
            || !progress.awaits_repair && files.iter().all(|it| progress.has_failed_as_is(it));
        // While the agent is being sent back, the last word is not spoken yet.
        if files.is_empty() || self.cx.so_far.denies() || is_told() {
            return Ok(Outcome { check_failed: !files.is_empty(), ..Outcome::pass() });
        }
        let Results { failures, not_passed, notes, .. } = self.run(&files, &|_| false)?;
        progress.finish_checking(&files, &not_passed);
        progress.awaits_repair = false;
        progress.save();
        let mut reported = self.reported();
        let told = std::mem::replace(
            &mut reported.told,
            failures.iter().flat_map(Failure::fingerprint).collect(),
        );
        reported.save();
        let news = failures.iter().filter(|it| !it.repeats(self.cx.so_far) && !it.is_among(&told));
        Ok(notes.and(news.map(|failure| Outcome::tell_person(failure.in_short())).collect()))
    }

    /// For a check that runs after edits, but has left some to its slow tools.
    pub fn check_postponed(&self, stop: &Stop, files: &[PathBuf]) -> Result<Outcome> {
        self.update_progress(|progress| progress.start_checking(files));
        self.at_stop(stop)
    }

    pub fn at_stop(&self, stop: &Stop) -> Result<Outcome> {
        let mut progress = self.progress();
        if !progress.hears_prompts && !stop.is_retry {
            progress.start_turn();
        }
        let is_recorded = |_: &News| self.cx.store().is_ok_and(|store| store.is_writable());
        let news = self.cx.news(&self.instance).ok().filter(is_recorded);
        let changed = self.changed_files(news.as_ref(), &mut progress)?;
        let was_sent_back = std::mem::take(&mut progress.awaits_repair);
        progress.start_checking(&changed);
        progress.save();
        news.iter().for_each(News::mark_as_read);
        if !changed.is_empty() {
            return self.check_changes(stop, &changed, progress);
        }
        let told = if was_sent_back { self.report_unmended() } else { Outcome::pass() };
        Ok(Outcome { check_failed: !progress.not_passed.is_empty(), ..told })
    }

    /// The files that no check has seen as they are now.
    fn changed_files(&self, news: Option<&News>, progress: &mut Progress) -> Result<Vec<PathBuf>> {
        // A check that runs after edits has seen all but what it postponed.
        let mut changed = Vec::new();
        if self.check.waits_for_stop(self.cx.options) {
            changed = changes::find(self.cx, self.check.role, news, progress)?;
        }
        changed.retain(|file| !progress.has_failed_as_is(file));
        changed.extend(progress.interrupted().cloned());
        Ok(changed)
    }

    fn check_changes(
        &self,
        stop: &Stop,
        changed: &[PathBuf],
        mut progress: Remembered<Progress>,
    ) -> Result<Outcome> {
        // A change in one package may mend another, so all that has not passed is checked again.
        let due: Vec<_> = progress.not_passed.keys().cloned().collect();
        let mut reported = self.reported();
        // A failing test names only its own file, not the one that is at fault.
        let is_known = |failure: &Failure| {
            self.check.role != Role::Test
                && failure.is_among(&reported.told)
                && failure.lies_outside(changed)
        };
        let Results { failures, known, not_passed, notes } = self.run(&due, &is_known)?;
        progress.finish_checking(&due, if not_passed.is_empty() { &[] } else { &due });
        progress.bookmark.skip_own_changes();
        let attempts = match progress.save() {
            true => Attempts::Counted(progress.times_sent_back),
            false => Attempts::Uncounted { is_retry: stop.is_retry },
        };
        let next = after_failure(attempts, self.retries());
        let sends_back = !failures.is_empty() && next == AfterFailure::SendBack;

        progress.awaits_repair = sends_back;
        progress.times_sent_back += u64::from(sends_back);
        progress.save();
        reported.pending = failures.iter().map(|it| (it.in_short(), it.fingerprint())).collect();
        if not_passed.is_empty() && failures.is_empty() && known.is_empty() {
            reported.told.clear();
        } else if !sends_back {
            reported.tell();
        }
        reported.save();

        let reports = failures.iter().map(|failure| report(failure, &next, self.cx.agent_name()));
        let reminders = known.iter().filter(|_| !sends_back).map(remind);
        Ok(notes.and(reports.chain(reminders).collect()))
    }

    fn report_unmended(&self) -> Outcome {
        let mut reported = self.reported();
        let failures = reported.tell();
        reported.save();
        let notice = |failure| format!("{} changed nothing after {failure}", self.cx.agent_name());
        failures.into_iter().map(notice).map(Outcome::tell_person).collect()
    }

    fn retries(&self) -> u64 {
        if self.cx.options.flag(&BLOCK) { self.cx.options.number(&RETRIES) } else { 0 }
    }

    fn run(&self, files: &[PathBuf], is_known: &dyn Fn(&Failure) -> bool) -> Result<Results> {
        runner::run(self.cx, self.check, files, is_known)
    }

    fn reported(&self) -> Remembered<'_, Reported> {
        Remembered::load(self.cx, ("reported", &self.instance))
    }

    fn progress(&self) -> Remembered<'_, Progress> {
        let mut progress = Remembered::<Progress>::load(self.cx, ("progress", &self.instance));
        if progress.is_damaged() {
            progress.suspects_everything = true;
            progress.save();
        }
        progress
    }

    /// Reads it anew, since parallel edits have checks of their own.
    fn update_progress(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = self.progress();
        change(&mut progress);
        progress.save();
    }
}

fn report(failure: &Failure, next: &AfterFailure, agent: &str) -> Outcome {
    match *next {
        AfterFailure::SendBack => {
            Finding::report(Level::Deny, "failure", failure.in_full()).instead(ADVICE).into()
        }
        AfterFailure::TellPerson => Outcome::tell_person(failure.in_short()),
        AfterFailure::GiveUp { attempts } => Outcome::tell_person(format!(
            "after {agent} was sent back {}, {}",
            text::count(attempts as usize, "time"),
            failure.in_short()
        )),
    }
}

fn remind((since, failure): &(&str, Failure)) -> Outcome {
    Outcome::tell_person(format!("{since}, {}", failure.in_short()))
}

#[cfg(test)]
mod tests {
    use super::AfterFailure::{GiveUp, SendBack, TellPerson};
    use super::Attempts::{Counted, Uncounted};

    #[test]
    fn the_agent_is_sent_back_until_its_retries_are_used_up() {
        for (attempts, retries, next) in [
            (Counted(0), 2, SendBack),
            (Counted(1), 2, SendBack),
            (Counted(2), 2, GiveUp { attempts: 2 }),
            (Counted(0), 0, TellPerson),
            (Uncounted { is_retry: false }, 2, SendBack),
            (Uncounted { is_retry: true }, 2, TellPerson),
            (Uncounted { is_retry: false }, 0, TellPerson),
        ] {
            assert_eq!(super::after_failure(attempts, retries), next);
        }
    }
}
