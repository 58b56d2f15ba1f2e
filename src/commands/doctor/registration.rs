//! Whether the settings call hookbelt for all that its hooks need.

use super::checks::*;
use super::finding::{Case, Report, Severity, Spot};
use crate::client::{Need, settings};
use crate::commands::serve;
use crate::config::Config;
use crate::hooks::{self, Caller};

pub fn check(
    report: &mut Report,
    caller: Caller,
    config: &Config,
    same: &[&Case],
    related: &[&Case],
) {
    let unmet = |need: &Need, cases: &[&Case]| {
        let matchers = cases
            .iter()
            .filter(|it| it.handler.event == need.event)
            .map(|it| it.handler.matcher.to_owned());
        settings::unmet(need, &matchers.collect::<Vec<_>>())
    };
    let needs = hooks::needs(caller, config);
    let describe = |need: &Need| {
        need.matcher().map_or_else(|| need.event.to_owned(), |it| format!("{} ({it})", need.event))
    };
    let list = |needs: &[Need]| needs.iter().map(describe).collect::<Vec<_>>().join(", ");
    let missing: Vec<_> = needs.iter().filter_map(|need| unmet(need, related)).collect();
    let Caller::Pasted(hook) = caller else {
        // Another file than the one that was named may register the rest.
        let missing = if report.survey.is_named && !missing.is_empty() {
            serve::unregistered(&report.survey.project, config)
        } else {
            missing
        };
        if missing.is_empty() {
            report.healthy.push(format!(
                "`hookbelt run` is registered for {}",
                needs.iter().map(|it| it.event).collect::<Vec<_>>().join(", ")
            ));
        } else {
            let only_its_own = matches!(&missing[..], [only] if only.event == "SessionStart")
                && !caller.hooks(config).any(|hook| {
                    hook.triggers(config)
                        .iter()
                        .flat_map(|it| it.needs(true))
                        .any(|need| need.event == "SessionStart")
                });
            let cause = format!(
                "`hookbelt run` is not registered for {}, so some hooks that are on never run.",
                list(&missing)
            );
            report
                .add(Severity::error_if(!only_its_own), NOT_REGISTERED, same[0].spot(), cause)
                .remedy("Run `hookbelt init`: it adds what is missing.");
        }
        return;
    };
    let uses: Vec<_> =
        hook.triggers(config).iter().flat_map(|it| it.required().needs(false)).collect();
    let is_of_use = |case: &Case| {
        uses.iter().any(|need| {
            need.event == case.handler.event
                && (need.matching.is_empty() || unmet(need, &[case]).as_ref() != Some(need))
        })
    };
    if let Some(idle) = same.iter().find(|case| !is_of_use(case)).filter(|_| !needs.is_empty()) {
        let cause =
            format!("`hookbelt {}` has nothing to do at this event or for these tools.", hook.name);
        report
            .error(NOT_REGISTERED, idle.spot(), cause)
            .remedy(format!("Register it for {}.", list(&needs)));
    } else if let Some(gap) = missing.iter().find(|need| is_gap(hook, need, config)) {
        let cause = format!(
            "`hookbelt {}` is never called for {}, so it does only a part of its job.",
            hook.name,
            describe(gap)
        );
        report
            .warn(NOT_REGISTERED, same[0].matcher_spot(), cause)
            .remedy(format!("Register it for {}.", list(&needs)));
    }
}

/// Most hooks work as well at just one of their events. Guards, and work that waits for Stop, do not.
fn is_gap(hook: &hooks::Hook, need: &Need, config: &Config) -> bool {
    let waits = hook.triggers(config).contains(&crate::client::Trigger::EditsAtStop);
    (need.event == "PreToolUse" && hook.is_guard) || (waits && need.matching != ["NotebookEdit"])
}

/// Guards that are on in a file, with nothing in the settings to call them.
pub fn unserved(report: &mut Report, own: &[&Case], config: &Config) {
    let is_called = |name: &str| {
        own.iter()
            .any(|case| case.own.as_ref().and_then(|it| it.first()).is_some_and(|it| it == name))
    };
    let idle: Vec<_> =
        Caller::Run.hooks(config).map(|hook| hook.name).filter(|name| !is_called(name)).collect();
    let is_moot = is_called("run") || report.survey.is_named || config.mistakes().next().is_some();
    if let Some(source) = config.sources.last().filter(|_| !is_moot && !idle.is_empty()) {
        let cause = format!(
            "No settings file calls hookbelt for {}, so that is not in force.",
            idle.join(", ")
        );
        report
            .error(NOT_REGISTERED, Spot::new(&source.path, 1), cause)
            .remedy("Run `hookbelt init`: it registers what the configuration needs.");
    }
}
