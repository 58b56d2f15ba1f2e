//! The hooks, and the one table behind dispatch, help, `init`, `doctor` and the reference.

pub mod approve;
mod auto;
mod backup_transcript;
mod branch_switches;
pub mod checkpoint;
pub mod checks;
pub mod commit_check;
pub mod commit_lint;
mod committing;
pub mod context;
pub mod format;
pub mod git_dirty;
pub mod guard;
mod hook;
pub mod inject_todo;
mod load_env;
mod log;
pub mod mask;
mod news;
mod notes;
pub mod notify;
pub mod protect;
mod recorded_command;
mod request;
pub mod rules;
pub mod secrets;

pub use hook::{GitHook, Hook};
pub use news::News;
pub use request::{Context, POSTPONED, Request};

/// In the order in which `run` calls them: guards, work on files, checks, and last what reports.
pub static HOOKS: &[&Hook] = &[
    &protect::HOOK,
    &guard::HOOK,
    &secrets::HOOK,
    &checkpoint::HOOK,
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
    &mask::HOOK,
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
