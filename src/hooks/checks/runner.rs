//! Running the chosen checks, each once for all of its files.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::baseline::Baseline;
use super::early_stop::may_have_stopped_early;
use super::failure::{Failure, FailureSeverity, Fingerprint};
use super::fix::Fixer;
use super::{BASELINE, Check, DEPENDENTS, output};
use crate::hooks::Context;
use crate::model::{Moment, Outcome};
use crate::process::{Finished, TimedOut};
use crate::tools::{Choice, Chooser, Deadline, Groups, OutputRule, Plan, Role};
use crate::{paths, text};

const STOPPED_EARLY: &str = "\n[This failure is not new, but the command may have stopped at it. \
    Check the changed files another way.]";

#[derive(Default)]
pub struct Results {
    pub failures: Vec<Failure>,
    /// The failures that are older than this turn, each with the words that say so.
    pub known: Vec<(&'static str, Failure)>,
    /// The files of checks that failed, or that came to no result.
    pub not_passed: Vec<PathBuf>,
    /// All that there is to say besides the failures.
    pub notes: Outcome,
}

struct Runner<'a> {
    cx: &'a Context<'a>,
    role: Role,
    deadline: Deadline,
    is_known: &'a dyn Fn(&Failure) -> bool,
    /// Only where a failure would send the agent back.
    baseline: Option<Baseline<'a>>,
    results: Results,
    /// A check has newly failed, or has come to no result.
    has_bad_news: bool,
}

pub fn run<'a>(
    cx: &'a Context<'a>,
    check: &Check,
    files: &[PathBuf],
    is_known: &'a dyn Fn(&Failure) -> bool,
) -> Result<Results> {
    let chooser = Chooser::new(check.role, cx.project, cx.policy)?;
    let deadline = Deadline::in_seconds(cx.options.number(&check.timeout));
    let only_reviews = matches!(cx.moment, Moment::Stop(_)) && !check.waits_for_stop(cx.options);
    let may_send_back = matches!(cx.event.moment, Moment::Stop(_)) && !only_reviews;
    let mut runner = Runner {
        baseline: (may_send_back && cx.options.flag(&BASELINE)).then(|| Baseline::new(cx)),
        cx,
        role: check.role,
        deadline,
        is_known,
        results: Results::default(),
        has_bad_news: false,
    };
    let mut files: Vec<_> = files.iter().map(|file| paths::real(file)).collect();
    files.sort();
    files.dedup();
    let own = runner.group(files.iter().flat_map(|file| chooser.choose(file)));
    own.iter().for_each(|(plan, files)| runner.run(plan, files));

    // Halfway through a change, or while a package is broken, its users would only repeat errors.
    let wants_dependents = check.role != Role::Lint
        && check.waits_for_stop(cx.options)
        && cx.options.flag(&DEPENDENTS);
    if wants_dependents && !runner.has_bad_news {
        let mut dependents = chooser.choose_for_dependents(&files);
        dependents.retain(|it| {
            !own.iter().any(|(done, _)| it.plan.as_ref().is_ok_and(|it| done.includes(it)))
        });
        for (plan, files) in runner.group(dependents) {
            runner.run(&plan, &files);
            if runner.has_bad_news && deadline.remaining().is_zero() {
                break;
            }
        }
    }
    runner.results.notes.check_failed = !runner.results.not_passed.is_empty();
    Ok(runner.results)
}

