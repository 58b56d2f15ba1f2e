//! Whether each `hookbelt.toml` can be read, and its rules do what their examples say.

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{Location, Report};
use crate::agents::claude;
use crate::engine::{self, Caller};
use crate::hooks::{HOOKS, rules};
use crate::policy::{Mistake, Policy, Scope, WrittenAt};
use crate::text;

pub fn check(report: &mut Report, policy: &Policy) {
    let fallback = Location::new(
        &report.survey.project.start.join(claude::FOLDER).join(crate::policy::FILE_NAME),
        1,
    );
    let before = report.diagnostics.len();
    for mistake in policy.mistakes() {
        blame(report, mistake, &fallback);
    }
    for error in HOOKS.iter().filter_map(|hook| policy.options(hook.name).ok()?.check().err()) {
        report_error(report, policy, &format!("{error:#}"), &fallback);
    }
    if report.diagnostics.len() > before {
        return;
    }
    for source in &policy.layers {
        let mut alone = engine::empty_policy();
        alone.read(source.scope, &source.path);
        let on: Vec<_> = Caller::Run.hooks(&alone).map(|hook| hook.name).collect();
        let what = if on.is_empty() {
            "turns no hook on".to_owned()
        } else {
            format!("turns on {}", on.join(", "))
        };
        report.healthy.push(format!("{} {what}", report.show(&source.path)));
    }
}

pub fn blame(report: &mut Report, mistake: &Mistake, fallback: &Location) {
    let at = location(mistake.origin.as_ref(), fallback);
    let remedy = "Until it is fixed, a guard that it affects asks about every call, \
        and any other such hook does nothing.";
    report.error(BAD_CONFIGURATION, at, sentence(&mistake.message)).remedy(remedy);
}

/// Reports a message that may start with `file:line: `.
fn report_error(report: &mut Report, policy: &Policy, message: &str, fallback: &Location) {
    let located = policy.layers.iter().chain(&policy.extended).find_map(|source| {
        let (line, cause) =
            message.strip_prefix(&format!("{}:", source.path.display()))?.split_once(": ")?;
        Some((Location::new(&source.path, line.parse().ok()?), cause))
    });
    let (at, cause) = located.unwrap_or((fallback.clone(), message));
    report
        .error(BAD_CONFIGURATION, at, sentence(cause))
        .remedy("Fix it, and run `hookbelt doctor` again.");
}

fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!(
        "{}{rest}{}",
        first.to_uppercase(),
        if message.ends_with(['.', '?']) { "" } else { "." }
    )
}

pub fn rule_examples(report: &mut Report, policy: &Policy, fallback: &Location) {
    let examples = match rules::check_examples(&report.survey.project, policy) {
        Ok(examples) => examples,
        Err(error) => return report_error(report, policy, &format!("{error:#}"), fallback),
    };
    for example in examples.iter().filter(|example| example.hit != example.should_hit) {
        let (outcome, list) =
            if example.hit { ("matches", "misses") } else { ("does not match", "hits") };
        let cause = format!(
            "The rule `{}` {outcome} `{}`, which is among its `{list}`.",
            example.rule,
            text::excerpt(&example.text, 80)
        );
        report
            .error(RULE_EXAMPLE, location(example.origin.as_ref(), fallback), cause)
            .remedy("Fix the rule's conditions, or the example.");
    }
    if !examples.is_empty() && examples.iter().all(|example| example.hit == example.should_hit) {
        report
            .healthy
            .push(format!("rules: {} as expected", text::count(examples.len(), "example")));
    }
}

fn location(origin: Option<&WrittenAt>, fallback: &Location) -> Location {
    let in_file = origin.filter(|origin| origin.layer.scope != Scope::Flags);
    in_file
        .map_or_else(|| fallback.clone(), |origin| Location::new(&origin.layer.path, origin.line()))
}
