//! Harm to the machine itself: its permissions, its settings, and code that nobody has read.

use std::path::Path;

use super::places;
use super::target::Target;
use super::{Guard, rules};
use crate::paths;
use crate::shell::{Access, Command, Effect};

/// Files in the home folder that people fill by hand over years.
const STARTUP_FILES: &[&str] =
    &[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".zshenv", ".gitconfig"];

impl Guard<'_> {
    pub(super) fn check_system(&mut self, command: &Command) {
        if command.forks_itself {
            self.report(
                &rules::FORK_BOMB,
                command,
                "start copies of itself until the machine stalls",
            );
        }
        if command.runs_download {
            self.report(&rules::RUN_DOWNLOAD, command, "run downloaded code that nobody has read");
        }
        if command.runs_input {
            self.report(
                &rules::RUN_INPUT,
                command,
                "run its input as commands, which cannot be checked",
            );
        }
        if is_forced_undo(command) {
            self.report(
                &rules::OVERWRITE_FILE,
                command,
                "overwrite the edits made since that step",
            );
        }
        if halts(command) {
            self.report(&rules::HALT_MACHINE, command, "end every program that is running");
        }
    }

    pub(super) fn check_startup_file(&mut self, command: &Command, effect: &Effect) {
        let replaces = effect.content.is_some() && !effect.append && !effect.only_creates;
        let deletes = effect.kind == Access::Delete && !effect.recursive;
        let Some(path) = effect.path.as_ref().filter(|_| replaces || deletes) else { return };
        if self.is_startup_file(path) && paths::exists(path) {
            let harm = format!("lose all that is in {}", self.project.show(path));
            self.report(&rules::OVERWRITE_SETTINGS, command, harm);
        }
    }

    pub(super) fn is_startup_file(&self, path: &Path) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        let is_in_home = self.project.home.as_deref() == Some(folder);
        folder == Path::new("/etc")
            || (is_in_home && STARTUP_FILES.iter().any(|file| name == *file))
    }

    pub(super) fn check_permissions(&mut self, command: &Command, effect: &Effect) {
        let recursive = effect.recursive || effect.word.text.contains("**");
        let (Access::Adjust, true, Some(path)) = (effect.kind, recursive, &effect.path) else {
            return;
        };
        let target = Target::new(command, &effect.word, path);
        let (root, home) = (self.project.real_root(), self.project.real_home());
        let is_home =
            |home: &Path| target.takes_all_of(home) || (target.base == home && target.is_search());
        let is_own = (paths::is_within(&target.base, root) && root.parent().is_some())
            || (target.base != *path && self.is_temporary(&target.base));
        if home.is_some_and(is_home) || (places::is_system(&target.base) && !is_own) {
            let folder = self.project.show(&target.base);
            let harm = format!("change the permissions of everything in {folder}");
            self.report(&rules::RECURSIVE_PERMISSIONS, command, harm);
        }
    }
}

fn is_forced_undo(command: &Command) -> bool {
    let has = |word| command.has_any_arg(&[word]);
    command.program == "hookbelt" && has("undo") && has("--force") && !has("--dry-run")
}

fn halts(command: &Command) -> bool {
    match command.program.as_str() {
        "shutdown" | "reboot" | "poweroff" | "halt" => {
            !command.has_any_arg(&["-c", "/a", "--show", "--help", "/?"])
        }
        "stop-computer" | "restart-computer" => !command.is_what_if(),
        "systemctl" => command.has_any_arg(&["reboot", "poweroff", "halt"]),
        // As a process id, -1 is every process.
        "kill" => matches!(&command.args[..], [_, .., last] if last.text == "-1"),
        _ => false,
    }
}
