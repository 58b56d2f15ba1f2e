//! What dropping a stash would lose.

use std::path::Path;

use git2::{Commit, Oid, Tree};

use super::checkout::OpenCheckout;
use super::undo::Undo;
use super::{Guard, rules};
use crate::git;
use crate::shell::{Command, Git, ParsedOptions};
use crate::text;

impl Guard<'_> {
    pub(super) fn check_stash(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, "");
        let what = match options.operand(0) {
            "drop" => "a stash",
            "clear" => "every stash",
            _ => return,
        };
        let checkout = self.checkout_for(command, git);
        let checkout = checkout
            .filter(|it| self.earlier.left_files_alone(&it.root) && !self.earlier.moved_refs);
        let lost = checkout.and_then(|checkout| {
            let stashes = named_stashes(&checkout, &options)?;
            stashes
                .into_iter()
                .map(|stash| files_only_in(&checkout, stash, (self.undo)()))
                .collect::<Option<Vec<_>>>()
        });
        let harm = match lost.map(|files| files.concat()) {
            Some(files) if files.is_empty() => return,
            Some(files) => {
                format!("drop {what}, with the only copy of changes to {}", text::some_of(files, 5))
            }
            None => format!("drop {what}"),
        };
        self.report(&rules::GIT_STASH_DROP, command, harm);
    }
}

fn named_stashes(checkout: &OpenCheckout, options: &ParsedOptions) -> Option<Vec<Oid>> {
    let list = git::command(&checkout.root).ok()?.args(["stash", "list", "-z", "--format=%H"]);
    let all = git::records(list)
        .ok()?
        .into_iter()
        .map(|id| id.parse().ok())
        .collect::<Option<Vec<_>>>()?;
    let position = match (options.operand(0), options.operand(1)) {
        ("clear", _) => return Some(all),
        (_, "") => 0,
        (_, name) => name.trim_start_matches("stash@{").trim_end_matches('}').parse().ok()?,
    };
    Some(vec![*all.get(position)?])
}

/// The files whose stashed version is not the agent's, and is neither in HEAD nor on disk, as it is
/// after `git stash apply`.
fn files_only_in(checkout: &OpenCheckout, stash: Oid, undo: Option<Undo>) -> Option<Vec<String>> {
    let repository = &checkout.repository;
    let stash = repository.find_commit(stash).ok()?;
    let head = repository.find_commit(git::resolve(repository, "HEAD")?).ok()?.tree().ok()?;
    let base = stash.parent(0).ok()?.tree().ok()?;
    // Its parents are the commit that it was made on, the index, and any untracked files.
    let parts: Vec<Commit> = stash.parents().skip(1).chain([stash.clone()]).collect();
    let mut lost = Vec::new();
    for part in parts {
        let diff =
            repository.diff_tree_to_tree(Some(&base), Some(&part.tree().ok()?), None).ok()?;
        for file in diff.deltas().map(|delta| delta.new_file()).filter(git2::DiffFile::exists) {
            let path = file.path()?;
            let is_the_agents = |undo: Undo| undo.covers_blob(&checkout.root.join(path), file.id());
            if !has_copy(checkout, &head, path, file.id()) && !undo.is_some_and(is_the_agents) {
                lost.push(path.to_string_lossy().into_owned());
            }
        }
    }
    lost.sort();
    lost.dedup();
    Some(lost)
}

fn has_copy(checkout: &OpenCheckout, head: &Tree, path: &Path, version: Oid) -> bool {
    let is_on_disk = || {
        let on_disk = crate::files::read(&checkout.root.join(path)).ok().flatten();
        let stashed = checkout.repository.find_blob(version).ok();
        on_disk.zip(stashed).is_some_and(|(bytes, blob)| bytes == blob.content())
    };
    head.get_path(path).is_ok_and(|entry| entry.id() == version) || is_on_disk()
}
