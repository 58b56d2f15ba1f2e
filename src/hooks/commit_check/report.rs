//! Turns problems into one short message.

use std::collections::HashSet;

use super::{ALLOW, ONLY_WARN, RULES};
use crate::client::Verdict;
use crate::config::Options;
use crate::text;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    pub rule: &'static str,
    /// What is wrong and what to do. Problems that share it are listed together.
    pub complaint: String,
    /// A path, or a path and a line.
    pub place: String,
    pub refuses: bool,
}

impl Problem {
    pub fn new(rule: &'static str, place: impl Into<String>, complaint: impl Into<String>) -> Self {
        Self { rule, complaint: complaint.into(), place: place.into(), refuses: true }
    }

    pub fn warning(self) -> Self {
        Self { refuses: false, ..self }
    }
}

const PLACES_SHOWN: usize = 8;

pub fn for_claude(options: &Options, problems: Vec<Problem>) -> Verdict {
    let problems = in_force(options, problems);
    let mut verdict =
        listed(&problems, "\nNothing was run. Fix this in a step of its own, then commit again.");
    verdict.for_claude.clone_from(&verdict.for_person);
    verdict.for_person.extend(exception(&problems).map(|how| format!("stopped a commit. {how}")));
    verdict
}

pub fn for_person(options: &Options, problems: Vec<Problem>) -> Verdict {
    let problems = in_force(options, problems);
    listed(&problems, &exception(&problems).map(|how| format!("\n{how}")).unwrap_or_default())
}

/// Each problem once, as `allow` and `warn` leave it. Refusals come first.
fn in_force(options: &Options, mut problems: Vec<Problem>) -> Vec<Problem> {
    let (allowed, softened) = (options.list(&ALLOW), options.list(&ONLY_WARN));
    let mut seen = HashSet::new();
    problems.retain(|problem| !allowed.contains(&problem.rule) && seen.insert(problem.clone()));
    for problem in &mut problems {
        problem.refuses &= !softened.contains(&problem.rule);
    }
    problems.sort_by_cached_key(|it| (!it.refuses, it.rule, it.complaint.clone()));
    problems
}

fn listed(problems: &[Problem], after_refusal: &str) -> Verdict {
    let line = |group: &[Problem]| {
        let Problem { rule, complaint, refuses, .. } = &group[0];
        let places = text::some_of(group.iter().map(|problem| &problem.place), PLACES_SHOWN);
        format!("\n- {places}: {complaint} ({}: {rule})", if *refuses { "rule" } else { "warning" })
    };
    let list: String = problems.chunk_by(|a, b| a.complaint == b.complaint).map(line).collect();
    match problems.first() {
        None => Verdict::pass(),
        Some(first) if first.refuses => {
            Verdict::deny(format!("the commit is refused:{list}{after_refusal}"))
        }
        Some(_) => {
            Verdict::tell_person(format!("the commit may be incomplete or unfinished:{list}"))
        }
    }
}

/// How the person can let a refused commit through.
fn exception(problems: &[Problem]) -> Option<String> {
    let refuses = |rule: &str| problems.iter().any(|it| it.refuses && it.rule == rule);
    let rules: Vec<_> = RULES.iter().filter(|it| refuses(it)).map(|it| format!("{it:?}")).collect();
    let ways = [
        (!rules.is_empty()).then(|| format!("add {} to `allow` or `warn`", rules.join(", "))),
        refuses("forbid").then(|| "change the entry of `forbid`".to_owned()),
    ];
    let ways =
        ways.into_iter().flatten().reduce(|first, second| format!("{first}, and {second}"))?;
    Some(format!("To make an exception, {ways} under [commit-check] in hookbelt.toml."))
}