impl Runner<'_> {
    /// Each distinct run, with the files that it is for.
    fn group(&mut self, choices: impl IntoIterator<Item = Choice>) -> Groups<Plan, PathBuf> {
        let mut work = Vec::new();
        for Choice { name, reason, file, plan } in choices {
            match plan {
                Ok(plan) if !plan.invocation.folder.is_dir() => {}
                Ok(plan)
                    if plan.waits_for_stop() && self.cx.postpone(self.role.hook(), &file.path) => {}
                Ok(plan) => add_to_run(&mut work, plan, file.path),
                Err(error) => {
                    let note =
                        self.cx.tell_once(format!("cannot run {name} ({reason}): {error:#}."));
                    self.no_result(note, &[file.path]);
                }
            }
        }
        work
    }

    fn run(&mut self, plan: &Plan, files: &[PathBuf]) {
        let name = &plan.invocation.name;
        let place = match self.cx.project.show(&plan.invocation.folder).as_str() {
            "." => String::new(),
            folder => format!(" in {folder}"),
        };
        let (cx, started, mut found) = (self.cx, Instant::now(), Ok(None));
        let find_failure = |plan: &Plan, files: &[PathBuf], deadline| {
            // The output may be kept in the session's state.
            let failure = |(severity, output): (_, String)| {
                Failure::new(name, &place, severity, cx.masker().mask(&output).into_owned())
            };
            run_check(cx, plan, files, deadline).map(|found| found.map(failure))
        };
        let performed = cx.perform(format_args!("run {name}{place}."), || {
            found = self.fix(plan, files).and_then(|()| find_failure(plan, files, self.deadline));
            Ok(Outcome::pass())
        });
        self.note(performed.unwrap_or_default());
        match found {
            Ok(None) => self.baseline.iter().for_each(|baseline| baseline.note_pass(plan, files)),
            Ok(Some(failure)) => {
                let old = self.baseline.as_mut().map(|baseline| {
                    baseline.failure(plan, files, started.elapsed(), self.deadline, find_failure)
                });
                self.record_failure(plan, failure, &old.unwrap_or_default(), files);
            }
            Err(error) if error.is::<TimedOut>() => {
                let note =
                    format!("{error}{place}, so its result is unknown. `timeout` allows more.");
                self.no_result(Outcome::tell_person(note), files);
            }
            Err(error) => {
                self.no_result(
                    self.cx.tell_once(format!("cannot run {name}{place}: {error:#}")),
                    files,
                );
            }
        }
    }

    fn record_failure(
        &mut self,
        plan: &Plan,
        failure: Failure,
        old: &Fingerprint,
        files: &[PathBuf],
    ) {
        let is_error = failure.severity == FailureSeverity::Error;
        if is_error {
            self.results.not_passed.extend_from_slice(files);
        }
        let (since, mut failure) = if failure.is_among(old) {
            (Some("as before this session"), failure)
        } else {
            let new = failure.without(old);
            ((self.is_known)(&new).then_some("as before"), new)
        };
        match since {
            Some(_) if is_error && may_have_stopped_early(plan, self.role, &failure.output) => {
                failure.output += STOPPED_EARLY;
            }
            Some(since) => return self.results.known.push((since, failure)),
            None => {}
        }
        self.results.failures.push(failure);
        self.has_bad_news = true;
    }

    fn no_result(&mut self, note: Outcome, files: &[PathBuf]) {
        self.note(note);
        self.results.not_passed.extend_from_slice(files);
        self.has_bad_news = true;
    }

    fn note(&mut self, note: Outcome) {
        self.results.notes = std::mem::take(&mut self.results.notes).and(note);
    }

    fn fix(&mut self, plan: &Plan, files: &[PathBuf]) -> Result<()> {
        let Some(fixing) = &plan.rewriting else { return Ok(()) };
        let read = |file: &PathBuf| Some((file.clone(), crate::files::read_text(file).ok()??));
        let mut rewrites: Vec<_> = files.iter().filter_map(read).collect();
        let fixed = Fixer { cx: self.cx, plan, fixing, deadline: self.deadline }.apply(files)?;
        rewrites.retain(|(file, _)| fixed.contains(file));
        self.cx.note_rewrites(&rewrites);
        if !fixed.is_empty() {
            let fixed = text::some_of(fixed.iter().map(|file| self.cx.project.show(file)), 8);
            let advice = "Read a file again before you edit it.";
            self.note(Outcome::tell_agent(format!("{} fixed {fixed}. {advice}", fixing.name)));
        }
        Ok(())
    }
}

fn add_to_run(work: &mut Groups<Plan, PathBuf>, plan: Plan, file: PathBuf) {
    match work.iter_mut().find(|(run, _)| run.can_take(&plan)) {
        Some((run, files)) => {
            let more =
                Vec::from_iter(plan.targets.into_iter().filter(|it| !run.targets.contains(it)));
            run.targets.extend(more);
            files.push(file);
        }
        None => work.push((plan, vec![file])),
    }
}

/// What the check printed, if it found something. An error if it came to no result.
fn run_check(
    cx: &Context,
    plan: &Plan,
    files: &[PathBuf],
    deadline: Deadline,
) -> Result<Option<(FailureSeverity, String)>> {
    let invocation = plan.complete_invocation();
    let mut named = files.to_vec();
    if invocation.takes_files() {
        named.retain(|file| file.is_file());
    }
    let mut found = Vec::new();
    for batch in invocation.batches(&named) {
        // A command of the user's fixes whenever it runs, so its imports need watching again.
        let finished = match plan.rewriting.as_ref() == Some(&plan.invocation) {
            true => Fixer { cx, plan, fixing: &plan.invocation, deadline }.run(batch)?.0,
            false => invocation.run(batch, deadline)?,
        };
        found.extend(read_result(plan, finished, batch)?);
    }
    let (severities, outputs): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    Ok(severities.into_iter().max().map(|worst| (worst, outputs.join("\n"))))
}

fn read_result(
    plan: &Plan,
    mut finished: Finished,
    files: &[PathBuf],
) -> Result<Option<(FailureSeverity, String)>> {
    if finished.succeeded() && plan.output_rules().contains(&OutputRule::FailsByWarningInFiles) {
        let warnings = output::about_rust_files(files, &plan.invocation.output(&finished));
        return Ok(warnings.map(|warnings| (FailureSeverity::Error, warnings)));
    }
    output::shorten(&mut finished.stdout);
    output::shorten(&mut finished.stderr);
    let output = plan.output(&finished);
    if plan.has_passed(&finished) {
        return Ok(plan.warns(&output).then_some((FailureSeverity::Warning, output)));
    }
    if !output.is_empty() && output.lines().all(|line| plan.passes_over(line)) {
        return Ok(None);
    }
    plan.require_result(finished.code, &output)?;
    let output = match finished.code {
        _ if !output.is_empty() => output,
        Some(code) => format!("It printed nothing, and exited with {code}."),
        None => "It printed nothing, and was ended by a signal.".into(),
    };
    Ok(Some((FailureSeverity::Error, output)))
}
