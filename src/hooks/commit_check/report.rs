//! Turns problems into one short message.

use std::collections::HashSet;

use crate::client::Verdict;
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

pub fn for_claude(problems: Vec<Problem>) -> Verdict {
    let mut verdict = for_person(problems);
    for reason in &mut verdict.reasons {
        reason.push_str("\nNothing was run. Fix this in a step of its own, then commit again.");
    }
    verdict.for_claude.clone_from(&verdict.for_person);
    verdict
}

pub fn for_person(problems: Vec<Problem>) -> Verdict {
    let mut seen = HashSet::new();
    let mut problems: Vec<_> = problems.iter().filter(|problem| seen.insert(*problem)).collect();
    problems.sort_by_key(|problem| (!problem.refuses, problem.rule, &problem.complaint));
    let line = |group: &[&Problem]| {
        let Problem { rule, complaint, refuses, .. } = group[0];
        let places = text::some_of(group.iter().map(|problem| &problem.place), PLACES_SHOWN);
        format!("\n- {places}: {complaint} ({}: {rule})", if *refuses { "rule" } else { "warning" })
    };
    let list: String = problems.chunk_by(|a, b| a.complaint == b.complaint).map(line).collect();
    match problems.first() {
        None => Verdict::pass(),
        Some(first) if first.refuses => Verdict::deny(format!("the commit is refused:{list}")),
        Some(_) => {
            Verdict::tell_person(format!("the commit may be incomplete or unfinished:{list}"))
        }
    }
}
