//! What still runs after a command fails. A `cd` to a folder that is not there leaves the shell
//! where it was, and the script goes on.

use std::path::Path;
use std::rc::Rc;

use super::Machine;
use crate::paths;
use crate::shell::model::{Command, Word};

const CHANGES_FOLDER: &[&str] = &["cd", "chdir", "pushd", "set-location", "push-location"];
const ONLY_LOOKS_OR_DELETES: &[&str] = &[
    "echo", "printf", "pwd", "ls", "cat", "head", "tail", "grep", "wc", "rm", "export", "local",
    "true", "sleep", "popd", "write-host", "write-output", "get-location", "get-childitem",
    "get-content", "remove-item", "pop-location",
];

/// Where the shell stood before a statement.
pub struct StatementStart {
    cwd: Option<Rc<Path>>,
    first_command: usize,
    /// The statement goes on with `||`, which may deal with a failure.
    pub has_fallback: bool,
}

impl Machine<'_> {
    pub fn statement_start(&self) -> StatementStart {
        StatementStart {
            cwd: self.cwd.clone(),
            first_command: self.script.commands.len(),
            has_fallback: false,
        }
    }

    /// For when another statement follows.
    pub fn end_statement(&mut self, start: StatementStart) {
        if self.context.exits_on_error {
            self.exit_on_failure(self.script.commands.len().saturating_sub(1));
        }
        self.resume_on_failure(start.first_command);
        self.undo_failed_cd(start);
    }

    /// Records that what comes next runs even if a command from `first` on fails.
    pub fn resume_on_failure(&mut self, first: usize) {
        self.settle_failures(first, self.script.commands.len());
    }

    /// Records that nothing more runs if a command from `first` on fails.
    pub fn exit_on_failure(&mut self, first: usize) {
        self.settle_failures(first, usize::MAX);
    }

    fn settle_failures(&mut self, first: usize, resumes_at: usize) {
        for command in self.script.commands.iter_mut().skip(first) {
            command.resumes_at.get_or_insert(resumes_at);
        }
    }

    /// Takes back a statement's `cd` if it is sure to fail.
    fn undo_failed_cd(&mut self, before: StatementStart) {
        let is_there = |folder: &Option<Rc<Path>>| folder.as_deref().is_some_and(paths::is_folder);
        if self.cwd == before.cwd || self.cwd.is_none() || self.checks_folders {
            return;
        }
        let commands = &self.script.commands;
        let Some(cd) = commands[before.first_command..]
            .iter()
            .rposition(|command| CHANGES_FOLDER.contains(&command.program.as_str()))
        else {
            return;
        };
        let decisive =
            if before.has_fallback { commands.len() } else { before.first_command + cd + 1 };
        let is_function = |command: &Command| self.functions.contains_key(&command.program);
        self.inert_commands += commands
            .iter()
            .skip(self.inert_commands)
            .take_while(|it| cannot_affect_cd(it) || is_function(it))
            .count();
        let stops = self.context.exits_on_error
            || self.variables.get("erroractionpreference").is_some_and(is_stop);
        if self.inert_commands >= decisive && !stops && !is_there(&self.cwd) {
            let mut earlier = [self.previous_dir.clone(), before.cwd].into_iter();
            self.cwd = earlier.find(is_there).unwrap_or_else(|| self.cwd.clone());
        }
    }
}

/// Whether the command neither makes a folder, nor tests for one, nor has a failure end the script.
fn cannot_affect_cd(command: &Command) -> bool {
    match command.program.as_str() {
        // A shell that is still running has no arguments on record yet.
        "sh" | "bash" | "pwsh" | "powershell" => {
            let takes_code = |arg: &Word| arg.text.starts_with('-') && arg.text.contains('c');
            command.args.is_empty() || command.args.iter().any(takes_code)
        }
        "cmd" | "set" => true,
        "git" => command.git().is_some_and(|git| git.only_looks()),
        program if CHANGES_FOLDER.contains(&program) => !command.args.iter().skip(1).any(is_stop),
        program => ONLY_LOOKS_OR_DELETES.contains(&program),
    }
}

/// PowerShell's error action that ends the script.
fn is_stop(word: &Word) -> bool {
    word.text.rsplit(':').next().is_some_and(|action| action.eq_ignore_ascii_case("stop"))
}
