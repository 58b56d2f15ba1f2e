//! git commands that lose work or skip checks.

use super::Guard;
use super::discards::{self, OldVersions, OpenCheckout};
use super::losses::{self, Loss};
use super::places::is_within;
use super::rules::{self, Rule};
use crate::hooks::branch_switches::{CheckoutArguments, restarted_branch};
use crate::shell::{self, Command, Dialect, Git, ParsedOptions, Word};
use crate::{git, paths, project};

/// Subcommands that lose nothing. git lets no alias replace them, so they need no look at the disk.
const HARMLESS: &[&str] = &[
    "status", "diff", "log", "show", "add", "fetch", "grep", "blame", "ls-files", "ls-tree",
    "ls-remote", "rev-parse", "rev-list", "remote", "describe", "shortlog", "cat-file",
    "merge-base", "init", "clone", "mv", "rm", "bisect", "help", "version", "for-each-ref",
    "check-ignore",
];
/// Aliases that each use another twice would double the work at every step.
const MAX_ALIASES: usize = 100;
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
const RESTORE_OPTIONS: &str = "S|staged W|worktree s|source= p|patch conflict= U|unified= inter-hunk-context= \
    pathspec-from-file= h|version|help";
const CLEAN_OPTIONS: &str = "f|force n|dry-run i|interactive e|exclude=";

