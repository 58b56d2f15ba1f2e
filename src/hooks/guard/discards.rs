//! The git commands that discard uncommitted work.

use super::Guard;
use super::checkout::{OldVersions, OpenCheckout};
use super::losses::{self, Loss};
use super::rules::{self, Rule};
use crate::hooks::branch_switches::{CheckoutArguments, restarted_branch};
use crate::shell::{Command, Git, ParsedOptions, Word};
use crate::{git, paths};

const RESTORE_OPTIONS: &str = "S|staged W|worktree s|source= p|patch conflict= U|unified= inter-hunk-context= \
    pathspec-from-file= h|version|help";

const CLEAN_OPTIONS: &str = "f|force n|dry-run i|interactive e|exclude=";

impl Guard<'_> {
    fn check_discard(
        &mut self,
        rule: &'static Rule,
        command: &Command,
        git: &Git,
        look: impl FnOnce(&mut Self, &OpenCheckout) -> Option<Loss>,
    ) {
        let loss = self.checkout_for(command, git).and_then(|checkout| look(self, &checkout));
        self.report_loss(rule, command, loss.unwrap_or_default());
    }

    pub(super) fn check_reset(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "hard merge");
        if options.has("hard") || options.has("merge") {
            self.check_discard(&rules::GIT_RESET, command, git, |guard, checkout| {
                match options.operands[..] {
                    [] | [_] => guard.loss_by_reset(checkout, options.operands.first().copied()),
                    _ => None,
                }
            });
        }
    }

    pub(super) fn check_checkout(&mut self, command: &Command, git: &Git) {
        let CheckoutArguments { options, revision, paths } = CheckoutArguments::read(git);
        let source = match revision {
            Some(revision) => OldVersions::Revision(revision),
            None if paths.is_empty() => OldVersions::Head,
            None => OldVersions::Index,
        };
        if !paths.is_empty()
            || options.has_any_of(&["force", "discard-changes", "patch", "pathspec-from-file"])
        {
            self.check_restoring(command, git, &options, source, &paths);
        }
        if let Some(name) = restarted_branch(git) {
            self.check_branch_reset(command, git, &name, revision);
        }
    }

    pub(super) fn check_restore(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, RESTORE_OPTIONS);
        let in_work_tree = options.switch("worktree").unwrap_or(options.switch("staged").is_none());
        let has_paths =
            !options.operands.is_empty() || options.has_any_of(&["patch", "pathspec-from-file"]);
        let source = match options.value("source") {
            Some(revision) => OldVersions::Revision(revision),
            None if options.has("staged") => OldVersions::Head,
            None => OldVersions::Index,
        };
        if in_work_tree && has_paths && !options.has("help") {
            self.check_restoring(command, git, &options, source, &options.operands);
        }
    }

    fn check_restoring(
        &mut self,
        command: &Command,
        git: &Git,
        options: &ParsedOptions,
        source: OldVersions,
        paths: &[&Word],
    ) {
        self.check_discard(&rules::GIT_DISCARD, command, git, |guard, checkout| {
            // `-B` also takes a branch off its commits.
            if options.has_any_of(&["pathspec-from-file", "new"]) {
                return None;
            }
            let mut loss = guard.loss_by_restoring(checkout, source, paths)?;
            // Taking a side is how a conflict is resolved, wherever the command stands in its script.
            if options.has_any_of(&["ours", "theirs"]) && is_in_conflict(checkout, git, paths) {
                let cannot_tell_edits = checkout.edited_since_merging().is_none();
                loss.files.retain(|file| !(file.is_conflicted() && cannot_tell_edits));
                loss.is_complete = true;
            }
            Some(loss)
        });
    }

    /// `git diff | git apply -R` is a `git restore`.
    pub(super) fn check_reversal(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "R|reverse check|stat|cached|inert");
        let reverses_input =
            options.has("reverse") && !options.has("inert") && options.operand(0).len() <= 1;
        let Some(diff) = self.earlier.diff.take().filter(|_| reverses_input) else { return };
        let mut paths = ParsedOptions::read(&diff, "").operands;
        let source = if paths.first().is_some_and(|it| it.text == "HEAD") {
            OldVersions::Head
        } else {
            OldVersions::Index
        };
        paths.retain(|word| word.text != "HEAD");
        let loss = self
            .checkout_for(command, git)
            .and_then(|it| self.loss_by_restoring(&it, source, &paths));
        if let Some(loss) = loss.filter(|loss| !loss.files.is_empty()) {
            self.report_loss(&rules::GIT_DISCARD, command, loss);
        }
    }

    pub(super) fn check_clean(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, CLEAN_OPTIONS);
        let forced = options.has("force") || git.setting("clean.requireforce").is_some();
        if forced && !options.has("dry-run") {
            self.check_discard(&rules::GIT_CLEAN, command, git, |guard, checkout| {
                guard.loss_by_cleaning(checkout, &options)
            });
        }
    }

    pub(super) fn check_read_tree(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "reset");
        if options.has("reset") && options.has("u") {
            self.check_discard(&rules::GIT_RESET, command, git, |guard, checkout| {
                let [tree] = options.operands[..] else { return None };
                guard.loss_by_restoring(checkout, OldVersions::Revision(tree), &[])
            });
        }
    }

    pub(super) fn check_checkout_index(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "f|force a|all");
        if options.has("force") {
            self.check_discard(&rules::GIT_DISCARD, command, git, |guard, checkout| {
                let paths = options.are_all_in("force all").then_some(&options.operands)?;
                guard.loss_by_restoring(checkout, OldVersions::Index, paths)
            });
        }
    }

    pub(super) fn check_abort(&mut self, command: &Command, git: &Git) {
        if ParsedOptions::read(&git.args, "abort m|message=").has("abort") {
            self.check_discard(&rules::GIT_ABORT, command, git, |guard, checkout| {
                guard.loss_by_aborting(checkout)
            });
        }
    }

    pub(super) fn check_worktree(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "f|force");
        if options.operand(0) != "remove" || !options.has("force") {
            return;
        }
        let folder = options.operands.get(1).and_then(|word| git.path(word));
        let is_new_scratch = |folder: &_| !paths::exists(folder) && self.project.is_scratch(folder);
        if !(self.earlier.added_worktree && folder.as_deref().is_some_and(is_new_scratch)) {
            self.check_discard(&rules::GIT_DISCARD, command, git, |guard, _| {
                guard.loss_by_removing_worktree(&folder?)
            });
        }
    }
}

fn is_in_conflict(checkout: &OpenCheckout, git: &Git, paths: &[&Word]) -> bool {
    let pathspecs: Vec<_> = paths.iter().map(|word| word.text.as_str()).collect();
    let changes = losses::changes(git.dir.as_ref().unwrap_or(&checkout.root), &pathspecs);
    changes.is_ok_and(|changes| changes.iter().any(git::StatusEntry::is_conflicted))
}
