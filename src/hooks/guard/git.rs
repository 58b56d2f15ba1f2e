//! Sends each git command to the check for its subcommand, and judges those that need no look.

use super::rules::{self, Rule};
use super::{Guard, checkout};
use crate::shell::{Command, Git, ParsedOptions, Word};
use crate::{paths, project};

/// These lose nothing, or only through their effects on files. No alias can replace them.
const HARMLESS: &[&str] = &["add", "fetch", "remote", "init", "clone", "mv", "rm", "bisect"];
const RUN_HOOKS: &[&str] =
    &["commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"];
/// With those, the subcommands that change only the repository that they run in.
const LOCAL: &[&str] = &[
    "branch", "update-ref", "tag", "checkout", "switch", "restore", "apply", "reset", "clean",
    "stash", "read-tree", "checkout-index", "worktree", "submodule", "reflog", "gc", "prune",
    "config", "filter-branch", "filter-repo",
];

/// Variables that turn hook managers off, and the value that does it, if only one does.
const HOOK_SWITCHES: &[(&str, Option<&str>)] = &[
    ("HUSKY", Some("0")),
    ("LEFTHOOK", Some("0")),
    ("LEFTHOOK", Some("false")),
    ("HUSKY_SKIP_HOOKS", None),
    ("SKIP", None),
    ("SKIP_SIMPLE_GIT_HOOKS", None),
    ("OVERCOMMIT_DISABLE", None),
];

impl Guard<'_> {
    pub(super) fn check_git(&mut self, command: &Command, git: &Git) {
        let subcommand = git.subcommand.as_str();
        let asks_for_help = git.args.first().is_some_and(|it| matches!(&*it.text, "-h" | "--help"));
        if asks_for_help || git.only_looks() || HARMLESS.contains(&subcommand) {
            return;
        }
        if subcommand == "config" {
            self.settings.note(git);
        }
        // Only a push, or an alias that may be one, leaves such a repository.
        let is_local = (RUN_HOOKS.contains(&subcommand) || LOCAL.contains(&subcommand))
            && !git.args.iter().any(|it| it.text == "--global");
        if is_local && subcommand != "push" && self.is_throwaway(command, git) {
            return;
        }
        if RUN_HOOKS.contains(&subcommand) && skips_hooks(command, git) {
            self.report(&rules::SKIP_HOOKS, command, "skip the repository's hooks");
        }
        match subcommand {
            "push" => self.check_push(command, git),
            "branch" => self.check_branch(command, git),
            "update-ref" => self.check_branch_deletion(command, git),
            "commit" | "cherry-pick" | "revert" | "am" => self.check_commit(command, git),
            "checkout" | "switch" => self.check_checkout(command, git),
            "restore" => self.check_restore(command, git),
            "reset" => self.check_reset(command, git),
            "clean" => self.check_clean(command, git),
            "stash" => self.check_stash(command, git),
            "apply" => self.check_reversal(command, git),
            "read-tree" => self.check_read_tree(command, git),
            "checkout-index" => self.check_checkout_index(command, git),
            "merge" | "rebase" => self.check_abort(command, git),
            "worktree" => self.check_worktree(command, git),
            "pull" => {}
            "tag" | "submodule" | "reflog" | "gc" | "prune" | "config" | "filter-branch"
            | "filter-repo" => {
                if let Some((rule, harm)) = harm_by_words(git) {
                    self.report(rule, command, harm);
                }
            }
            _ => self.check_alias(git),
        }
    }

    /// Whether git works on a repository in a temp folder that has nothing to do with the project.
    fn is_throwaway(&self, command: &Command, git: &Git) -> bool {
        let Some(folder) = git.dir.as_deref().filter(|_| !checkout::is_redirected(command)) else {
            return false;
        };
        let stands_alone = || match project::nearest_checkout(&paths::real(folder)) {
            Some(checkout) => {
                self.project.is_scratch(&project::common_git_folder(checkout))
                    && !paths::is_within(self.project.real_root(), checkout)
            }
            None => self.earlier.makes_repository,
        };
        self.project.is_scratch(folder) && stands_alone()
    }
}

/// The harm of the subcommands whose words alone tell it.
fn harm_by_words(git: &Git) -> Option<(&'static Rule, &'static str)> {
    let options =
        ParsedOptions::read(&git.args, "f|force d|delete n|dry-run prune? analyze m|message=");
    let mut ages = [options.value("prune"), git.setting("gc.pruneexpire")].into_iter().flatten();
    let prunes_at_once = ages.any(|age| matches!(age.text.as_str(), "now" | "all"));
    let turns_hooks_off = |pair: &[&Word]| {
        pair[0].text.eq_ignore_ascii_case("core.hookspath")
            && matches!(pair[1].text.as_str(), "/dev/null" | "NUL" | "nul")
    };
    Some(match (git.subcommand.as_str(), options.operand(0)) {
        _ if options.has("dry-run") || options.has("analyze") => return None,
        ("tag", _) if options.has("delete") => {
            (&rules::GIT_DELETE_REF, "delete a tag, and git keeps no log of tags")
        }
        ("submodule", "deinit" | "update") if options.has("force") => {
            (&rules::GIT_DISCARD, "discard that checkout's uncommitted changes")
        }
        ("reflog", "expire" | "delete" | "drop") => {
            (&rules::GIT_EXPIRE, "erase the log that lost commits are recovered from")
        }
        ("prune", _) => (&rules::GIT_EXPIRE, "erase unreachable commits for good"),
        ("gc", _) if prunes_at_once => (&rules::GIT_EXPIRE, "erase unreachable commits for good"),
        ("filter-branch" | "filter-repo", _) => (&rules::GIT_EXPIRE, "rewrite the whole history"),
        ("config", _) if options.operands.windows(2).any(turns_hooks_off) => {
            (&rules::SKIP_HOOKS, "turn the repository's hooks off")
        }
        _ => return None,
    })
}

fn skips_hooks(command: &Command, git: &Git) -> bool {
    let by_flag = match git.commit() {
        Some(commit) => commit.no_verify,
        None => ParsedOptions::read(&git.args, "no-verify verify m|message=").has("no-verify"),
    };
    let by_variable = HOOK_SWITCHES.iter().any(|(name, off)| {
        command
            .env(name)
            .is_some_and(|value| off.map_or(!value.text.is_empty(), |off| value.text == off))
    });
    by_flag || by_variable || git.setting("core.hookspath").is_some()
}
