//! Serves one event: which hooks run and in what order, what a failure means, and what is decided.

mod edits;
mod once;
mod permit;
mod record;
mod serve;
mod withhold;

pub use once::once;
pub use serve::{broken, judge_for_git};
pub use withhold::withhold;

use crate::agents::claude::{Need, Registration};
use crate::hooks::{HOOKS, Hook, Request, guard, protect};
use crate::model::{Agent, Finding, Level, Moment, Outcome, Reply, Tool, Trigger};
use crate::policy::Policy;
use crate::project::Project;
use crate::store::{Coverage, Step};
use crate::wording::{self, Reader};
use edits::Timing;
use permit::Permit;
use record::Recorder;
use serve::serve;

/// Who is asked: every hook that is on, or one that was pasted into the settings.
#[derive(Clone, Copy)]
pub enum Caller {
    Run,
    Pasted(&'static Hook),
    /// As `Run`, for the Claude Code plugin, which leaves out what the settings call as well.
    Plugin {
        without: HookSet,
    },
}

/// A bit for each place in [`HOOKS`].
#[derive(Clone, Copy, Default)]
pub struct HookSet(u64);

impl HookSet {
    fn bit(hook: &Hook) -> u64 {
        HOOKS.iter().position(|it| it.name == hook.name).map_or(0, |place| 1 << place)
    }
}

impl<'a> FromIterator<&'a Hook> for HookSet {
    fn from_iter<I: IntoIterator<Item = &'a Hook>>(hooks: I) -> Self {
        Self(hooks.into_iter().fold(0, |bits, hook| bits | Self::bit(hook)))
    }
}

impl Caller {
    pub fn hooks(self, policy: &Policy) -> impl Iterator<Item = &'static Hook> {
        let is_asked = move |hook: &Hook| match self {
            Self::Run => true,
            Self::Plugin { without } => without.0 & HookSet::bit(hook) == 0,
            Self::Pasted(pasted) => pasted.name == hook.name,
        };
        HOOKS.iter().copied().filter(move |hook| is_asked(hook) && policy.is_on(hook.name))
    }
}

/// A policy that knows every hook's section and has no layer yet.
pub fn empty_policy() -> Policy {
    Policy::empty(HOOKS.iter().map(|hook| hook.schema()))
}

/// Every layer that applies to `project`.
pub fn load_policy(project: &Project) -> Policy {
    let mut policy = empty_policy();
    policy.read_all(project);
    policy
}

/// What Claude Code's settings must register for `caller` to do all that `policy` asks of it.
pub fn needs(caller: Caller, policy: &Policy) -> Vec<Need> {
    let (registration, own) = match caller {
        // `run` checks its own registration when a session starts.
        Caller::Run | Caller::Plugin { .. } => (Registration::Run, Some(Trigger::SessionStart)),
        Caller::Pasted(_) => (Registration::Pasted, None),
    };
    let triggers = caller.hooks(policy).flat_map(|hook| hook.triggers(policy)).chain(own);
    Need::merge(triggers.flat_map(|trigger| Need::of(&trigger, registration)))
}

/// What the hooks say, in words, for `try`. A refusal there has no step for `hookbelt allow`.
pub fn reply(caller: Caller, request: &Request) -> Reply {
    let mut outcome = answer(caller, request);
    outcome.allowable_step = Permit::new(request, caller).on_offer(&outcome).map(|_| "ID".into());
    word(outcome, request.policy, request.event.agent, &request.event.moment)
}

/// An agent that cannot ask gets a refusal.
pub fn word(outcome: Outcome, policy: &Policy, agent: &Agent, moment: &Moment) -> Reply {
    let reply = wording::reply(outcome, policy, Reader::Agent(agent));
    if matches!(moment, Moment::BeforeTool(_)) { without_asking(reply, agent) } else { reply }
}

pub fn without_asking(mut reply: Reply, agent: &Agent) -> Reply {
    if reply.decision == Some(Level::Ask) && agent.refuses(Level::Ask) {
        reply.decision = Some(Level::Deny);
        reply.reasons.push(format!(
            "{} cannot ask for consent here: tell the user, and leave this step to them.",
            agent.product
        ));
    }
    reply
}

/// Work on edited files comes first, so that a commit or a check sees its result.
pub fn answer(caller: Caller, request: &Request) -> Outcome {
    let policy = request.policy;
    let hooks: Vec<_> = caller.hooks(policy).map(|hook| (hook, hook.triggers(policy))).collect();
    let wanting =
        |wanted| hooks.iter().filter(move |(_, on)| on.contains(&wanted)).map(|(hook, _)| *hook);
    let coverage = hooks.iter().filter_map(|(hook, on)| coverage(hook, on)).max();
    let recorder = Recorder { request, coverage };
    let (ended, failure) = recorder.end_steps();
    let mut outcome = failure.and(permit::keep_from_agent(request));
    let mut permit = Permit::new(request, caller);
    let mut ask = |hook, moment: &Moment, steps: &[Step]| {
        let said = permit.lift(serve(hook, request, moment, steps, &outcome));
        outcome = std::mem::take(&mut outcome).and(said);
    };

    if wanting(Trigger::Edits).next().is_some() {
        let timing = if matches!(caller, Caller::Pasted(_)) { Timing::Call } else { Timing::Batch };
        edits::when_due(request, timing, &ended, |due, steps| {
            wanting(Trigger::Edits).for_each(|hook| ask(hook, due, steps));
        });
    }
    for hook in wanting(Trigger::Edits) {
        edits::postponed(request, hook.name, |due, steps| ask(hook, due, steps));
    }
    for hook in wanting(Trigger::EditsAtStop) {
        edits::when_due(request, Timing::Turn(hook.name), &ended, |due, steps| {
            ask(hook, due, steps)
        });
    }
    let moment = &request.event.moment;
    let called = hooks.iter().filter(|(_, on)| on.iter().any(|trigger| trigger.fires_at(moment)));
    called.for_each(|(hook, _)| ask(hook, moment, &ended));
    let mut outcome = permit.redeem(outcome);
    if outcome.level() == Some(Level::Approve) && !may_approve(request) {
        outcome.findings.retain(|finding: &Finding| finding.level != Level::Approve);
    }
    let gaps = recorder.begin_step(&outcome, &permit);
    outcome.and(gaps)
}

/// How much the store must know of each step, for a hook that is called `on` these triggers.
fn coverage(hook: &Hook, on: &[Trigger]) -> Option<Coverage> {
    let works_on_edits = on.iter().any(|it| matches!(it, Trigger::Edits | Trigger::EditsAtStop));
    let of_commands = hook.tracks.filter(|_| on.contains(&Trigger::Before(Tool::Shell)));
    of_commands.or(works_on_edits.then_some(Coverage::NamedFiles))
}

/// Nothing is approved that protect or guard would stop, whether or not they are on.
fn may_approve(request: &Request) -> bool {
    let stops = |hook| serve(hook, request, &request.event.moment, &[], &Outcome::pass()).stops();
    request.event.agent.can.approve && !stops(&protect::HOOK) && !stops(&guard::HOOK)
}
