//! The hooks, and the one table behind dispatch, help, `init`, `doctor` and the reference.

mod approve;
mod auto;
mod backup_transcript;
pub mod checks;
mod commit_check;
pub mod commit_lint;
pub mod context;
mod dispatch;
mod edits;
pub mod format;
pub mod git_dirty;
pub mod guard;
mod hook;
pub mod inject_todo;
mod load_env;
mod log;
pub mod notify;
pub mod protect;
pub mod rules;
mod scope;
pub mod secrets;

pub use dispatch::{Caller, answer, broken};
pub use hook::{Call, Context, GitHook, Hook};

use crate::client::{Need, Trigger};
use crate::config::{self, Config};
use crate::project::Project;

/// In the order in which `run` calls them: guards, work on files, checks, and last what reports.
pub static HOOKS: &[&Hook] = &[
    &protect::HOOK,
    &guard::HOOK,
    &secrets::HOOK,
    &format::HOOK,
    &checks::TYPECHECK,
    &checks::LINT,
    &checks::RUN_TESTS,
    &auto::STAGE,
    &commit_lint::HOOK,
    &commit_check::HOOK,
    &rules::HOOK,
    &approve::HOOK,
    &load_env::HOOK,
    &context::COMPACT_REMINDER,
    &context::INJECT_CONTEXT,
    &inject_todo::HOOK,
    &backup_transcript::HOOK,
    &auto::COMMIT,
    &git_dirty::HOOK,
    &log::HOOK,
    &notify::HOOK,
];

pub fn find(name: &str) -> Option<&'static Hook> {
    HOOKS.iter().copied().find(|hook| hook.name == name)
}

/// A configuration that knows every hook's section and has none of them yet.
pub fn empty_config() -> Config {
    Config::empty(HOOKS.iter().map(|hook| hook.schema()))
}

/// Every layer of configuration that applies to `project`.
pub fn load_config(project: &Project) -> Config {
    let mut config = empty_config();
    for (layer, path) in config::locations(project) {
        config.read(layer, &path);
    }
    config
}

/// What the settings must register for `caller` to do all that `config` asks of it.
pub fn needs(caller: Caller, config: &Config) -> Vec<Need> {
    let under_run = matches!(caller, Caller::Run);
    // `run` checks its own registration when a session starts.
    let own = under_run.then_some(Trigger::SessionStart);
    let triggers = caller.hooks(config).flat_map(|hook| hook.triggers(config)).chain(own);
    Need::merge(triggers.flat_map(|trigger| trigger.needs(under_run)))
}
