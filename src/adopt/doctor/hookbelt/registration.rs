//! Whether the settings call hookbelt for all that its hooks need.

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Location, Report};
use crate::agents::claude::{Need, Registration};
use crate::engine::{self, Caller};
use crate::hooks::Hook;
use crate::model::Trigger;
use crate::policy::Policy;
use crate::setup::registered;

/// `same` share one command line, and `related` call the same hook with any flags.
pub fn check(
    report: &mut Report,
    caller: Caller,
    policy: &Policy,
    same: &[&ExistingHook],
    related: &[&ExistingHook],
) {
    let needs = engine::needs(caller, policy);
    let missing: Vec<_> = needs.iter().filter_map(|need| unmet(need, related)).collect();
    match caller {
        Caller::Pasted(hook) => pasted(report, hook, policy, same, &needs, &missing),
        // Another file than the one that was named may register the rest.
        _ if report.survey.is_named && !missing.is_empty() => {
            let missing = registered::missing(&report.survey.project, policy);
            run(report, policy, same[0], &needs, &missing);
        }
        _ => run(report, policy, same[0], &needs, &missing),
    }
}

fn unmet(need: &Need, all: &[&ExistingHook]) -> Option<Need> {
    let handlers = all.iter().map(|it| &it.handler).filter(|it| it.event == need.event);
    need.unmet_by(&handlers.map(|it| it.matcher.to_owned()).collect::<Vec<_>>())
}

fn list(needs: &[Need]) -> String {
    needs.iter().map(Need::to_string).collect::<Vec<_>>().join(", ")
}

fn run(
    report: &mut Report,
    policy: &Policy,
    entry: &ExistingHook,
    needs: &[Need],
    missing: &[Need],
) {
    if missing.is_empty() {
        let events: Vec<_> = needs.iter().map(|need| need.event).collect();
        return report
            .healthy
            .push(format!("`hookbelt run` is registered for {}", events.join(", ")));
    }
    // `run` asks for SessionStart for its own sake too, and no hook is lost without that.
    let triggers = Caller::Run.hooks(policy).flat_map(|hook| hook.triggers(policy));
    let hooks_need_start = triggers
        .flat_map(|it| Need::of(&it, Registration::Run))
        .any(|need| need.event == "SessionStart");
    let mut essential = missing.iter().filter_map(Need::essential);
    let loses_hooks = essential.any(|need| hooks_need_start || need.event != "SessionStart");
    let cause = format!(
        "`hookbelt run` is not registered for {}, so hooks that are on miss those calls.",
        list(missing)
    );
    let command = registered::init_command(&report.survey.project, policy);
    report
        .warn(NOT_REGISTERED, entry.location(), cause)
        .error_if(loses_hooks)
        .remedy(format!("Run `{command}`: it adds what is missing."));
}

fn pasted(
    report: &mut Report,
    hook: &Hook,
    policy: &Policy,
    same: &[&ExistingHook],
    needs: &[Need],
    missing: &[Need],
) {
    let uses: Vec<_> = hook
        .triggers(policy)
        .iter()
        .flat_map(|it| Need::of(it.required(), Registration::Pasted))
        .collect();
    let is_of_use = |entry: &ExistingHook| {
        uses.iter().any(|need| {
            need.event == entry.handler.event
                && (need.matching.is_empty() || unmet(need, &[entry]).as_ref() != Some(need))
        })
    };
    if let Some(idle) = same.iter().find(|entry| !is_of_use(entry)).filter(|_| !needs.is_empty()) {
        let cause =
            format!("`hookbelt {}` has nothing to do at this event or for these tools.", hook.name);
        report
            .error(NOT_REGISTERED, idle.location(), cause)
            .remedy(format!("Register it for {}.", list(needs)));
    } else if let Some(gap) = missing.iter().find(|need| is_gap(hook, need, policy)) {
        let cause = format!(
            "`hookbelt {}` is never called for {gap}, so it does only a part of its job.",
            hook.name
        );
        report
            .warn(NOT_REGISTERED, same[0].matcher_location(), cause)
            .remedy(format!("Register it for {}.", list(needs)));
    }
}

/// Most hooks work as well at just one of their events. Guards, and work that waits for Stop, do not.
fn is_gap(hook: &Hook, need: &Need, policy: &Policy) -> bool {
    let waits = hook.triggers(policy).contains(&Trigger::EditsAtStop);
    (need.event == "PreToolUse" && hook.is_guard) || (waits && need.matching != ["NotebookEdit"])
}

/// Guards that are on in a file, with nothing in the settings to call them.
pub fn unserved(report: &mut Report, own: &[&ExistingHook], policy: &Policy) {
    let is_called = |name: &str| own.iter().any(|entry| entry.hookbelt_command() == Some(name));
    let idle: Vec<_> =
        Caller::Run.hooks(policy).map(|hook| hook.name).filter(|name| !is_called(name)).collect();
    let is_moot = is_called("run")
        || report.survey.is_for_other_agents()
        || report.survey.is_named
        || policy.mistakes().next().is_some();
    if let Some(source) = policy.layers.last().filter(|_| !is_moot && !idle.is_empty()) {
        let cause = format!(
            "No settings file calls hookbelt for {}, so that is not in force.",
            idle.join(", ")
        );
        report
            .error(NOT_REGISTERED, Location::new(&source.path, 1), cause)
            .remedy("Run `hookbelt init`: it registers what the configuration needs.");
    }
}