impl Guard<'_> {
    pub(super) fn check_git(&mut self, command: &Command, git: &Git) {
        let subcommand = git.subcommand.as_str();
        let asks_for_help = git.args.first().is_some_and(|it| matches!(&*it.text, "-h" | "--help"));
        if asks_for_help || HARMLESS.contains(&subcommand) {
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
        let read = |spec| ParsedOptions::read(&git.args, spec);
        match subcommand {
            "push" => self.check_push(command, git),
            "branch" => self.check_branch(command, git),
            "update-ref" => self.check_branch_deletion(command, git),
            "commit" | "cherry-pick" | "revert" | "am" => self.check_commit(command, git),
            "checkout" | "switch" => self.check_checkout(command, git),
            "restore" => self.check_restore(command, git, &read(RESTORE_OPTIONS)),
            "reset" => self.check_reset(command, git, &read("hard merge")),
            "clean" => self.check_clean(command, git, &read(CLEAN_OPTIONS)),
            "stash" => self.check_stash(command, git),
            "apply" => {
                self.check_reversal(command, git, &read("R|reverse check|stat|cached|inert"))
            }
            "read-tree" if read("reset").has("reset") && read("").has("u") => {
                self.check_discard(&rules::GIT_RESET, command, git, |guard, checkout| {
                    let [tree] = read("").operands[..] else { return None };
                    guard.loss_by_restoring(checkout, OldVersions::Revision(tree), &[])
                });
            }
            "checkout-index" if read("f|force").has("force") => {
                self.check_discard(&rules::GIT_DISCARD, command, git, |guard, checkout| {
                    let options =
                        Some(read("f|force a|all")).filter(|it| it.are_all_in("force all"))?;
                    guard.loss_by_restoring(checkout, OldVersions::Index, &options.operands)
                });
            }
            "merge" | "rebase" if read("abort m|message=").has("abort") => {
                self.check_discard(&rules::GIT_ABORT, command, git, |guard, checkout| {
                    guard.loss_by_aborting(checkout)
                });
            }
            "worktree" if read("").operand(0) == "remove" && read("f|force").has("force") => {
                self.check_discard(&rules::GIT_DISCARD, command, git, |guard, _| {
                    guard.loss_by_removing_worktree(&git.path(read("").operands.get(1)?)?)
                });
            }
            "merge" | "rebase" | "worktree" | "pull" => {}
            "tag" | "submodule" | "reflog" | "gc" | "prune" | "config" | "filter-branch"
            | "filter-repo" => {
                if let Some((rule, harm)) = plain_loss(git) {
                    self.report(rule, command, harm);
                }
            }
            _ => self.check_alias(git),
        }
    }

    /// Whether git works on a repository in a temp folder that has nothing to do with the project.
    fn is_throwaway(&self, command: &Command, git: &Git) -> bool {
        let Some(folder) = git.dir.as_deref().filter(|_| !discards::is_redirected(command)) else {
            return false;
        };
        let stands_alone = || match project::nearest_checkout(&paths::real(folder)) {
            Some(checkout) => {
                self.project.is_scratch(&project::common_git_folder(checkout))
                    && !is_within(&self.landmarks().root, checkout)
            }
            None => self.earlier.makes_repository,
        };
        self.project.is_scratch(folder) && stands_alone()
    }

    fn check_discard(
        &mut self,
        rule: &'static Rule,
        command: &Command,
        git: &Git,
        look: impl FnOnce(&mut Self, &OpenCheckout) -> Option<Loss>,
    ) {
        let loss = self.checkout_for(command, git).and_then(|checkout| look(self, &checkout));
        self.report_loss(rule, command, "discard", loss.unwrap_or_default());
    }

    fn check_reset(&mut self, command: &Command, git: &Git, options: &ParsedOptions) {
        if options.has("hard") || options.has("merge") {
            self.check_discard(&rules::GIT_RESET, command, git, |guard, checkout| {
                match options.operands[..] {
                    [] | [_] => guard.loss_by_reset(checkout, options.operands.first().copied()),
                    _ => None,
                }
            });
        }
    }

    fn check_checkout(&mut self, command: &Command, git: &Git) {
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

    fn check_restore(&mut self, command: &Command, git: &Git, options: &ParsedOptions) {
        let in_work_tree = options.switch("worktree").unwrap_or(options.switch("staged").is_none());
        let has_paths =
            !options.operands.is_empty() || options.has_any_of(&["patch", "pathspec-from-file"]);
        let source = match options.value("source") {
            Some(revision) => OldVersions::Revision(revision),
            None if options.has("staged") => OldVersions::Head,
            None => OldVersions::Index,
        };
        if in_work_tree && has_paths && !options.has("help") {
            self.check_restoring(command, git, options, source, &options.operands);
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
    fn check_reversal(&mut self, command: &Command, git: &Git, options: &ParsedOptions) {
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
            self.report_loss(&rules::GIT_DISCARD, command, "discard", loss);
        }
    }

    fn check_clean(&mut self, command: &Command, git: &Git, options: &ParsedOptions) {
        let forced = options.has("force") || git.setting("clean.requireforce").is_some();
        if forced && !options.has("dry-run") {
            let loss =
                self.checkout_for(command, git).and_then(|it| self.loss_by_cleaning(&it, options));
            self.report_loss(&rules::GIT_CLEAN, command, "delete", loss.unwrap_or_default());
        }
    }

    /// Looks into an alias from git's configuration files.
    fn check_alias(&mut self, git: &Git) {
        let is_new = !self.aliases.contains(&git.subcommand);
        // The model has followed an alias that `-c` gives.
        let Some(dir) = git.dir.as_ref().filter(|_| is_new && git.alias().is_none()) else {
            return;
        };
        let settings = self.settings.seen_by(git).with_files();
        let Some(definition) = settings.value(&format!("alias.{}", git.subcommand)) else { return };
        self.aliases_followed += 1;
        if self.aliases_followed == MAX_ALIASES + 1 {
            self.undecided(format!("it uses git aliases more than {MAX_ALIASES} times"));
        }
        if self.aliases_followed > MAX_ALIASES {
            return;
        }
        let start =
            definition.strip_prefix('!').map_or_else(|| format!("git {definition}"), str::to_owned);
        let line = super::scripts::with_arguments(start, &git.args);
        self.aliases.push(git.subcommand.clone());
        self.inspect(&shell::parse(&line, Dialect::Bash, dir, self.project.home.as_deref()));
        self.aliases.pop();
    }
}

fn is_in_conflict(checkout: &OpenCheckout, git: &Git, paths: &[&Word]) -> bool {
    let pathspecs: Vec<_> = paths.iter().map(|word| word.text.as_str()).collect();
    let changes = losses::changes(git.dir.as_ref().unwrap_or(&checkout.root), &pathspecs);
    changes.is_ok_and(|changes| changes.iter().any(git::StatusEntry::is_conflicted))
}

/// The harm of the subcommands whose words alone tell it.
fn plain_loss(git: &Git) -> Option<(&'static Rule, &'static str)> {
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
