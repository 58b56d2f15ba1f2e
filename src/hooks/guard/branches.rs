//! Deleting, moving and committing on local branches.

use super::{Guard, rules};
use crate::policy::branches::{NO_COMMIT_ON, PROTECTED_BRANCHES, listed};
use crate::shell::{Command, Git, ParsedOptions, Word};
use crate::{git, text};

/// With no other options than these, `git branch -f` moves a branch.
const MOVING: &str = "f|force t|track? q|quiet no-track";

impl Guard<'_> {
    /// The branches that `git` may find checked out, the likeliest first. `None` is no known branch.
    pub(super) fn current_branches(&self, git: &Git) -> Vec<Option<String>> {
        let heads = self.switches.heads(git.dir.as_deref(), self.position);
        heads.iter().map(|head| head.branch().map(str::to_owned)).collect()
    }

    pub(super) fn check_branch(&mut self, command: &Command, git: &Git) {
        self.check_branch_deletion(command, git);
        self.check_branch_overwrite(command, git);
        let options = ParsedOptions::read(&git.args, MOVING);
        if let [name, start @ ..] = &options.operands[..]
            && options.has("force")
            && options.are_all_in(MOVING)
        {
            self.check_branch_reset(command, git, name, start.first().copied());
        }
    }

    pub(super) fn check_branch_deletion(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "d|delete f|force r|remotes");
        let forced = options.has_any_of(&["D", "force"]) || git.subcommand == "update-ref";
        if !options.has_any_of(&["delete", "D"]) || options.has("remotes") {
            return;
        }
        let names = options.operands.iter().map(|word| word.text.trim_start_matches("refs/heads/"));
        let names: Vec<_> = names.map(str::to_owned).collect();
        for name in &names {
            if listed(self.options, &PROTECTED_BRANCHES, name).is_some() {
                let harm = format!("delete the protected branch {name}");
                self.report(&rules::PROTECTED_BRANCH, command, harm);
            } else if forced {
                let loss = match self.commits_only_on(command, git, name, &names) {
                    Some(0) => continue,
                    Some(count) => {
                        format!("with {} that no other branch has", text::count(count, "commit"))
                    }
                    None => "merged or not".to_owned(),
                };
                let harm = format!("delete the branch {name}, {loss}");
                self.report(&rules::GIT_DELETE_REF, command, harm);
            }
        }
    }

    /// `None` if that cannot be told. The branches that are `leaving` hold nothing.
    fn commits_only_on(
        &mut self,
        command: &Command,
        git: &Git,
        branch: &str,
        leaving: &[String],
    ) -> Option<usize> {
        let is_known = self.earlier.left_commits_alone() && git.args.iter().all(|word| word.known);
        let checkout = self.checkout_for(command, git).filter(|_| is_known)?;
        let leaving = [leaving, &self.earlier.deleted_branches].concat();
        // A fetch may prune the remote's branch.
        let remotes = (!self.earlier.fetched).then_some("--remotes");
        let tip = format!("refs/heads/{branch}");
        self.count_unshared_commits(&checkout, &tip, &leaving, remotes.as_slice())
    }

    /// `git branch -f` and `git checkout -B` start the branch `name` again at `start`, or at HEAD.
    pub(super) fn check_branch_reset(
        &mut self,
        command: &Command,
        git: &Git,
        name: &Word,
        start: Option<&Word>,
    ) {
        let lost = self.checkout_for(command, git).and_then(|checkout| {
            let current = self.current_branches(git).swap_remove(0);
            let start =
                start.map(|word| word.text.as_str()).or(current.as_deref()).unwrap_or("HEAD");
            let start = git::resolve(&checkout.repository, start)?.to_string();
            let tip = format!("refs/heads/{}", name.text);
            let leaving = std::slice::from_ref(&name.text);
            self.count_unshared_commits(&checkout, &tip, leaving, &["--remotes", &start])
        });
        if let Some(count @ 1..) = lost {
            let commits = text::count(count, "commit");
            let harm = format!("take {} off {commits} that no other branch has", name.text);
            self.report(&rules::GIT_DELETE_REF, command, harm);
        }
    }

    /// `git branch -M` and `-C` replace a branch that has the new name already.
    fn check_branch_overwrite(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "m|c|move|copy f|force");
        let replaces =
            options.has_any_of(&["M", "C"]) || (options.has("copy") && options.has("force"));
        let (old, new) = match options.operands[..] {
            _ if !replaces || self.earlier.makes_repository => return,
            [new] => (self.current_branches(git).swap_remove(0), &new.text),
            [old, new] => (Some(old.text.clone()), &new.text),
            _ => return,
        };
        let Some(lost) = unmerged_commits(git, new).filter(|_| old.as_ref() != Some(new)) else {
            return;
        };
        if listed(self.options, &PROTECTED_BRANCHES, new).is_some() {
            let harm = format!("overwrite the protected branch {new}");
            self.report(&rules::PROTECTED_BRANCH, command, harm);
        } else if lost > 0 {
            self.report(&rules::GIT_DELETE_REF, command, format!("overwrite the branch {new}"));
        }
    }

    pub(super) fn check_commit(&mut self, command: &Command, git: &Git) {
        let commits = match git.commit() {
            Some(commit) => !commit.dry_run,
            None => !ParsedOptions::read(&git.args, "n|no-commit")
                .has_any_of(&["no-commit", "abort", "quit"]),
        };
        if !commits || self.options.list(&NO_COMMIT_ON).is_empty() {
            return;
        }
        let branches = self.current_branches(git);
        let refused =
            |branch: &Option<String>| listed(self.options, &NO_COMMIT_ON, branch.as_ref()?);
        let Some(branch) = branches.iter().find_map(refused) else { return };
        let when = match refused(&branches[0]) {
            Some(_) => "",
            None => " if the switch before it fails; join the two with `&&`",
        };
        self.report(&rules::NO_COMMIT_ON, command, format!("commit directly on {branch}{when}"));
    }
}

fn unmerged_commits(git: &Git, branch: &str) -> Option<usize> {
    let repository = git::open(git.dir.as_ref()?)?;
    let tip = git::resolve(&repository, &format!("refs/heads/{branch}"))?;
    Some(repository.graph_ahead_behind(tip, git::resolve(&repository, "HEAD")?).ok()?.0)
}
