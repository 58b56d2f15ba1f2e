//! Serves one event: which hooks run, in what order, and what happens when one fails.

use std::fmt::Display;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::anyhow;

use super::{Call, Context, HOOKS, Hook, edits};
use crate::client::{Moment, Trigger, Verdict};
use crate::config::Config;
use crate::process::Missing;

/// Who is asked: every hook that is on, or one that was pasted into the settings.
#[derive(Clone, Copy)]
pub enum Caller {
    Run,
    Pasted(&'static Hook),
}

impl Caller {
    pub fn hooks(self, config: &Config) -> impl Iterator<Item = &'static Hook> {
        let is_asked = move |hook: &Hook| match self {
            Self::Run => true,
            Self::Pasted(pasted) => pasted.name == hook.name,
        };
        HOOKS.iter().copied().filter(move |hook| is_asked(hook) && config.is_on(hook.name))
    }
}

/// Work on edited files comes first, so that a commit or a check sees its result.
pub fn answer(caller: Caller, call: &Call) -> Verdict {
    let hooks: Vec<_> =
        caller.hooks(call.config).map(|hook| (hook, hook.triggers(call.config))).collect();
    let wanting =
        |wanted| hooks.iter().filter(move |(_, on)| on.contains(&wanted)).map(|(hook, _)| *hook);
    let mut verdict = Verdict::pass();
    let mut ask = |hook, moment: &Moment| verdict = serve(hook, call, moment, take(&mut verdict));

    if wanting(Trigger::Edits).next().is_some() {
        let work = |due: &Moment| wanting(Trigger::Edits).for_each(|hook| ask(hook, due));
        match caller {
            Caller::Pasted(_) => edits::of_this_call(call, work),
            Caller::Run => edits::of_the_batch(call, work),
        }
    }
    for hook in wanting(Trigger::EditsAtStop) {
        edits::of_the_turn(call, hook.name, |due| ask(hook, due));
    }
    let moment = &call.event.moment;
    let called = hooks.iter().filter(|(_, on)| on.iter().any(|trigger| trigger.fires_at(moment)));
    called.for_each(|(hook, _)| ask(hook, moment));
    verdict
}

fn serve(hook: &Hook, call: &Call, moment: &Moment, so_far: Verdict) -> Verdict {
    let asks = hook.is_guard && matches!(moment, Moment::BeforeTool(_));
    let options = match call.config.options(hook.name) {
        Ok(options) => options,
        Err(mistake) => return so_far.and(broken(asks, mistake)),
    };
    let context = Context { call, moment, options, so_far: &so_far };
    let outcome = catch_unwind(AssertUnwindSafe(|| (hook.run)(&context))).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(anyhow!("a bug in hookbelt: {}", cause.unwrap_or("panic")))
    });
    let verdict = match outcome {
        Ok(verdict) => verdict.signed(hook.name),
        Err(error) if asks => Verdict::ask(format!("cannot decide: {error:#}")).signed(hook.name),
        Err(error) if error.is::<Missing>() => {
            call.tell_once(format!("{error:#}")).signed(hook.name)
        }
        Err(error) => Verdict::tell_person(format!("{error:#}")).signed(hook.name),
    };
    so_far.and(verdict)
}

/// The answer when a hook cannot even start. It names no hook, since all may share the cause.
pub fn broken(asks: bool, cause: impl Display) -> Verdict {
    if asks {
        Verdict::ask(format!("hookbelt cannot decide whether this is safe: {cause}"))
    } else {
        Verdict::tell_person(format!("hookbelt: {cause}"))
    }
}

/// What `hook` says about this call, whether or not it is on.
pub fn consult(hook: &Hook, call: &Call) -> Verdict {
    serve(hook, call, &call.event.moment, Verdict::pass())
}
