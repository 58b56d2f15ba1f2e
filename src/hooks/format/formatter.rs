//! One formatter as a function from the texts of files to their formatted texts.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;

use super::waits_for_stop;
use super::warm::WarmPrettier;
use crate::files;
use crate::policy::Options;
use crate::process::Finished;
use crate::tools::in_place::{self, FileText};
use crate::tools::options::warm_seconds;
use crate::tools::{Deadline, Invocation, OutputRule, Plan, ProjectFile, prettier};

#[derive(PartialEq)]
pub struct Formatter {
    pub plan: Plan,
    /// Comes before the plan's command, for as long as it answers.
    pub warm: Option<WarmPrettier>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FormatterAnswer {
    Formatted(String),
    Refused(String),
}

impl Formatter {
    pub fn new(mut plan: Plan, file: &ProjectFile, options: &Options) -> Self {
        if plan.invocation.name != prettier::NAME || plan.tool.is_none() {
            return Self { plan, warm: None };
        }
        let keeps_imports = !waits_for_stop(options) && prettier::drops_imports(file);
        for invocation in plan.rewriting.iter_mut().chain([&mut plan.invocation]) {
            invocation.arguments.extend(keeps_imports.then(|| prettier::KEEP_IMPORTS.into()));
        }
        Self { warm: WarmPrettier::new(file, &plan.invocation, warm_seconds(options)), plan }
    }

    /// A function that gives an answer for each text, and changes no file.
    pub fn start(
        &self,
        deadline: Deadline,
    ) -> impl FnMut(&[FileText]) -> Vec<Result<FormatterAnswer>> {
        let mut warm = self.warm.as_ref().map(|warm| warm.formatter(deadline));
        move |texts| {
            let mut answers = Vec::new();
            if let Some(format) = &mut warm {
                answers.extend(texts.iter().map_while(|(file, text)| format(file, text)).map(Ok));
            }
            if answers.len() < texts.len() {
                warm = None;
                answers.extend(self.by_command(&texts[answers.len()..], deadline));
            }
            answers
        }
    }

    fn by_command(&self, texts: &[FileText], deadline: Deadline) -> Vec<Result<FormatterAnswer>> {
        match &self.plan.rewriting {
            None => side_by_side(texts, |(file, text)| self.one_pass(file, text, deadline)),
            Some(tool) if *tool == self.plan.invocation => {
                let size = in_place::batch_size(tool, texts.iter().map(|(file, _)| *file));
                texts.chunks(size).flat_map(|batch| self.on_copies(tool, batch, deadline)).collect()
            }
            Some(tool) => side_by_side(texts, |&(file, text)| {
                if self.passes_check(tool, file, deadline)? {
                    return Ok(FormatterAnswer::Formatted(text.to_owned()));
                }
                let on_a_copy = || self.on_copies(tool, &[(file, text)], deadline).remove(0);
                self.until_settled(file, text, deadline)?.map_or_else(on_a_copy, Ok)
            }),
        }
    }

    /// Whether `tool` says that it would leave the file alone. It may ignore the file by a rule that
    /// it overlooks as a filter, and that a copy's name would not match.
    fn passes_check(&self, tool: &Invocation, file: &Path, deadline: Deadline) -> Result<bool> {
        for rule in self.plan.output_rules() {
            if let OutputRule::OnlyChecksWithout(writing) = rule {
                let mut check = tool.clone();
                check.arguments.retain(|argument| argument != writing);
                return Ok(check.run(&[file.to_owned()], deadline)?.succeeded());
            }
        }
        Ok(false)
    }

    fn one_pass(&self, file: &Path, text: &str, deadline: Deadline) -> Result<FormatterAnswer> {
        let finished = self.plan.invocation.filter(file, text, deadline)?;
        if finished.succeeded() {
            return files::decode(&finished.stdout, Path::new("its output"))
                .map(FormatterAnswer::Formatted);
        }
        if self.plan.passes_over(&String::from_utf8_lossy(&finished.stderr)) {
            return Ok(FormatterAnswer::Formatted(text.to_owned()));
        }
        self.complaint(&finished).map(FormatterAnswer::Refused)
    }

    /// `None` if the text keeps changing, as it does when something else is printed along with it,
    /// or comes back with other characters, as from an old biome.
    fn until_settled(
        &self,
        file: &Path,
        text: &str,
        deadline: Deadline,
    ) -> Result<Option<FormatterAnswer>> {
        const PASSES: usize = 3;
        let mut latest = text.to_owned();
        let mut is_only_prefixed = false;
        for pass in 0..PASSES {
            match self.one_pass(file, &latest, deadline)? {
                FormatterAnswer::Formatted(new) if new != latest => {
                    is_only_prefixed |= pass == 0 && new.ends_with(text);
                    latest = new;
                }
                FormatterAnswer::Formatted(new) if !symbols(&new).eq(symbols(text)) => {
                    return Ok(None);
                }
                FormatterAnswer::Refused(_) if pass > 0 => break,
                answer => return Ok(Some(answer)),
            }
        }
        // The file may be ignored by a rule that its copy would not match.
        Ok(is_only_prefixed.then(|| FormatterAnswer::Formatted(text.to_owned())))
    }

    fn on_copies(
        &self,
        tool: &Invocation,
        texts: &[FileText],
        deadline: Deadline,
    ) -> Vec<Result<FormatterAnswer>> {
        let all_fail = |error| texts.iter().map(|_| Err(anyhow!("{error:#}"))).collect();
        let (finished, results) =
            match in_place::run_on_copies(tool, &self.plan.checkout, texts, deadline) {
                Ok(run) => run,
                Err(error) => return all_fail(error),
            };
        let output = || self.plan.output(&finished);
        if self.plan.has_passed(&finished) {
            if !finished.succeeded()
                && let Err(error) = self.plan.require_result(finished.code, &output())
            {
                return all_fail(error);
            }
            let answer = |((_, old), new): (&FileText, String)| {
                ensure!(!is_emptied(old, &new), "it left nothing of the text");
                Ok(FormatterAnswer::Formatted(new))
            };
            return texts.iter().zip(results).map(answer).collect();
        }
        match self.complaint(&finished) {
            Ok(complaint) if texts.len() == 1 => vec![Ok(FormatterAnswer::Refused(complaint))],
            // Halving finds the file that is at fault in few runs, and spares the others.
            Ok(_) => {
                let halves = texts.chunks(texts.len().div_ceil(2));
                halves.flat_map(|half| self.on_copies(tool, half, deadline)).collect()
            }
            Err(error) => all_fail(error),
        }
    }

    /// What the formatter has against the file. An error if it did not get as far as that.
    fn complaint(&self, finished: &Finished) -> Result<String> {
        let output = self.plan.output(finished);
        ensure!(finished.code.is_some(), "it crashed");
        ensure!(!output.is_empty(), "it failed without a message");
        self.plan.require_result(finished.code, &output)?;
        Ok(output)
    }
}

/// The characters that a terminal might not show.
fn symbols(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_ascii_graphic() && !c.is_whitespace())
}

pub fn is_emptied(old: &str, new: &str) -> bool {
    new.trim().is_empty() && !old.trim().is_empty()
}

/// The results are in the order of `items`.
fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const THREADS: usize = 8;
    let in_turn = |share: &[T]| share.iter().map(&work).collect::<Vec<_>>();
    if items.len() < 2 {
        return in_turn(items);
    }
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(THREADS));
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| in_turn(share))).collect();
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)))
            .collect()
    })
}
