//! Which calls of hookbelt the client's settings hold, and which they lack.

use super::subfolders;
use crate::agents::claude::settings::{self, Settings};
use crate::agents::claude::{Need, not_installed};
use crate::engine::{self, Caller};
use crate::hooks::{self, Hook};
use crate::policy::{Policy, Scope};
use crate::project::Project;
use crate::text;

/// Mends what can be mended when a session starts, and returns what to tell the person.
pub fn check_at_session_start(project: &Project, policy: &Policy) -> Vec<String> {
    let copied = subfolders::update(project).unwrap_or_else(|error| {
        Some(format!(
            "a start in a subfolder will miss this project's hooks, since they cannot be \
             registered in .claude/settings.local.json: {error:#}"
        ))
    });
    copied.into_iter().chain(describe_gap(project, policy)).collect()
}

/// Says what is [`missing`] and how to mend it, if any hook is on.
pub fn describe_gap(project: &Project, policy: &Policy) -> Option<String> {
    // With a mistake in the policy, nobody knows which hooks are meant to be on.
    Caller::Run.hooks(policy).next().filter(|_| policy.mistakes().next().is_none())?;
    let is_for_others = [Scope::User, Scope::Project]
        .into_iter()
        .any(|scope| !crate::agents::registered(project, scope).is_empty());
    if is_for_others && !readable_settings(project).iter().any(Settings::calls_run) {
        return None;
    }
    let essential = Vec::from_iter(missing(project, policy).iter().flat_map(Need::essential));
    let events = text::some_of(Some(essential).filter(|it| !it.is_empty())?, 9);
    let command = init_command(project, policy);
    Some(format!(
        "some hooks are on but will not run, since the settings do not register {events}. Run \
         `{command}`."
    ))
}

/// The `hookbelt init` of the layer whose hooks need what is [`missing`].
pub fn init_command(project: &Project, policy: &Policy) -> String {
    let is_wanted_by = |scope: &Scope| {
        let mut alone = engine::empty_policy();
        let layers = policy.layers.iter().filter(|layer| layer.scope == *scope);
        layers.for_each(|layer| alone.read(*scope, &layer.path));
        Caller::Run.hooks(&alone).next().is_some() && !missing(project, &alone).is_empty()
    };
    let scope = [Scope::Project, Scope::User, Scope::Local].into_iter().find(is_wanted_by);
    format!("hookbelt init{}", scope.map_or("", Scope::flag))
}

/// What `policy` needs that no settings file registers `hookbelt run` for.
pub fn missing(project: &Project, policy: &Policy) -> Vec<Need> {
    let files = readable_settings(project);
    let unmet = |need: Need| {
        let matchers: Vec<_> =
            files.iter().flat_map(|file| file.run_matchers(need.event)).collect();
        need.unmet_by(&matchers)
    };
    engine::needs(Caller::Run, policy).into_iter().filter_map(unmet).collect()
}

/// The hooks that the settings call by name, each with its command line.
pub fn pasted_hooks(project: &Project) -> Vec<(&'static Hook, Vec<String>)> {
    let handlers = readable_settings(project).into_iter().flat_map(|file| file.handlers());
    let calls = handlers.filter_map(|handler| settings::hookbelt_arguments(&handler));
    calls.filter_map(|words| Some((hooks::find(words.first()?)?, words))).collect()
}

/// Whether the handler is `hookbelt run`, its notice or a pasted hook, and nothing else besides.
pub fn is_hookbelts(handler: &serde_json::Value) -> bool {
    let serves_events = |name: &String| name == "run" || hooks::find(name).is_some();
    not_installed::is_notice(handler)
        || settings::hookbelt_arguments(handler)
            .is_some_and(|it| it.first().is_none_or(serves_events))
}

fn readable_settings(project: &Project) -> Vec<Settings> {
    settings::locations(project).iter().flat_map(|(_, path)| Settings::open(path)).collect()
}
