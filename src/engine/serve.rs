//! Calls one hook, and turns its failure into something that is said.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

use super::withhold;
use crate::hooks::{Context, GitHook, Hook, Request, notify};
use crate::model::{Action, Finding, Level, Moment, Outcome, Reply, ToolCall};
use crate::policy::{Mistake, Options, Policy};
use crate::process::Missing;
use crate::project::Project;
use crate::store::Step;
use crate::wording::{self, Reader};

pub fn serve(
    hook: &Hook,
    request: &Request,
    moment: &Moment,
    steps: &[Step],
    so_far: &Outcome,
) -> Outcome {
    let guarding = hook.is_guard && matches!(moment, Moment::BeforeTool(_));
    let report = |mistake| broken(if guarding { Level::Ask } else { Level::Warn }, mistake);
    let screened = screened(hook, moment);
    let options = match (request.policy.options(hook.name), screened) {
        (Ok(options), _) => options,
        (Err(mistake), Some(call)) if request.policy.may_name(hook.name) => {
            return withhold(call.output, mistake);
        }
        (Err(mistake), _) => return report(mistake),
    };
    let context = Context { request, moment, steps, options, so_far };
    let outcome = match without_panic(|| (hook.run)(&context)) {
        Ok(outcome) => send_notifications(&context, outcome),
        Err(error) if guarding => Finding::undecided(error).into(),
        Err(error) if let Some(call) = screened => return withhold(call.output, error),
        Err(error) if error.is::<Missing>() => request.tell_once(format!("{error:#}")),
        Err(error) => Outcome::tell_person(format!("{error:#}")),
    };
    let withstood = request.policy.mistake_in(hook.name).map(report);
    without_secrets(request, settle(hook, options, outcome)).and(withstood.unwrap_or_default())
}

/// The call whose result must not reach the model unless `hook` has checked it. An edit's result
/// only repeats the agent's own text, and the agent may be mending the very mistake.
fn screened<'a>(hook: &Hook, moment: &'a Moment) -> Option<&'a ToolCall<'a>> {
    let (Moment::AfterTool(call) | Moment::BeforeModel(call)) = moment else { return None };
    (hook.screens_results && !matches!(call.action, Action::Change(_))).then_some(call)
}

/// A hook may pass on what a file holds or a program printed.
fn without_secrets(request: &Request, mut outcome: Outcome) -> Outcome {
    let findings = outcome.findings.iter_mut().filter(|finding| finding.level != Level::Approve);
    let texts = findings.flat_map(|it| [&mut it.subject, &mut it.reason, &mut it.instead]);
    for text in texts.chain(&mut outcome.context).chain(&mut outcome.notices) {
        *text = request.masker().mask(text).into_owned();
    }
    outcome
}

/// What `hook` says when git calls it.
pub fn judge_for_git(
    hook: &Hook,
    git_hook: &GitHook,
    project: &Project,
    policy: &Policy,
) -> Result<Reply> {
    let options = policy.options(hook.name).map_err(Mistake::clone)?;
    let outcome = settle(hook, options, (git_hook.run)(project, policy, options)?);
    let withstood = policy.mistake_in(hook.name).map(|mistake| broken(Level::Ask, mistake));
    Ok(wording::reply(outcome.and(withstood.unwrap_or_default()), policy, Reader::Person))
}

/// The answer when a hook cannot even start: a question, or for less only a notice. It names no
/// hook, since all may share the cause.
pub fn broken(level: Level, cause: impl Display) -> Outcome {
    if level < Level::Ask {
        return Outcome::tell_person(format!("hookbelt: {cause}"));
    }
    Finding::report(level, "undecided", format!("cannot decide whether this is safe: {cause}"))
        .into()
}

/// Puts the hook's name on what it said, and applies its section's `allow` and `warn`.
fn settle(hook: &Hook, options: &Options, mut outcome: Outcome) -> Outcome {
    options.make_exceptions(&mut outcome.findings);
    outcome.findings.iter_mut().for_each(|finding| finding.hook = hook.name);
    outcome.notices.iter_mut().for_each(|notice| *notice = wording::signed(hook.name, notice));
    outcome
}

fn send_notifications(context: &Context, mut outcome: Outcome) -> Outcome {
    let send = |message: String| {
        notify::send(context, &message).unwrap_or_else(|it| Outcome::tell_person(format!("{it:#}")))
    };
    let sent: Outcome = outcome.notifications.drain(..).map(send).collect();
    outcome.and(sent)
}

fn without_panic(work: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(anyhow!("a bug in hookbelt: {}", cause.unwrap_or("panic")))
    })
}
