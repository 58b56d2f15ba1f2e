//! Tests of the real binary, each in its own home and project.

#![expect(clippy::disallowed_methods, reason = "tests start programs themselves")]

mod add;
mod agents;
mod allow;
mod approve;
mod auto_commit;
mod auto_stage;
mod backup_transcript;
mod check;
mod checks;
mod commit_check;
mod commit_lint;
mod committed;
mod configuration;
mod context;
mod contracts;
mod docs;
mod doctor;
mod extends;
mod faults;
mod format;
mod git_dirty;
mod git_hooks;
mod guard;
mod guard_limits;
mod guard_losses;
mod guard_programs;
mod guard_properties;
mod guard_quoting;
mod guard_scripts;
mod guard_services;
mod guard_state;
mod guard_wrappers;
mod harness;
mod init;
mod inject_todo;
mod limits;
mod load_env;
mod locked;
mod log;
mod mask;
#[cfg(unix)]
mod mask_shell;
mod masking;
mod migrate;
#[cfg(unix)]
mod more_tools;
mod not_installed;
mod notify;
mod notify_desktop;
mod payloads;
mod plugin;
mod programs;
mod protect;
mod protect_shell;
mod protect_walks;
mod recipes;
mod rules;
mod secrets;
mod shell;
mod shell_properties;
mod shell_pwsh;
mod shells;
mod subfolders;
#[cfg(unix)]
mod teams;
mod try_hooks;
mod undo;
#[cfg(windows)]
mod windows;
